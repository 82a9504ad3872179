"""Finds the checkable parts of a text: links, dates, references, amounts and other numbers."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Literal

from babel.dates import get_month_names

from shopclerk.agent.checking.vocabulary import words
from shopclerk.agent.reading import EMAIL, any_of, phrases, unaccented
from shopclerk.settings import LANGUAGES

Kind = Literal["link", "date", "reference", "amount", "duration", "number"]
Reading = str | Decimal | tuple[int, int]

LINK = re.compile(rf"(?:https?://|www\.)[^\s<>()\[\]\"'，。]+|{EMAIL.pattern}")
CLOCK_TIME = re.compile(
    r"(?<![\d.,])\d\d?(?:[:h]\d\d(?::\d\d)?|\s?(?:am|pm|a\.m\.|p\.m\.|uhr|点))(?![\da-z])"
)
LIST_MARKER = re.compile(r"^[\s*#]*\d\d?[.)、]\s", re.MULTILINE)
REFERENCE = re.compile(r"(?<![a-z\d])(?<!\d[.,])[a-z\d]+(?:[_-][a-z\d]+)*(?![a-z\d]|[.,]\d)")
NUMBER = re.compile(r"\d{1,3}(?:[ ,.']\d{3})+(?:[.,]\d\d?)?(?!\d)|\d+(?:[.,]\d+)?")
RANGE_TO_UNIT = re.compile(r"\s?(?:(?:[-–~]|to|bis|a|and|und|et|至|到)\s?\d+)?[\s-]?个?")


@dataclass(frozen=True)
class Figure:
    kind: Kind
    text: str
    readings: frozenset[Reading]
    """`1,200` and `03/04` can each be read in two ways."""


@cache
def _months() -> dict[str, int]:
    return {
        unaccented(name).rstrip("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
        if name[0].isascii() and name[0].isalpha()
    } | {"sept": 9}


@cache
def _date_patterns() -> list[re.Pattern[str]]:
    month, year = rf"(?P<name>{any_of(_months())})\.?", r"(?:,? \d{4}(?!\d))?"
    day = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
    return [
        re.compile(rf"(?<![a-z\d-]){pattern}")
        for pattern in (
            r"\d{4}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:t[\d:.+z-]+)?(?![\d-])",
            r"(?:\d{4}\s?年\s?)?(?P<month>\d\d?)\s?月\s?(?P<day>\d\d?)\s?[日号]",
            rf"{day}(?: of)? {month}{year}",
            rf"{month} (?:the )?{day}(?![\d:]|[.,]\d){year}",
            r"(?P<either>\d\d?)(?P<mark>[/.])(?P<or>\d\d?)(?P=mark)\d{2,4}(?!\d)",
            r"(?P<either>\d\d?)/(?P<or>\d\d)(?![\d/])",
        )
    ]


def figures(text: str) -> list[Figure]:
    found: list[Figure] = []

    def take(kind: Kind, match: re.Match[str], *readings: Reading) -> str:
        found.append(Figure(kind, match[0], frozenset(readings)))
        return " "

    rest = LIST_MARKER.sub(" ", unaccented(text).replace("*", "").replace("‑", "-"))
    rest = LINK.sub(lambda match: take("link", match, match[0].rstrip(".,;:!?/")), rest)
    for pattern in _date_patterns():
        rest = pattern.sub(lambda match: take("date", match, *_days(match)), rest)
    rest = CLOCK_TIME.sub(" ", rest)
    rest = REFERENCE.sub(
        lambda m: take("reference", m, re.sub("[_-]", "", m[0])) if _is_reference(m) else m[0], rest
    )
    for match in NUMBER.finditer(rest):
        take(_kind_of_number(match), match, *_values(match[0]))
    return found


def _days(match: re.Match[str]) -> list[tuple[int, int]]:
    parts = match.groupdict()
    if "either" in parts:
        first, second = int(parts["either"]), int(parts["or"])
        return [(first, second), (second, first)]
    month = _months()[parts["name"]] if "name" in parts else int(parts["month"])
    return [(month, int(parts["day"]))]


def _is_reference(match: re.Match[str]) -> bool:
    token = match[0]
    if token.isdigit():
        return len(token) >= 5 and not _has_currency(match)
    is_measure = re.fullmatch(r"\d+(?:-\d+)?-?[a-z]*(?:-[a-z]+)*", token) and not re.match(
        r"\d{5}", token
    )
    return len(token) >= 5 and any(c.isdigit() for c in token) and not is_measure


def _has_currency(match: re.Match[str]) -> bool:
    currency = words("currency")
    before = match.string[max(match.start() - 8, 0) : match.start()].rstrip()
    after = match.string[match.end() :].lstrip()
    return bool(currency.match(after)) or any(
        m.end() == len(before) for m in currency.finditer(before)
    )


def _kind_of_number(match: re.Match[str]) -> Kind:
    if _has_currency(match) or re.search(r"[.,]\d\d$", match[0]):
        return "amount"
    gap = RANGE_TO_UNIT.match(match.string, match.end())
    after = match.string[gap.end() if gap else match.end() :]
    is_measured = after.startswith("%") or phrases("duration", *LANGUAGES).match(after)
    return "duration" if is_measured else "number"


def _values(number: str) -> list[Decimal]:
    parts = re.split(r"[ ,.']", number)
    whole = Decimal("".join(parts))
    if len(parts) == 1:
        return [whole]
    with_fraction = Decimal(f"{''.join(parts[:-1])}.{parts[-1]}")
    return [whole, with_fraction] if len(parts[-1]) == 3 else [with_fraction]
