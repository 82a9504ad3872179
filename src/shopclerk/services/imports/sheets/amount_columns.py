"""An order's items and amounts, from its rows in a sheet."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain, product

from shopclerk.models.money import ZERO, rounded, total
from shopclerk.services.imports.amounts import is_scientific
from shopclerk.services.imports.sheets.cells import SheetRow
from shopclerk.services.imports.sheets.items import Entry, entries_in, listed_price, read_line
from shopclerk.services.imports.totals import CENT, OrderTotals, TotalsLine

CHARGES = ("discount", "tax", "shipping", "shipping_tax", "fees", "fee_tax")

_RATE = re.compile(r"(\d+(?:\.\d+)?) ?%")


@dataclass(slots=True)
class SheetTotals(OrderTotals):
    """An order's totals, with what had to be assumed to read them from a sheet."""

    assumed: set[str] = field(default_factory=set)
    """What the rows leave open, by its name in `notes.ASSUMPTIONS`."""
    was_edited: bool = False
    """A line with no units was taken off the order, and may still be in its sums."""


def read_totals(rows: Sequence[SheetRow], given: Set[str]) -> SheetTotals:
    """`given` are the fields that any of the rows has."""
    entries = entries_in(rows)
    # An order that stands on several sheets has the same items on each.
    entries = [(row, slot) for row, slot in entries if row.table is entries[0][0].table]
    order_totals = _with_one_total(rows, given, entries) or _with_line_totals(rows, given, entries)
    for name in ("total", "shipping", "tax"):
        if (getattr(order_totals, name) or ZERO) < 0:
            raise rows[0].error(name, "is negative. Put a refund in a column of its own")
    if order_totals.total is not None:
        order_totals.total = rounded(order_totals.total, order_totals.currency)
    elif order_totals.has_prices:
        _do_without_total(order_totals, rows, entries)
    if rows[0].table.has_exponents and any(map(_has_exponent, rows)):
        order_totals.assumed.add("scientific")
    return order_totals


def order_amount(rows: Sequence[SheetRow], name: str) -> Decimal | None:
    return next(iter(readings_of(rows, name)), None)


def readings_of(rows: Sequence[SheetRow], name: str) -> list[Decimal]:
    """What an order's amount may be, the likelier first.

    Sheets repeat it on each of the order's rows, or give each row's share.
    """
    table, found = None, []
    for row in rows:
        if name in row.cells and "%" not in row.cells[name] and row.table is (table or row.table):
            table = row.table
            if (amount := row.amount(name)) is not None:
                found.append(amount)
    if table is None or len(found) < 2:
        return found
    if found.count(found[0]) < len(found) or name == "line_shipping" or not found[0]:
        return [total(found)]
    return [total(found), found[0]] if name in table.by_line else [found[0], total(found)]


def how_counted(name: str, readings: Sequence[Decimal]) -> str:
    """The assumption that taking the first of an amount's readings makes."""
    return f"{name}_once" if abs(readings[0]) < abs(readings[1]) else "summed"


def _has_exponent(row: SheetRow) -> bool:
    kinds = row.table.kinds
    return any(kinds[name] == "amount" and is_scientific(cell) for name, cell in row.cells.items())


def _with_one_total(
    rows: Sequence[SheetRow], given: Set[str], entries: Sequence[Entry]
) -> SheetTotals | None:
    """The totals if "Total" is the whole order's, and `None` if it is each line's."""
    if not _totals_may_be_lines(entries):
        totals = readings_of(rows, "total") if "total" in given else []
        order_totals = _totals(
            rows, given, entries, totals[0] if totals else _paid_as_total(rows, given)
        )
        if len(totals) > 1 and not (entries and read_line(*entries[0], False)[1]):
            order_totals.assumed.add("total_once")
        is_of_goods = order_totals.lines and order_totals.total == order_totals.goods
        if (
            is_of_goods
            and order_totals.shipping
            and not (order_totals.discount or order_totals.tax)
        ):
            _put_shipping_on_top(
                order_totals, next((row for row in rows if "total" in row.cells), None)
            )
        return order_totals
    first = entries[0][0]
    stated, price = first.amount("total"), listed_price(first)
    if len(entries) == 1 or stated is None or price is None:
        return None
    # Every row's total is its own price, or other orders' rows have totals that differ.
    is_repeated = "total" not in first.table.by_line and len(readings_of(rows, "total")) > 1
    if stated <= price and not is_repeated:
        return None
    order_totals = _totals(rows, given, entries, stated)
    is_named = is_repeated and first.table.layout.says("total", "whole_order")
    return order_totals if is_named or order_totals.reading() else None


