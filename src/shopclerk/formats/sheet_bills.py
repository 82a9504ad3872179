"""An order's items and amounts, from its rows in a sheet."""

import re
from collections.abc import Sequence, Set
from decimal import Decimal

from shopclerk.formats.bills import CENT, Bill, BillLine
from shopclerk.formats.cells import SheetRow
from shopclerk.formats.sheet_lines import Entry, entries_in, listed_price, read_line
from shopclerk.models.money import ZERO, rounded, total

CHARGES = ("discount", "tax", "shipping", "shipping_tax", "fees", "fee_tax", "total")

_RATE = re.compile(r"(\d+(?:\.\d+)?) ?%")


def read_bill(rows: Sequence[SheetRow], given: Set[str], currency: str) -> Bill:
    """`given` are the fields that any of the rows has."""
    bill = Bill(currency)
    for name in CHARGES:
        if name in given and (charge := order_amount(rows, name)) is not None:
            setattr(bill, name, charge)
    bill.discount = abs(bill.discount)
    entries = entries_in(rows)
    # An order that stands on several sheets has the same items on each.
    entries = [(row, slot) for row, slot in entries if row.table is entries[0][0].table]
    totals_are_lines = _totals_are_lines(entries)
    unpriced = []
    for row, slot in entries:
        line, is_priced = read_line(row, slot, totals_are_lines)
        if not is_priced:
            unpriced.append((row, slot))
        if line.listed < 0:
            bill.fees += line.listed
        elif line.quantity:
            bill.lines.append(line)
    if totals_are_lines:
        bill.total = total(row.amount("total") or ZERO for row, _ in entries)
    if bill.total is None and not any(row.value("outstanding") for row in rows):
        is_whole = not any(row.value("payment_status") or row.amount("refunded") for row in rows)
        bill.total = (order_amount(rows, "paid") or None) if is_whole else None
    bill.tax = bill.tax or total(line.tax or ZERO for line in bill.lines)

    if entries and len(unpriced) == len(entries):
        _price_as_one(bill, order_amount(rows, "subtotal"))
    elif unpriced:
        row, slot = unpriced[0]
        raise row.error(f"price{slot}", "This item has no price, although others in its order do")
    _allow_for_shopify(bill, rows[0])
    if totals_are_lines and bill.reckoning() is None:
        _take_totals_for_lines(bill, [row for row, _ in entries])
    elif bill.shipping and not (bill.discount or bill.tax) and bill.total == bill.goods:
        bill.total = None  # In a sheet of items, "Total" is often just price times quantity.
    for name in ("total", "shipping", "tax"):
        if (getattr(bill, name) or ZERO) < 0:
            raise rows[0].error(name, "is negative. Put a refund in a column of its own")
    if bill.total is not None:
        bill.total = rounded(bill.total, currency)
    return bill


def order_amount(rows: Sequence[SheetRow], name: str) -> Decimal | None:
    """Sheets repeat an order's amount on each of its rows, or give each row's share."""
    table, found = None, []
    for row in rows:
        if name in row.cells and "%" not in row.cells[name] and row.table is (table or row.table):
            table = row.table
            if (amount := row.amount(name)) is not None:
                found.append(amount)
    if not (table and found):
        return None
    is_shared = found.count(found[0]) < len(found) or (name in table.by_line and name != "shipping")
    return total(found) if is_shared else found[0]


def _totals_are_lines(entries: Sequence[Entry]) -> bool:
    for row, slot in entries:
        if slot or "total" not in row.cells:
            return False
    if entries and "total" in entries[0][0].table.by_line:
        return True
    return len(entries) > 1 and all(row.amount("total") == listed_price(row) for row, _ in entries)


def _price_as_one(bill: Bill, subtotal: Decimal | None) -> None:
    """With only a total, no item's own price is known, so they can come back only together."""
    if subtotal is None and bill.total is None:
        return
    if len(bill.lines) > 1:
        names = (f"{line.quantity} × {line.name}".removeprefix("1 × ") for line in bill.lines)
        bill.lines = [BillLine(", ".join(names), 1, ZERO)]
    rest = (bill.total or ZERO) - bill.shipping - bill.fees - bill.tax + bill.discount
    listed = max(rest if subtotal is None else subtotal, ZERO)
    bill.lines = [line._replace(listed=listed) for line in bill.lines]


def _take_totals_for_lines(bill: Bill, rows: Sequence[SheetRow]) -> None:
    """The rows' totals are what the goods cost, and the rest of the bill comes on top."""
    if len(rows) == len(bill.lines):
        totals = (row.amount("total") or ZERO for row in rows)
        bill.lines = [
            line._replace(listed=max(line.listed, own), discount=max(line.listed - own, ZERO))
            for line, own in zip(bill.lines, totals, strict=True)
        ]
        if not bill.reckoning():
            bill.total = None


def _allow_for_shopify(bill: Bill, row: SheetRow) -> None:
    """Its discount and its tax each cover the shipping too, and it does not say by how much."""
    if row.table.layout.platform != "Shopify" or not bill.shipping:
        return
    off_goods = total([line.listed for line in bill.lines]) - (row.amount("subtotal") or ZERO)
    if bill.discount - off_goods == bill.shipping:
        bill.discount, bill.shipping = off_goods, ZERO
    elif rate := _RATE.search(row.text("tax_name")):
        share = Decimal(rate[1]) / 100
        on_all = ((row.amount("subtotal") or ZERO) + bill.shipping) * share
        if abs(on_all - bill.tax) <= CENT * (len(bill.lines) + 1):
            bill.shipping_tax = rounded(bill.shipping * share, bill.currency)
