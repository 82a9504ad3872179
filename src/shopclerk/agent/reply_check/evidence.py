"""The figures that the sources hold, and whether a reply's figures are among them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from shopclerk.agent.reply_check import arithmetic
from shopclerk.agent.reply_check.figures import MINUTES_A_DAY, Figure, read_figures
from shopclerk.agent.reply_check.sources import Record, Sources
from shopclerk.agent.reply_check.vocabulary import normalised
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH

MONEY_FIELDS = frozenset(
    {"price", "amount", "paid", "refunded", "refund", "charge", "balance", "owed"}
    | {"discount", "tax", "shipping", "difference", "deduction"}
)
IGNORED_FIELDS = frozenset({"score", "action_id", "conversation_id", "author"})
DECIMAL = re.compile(r"-?\d+(?:\.\d+)?(?:E[+-]\d+)?")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+))?")
SMALL_NUMBERS = range(32)
"""With no unit that code can read, they may be a count, a size or a day of the month."""


@lru_cache(maxsize=256)  # The same passages, statuses and product names come up in turn after turn.
def _figures_in(text: str) -> Sequence[Figure]:
    # One character can be normalised into eighteen.
    return read_figures(normalised(text)[: 2 * MAX_MESSAGE_LENGTH])


class Evidence:
    """It knows figures and not their roles: a real one in the wrong place is for the verifier."""

    def __init__(self, sources: Sources) -> None:
        self._timezone, self._today = sources.shop.timezone, sources.today
        self._known: dict[str, set[Any]] = defaultdict(set)
        self._currencies = set(filter(None, [sources.shop.currency]))
        self._days: set[date] = set()
        self._add_day(sources.today)
        self._ledger = arithmetic.Ledger()
        for record in sources.records:
            self._add_record(record)
        shop = f"{sources.shop.name} {sources.shop.email or ''}"
        for text in (*sources.texts, shop, *sources.order_ids):
            self._ledger.add_terms(self._add_figures(_figures_in(text), are_units_optional=True))
        for text, arguments in sources.worded_by_code:
            repeated = {figure.values for figure in _figures_in(arguments)}
            own = (figure for figure in _figures_in(text) if figure.values not in repeated)
            self._ledger.add_terms(self._add_figures(own))
        self._add_figures(each for each in _figures_in(sources.summary) if each.kind == "reference")

    def unknown_among(self, figures: Sequence[Figure]) -> list[Figure]:
        """A duration in words is left to the verifier, since "a day or two" is none."""
        unknown = []
        for figure in sorted(figures, key=lambda figure: figure.start):
            if figure.kind != "duration" or re.search(r"\d", figure.text):
                if not self._backs(figure):
                    unknown.append(figure)
                elif figure.kind == "amount":
                    self._ledger.add_working(figure.values[0])
        return unknown

    def _backs(self, figure: Figure) -> bool:
        if figure.kind == "duration":
            ends = figure.values
            return all(
                count in self._known["unitless"]
                or self._calendar.has_length(count, figure.minutes, in_a_range=len(ends) > 1)
                for count in ends
            )
        if figure.kind == "amount":
            is_in_use = not self._currencies or not self._currencies.isdisjoint(figure.currencies)
            return is_in_use and self._is_amount(figure.values[0])
        if not self._known[figure.kind].isdisjoint(figure.values):
            return True
        match figure.kind:
            case "date":
                return any(map(self._is_date, figure.values))
            case "percentage":
                return not self._known["rate"].isdisjoint(figure.values)
            case "number":
                return any(map(self._is_number, figure.values))
            case "reference":
                return figure.text.isdigit() and self._is_amount(Decimal(figure.text))
        return False

    def _is_amount(self, value: Decimal) -> bool:
        return self._ledger.follows(value, self._known["percentage"])

    def _is_number(self, value: Decimal) -> bool:
        """It may be anything in a language that code cannot read, such as the date 16.03."""
        numbers = self._known["number"]
        return (
            value in SMALL_NUMBERS
            or any(value + other in numbers for other in numbers)
            or any(value == day.year for day in self._calendar.days)
            or self._calendar.has_length(value, MINUTES_A_DAY)
            or any(value == day.day + Decimal(day.month) / 100 for day in self._days)
            or self._is_amount(value)
        )

    def _is_date(self, value: tuple[int | None, int, int]) -> bool:
        """A year is held against a date only where the source gave one too."""
        year, month, day = value
        return (None, month, day) in self._known["date"] or any(
            (year or each.year, month, day) == (each.year, each.month, each.day)
            for each in self._calendar.days
        )

    @cached_property
    def _calendar(self) -> arithmetic.Calendar:
        return arithmetic.Calendar(self._today, self._days, self._known["duration"])

    def _add_record(self, record: Record) -> None:
        self._currencies.update(filter(None, [record.get("currency")]))
        if "source" in record:
            passage = _figures_in(f"{record['title']}\n{record['text']}")
            self._ledger.add_terms(self._add_figures(passage, are_units_optional=True))
        elif "payments" in record:
            self._ledger.add_order(record, self._add_field(record))
            self._known["rate"] |= arithmetic.rates(record)
        else:
            self._ledger.add_record(record, self._add_field(record))

    def _add_field(self, value: Any, name: str = "") -> set[Decimal]:
        """Gives the amounts that it holds."""
        match value:
            case dict():
                fields = (each for each in value.items() if each[0] not in IGNORED_FIELDS)
                return set().union(*(self._add_field(each, key) for key, each in fields))
            case list():
                return set().union(*map(self._add_field, value))
            case str() if name in MONEY_FIELDS and DECIMAL.fullmatch(value):
                return {abs(Decimal(value))}
            case str() if TIMESTAMP.fullmatch(value):
                with suppress(ValueError, OverflowError):
                    self._add_moment(datetime.fromisoformat(value))
            case str() | int() if not isinstance(value, bool):
                return self._add_figures(_figures_in(str(value)))
        return set()

    def _add_figures(
        self, figures: Iterable[Figure], *, are_units_optional: bool = False
    ) -> set[Decimal]:
        """Gives the amounts among them. People leave out units, and a reply may put them back."""
        known, amounts = self._known, set[Decimal]()
        for figure in figures:
            if figure.kind == "duration":
                known["duration"].update(count * figure.minutes for count in figure.values)
            else:
                known[figure.kind].update(figure.values)
            if figure.kind == "link":
                known["link"].add(figure.values[0].partition("/")[0])
            elif figure.kind == "date":
                year, month, day = figure.values[0]
                with suppress(ValueError):
                    self._add_day(date(year or self._today.year, month, day))
            else:
                # A reply may name a card by its ending, and write a phone number in other groups.
                known["number"].update(Decimal(n[-4:]) for n in re.findall(r"\d+", figure.text))
            if figure.kind == "number" and are_units_optional:
                known["unitless"].update(figure.values)
            if figure.kind == "amount" or (figure.kind == "number" and are_units_optional):
                amounts.update(figure.values)
                self._currencies.update(figure.currencies)
        return amounts

    def _add_moment(self, moment: datetime) -> None:
        self._add_day(moment.date())
        for each in (moment, moment.astimezone(self._timezone)) if moment.tzinfo else ():
            self._add_day(each.date())
            self._known["time"] |= {(each.hour % 12, each.minute), (each.hour % 12, 0)}

    def _add_day(self, day: date) -> None:
        if abs(day.year - self._today.year) < arithmetic.MAX_YEARS:
            self._days.add(day)
