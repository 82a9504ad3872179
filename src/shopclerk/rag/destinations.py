"""Keeps one destination's prices and delivery times from being given for another."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shopclerk.data import by_language, in_any_language
from shopclerk.models.knowledge import Text
from shopclerk.rag import sentences
from shopclerk.rag.places import Place, places_in
from shopclerk.text.patterns import EDGE, fold, one_of

CLAUSE_END = re.compile(r"[,;]\s+|[，；]")
AND = re.compile(rf",? {one_of(in_any_language('questions', 'and'))} ")
NUMBER = re.compile(r"\d")
CURRENCY = re.compile(r"[$€£¥￥]|\d\s?[A-Z]{3}\b|\b[A-Z]{3}\s?\d")


def _any_of(key: str) -> re.Pattern[str]:
    return re.compile(f"{EDGE}{one_of(map(fold, in_any_language('questions', key)))}{EDGE}")


UNITS, ELSEWHERE = _any_of("units"), _any_of("elsewhere")


class Terms(NamedTuple):
    """What a passage says that may hold for the places asked about."""

    text: str
    """Empty if it is all about other places."""
    place: str = ""
    """The passage's name for such a place, or for the country or group that it lies in."""
    is_for_elsewhere: bool = False
    """It names no such place, and speaks of all the places that it does not name."""
    is_partial: bool = False
    """Other places' terms were left out."""

    @property
    def has_figures(self) -> bool:
        return _has_figures(self.text)


def terms_for(asked: Sequence[Place], title: str, text: str) -> Terms:
    if not asked:
        return Terms(text)
    headed = places_in(title)
    is_for_places = any(_has_figures(text) or not place.is_local for place in headed)
    is_for_others = is_for_places and not _concerning(headed + places_in(text), asked)
    if is_for_others and not ELSEWHERE.search(fold(title)):
        return Terms("", is_partial=True)
    lines = [list(_parts(line, asked)) for line in text.split("\n")]
    is_partial = not all(is_kept for line in lines for _, is_kept in line)
    shortened = ("".join(part for part, is_kept in line if is_kept) for line in lines)
    kept = "\n".join(line.strip(" ,;，；") for line in shortened if line)
    whole = f"{title}\n{kept}"
    named = _concerning(places_in(whole), asked)
    return Terms(
        kept if is_partial else text,
        whole[named[0].start : named[0].end] if named else "",
        not named and bool(ELSEWHERE.search(fold(whole))),
        is_partial,
    )


def with_countries(question: str, language: str | None) -> str:
    """With its country after each city or region, since documents mostly name countries."""
    found = places_in(question)
    named = {place.country for place in found if not place.is_local}
    for place in reversed(found):
        if place.country not in named:
            named.add(place.country)
            country = place.country_name(language)
            question = f"{question[: place.end]} ({country}){question[place.end :]}"
    return question


def reworded(question: Text, asked: Sequence[Place], terms: Terms) -> Text:
    """The question with its one place called what the passage calls it."""
    name, words = terms.place, by_language("questions").get(question.language or "")
    if terms.is_for_elsewhere and words:
        name = words["elsewhere"][0]
    if not name or len(asked) != 1:
        return question
    before, after = question.text[: asked[0].start], question.text[asked[0].end :]
    return Text(f"{before}{name}{after}", question.language)


def _parts(line: str, asked: Sequence[Place]) -> Iterator[tuple[str, bool]]:
    """Each with whether it stays. One that names no place goes on about the place before it."""
    is_foreign = False
    for part in (part for sentence in sentences.of_line(line) for part in _offers(sentence)):
        if ELSEWHERE.search(fold(part)):
            is_foreign = False
        elif places := places_in(part):
            is_foreign = not _concerning(places, asked)
        yield part, not (is_foreign and _has_figures(part))


def _offers(sentence: str) -> list[str]:
    """Its clauses, if each has a place and a figure of its own."""
    for punctuated in (AND.sub(", ", sentence), sentence):
        clauses = sentences.cut(punctuated, CLAUSE_END)
        if all(places_in(clause) and _has_figures(clause) for clause in clauses):
            return clauses
    return [sentence]


def _concerning(named: Sequence[Place], asked: Sequence[Place]) -> list[Place]:
    """A question about a whole country concerns its parts too."""
    return [one for one in named if any(one.includes(it) or it.includes(one) for it in asked)]


def _has_figures(text: str) -> bool:
    return bool(NUMBER.search(text) and (CURRENCY.search(text) or UNITS.search(fold(text))))
