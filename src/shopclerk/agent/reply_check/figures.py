"""Finds the checkable parts of a text: links, dates, references, amounts and other numbers.

It reads every packaged language at once. In any other, what is left of a figure is its digits.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Any

from babel.dates import get_month_names

from shopclerk.agent.reply_check.vocabulary import normalised, whole
from shopclerk.data import LANGUAGES, by_language, in_any_language
from shopclerk.models.emails import EMAIL
from shopclerk.text.patterns import either, one_of

MINUTES_A_DAY = 24 * 60
MULTIPLIERS = (10, 100, 1000, 10_000)

DOMAIN = r"(?:[a-z\d-]{1,63}\.){1,5}(?:com|net|org|io|co|shop|store|info|app|cn|de|fr|uk|eu)\b"
# A path ends with its ASCII, since some languages put no space after it.
PATH = r"(?:/[a-z\d/._~%?=&#+:,;!@$-]*)?"
LINK = (
    rf"(?:https?://|www\.|(?<=\()//)[^\s<>()\[\]\"'|。/]+{PATH}"
    rf"|{EMAIL.pattern}|(?<![a-z\d.-]){DOMAIN}{PATH}"
)
NUMBER_START = r"(?<!\d)(?<!\d[.,])"
NUMBER = r"(?:\d{1,3}(?:[ ,.']\d{3}){1,5}(?:[.,]\d\d?)?|\d{1,18}(?:[.,]\d{1,6})?)(?!\d)"
CODE = r"(?<![a-z\d])(?<!\d[.,])[a-z\d]++(?:[_-][a-z\d]++)*+"
MEASURE = re.compile(r"\d{1,4}(?:-\d{1,4})?(?:-?[a-z]++)*+")
NOT_A_FIGURE = r"(?<![a-z\d])x{3,}(?=-?\d{4}\b)"
DATE_PARTS = {
    "year": r"(?P<year>\d{4})(?!\d)",
    "month": r"(?P<month>1[0-2]|0?[1-9])(?!\d)",
    "day": r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d)",
    "hour": r"(?P<hour>2[0-4]|[01]?\d)(?!\d)",
    "minute": r"(?P<minute>[0-5]\d)(?!\d)",
}


@dataclass(frozen=True)
class Figure:
    """A checkable part of a text, such as an amount, a date or a reference."""

    kind: str
    values: tuple[Any, ...]
    """The ways to read it, since `1,200` and `03/04` have two. For a duration, a range's ends."""
    currencies: tuple[str, ...] = ()
    """Those that an amount's sign may stand for."""
    minutes: int = 0
    """The length of a duration's unit."""
    start: int = 0
    text: str = ""


Interpreter = Callable[[re.Match[str]], Figure | None]


def read_figures(text: str) -> list[Figure]:
    """The text must be `normalised`."""
    return _reader().figures(text)


def masked(text: str, figures: Sequence[Figure]) -> str:
    """With the figures covered, so that their commas and full stops end nothing."""
    characters = list(text)
    for figure in figures:
        characters[figure.start : figure.start + len(figure.text)] = "#" * len(figure.text)
    return "".join(characters)


