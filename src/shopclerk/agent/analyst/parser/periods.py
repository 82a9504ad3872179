"""Reads the stretches of time in a question, such as "last week" or "25 December"."""

import re
from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names

from shopclerk.agent.analyst.parser.vocabulary import Word, spaced, table

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
DAYS_IN = {"day": 1, "week": 7}
UNITS_BACK = {"this": 0, "last": 1, "before_last": 2}
LEAP_YEAR = 2000
ONE_DAY = timedelta(1)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    has_year: bool = True

    def latest(self, today: date, recorded: "Period | None" = None) -> "Period":
        """With no year, it is the latest that has begun, and if possible one with records."""
        if self.has_year:
            return self
        years = (self._in(today.year - back) for back in range(10))
        begun = [each for each in years if each.first <= today]
        return next((each for each in begun if recorded and each.overlaps(recorded)), begun[0])

    def through(self, end: "Period", today: date, recorded: "Period | None") -> "Period":
        """An end with no year is the one nearest to the other, as in November to February."""
        if self.has_year and not end.has_year:
            end = end.latest(_shifted(self.first, 12) - ONE_DAY)
        end = end.latest(today, recorded)
        return Period(self.latest(end.last).first, end.last)

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def _in(self, year: int) -> "Period":
        months = 12 * (year - self.first.year)
        return Period(_shifted(self.first, months), _shifted(self.last, months))


def periods(words: Sequence[Word], language: str, today: date) -> Iterator[tuple[int, int, Period]]:
    """Each with its place. They may overlap, and the longest is then meant."""
    for start in range(len(words)):
        rest = "".join(f"{word.text.replace(' ', '_')} " for word in words[start:])
        for meaning, pattern in _patterns(language):
            with suppress(ValueError, OverflowError):
                if match := pattern.match(rest):
                    names = _names(language)
                    parts = {k: names[k].get(v, v) for k, v in match.groupdict().items() if v}
                    yield start, start + match[0].count(" "), _period(meaning, parts, today)


def _period(meaning: str, parts: Mapping[str, str], today: date) -> Period:
    unit, count = parts.get("UNIT", "day"), int(parts.get("N", 1))
    if meaning == "past":
        return Period(_back(today + ONE_DAY, unit, count), today)
    if "WEEKDAY" in parts:
        return _calendar("day", today - timedelta((today.weekday() - int(parts["WEEKDAY"])) % 7))
    if meaning != "date":
        return _calendar(unit, _back(today, unit, UNITS_BACK.get(meaning, count)))
    if iso := parts.get("ISO"):
        parts = dict(zip(("YEAR", "MONTH", "DAY"), iso.split("-"), strict=False))
    month = parts.get("MONTH") or parts.get("WHOLEMONTH") or parts.get("QUARTER")
    day = date(int(parts.get("YEAR", LEAP_YEAR)), int(month or 1), int(parts.get("DAY", 1)))
    unit = "day" if "DAY" in parts else "quarter" if "QUARTER" in parts else "month"
    found = _calendar(unit if month else "year", day)
    first = found.first.replace(day=int(parts.get("FIRST", found.first.day)))
    return Period(first, found.last, has_year="YEAR" in parts)


@cache
def _names(language: str) -> dict[str, dict[str, str]]:
    """What may stand for each placeholder, and what it is worth."""
    words = table(language)
    wide, short = (
        {spaced(name): str(month) for month, name in get_month_names(w, locale=language).items()}
        for w in ("wide", "abbreviated")
    )
    days = {spaced(form.format(n)): str(n) for form in words["days"] for n in range(1, 32)}
    days |= {f"0{n}": str(n) for n in range(1, 10)}
    return {
        "N": {spaced(word): str(number) for word, number in words["numbers"].items()},
        "UNIT": {spaced(w): unit for unit in MONTHS_IN | DAYS_IN for w in words["cues"][unit]},
        "MONTH": short | wide,
        # Alone, "Jan" may be a name.
        "WHOLEMONTH": wide | {name: n for name, n in short.items() if name[0].isdecimal()},
        "QUARTER": {spaced(w): str(3 * n) for n, ws in enumerate(words["quarters"], 1) for w in ws},
        "WEEKDAY": {spaced(name): str(n) for n, name in get_day_names(locale=language).items()},
        "DAY": days,
        "FIRST": days,
        "YEAR": {},
        "ISO": {},
    }


@cache
def _patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    digits = {"N": [r"[1-9]\d{0,2}"], "YEAR": [r"(?:19|20)\d\d"], "ISO": [r"\d{4}(?:-\d\d){1,2}"]}

    def pattern(piece: str) -> str:
        name = piece.removesuffix("?")
        if name not in _names(language):
            return f"{re.escape(spaced(piece))} " if spaced(piece) else ""
        forms = [*map(re.escape, _names(language)[name]), *digits.get(name, [])]
        return f"(?:(?P<{name}>{'|'.join(forms)}) ){piece.removeprefix(name)}"

    return [
        (meaning, re.compile("".join(map(pattern, re.split(r"([A-Z]+\??)", form)))))
        for meaning, forms in table(language)["periods"].items()
        for form in forms
    ]


def _calendar(unit: str, day: date) -> Period:
    """The day, week, month, quarter or year that holds the day."""
    if days := DAYS_IN.get(unit):
        first = day - timedelta(day.weekday() % days)
    else:
        first = _shifted(day.replace(day=1), -((day.month - 1) % MONTHS_IN[unit]))
    return Period(first, _back(first, unit, -1) - ONE_DAY)


def _back(day: date, unit: str, count: int) -> date:
    if days := DAYS_IN.get(unit):
        return day - timedelta(days * count)
    return _shifted(day, -MONTHS_IN[unit] * count)


def _shifted(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
