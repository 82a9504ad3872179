"""The sums and dates that follow from known ones.

An invented figure can equal one of these by chance. The verifier then has to catch it.
"""

from calendar import monthrange
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations, islice

import numpy as np

from shopclerk.agent.reply_check.figures import MINUTES_A_DAY
from shopclerk.agent.reply_check.sources import Record
from shopclerk.models.money import ZERO, total

CENT = Decimal("0.01")
MAX_SUMS = 1024
MAX_OPERANDS = 64
MAX_UNITS = 10
MAX_YEARS = 100
DAYS_A_WEEK, DAYS_A_MONTH = 7, 30


class Ledger:
    """Amounts, in groups that may be added up: one for each order, and one for all the others."""

    def __init__(self) -> None:
        self._orders: list[tuple[set[Decimal], set[Decimal]]] = []
        """What some of an order's goods come to, and the order's own amounts."""
        self._totals: dict[str, Decimal] = {}
        self._baskets: set[Decimal] = {ZERO}
        self._terms: set[Decimal] = {ZERO}
        """Fees, thresholds, prices and the customer's own figures, which go with any order."""
        self._working: list[Decimal] = []

    def add_order(self, order: Record, amounts: set[Decimal]) -> None:
        subtotal, discount, tax = (
            _subtotal(order),
            Decimal(order["discount"]),
            Decimal(order["tax"]),
        )
        goods = _sums(Decimal(item["price"]) for item in _units(order))
        paid_for_goods = (subtotal - discount, subtotal - discount + tax) if subtotal else ()
        shares = {each * paid / subtotal for each in goods for paid in paid_for_goods}
        self._orders.append((goods | shares, amounts))
        self._totals[order["id"]] = Decimal(order["paid"]) + Decimal(order["refunded"])

    def add_record(self, record: Record, amounts: set[Decimal]) -> None:
        """A product, a proposal, or what a return would come to."""
        self._terms |= amounts
        self._baskets |= _sums(Decimal(item["paid"]) / item["quantity"] for item in _units(record))
        prices = {Decimal(variant["price"]) for variant in record.get("variants", ())}
        self._baskets |= {price * units for price in prices for units in range(MAX_UNITS + 1)}

    def add_terms(self, amounts: Iterable[Decimal]) -> None:
        self._terms.update(amounts)

    def add_working(self, amount: Decimal) -> None:
        """An amount that has passed, from which the reply may go on to the next."""
        self._working.append(amount)

    def follows(self, value: Decimal, percentages: Collection[Decimal]) -> bool:
        """Whether it is a known amount or a sum of goods, give or take one other amount."""
        shown = self._working[-MAX_UNITS:]
        totals = _sums(self._totals.values())
        factors = {f / 100 for rate in percentages for f in (rate, 100 - rate, 100 + rate)}
        worked_out = _sums(shown) | {each * n for each in shown for n in range(MAX_UNITS + 1)}
        for sums, amounts in (*self._orders, (self._baskets | self._terms | totals, set())):
            known = sums | amounts | worked_out
            cents = {round(each / CENT) for each in known}
            terms = self._terms | amounts | set(shown)
            wanted = (each for t in terms for each in (value + t, value - t, t - value))
            if any(round(each / CENT) in cents for each in wanted):
                return True
            if any(abs(each * factor - value) < CENT for each in known for factor in factors):
                return True
        return False


class Calendar:
    """Known days, those that a known period leads to, and the lengths of time between them."""

    def __init__(self, today: date, days: Collection[date], minutes: Collection[Decimal]) -> None:
        stated = sorted(minutes)[:MAX_OPERANDS]
        self._stated = set(minutes)
        # 1 to 2 days to dispatch and 3 to 5 on the road are 4 to 7.
        self._in_a_row = {first + second for first, second in combinations(stated, 2)}
        periods = {int(each // MINUTES_A_DAY) for each in stated}
        starts = sorted(days, key=lambda day: abs(day - today))[:MAX_OPERANDS]
        self.days = {*days, *(end for day in starts for n in periods for end in _ends(day, n))}
        gaps = {abs((first - second).days) for first, second in combinations(starts, 2)}
        gaps |= {abs(int(np.busday_count(today, day))) for day in starts}
        for day in self.days:
            left = (day - today).days
            # Some people count today among the days that are left.
            gaps |= {abs(left), left + 1} if left > DAYS_A_WEEK else {abs(left)}
        self._gaps = {Decimal(gap * MINUTES_A_DAY) for gap in gaps}

    def has_length(self, count: Decimal, unit: int, *, in_a_range: bool = False) -> bool:
        """Weeks, months and years may be rounded either way."""
        lengths = self._stated | self._in_a_row if in_a_range else self._stated
        if unit < MINUTES_A_DAY:
            return count * unit in lengths
        if unit == MINUTES_A_DAY:
            return count * unit in lengths | self._gaps
        return any(abs(n / unit - count) < 1 for n in lengths | self._gaps if 2 * n >= unit)


def rates(order: Record) -> set[Decimal]:
    """The discount and the tax in per cent, as far as anyone would spell them out."""
    subtotal, discount, tax = _subtotal(order), Decimal(order["discount"]), Decimal(order["tax"])
    shares = ((discount, subtotal), (tax, subtotal), (tax, subtotal - discount))
    return {
        Decimal(f"{100 * part / base:.{places}f}")
        for part, base in shares
        if part and base > 0
        for places in (0, 1, 2)
    }


def _subtotal(order: Record) -> Decimal:
    return total(Decimal(item["price"]) * item["quantity"] for item in order["items"])


def _units(record: Record) -> Iterable[Record]:
    units = (item for item in record.get("items", ()) for _ in range(item["quantity"]))
    return islice(units, MAX_SUMS)


def _sums(amounts: Iterable[Decimal]) -> set[Decimal]:
    """Of any choice of them. When that gets too many, of the rest only each alone and all."""
    sums, whole = {ZERO}, ZERO
    for amount in amounts:
        whole += amount
        sums |= {each + amount for each in sums} if len(sums) < MAX_SUMS else {amount, whole}
    return sums


def _ends(start: date, days: int) -> Iterable[date]:
    """Where a period ends, if it is of calendar days, of working days or of months."""
    if days > 365 * MAX_YEARS:
        return
    yield start + timedelta(days)
    if days < DAYS_A_MONTH:
        yield date.fromisoformat(str(np.busday_offset(start, days, roll="backward")))
    elif days % DAYS_A_MONTH == 0:
        year, month = divmod(12 * start.year + start.month - 1 + days // DAYS_A_MONTH, 12)
        yield date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