def _totals_may_be_lines(entries: Sequence[Entry]) -> bool:
    for row, slot in entries:
        if slot or row.amount("total") is None:
            return False
    if entries and "total" in entries[0][0].table.by_line:
        return True
    return len(entries) > 1 and all(row.amount("total") == listed_price(row) for row, _ in entries)


def _paid_as_total(rows: Sequence[SheetRow], given: Set[str]) -> Decimal | None:
    """What was paid stands in for the total, unless it may be only a part."""
    if "paid" not in given or any(
        row.value("outstanding") or row.value("payment_status") or row.amount("refunded")
        for row in rows
    ):
        return None
    return order_amount(rows, "paid") or None


def _put_shipping_on_top(order_totals: SheetTotals, row: SheetRow | None) -> None:
    """In a sheet of items, "Total" is often just price times quantity."""
    layout = row and row.table.layout
    if not (layout and (layout.platform or layout.says("total", "whole_order"))):
        order_totals.total = None
        order_totals.assumed.add("total_of_goods")


def _with_line_totals(
    rows: Sequence[SheetRow], given: Set[str], entries: Sequence[Entry]
) -> SheetTotals:
    totals = [row.amount("total") or ZERO for row, _ in entries]
    order_totals = _totals(rows, given, entries, total(totals), totals_are_lines=True)
    if order_totals.reading() is None and len(totals) == len(order_totals.lines):
        # The rows' totals are what the goods cost, and the other amounts come on top.
        if any(own > line.listed for line, own in zip(order_totals.lines, totals, strict=True)):
            order_totals.assumed.add("total_above_price")
        order_totals.lines = [
            line._replace(listed=max(line.listed, own), discount=max(line.listed - own, ZERO))
            for line, own in zip(order_totals.lines, totals, strict=True)
        ]
        if not order_totals.reading():
            order_totals.total = None
            order_totals.assumed.add("total_of_goods")
    return order_totals


def _totals(
    rows: Sequence[SheetRow],
    given: Set[str],
    entries: Sequence[Entry],
    stated: Decimal | None,
    *,
    totals_are_lines: bool = False,
) -> SheetTotals:
    """Of the ways to read the amounts that stand on each row, it takes one that gives the total."""
    goods = SheetTotals(rows[0].currency)
    are_priced = _add_lines(goods, entries, totals_are_lines)
    subtotal = order_amount(rows, "subtotal") if "subtotal" in given else None
    charges = {
        name: found for name in CHARGES if name in given and (found := readings_of(rows, name))
    }
    if "line_shipping" in given and "shipping" not in charges:
        charges["shipping"] = readings_of(rows, "line_shipping") or [ZERO]

    def charged(amounts: Sequence[Decimal]) -> SheetTotals:
        order_totals = SheetTotals(goods.currency, goods.lines, fees=goods.fees, total=stated)
        order_totals.was_edited = goods.was_edited
        for name, amount in zip(charges, amounts, strict=True):
            setattr(order_totals, name, getattr(order_totals, name) + amount)
        order_totals.discount = abs(order_totals.discount)
        order_totals.tax = order_totals.tax or total(
            line.tax or ZERO for line in order_totals.lines
        )
        if not are_priced:
            _price_as_one(order_totals, subtotal)
        _split_off_shipping(order_totals, rows[0])
        return order_totals

    readings = map(charged, product(*charges.values()))
    order_totals = next(readings)
    if repeated := [name for name, amounts in charges.items() if len(amounts) > 1]:
        is_checkable = stated is not None and (are_priced or subtotal is not None)
        fitting = (
            filter(OrderTotals.reading, chain([order_totals], readings))
            if is_checkable
            else iter(())
        )
        if checked := next(fitting, None):
            order_totals = checked
        else:
            order_totals.assumed.update(how_counted(name, charges[name]) for name in repeated)
    if are_priced and subtotal is not None:
        order_totals.missing = _missing(order_totals, subtotal, rows[0])
    return order_totals


