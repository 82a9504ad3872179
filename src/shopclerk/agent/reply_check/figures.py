"""Finds the checkable parts of a text: links, dates, references, amounts and other numbers."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from babel.dates import get_day_names, get_month_names

from shopclerk.agent.reply_check.vocabulary import blanked, normalised, table, whole
from shopclerk.data import LANGUAGES
from shopclerk.models.emails import EMAIL
from shopclerk.text.patterns import either, one_of

MINUTES_A_DAY = 24 * 60

MULTIPLIERS = (10, 100, 1000, 10_000)
AMOUNT_MASK, FIGURE_MASK = "¤", "#"

DOMAIN = r"(?:[a-z\d-]{1,63}\.){1,5}(?:com|net|org|io|co|shop|store|info|app|cn|de|fr|uk|eu)\b"
LINK = (
    r"(?:https?://|www\.|(?<=\()//)[^\s<>()\[\]\"'|。]+"
    rf"|{EMAIL.pattern}"
    rf"|(?<![a-z\d.-]){DOMAIN}(?:/[a-z\d/._~%?=&#-]*)?"
)
NUMBER_START = r"(?<!\d)(?<!\d[.,])"
NUMBER = r"(?:\d{1,3}(?:[ ,.']\d{3}){1,5}(?:[.,]\d\d?)?|\d{1,18}(?:[.,]\d{1,6})?)(?!\d)"
CODE = r"(?<![a-z\d])(?<!\d[.,])[a-z\d]++(?:[_-][a-z\d]++)*+"
MEASURE = re.compile(r"\d{1,4}(?:-\d{1,4})?(?:-?[a-z]++)*+")
NOT_A_FIGURE = r"^[ #>|]*\d\d?(?:[.)] |、| \|)|(?<![a-z\d])x{3,}(?=-?\d{4}\b)"
DATE_PARTS = {
    "year": r"(?P<year>\d{4})(?!\d)",
    "month": r"(?P<month>1[0-2]|0?[1-9])(?!\d)",
    "day": r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d)",
    "hour": r"(?P<hour>2[0-4]|[01]?\d)(?!\d)",
    "minute": r"(?P<minute>[0-5]\d)(?!\d)",
}


class FigureValue(NamedTuple):
    kind: str
    value: Hashable
    unit: str = ""


@dataclass(frozen=True)
class Figure:
    """A checkable part of a text, such as an amount, a date or a reference."""

    kind: str
    start: int
    end: int
    backed_by: frozenset[FigureValue]
    """Any one is enough, since `1,200`, `03/04` and `$` can each be read in several ways."""
    backs: frozenset[FigureValue]
    """What is known once this figure is."""


class FigureMeaning(NamedTuple):
    facts: set[FigureValue]
    also_backed_by: set[FigureValue] = set()
    also_backs: set[FigureValue] = set()


Interpreter = Callable[[re.Match[str]], FigureMeaning | None]


def number(value: int | Decimal) -> FigureValue:
    return FigureValue("number", value)


def bare(value: Hashable) -> FigureValue:
    """A number that came with no unit, so that a reply may give it any."""
    return FigureValue("bare", value)


def clock_time(hour: int, minute: int) -> FigureValue:
    return FigureValue("time", (hour % 12, minute))


def reference(code: str) -> FigureValue:
    return FigureValue("reference", re.sub("[#_-]", "", code))


def masked(text: str, figures: list[Figure]) -> str:
    """With the figures covered, so that their commas and full stops end nothing."""
    characters = list(text)
    for figure in figures:
        mask = AMOUNT_MASK if figure.kind == "amount" else FIGURE_MASK
        characters[figure.start : figure.end] = mask * (figure.end - figure.start)
    return "".join(characters)


class FigureReader:
    def __init__(self, languages: tuple[str, ...]) -> None:
        self._tables = [table(language) for language in languages]
        self._currencies = self._merged("currencies")
        self._numbers = self._merged("numbers")
        self._units = self._merged("time_units")
        self._days_from_today = self._merged("days_from_today")
        self._months = self._merged("months") | {
            normalised(name).rstrip("."): month
            for language in languages
            for width in ("wide", "abbreviated")
            for month, name in get_month_names(width, locale=language).items()
            if name[0].isalpha()
        }
        self._weekdays = self._merged("weekdays") | {
            normalised(name): weekday
            for language in languages
            for weekday, name in get_day_names("wide", locale=language).items()
        }
        self._number_word = re.compile(one_of(self._numbers))
        self._idiom = re.compile(either([NOT_A_FIGURE, whole(either(self._listed("idioms")))]))
        self._rules = [(kind, re.compile(each), read) for kind, each, read in self._in_order()]

    def figures(self, text: str) -> list[Figure]:
        """The text must be `normalised`."""
        found: list[Figure] = []
        rest = blanked(self._idiom, text)
        for kind, pattern, read in self._rules:
            taken = [
                Figure(
                    kind,
                    *match.span(),
                    backed_by=frozenset(meaning.facts | meaning.also_backed_by),
                    backs=frozenset(meaning.facts | meaning.also_backs),
                )
                for match in pattern.finditer(rest)
                if (meaning := read(match))
            ]
            found += taken
            rest = masked(rest, taken) if taken else rest
        return found

    def _in_order(self) -> Iterator[tuple[str, str, Interpreter]]:
        """Each pattern sees only what those before it have left."""
        word, joiner = self._number_word.pattern, either(["[ -]", *self._listed("number_joiners")])
        spelled = rf"(?<![a-z]){word}(?:{joiner}?{word}){{0,5}}"
        count = rf"(?:{NUMBER_START}(?<![a-z])\d{{1,3}}(?:[.,]\d)?(?!\d)|{spelled})"
        value = rf"(?P<value>{NUMBER_START}{NUMBER}|{spelled})"
        currency = whole(rf"(?P<currency>{one_of(self._currencies)})")
        unit = whole(rf"(?P<unit>{one_of(self._units)})")
        to = either(["[-–—~]", *self._listed("range")])
        qualifier = either(self._listed("time_qualifiers"))
        parts = DATE_PARTS | {"month_name": whole(rf"(?P<name>{one_of(self._months)})") + r"\.?"}

        def filled(name: str, **more: str) -> Iterator[str]:
            for template in self._listed(name):
                yield re.sub(r"<(\w+)>", lambda slot: (parts | more)[slot[1]], template)

        yield "link", LINK, _link
        yield "amount", rf"{value} ?{currency}(?! ?{NUMBER}(?! ?[a-z(]))(?!\d)", self._amount
        yield "amount", rf"{currency} ?(?P<value>{NUMBER})", self._amount
        for date in filled("dates"):
            yield "date", rf"{NUMBER_START}(?<![a-z])(?<![a-z\d]-){date}", self._date
        for time in filled("times"):
            yield "time", rf"{NUMBER_START}(?<![a-z]){time}", _time
        yield "day", whole(one_of([*self._weekdays, *self._days_from_today])), self._day
        for percentage in filled("percentages", value=value):
            yield "percentage", percentage, self._percentage
        span = rf"(?:(?P<least>{count}) ?{to} ?)?(?P<most>{count})[ -]?(?:{qualifier} ?)?{unit}"
        yield "duration", span, self._duration
        yield "reference", CODE, _reference
        yield "number", rf"{NUMBER}|\d+", self._number

    def _amount(self, match: re.Match[str]) -> FigureMeaning:
        # Hardly any currency has three decimals, so 1,000 is a thousand.
        value = self._values(match["value"])[0]
        amounts = {
            FigureValue("amount", value, code) for code in self._currencies[match["currency"]]
        }
        return FigureMeaning(amounts, {bare(value)}, {number(value)})

    def _date(self, match: re.Match[str]) -> FigureMeaning:
        parts = match.groupdict()
        month = self._months[parts["name"]] if "name" in parts else int(parts["month"])
        day, year = int(parts["day"]), parts.get("year")
        days = {(month, day), (day, month)} if "/" in match[0] else {(month, day)}
        undated = {FigureValue("date", each) for each in days}
        # A year is held against a date only where the source gave one too.
        of_any_year = {FigureValue("date", each, "any year") for each in days}
        if not year:
            return FigureMeaning(undated, also_backs={*of_any_year, number(day)})
        dated = {FigureValue("date", each, year) for each in days}
        return FigureMeaning(dated, of_any_year, {*undated, number(day)})

    def _day(self, match: re.Match[str]) -> FigureMeaning:
        if match[0] in self._weekdays:
            return FigureMeaning({FigureValue("weekday", self._weekdays[match[0]])})
        return FigureMeaning({FigureValue("days_from_today", self._days_from_today[match[0]])})

    def _percentage(self, match: re.Match[str]) -> FigureMeaning:
        return FigureMeaning(
            {FigureValue("percentage", value) for value in self._values(match["value"])}
        )

    def _duration(self, match: re.Match[str]) -> FigureMeaning:
        minutes = self._units[match["unit"]]
        counts = [self._values(count)[0] for count in match.group("least", "most") if count]
        lengths = tuple(count * minutes for count in counts)
        ends = {*(FigureValue("duration", length) for length in lengths), *map(number, counts)}
        if len(counts) == 2:
            return FigureMeaning({FigureValue("range", lengths)}, also_backs=ends)
        alike = {bare(counts[0])}
        if minutes >= MINUTES_A_DAY:
            alike |= {
                FigureValue("days_from_today", way * lengths[0] / MINUTES_A_DAY) for way in (1, -1)
            }
        return FigureMeaning({FigureValue("duration", lengths[0])}, alike, ends)

    def _number(self, match: re.Match[str]) -> FigureMeaning:
        return FigureMeaning(set(map(number, self._values(match[0]))))

    def _values(self, text: str) -> list[Decimal]:
        if not text[0].isdigit():
            return [self._spelled_value(text)]
        *groups, last = re.split(r"[ ,.']", text)
        whole_number = Decimal("".join(groups) + last)
        if not groups:
            return [whole_number]
        with_fraction = Decimal(f"{''.join(groups)}.{last}")
        return [whole_number, with_fraction] if len(last) == 3 else [with_fraction]

    def _spelled_value(self, text: str) -> Decimal:
        total = pending = Decimal(0)
        for word in self._number_word.findall(text):
            value = Decimal(str(self._numbers[word]))
            if value in MULTIPLIERS and 0 < pending < value:
                total, pending = total + pending * value, Decimal(0)
            else:
                pending += value
        return total + pending

    def _merged(self, name: str) -> dict[str, Any]:
        return {word: value for each in self._tables for word, value in each.get(name, {}).items()}

    def _listed(self, name: str) -> list[str]:
        return [pattern for each in self._tables for pattern in each["figures"].get(name, ())]


def _link(match: re.Match[str]) -> FigureMeaning:
    address = re.sub(r"^(?:https?:)?(?://)?(?:www\.)?", "", match[0]).rstrip(".,;:!?/")
    return FigureMeaning(
        {FigureValue("link", address)}, also_backs={FigureValue("link", address.partition("/")[0])}
    )


def _time(match: re.Match[str]) -> FigureMeaning:
    return FigureMeaning(
        {clock_time(int(match["hour"]), int(match.groupdict().get("minute") or 0))}
    )


def _reference(match: re.Match[str]) -> FigureMeaning | None:
    code, groups = match[0], re.findall(r"\d+", match[0])
    has_decimals = code.isdigit() and re.match(r"[.,]\d\d?(?!\d)", match.string[match.end() :][:4])
    if len(code) < 5 or not groups or has_decimals or MEASURE.fullmatch(code):
        return None
    # A reply may name a card by its ending, and write a phone number in other groups.
    parts = {number(int(group[-4:])) for group in groups}
    return FigureMeaning({reference(code)}, also_backs=parts)


# Compiled on import, which happens off the event loop.
READERS = {language: FigureReader(tuple(dict.fromkeys([language, "en"]))) for language in LANGUAGES}
"""For a text in a known language, since "hier" is a day in French and none in German."""
ANY_LANGUAGE = FigureReader(tuple(LANGUAGES))
