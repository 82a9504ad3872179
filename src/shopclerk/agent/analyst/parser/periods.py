"""Reads the stretches of time in a question, such as "last week" or "March 2025"."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from babel.dates import get_month_names

from shopclerk.agent.analyst.parser.vocabulary import AnalystVocabulary, Word
from shopclerk.text.characters import unaccented

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
DAYS_IN = {"day": 1, "week": 7}
YEAR = re.compile(r"(19|20)\d\d")
ISO = re.compile(r"\d{4}-\d\d(-\d\d)?")


@dataclass(frozen=True)
class Period:
    since: date
    until: date
    """The first day that is no longer in it."""
    of_any_year: bool = False

    def begun_by(self, day: date) -> "Period":
        """A month with no year is the latest one that has begun by that day."""
        if not self.of_any_year:
            return self
        return _calendar("month", day, back=(day.month - self.since.month) % 12)

    def through(self, last: "Period", today: date) -> "Period":
        """A month with no year is the one nearest to the other end, as in November to February."""
        if last.of_any_year and not self.of_any_year:
            last = last.begun_by(_shifted(self.since, 11))
        last = last.begun_by(today)
        return Period(self.begun_by(last.until - timedelta(1)).since, last.until)


def periods(
    words: Sequence[Word], vocabulary: AnalystVocabulary, today: date
) -> Iterator[tuple[int, int, Period]]:
    """Each with its place. They may overlap, and the longest is then meant."""
    phrases = list(vocabulary.phrases(words))
    for start, end, kinds in phrases:
        for kind, back in (("today", 0), ("yesterday", 1)):
            if kind in kinds:
                yield start, end, _calendar("day", today, back)
        if not kinds & {"this", "last"}:
            continue
        count = _count(words[end], vocabulary) if end < len(words) else None
        for unit_start, unit_end, its_kinds in phrases:
            for unit in its_kinds & {*MONTHS_IN, *DAYS_IN}:
                if unit_start == end:
                    yield start, unit_end, _calendar(unit, today, int("last" in kinds))
                elif count and unit_start == end + 1:
                    yield start, unit_end, _up_to(today, unit, count)
    for place in range(len(words)):
        with suppress(ValueError, OverflowError):
            yield from _dates(words, place, vocabulary)


def _dates(
    words: Sequence[Word], place: int, vocabulary: AnalystVocabulary
) -> Iterator[tuple[int, int, Period]]:
    before, text, after, then = (
        words[n].text if 0 <= n < len(words) else "" for n in range(place - 1, place + 3)
    )
    if iso := ISO.fullmatch(text):
        day = date.fromisoformat(text if iso[1] else f"{text}-01")
        yield place, place + 1, _calendar("day" if iso[1] else "month", day)
    elif YEAR.fullmatch(text):
        yield place, place + 1, _calendar("year", date(int(text), 1, 1))
    elif re.fullmatch("q[1-4]", text) and YEAR.fullmatch(after):
        yield place, place + 2, _calendar("quarter", date(int(after), 3 * int(text[1]), 1))
    elif month := _months(vocabulary.language).get(text):
        if YEAR.fullmatch(after):
            yield place, place + 2, _calendar("month", date(int(after), month, 1))
            if before.isdecimal():
                yield place - 1, place + 2, _calendar("day", date(int(after), month, int(before)))
        elif after.isdecimal() and YEAR.fullmatch(then):
            yield place, place + 3, _calendar("day", date(int(then), month, int(after)))
        # Alone, "may" is a month only after a word such as "in".
        elif not vocabulary.kinds(words[place]) or (
            place and vocabulary.kinds(words[place - 1]) & {"during", "since", "before", "after"}
        ):
            first = date(2000, month, 1)
            yield place, place + 1, Period(first, _shifted(first, 1), of_any_year=True)


@cache
def _months(language: str) -> dict[str, int]:
    names = (get_month_names(width, locale=language) for width in ("wide", "abbreviated"))
    return {unaccented(name).rstrip("."): month for each in names for month, name in each.items()}


def _count(word: Word, vocabulary: AnalystVocabulary) -> int | None:
    is_small = word.text.isdecimal() and len(word.text) <= 3
    return int(word.text) if is_small else vocabulary.numbers.get(word.text)


def _calendar(unit: str, day: date, back: int = 0) -> Period:
    """The day, week, month, quarter or year that holds the day, or the one before it."""
    if days := DAYS_IN.get(unit):
        since = day - timedelta(day.weekday() % days + back * days)
        return Period(since, since + timedelta(days))
    months = MONTHS_IN[unit]
    since = _shifted(day.replace(day=1), -((day.month - 1) % months) - back * months)
    return Period(since, _shifted(since, months))


def _up_to(today: date, unit: str, count: int) -> Period:
    tomorrow = today + timedelta(1)
    if days := DAYS_IN.get(unit):
        return Period(tomorrow - timedelta(days * count), tomorrow)
    return Period(_shifted(tomorrow, -MONTHS_IN[unit] * count), tomorrow)


def _shifted(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
