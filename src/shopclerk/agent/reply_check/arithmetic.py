"""What a reply may work out from known figures.

Every further combination lets more invented figures pass by chance, so these are only the ones
that a shop assistant has reason to make.
"""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import combinations
from typing import Any

from shopclerk.models.money import total

MAX_OPERANDS = 24
MAX_ORDERS_IN_ANY_SUM = 6
MAX_UNITS = 5

Record = dict[str, Any]


def sums_and_differences(amounts: Iterable[Decimal]) -> set[Decimal]:
    pairs = combinations(sorted(set(amounts))[-MAX_OPERANDS:], 2)
    return {result for low, high in pairs for result in (low + high, high - low)}


def line_totals(order: Record) -> list[Decimal]:
    return [Decimal(item["price"]) * item["quantity"] for item in order.get("items", ())]


def rates(order: Record) -> set[Decimal]:
    """The discount and the tax in per cent, as far as anyone would spell them out."""
    subtotal = total(line_totals(order))
    discount, tax = Decimal(order["discount"]), Decimal(order["tax"])
    shares = ((discount, subtotal), (tax, subtotal), (tax, subtotal - discount))
    return {
        Decimal(f"{100 * part / base:.{places}f}")
        for part, base in shares
        if part and base > 0
        for places in (0, 1, 2)
    }


def multiples(prices: Iterable[Decimal]) -> set[Decimal]:
    return {price * units for price in prices for units in range(2, MAX_UNITS + 1)}


def grand_totals(totals: Sequence[Decimal]) -> set[Decimal]:
    """Of any of a few orders, or of all of many."""
    sizes = range(2, len(totals)) if len(totals) <= MAX_ORDERS_IN_ANY_SUM else ()
    return {total(totals), *(total(some) for n in sizes for some in combinations(totals, n))}


def shortfalls(thresholds: Collection[Decimal], baskets: Collection[Decimal]) -> set[Decimal]:
    """How far a basket is from a threshold in a policy, such as that of free shipping."""
    some = sorted(baskets)[:MAX_OPERANDS]
    return {abs(threshold - basket) for threshold in thresholds for basket in some}


def ranges_in_a_row(ranges: Iterable[tuple[Decimal, Decimal]]) -> set[tuple[Decimal, Decimal]]:
    """1 to 2 days to dispatch and 3 to 5 on the road are 4 to 7."""
    pairs = combinations(sorted(ranges)[:MAX_OPERANDS], 2)
    return {(first[0] + second[0], first[1] + second[1]) for first, second in pairs}