def _add_lines(order_totals: SheetTotals, entries: Sequence[Entry], totals_are_lines: bool) -> bool:
    """Gives whether the lines have prices of their own."""
    unpriced = []
    for row, slot in entries:
        line, is_priced = read_line(row, slot, totals_are_lines)
        if not is_priced:
            unpriced.append((row, slot))
        if line.listed < 0:
            order_totals.fees += line.listed
        elif line.quantity:
            order_totals.lines.append(line)
        else:
            order_totals.was_edited = True
    if 0 < len(unpriced) < len(entries):
        row, slot = unpriced[0]
        raise row.error(f"price{slot}", "This item has no price, although others in its order do")
    return len(unpriced) < len(entries)


def _missing(order_totals: SheetTotals, subtotal: Decimal, row: SheetRow) -> Decimal:
    """How much of the subtotal no line accounts for. It may be before or after the discount."""
    short = subtotal - total([line.listed for line in order_totals.lines])
    if order_totals.was_edited or short + order_totals.discount <= order_totals.slack:
        return ZERO
    if row.table.layout.discount_covers_shipping:
        # Its subtotal is after the discount, of which a part may be off the shipping.
        if (
            short > order_totals.slack
            or short + order_totals.discount > order_totals.shipping + order_totals.slack
        ):
            return short + order_totals.discount
    elif order_totals.total is None:
        is_charges = short in (
            order_totals.tax,
            order_totals.shipping,
            order_totals.tax + order_totals.shipping,
        )
        return ZERO if short <= order_totals.slack or is_charges else short
    gaps = (short, short + order_totals.discount) if order_totals.falls_short else ()
    return next(
        (gap for gap in gaps if gap > 0 and replace(order_totals, missing=gap).reading()), ZERO
    )


def _do_without_total(
    order_totals: SheetTotals, rows: Sequence[SheetRow], entries: Sequence[Entry]
) -> None:
    """Nothing can then check how the other figures are meant."""
    if "total_of_goods" not in order_totals.assumed:
        order_totals.assumed.add("no_total")
    layout = entries[0][0].table.layout
    if any(layout.says(name, "with_tax") for name in ("price", "tax")):
        order_totals.total = rounded(
            replace(order_totals, tax=ZERO).resolved().total, order_totals.currency
        )
    elif order_totals.tax:
        order_totals.assumed.add("tax_on_top")
    elif any("%" in row.text("tax") for row in rows):
        order_totals.assumed.add("tax_rate")
    if any(f"quantity{s}" in layout.columns and f"quantity{s}" not in r.cells for r, s in entries):
        order_totals.assumed.add("no_quantity")


def _price_as_one(order_totals: OrderTotals, subtotal: Decimal | None) -> None:
    """With only a total, no item's own price is known, so they can come back only together."""
    if order_totals.total is None and (subtotal is None or not order_totals.lines):
        order_totals.has_prices = False
        return
    if len(order_totals.lines) > 1:
        names = (
            f"{line.quantity} × {line.name}".removeprefix("1 × ") for line in order_totals.lines
        )
        order_totals.lines = [TotalsLine(", ".join(names), 1, ZERO)]
    rest = (
        (order_totals.total or ZERO)
        - order_totals.shipping
        - order_totals.fees
        - order_totals.tax
        + order_totals.discount
    )
    listed = max(rest if subtotal is None else subtotal, ZERO)
    order_totals.lines = [line._replace(listed=listed) for line in order_totals.lines]


def _split_off_shipping(order_totals: OrderTotals, row: SheetRow) -> None:
    """Its discount and its tax each cover the shipping too, and it does not say by how much."""
    if not (row.table.layout.discount_covers_shipping and order_totals.shipping):
        return
    off_goods = total([line.listed for line in order_totals.lines]) - (
        row.amount("subtotal") or ZERO
    )
    if order_totals.discount - off_goods == order_totals.shipping:
        order_totals.discount, order_totals.shipping = off_goods, ZERO
    elif rate := _RATE.search(row.text("tax_name")):
        share = Decimal(rate[1]) / 100
        on_all = ((row.amount("subtotal") or ZERO) + order_totals.shipping) * share
        if abs(on_all - order_totals.tax) <= CENT * (len(order_totals.lines) + 1):
            order_totals.shipping_tax = rounded(
                order_totals.shipping * share, order_totals.currency
            )
