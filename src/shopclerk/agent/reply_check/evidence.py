"""All that a reply may draw on, kept by the order that it is about."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from shopclerk.agent.reply_check import arithmetic, events
from shopclerk.agent.reply_check.arithmetic import Record
from shopclerk.agent.reply_check.assertions import claims
from shopclerk.agent.reply_check.figures import (
    ANY_LANGUAGE,
    READERS,
    Figure,
    FigureValue,
    bare,
    clock_time,
    masked,
    number,
)
from shopclerk.agent.reply_check.vocabulary import normalised
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.money import total
from shopclerk.settings import Shop

MONEY_FIELDS = frozenset(
    {"price", "amount", "paid", "refunded", "refund", "charge", "balance"}
    | {"discount", "tax", "shipping", "difference"}
)
# Nothing that a reply has use for, or words that a model may have written.
IGNORED_FIELDS = frozenset(
    {"score", "action_id", "conversation_id", "author", "subject", "request", "summary"}
)
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+))?")
COUNTS_UP_TO = 3


@dataclass(eq=False)
class OrderEvidence:
    """What is known about one order, or about none in particular."""

    facts: set[FigureValue] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    """The kinds of claim that are true."""
    codes: set[str] = field(default_factory=set)
    """Its tracking numbers and tickets."""
    goods: set[str] = field(default_factory=set)


@lru_cache(maxsize=256)  # The same passages, statuses and product names come up in turn after turn.
def facts_in(text: str) -> frozenset[FigureValue]:
    figures = ANY_LANGUAGE.figures(normalised(text))
    return frozenset(fact for figure in figures for fact in figure.backs)


class Evidence:
    """All that a model's reply may draw on."""

    def __init__(self, shop: Shop, today: date) -> None:
        self._shop = shop
        self._today = today
        self.general = OrderEvidence(facts=set(map(number, range(COUNTS_UP_TO + 1))))
        self.orders: dict[str, OrderEvidence] = {}
        self._order_totals: dict[str, dict[str, Decimal]] = defaultdict(dict)
        self._baskets: set[Decimal] = set()
        self._policy: set[FigureValue] = set()
        self.general.facts |= self._facts_of_day(today) | facts_in(
            f"{shop.name} {shop.email or ''}"
        )

    def order(self, order_id: str | None) -> OrderEvidence:
        if not order_id:
            return self.general
        self.general.facts |= facts_in(order_id)
        return self.orders.setdefault(normalised(order_id).removeprefix("#"), OrderEvidence())

    def add_customer_text(self, text: str, language: str) -> None:
        """Customers leave out units, and the reply may put them back."""
        # One character can be normalised into eighteen.
        text = normalised(text)[: 2 * MAX_MESSAGE_LENGTH]
        for figure in READERS[language].figures(text):
            self.general.facts |= figure.backs
            if figure.kind == "number":
                self.general.facts |= {bare(fact.value) for fact in figure.backs}
            elif figure.kind == "amount":
                self._baskets |= _amounts_among(figure.backs)

    def add_result(self, result: Record) -> None:
        """Later results come later, and an order's newest status replaces the older."""
        if listed := result.get("orders") or result.get("tickets"):
            self.general.facts |= set(map(number, range(len(listed) + 1)))
            for each in listed:
                self.add_result(each)
        elif "payments" in result:
            self._add_order(result)
        elif "timeline" in result:
            self._add_ticket(result)
        elif "passages" in result:
            self._policy |= self._facts_of(result, None)
        else:
            self._add_other(result)

    def work_out(self) -> None:
        """Adds what follows from several results together. Call it after the last."""
        facts = self.general.facts
        facts |= self._policy
        for order in self.orders.values():
            self.general.events |= order.events & events.ABOUT_THE_CONVERSATION
        for currency, totals in self._order_totals.items():
            facts |= _priced(arithmetic.grand_totals(list(totals.values())), currency)
        for currency in {fact.unit for fact in self._policy if fact.kind == "amount"}:
            thresholds = _amounts_among(fact for fact in self._policy if fact.unit == currency)
            facts |= _priced(arithmetic.shortfalls(thresholds, self._baskets), currency)
        ranges: list[Any] = [fact.value for fact in self._policy if fact.kind == "range"]
        facts |= {FigureValue("range", each) for each in arithmetic.ranges_in_a_row(ranges)}

    def backs(self, figure: Figure, orders: Collection[OrderEvidence]) -> bool:
        return any(not figure.backed_by.isdisjoint(file.facts) for file in (self.general, *orders))

    def _add_order(self, order: Record) -> None:
        file, currency = self.order(order["id"]), order["currency"]
        file.events = (file.events & events.ABOUT_A_TICKET) | events.of_order(order)
        file.codes |= {normalised(each["tracking_number"] or "") for each in order["shipments"]}
        file.goods |= {normalised(item["name"]) for item in order["items"]}
        file.facts |= self._facts_with_sums(order, currency)
        file.facts |= {FigureValue("percentage", rate) for rate in arithmetic.rates(order)}
        self._baskets.add(total(arithmetic.line_totals(order)))
        charged = Decimal(order["paid"]) + Decimal(order["refunded"])
        self._order_totals[currency][order["id"]] = charged

    def _add_ticket(self, ticket: Record) -> None:
        """A description in the customer's name may be a model's, so only staff's words count."""
        file = self.order(ticket["order_id"] or ticket["id"])
        file.codes.add(normalised(ticket["id"]))
        file.events |= events.of_ticket(ticket)
        file.facts |= self._facts_of(ticket | {"timeline": None}, None)
        for entry in ticket["timeline"]:
            file.facts |= self._facts_of(entry["time"], None)
            if entry["author"].startswith("staff:"):
                text = normalised(entry["text"])
                said = claims(masked(text, ANY_LANGUAGE.figures(text)))
                file.facts |= facts_in(text)
                file.events |= {claim.kind for claim in said} - events.BY_THE_ASSISTANT

    def _add_other(self, result: Record) -> None:
        file, currency = self.order(result.get("order_id")), result.get("currency")
        file.facts |= self._facts_with_sums(result, currency or self._shop.currency)
        if "order_status" in result:
            file.codes.add(normalised(result["tracking_number"] or ""))
            file.events -= {"in_transit", "out_for_delivery"}
            file.events |= events.of_status(result["order_status"])
        elif "eligible" in result:
            file.events |= events.of_eligibility(result)
        elif "action_id" in result:
            file.events |= events.of_action(result)
        elif "variants" in result:
            prices = (Decimal(variant["price"]) for variant in result["variants"])
            file.facts |= _priced(arithmetic.multiples(prices), self._shop.currency)

    def _facts_with_sums(self, record: Record, currency: str | None) -> set[FigureValue]:
        facts, lines = self._facts_of(record, currency), arithmetic.line_totals(record)
        amounts = {*_amounts_among(facts), *lines, total(lines)}
        units = sum(item["quantity"] for item in record.get("items", ()))
        derived = arithmetic.sums_and_differences(amounts)
        return facts | _priced(amounts | derived, currency) | {number(units)}

    def _facts_of(self, value: Any, currency: str | None, name: str = "") -> set[FigureValue]:
        match value:
            case dict():
                fields = (each for each in value.items() if each[0] not in IGNORED_FIELDS)
                return set().union(*(self._facts_of(each, currency, key) for key, each in fields))
            case list():
                counts = set(map(number, range(len(value) + 1)))
                return counts.union(*(self._facts_of(each, currency) for each in value))
            case str() if name in MONEY_FIELDS and re.fullmatch(r"-?[\d.]+(?:E[+-]\d+)?", value):
                with suppress(ArithmeticError):
                    return _priced([abs(Decimal(value))], currency)
            case str() if TIMESTAMP.fullmatch(value):
                with suppress(ValueError, OverflowError):
                    return self._facts_of_moment(datetime.fromisoformat(value))
            case str() | int() if not isinstance(value, bool):
                return set(facts_in(str(value)))
        return set()

    def _facts_of_moment(self, moment: datetime) -> set[FigureValue]:
        if not moment.tzinfo:
            return self._facts_of_day(moment.date())
        facts: set[FigureValue] = set()
        for each in (moment, moment.astimezone(self._shop.timezone)):
            facts |= self._facts_of_day(each.date())
            facts |= {clock_time(each.hour, each.minute), clock_time(each.hour, 0)}
        return facts

    def _facts_of_day(self, day: date) -> set[FigureValue]:
        return {
            FigureValue("date", (day.month, day.day)),
            FigureValue("date", (day.month, day.day), str(day.year)),
            FigureValue("weekday", day.weekday()),
            FigureValue("days_from_today", (day - self._today).days),
            *map(number, (day.year, day.month, day.day)),
        }


def _priced(amounts: Iterable[Decimal], currency: str | None) -> set[FigureValue]:
    return {
        fact
        for amount in amounts
        for fact in (
            FigureValue("amount", amount, currency) if currency else bare(amount),
            number(amount),
        )
    }


def _amounts_among(facts: Iterable[FigureValue]) -> set[Decimal]:
    values = (fact.value for fact in facts if fact.kind in ("amount", "bare"))
    return {value for value in values if isinstance(value, Decimal)}
