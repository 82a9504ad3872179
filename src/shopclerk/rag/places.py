"""Finds the countries that a text names, also by one of their cities or regions."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.core import get_global

from shopclerk.data import by_language, in_any_language
from shopclerk.text.characters import UNSPACED
from shopclerk.text.patterns import fold, one_of

EUROPEAN_UNION = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"
GROUPS = {
    "EU": EUROPEAN_UNION,
    "150": f"{EUROPEAN_UNION} EU AD AL BA CH GB IS LI MC MD ME MK NO RS SM UA",  # Europe
    "003": "CA MX US",  # North America
}
"""The groups of countries that shops price by, under their codes in Babel."""
TOKEN = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
TOWARDS = re.compile(rf"(?<![a-z])({one_of(in_any_language('questions', 'towards'))})\s*$")
LONGEST_NAME = 8

Name = tuple[str, ...]


class Place(NamedTuple):
    """A place, where a text names it."""

    country: str
    """Or a group of countries."""
    name: Name
    is_local: bool
    """A city or a region."""
    start: int
    end: int

    def includes(self, other: "Place") -> bool:
        if self.is_local:
            return other.country == self.country and self.name == other.name
        return other.country in (self.country, *GROUPS.get(self.country, "").split())

    def country_name(self, language: str | None) -> str:
        return str(Locale(language or "en").territories[self.country])


def places_in(text: str) -> list[Place]:
    names, ordinary = _names(), _ordinary_words()
    tokens = list(TOKEN.finditer(fold(text)))
    words = tuple(token[0] for token in tokens)
    found: list[Place] = []
    for first, token in enumerate(tokens):
        if found and token.start() < found[-1].end:
            continue
        starting_here = (words[first : first + size] for size in range(LONGEST_NAME, 0, -1))
        if not (name := next(filter(names.__contains__, starting_here), None)):
            continue
        start, end = token.start(), tokens[first + len(name) - 1].end()
        is_acronym = text[start:end].isupper() and not text.isupper()
        if name not in ordinary or is_acronym or _is_destination(text, start, end):
            country, is_local = names[name]
            found.append(Place(country, name, is_local, start, end))
    return found


def _is_destination(text: str, start: int, end: int) -> bool:
    """Two letters need more than one word in front: "to us" is no destination."""
    before = TOWARDS.search(text[max(start - 20, 0) : start].lower())
    is_short = end - start == 2 and text[start:end].isascii()
    return bool(before and (not is_short or " " in before[1]))


def _name(text: str) -> Name:
    return tuple(TOKEN.findall(fold(text)))


@cache
def _names() -> dict[Name, tuple[str, bool]]:
    """Each name's country, and whether it names only a part of it."""
    local = {_name(name): (country, True) for name, country in _parts_of_countries()}
    whole = {_name(name): (country, False) for name, country in _countries()}
    return local | whole


def _countries() -> Iterator[tuple[str, str]]:
    known = {*get_global("territory_zones"), *GROUPS} - {"001", "ZZ"}
    for language, table in by_language("questions").items():
        names = Locale(language).territories
        yield from ((names[country], country) for country in sorted(known) if country in names)
        yield from _listed(table["countries"])


def _parts_of_countries() -> Iterator[tuple[str, str]]:
    zones = {
        z: country for z, country in get_global("zone_territories").items() if country.isalpha()
    }
    for language, table in by_language("questions").items():
        translated = Locale(language).time_zones
        for zone, country in zones.items():
            yield translated.get(zone, {}).get("city", zone.rpartition("/")[2]), country
        yield from _listed(table["places"])


def _listed(table: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((name, country) for country, names in table.items() for name in names.split(","))


@cache
def _ordinary_words() -> set[Name]:
    tables = by_language("questions").values()
    return {_name(word) for table in tables for word in table["ordinary"].split()}