class FigureReader:
    def __init__(self) -> None:
        self._currencies = _merged("currencies")
        self._numbers = _merged("numbers")
        self._units = _merged("time_units")
        self._months = _merged("months") | {
            normalised(name).rstrip("."): month
            for language in LANGUAGES
            for width in ("wide", "abbreviated")
            for month, name in get_month_names(width, locale=language).items()
            if name[0].isalpha()
        }
        self._number_word = re.compile(one_of(self._numbers))
        self._idiom = re.compile(either([NOT_A_FIGURE, whole(either(_listed("idioms")))]))
        self._rules = [(re.compile(pattern), read) for pattern, read in self._in_order()]

    def figures(self, text: str) -> list[Figure]:
        found: list[Figure] = []
        rest = self._idiom.sub(lambda match: " " * len(match[0]), text)
        for pattern, read in self._rules:
            taken = [
                replace(figure, start=match.start(), text=match[0])
                for match in pattern.finditer(rest)
                if (figure := read(match))
            ]
            found += taken
            rest = masked(rest, taken) if taken else rest
        return found

    def _in_order(self) -> Iterator[tuple[str, Interpreter]]:
        """Each pattern sees only what those before it have left."""
        word, joiner = self._number_word.pattern, either(["[ -]", *_listed("number_joiners")])
        spelled = rf"(?<![a-z]){word}(?:{joiner}?{word}){{0,5}}"
        count = rf"(?:{NUMBER_START}(?<![a-z])\d{{1,3}}(?:[.,]\d)?(?!\d)|{spelled})"
        value = rf"(?P<value>{NUMBER_START}{NUMBER}|{spelled})"
        currency = whole(rf"(?P<currency>{one_of(self._currencies)})")
        unit = whole(rf"(?P<unit>{one_of(self._units)})")
        to = either(["[-–—~]", *_listed("range")])
        qualifier = either(_listed("time_qualifiers"))
        month_name = whole(rf"(?P<name>{one_of(self._months)})") + r"\.?"
        parts = DATE_PARTS | {"month_name": month_name, "value": value}

        def filled(name: str) -> Iterator[str]:
            for template in _listed(name):
                yield re.sub(r"<(\w+)>", lambda slot: parts[slot[1]], template)

        yield LINK, _link
        yield rf"{value} ?{currency}(?! ?{NUMBER}(?! ?[a-z(]))(?!\d)", self._amount
        yield rf"{currency} ?(?P<value>{NUMBER})", self._amount
        for date in filled("dates"):
            yield rf"{NUMBER_START}(?<![a-z])(?<![a-z\d]-){date}", self._date
        for time in filled("times"):
            yield rf"{NUMBER_START}(?<![a-z]){time}", _time
        for percentage in filled("percentages"):
            yield percentage, lambda match: Figure("percentage", self._values(match["value"]))
        span = rf"(?:(?P<least>{count}) ?{to} ?)?(?P<most>{count})[ -]?(?:{qualifier} ?)?{unit}"
        yield span, self._duration
        yield CODE, _reference
        yield rf"{NUMBER}|\d+", lambda match: Figure("number", self._values(match[0]))

    def _amount(self, match: re.Match[str]) -> Figure:
        # Hardly any currency has three decimals, so 1,000 is a thousand.
        value = self._values(match["value"])[0]
        return Figure("amount", (value,), currencies=tuple(self._currencies[match["currency"]]))

    def _date(self, match: re.Match[str]) -> Figure:
        parts = match.groupdict()
        month = self._months[parts["name"]] if "name" in parts else int(parts["month"])
        day, year = int(parts["day"]), int(parts.get("year") or 0) or None
        swapped = [(year, day, month)] if "/" in match[0] else []
        return Figure("date", ((year, month, day), *swapped))

    def _duration(self, match: re.Match[str]) -> Figure:
        ends = tuple(self._values(end)[0] for end in match.group("least", "most") if end)
        return Figure("duration", ends, minutes=self._units[match["unit"]])

    def _values(self, text: str) -> tuple[Decimal, ...]:
        if not text[0].isdigit():
            return (self._spelled_value(text),)
        *groups, last = re.split(r"[ ,.']", text)
        whole_number = Decimal("".join(groups) + last)
        if not groups:
            return (whole_number,)
        with_fraction = Decimal(f"{''.join(groups)}.{last}")
        return (whole_number, with_fraction) if len(last) == 3 else (with_fraction,)

    def _spelled_value(self, text: str) -> Decimal:
        total = pending = Decimal(0)
        for word in self._number_word.findall(text):
            value = Decimal(str(self._numbers[word]))
            if value in MULTIPLIERS and 0 < pending < value:
                total, pending = total + pending * value, Decimal(0)
            else:
                pending += value
        return total + pending


_reader = cache(FigureReader)


def _merged(name: str) -> dict[str, Any]:
    tables = by_language("reply_check").values()
    return {word: value for table in tables for word, value in table.get(name, {}).items()}


def _listed(name: str) -> list[str]:
    return in_any_language("reply_check", "figures", name)


def _link(match: re.Match[str]) -> Figure:
    address = re.sub(r"^(?:https?:)?(?://)?(?:www\.)?", "", match[0])
    return Figure("link", (address.rstrip(".,;:!?/"),))


def _time(match: re.Match[str]) -> Figure:
    return Figure("time", ((int(match["hour"]) % 12, int(match.groupdict().get("minute") or 0)),))


def _reference(match: re.Match[str]) -> Figure | None:
    code = match[0]
    has_decimals = code.isdigit() and re.match(r"[.,]\d\d?(?!\d)", match.string[match.end() :][:4])
    if len(code) < 5 or not re.search(r"\d", code) or has_decimals or MEASURE.fullmatch(code):
        return None
    # Some languages inflect a number, as in "45231-es".
    spellings = (code, re.sub(r"-[a-z]+$", "", code))
    return Figure("reference", tuple(re.sub("[_-]", "", each) for each in spellings))
