"""An order's items and amounts, from its rows in a sheet."""

import json
import re
from collections.abc import Iterator, Sequence, Set
from decimal import Decimal
from functools import cache
from html import unescape

from shopclerk.formats.bills import CENT, MAX_NAME_LENGTH, Bill, BillLine
from shopclerk.formats.cells import SheetRow, is_damaged
from shopclerk.formats.layout import LINE_AMOUNTS
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.money import ZERO, rounded, total

MAX_QUANTITY = 100_000
CHARGES = {"discount", "tax", "shipping", "shipping_tax", "fees", "fee_tax", "total"}
PACKED_FIELDS = {
    **{"name": "item", "sku": "sku", "quantity": "quantity", "total": "line_total"},
    **{"sub_total": "line_subtotal", "subtotal": "line_subtotal"},
    **{"tax": "line_tax", "total_tax": "line_tax"},
}

_PACKED = re.compile(r'^(?:id|name):.*\|quantity:|^\[\{.*"quantity"', re.S)
_PERCENT = re.compile(r"-?(\d\d?(?:[.,]\d+)?) ?%")
_QUANTITY = re.compile(r"[x×]?\s*(\d{1,6})(?:[.,]0{1,2})?\s*[^\W\d]{0,6}\.?")
_COUNTED = re.compile(r"(\d{1,3}) ?[x×] (\D.*)|(.*[^\d\s]) ?(?: x|[×*]) ?(\d{1,3})", re.I)
_LISTED = re.compile(
    r"^\d+ ?[x×] .*[,;\n] ?\d+ ?[x×] |[ ×*]x? ?\d+ ?[,;，；\n].*[x×*] ?\d+$", re.I | re.S
)


def read_bill(rows: Sequence[SheetRow], given: Set[str], currency: str) -> Bill:
    """`given` are the fields that any of the rows has."""
    charges = {name: order_amount(rows, name) for name in given & CHARGES}
    bill = Bill(currency, [], **{name: n for name, n in charges.items() if n is not None})
    bill.discount = abs(bill.discount)
    entries = [entry for row in rows for entry in _entries(row)]
    # An order that stands on several sheets has the same items on each.
    entries = [(row, slot) for row, slot in entries if row.table is entries[0][0].table]
    totals_are_lines = _totals_are_lines(entries)
    lines = [_line(row, slot, totals_are_lines) for row, slot in entries]
    if totals_are_lines:
        bill.total = total(row.amount("total") or ZERO for row, _ in entries)
    if bill.total is None and not any(row.value("outstanding") for row in rows):
        is_whole = not any(row.value("payment_status") or row.amount("refunded") for row in rows)
        bill.total = (order_amount(rows, "paid") or None) if is_whole else None
    bill.fees += total(line.listed for line, _ in lines if line.listed < 0)
    bill.lines = [line for line, _ in lines if line.quantity and line.listed >= 0]
    bill.tax = bill.tax or total(line.tax or ZERO for line in bill.lines)

    if lines and not any(is_priced for _, is_priced in lines):
        _price_as_one(bill, order_amount(rows, "subtotal"))
    elif unpriced := [each for each, (_, ok) in zip(entries, lines, strict=True) if not ok]:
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
            table, amount = row.table, row.amount(name)
            found += [] if amount is None else [amount]
    if not (table and found):
        return None
    is_shared = len(set(found)) > 1 or (name in table.by_line and name != "shipping")
    return total(found) if is_shared else found[0]


def _entries(row: SheetRow) -> Iterator[tuple[SheetRow, str]]:
    """Each of the row's items: the row that holds its cells, and the end of their fields' names."""
    for slot in row.table.slots or [""]:
        if _PACKED.match(written := row.text(f"item{slot}")):
            for pairs in _unpacked(row, f"item{slot}", written):
                cells = {PACKED_FIELDS[n] + slot: v for n, v in pairs.items() if n in PACKED_FIELDS}
                yield SheetRow(row.table, row.number, {n: v for n, v in cells.items() if v}), slot
        elif written or row.value(f"sku{slot}"):
            yield row, slot


def _unpacked(row: SheetRow, name: str, written: str) -> list[dict[str, str]]:
    """WooCommerce's plugins pack items into a cell as `name:Mug|quantity:2|…`, or as JSON."""
    if written.startswith("["):
        try:
            return [{n: str(v or "") for n, v in item.items()} for item in json.loads(written)]
        except (ValueError, AttributeError, RecursionError):
            raise row.error(name, "is not a list of items") from None
    pairs = (
        re.findall(r"(?:^|\|)([\w -]+):(.*?)(?=\|+[\w -]+:|\|*$)", unescape(item), re.S)
        for item in re.split(r";(?=id:|name:)", written)
    )
    return [dict(reversed(each)) for each in pairs]


def _totals_are_lines(entries: Sequence[tuple[SheetRow, str]]) -> bool:
    if not entries or any(slot or "total" not in row.cells for row, slot in entries):
        return False
    return "total" in entries[0][0].table.by_line or (
        len(entries) > 1 and all(row.amount("total") == _listed(row) for row, _ in entries)
    )


@cache
def _line_amounts(slot: str) -> list[str]:
    return [name + slot for name in LINE_AMOUNTS]


def _listed(row: SheetRow) -> Decimal | None:
    price = row.amount("price")
    return price and price * _name_and_quantity(row, "")[1]


def _line(row: SheetRow, slot: str, total_is_its_own: bool) -> tuple[BillLine, bool]:
    """The line, and whether the sheet says what it cost."""
    sku = row.value(f"sku{slot}")
    name, quantity = _name_and_quantity(row, slot)
    price, listed, net, discount, tax = map(row.amount, _line_amounts(slot))
    discount = abs(discount or ZERO)
    if listed is None and price is not None:
        listed = price * quantity
    if listed is None and net is None and total_is_its_own:
        net = row.amount("total")
    if net is not None:
        listed = net + discount if listed is None else listed
        discount = max(listed - net, ZERO)
    if listed and "discount" in row.cells and (percent := _PERCENT.fullmatch(row.text("discount"))):
        discount = round(listed * Decimal(percent[1].replace(",", ".")) / 100, 2)
    stage = row.table.context.stage(row.text("status"))
    line = BillLine(
        name=name or sku or "",
        quantity=quantity,
        listed=listed or ZERO,
        discount=discount,
        tax=tax,
        is_taxable=key(row.text(f"taxable{slot}")) not in vocabulary().no,
        sku=None if sku is None or is_damaged(sku) else sku,
        refunded_units=quantity if stage in ("refunded", "cancelled") else 0,
    )
    return line, listed is not None


def _name_and_quantity(row: SheetRow, slot: str) -> tuple[str, int]:
    name, written = row.text(f"item{slot}"), row.value(f"quantity{slot}")
    if "price" not in row.cells and _LISTED.search(name[:MAX_NAME_LENGTH]):
        return name, 1
    if variant := row.value(f"variant{slot}"):
        name = name if variant in name else f"{name} - {variant}"
    counted = (written is None or name[:1].isdigit()) and _COUNTED.fullmatch(name[:MAX_NAME_LENGTH])
    if counted and written in (None, counted[1] or counted[4]):
        return (counted[2] or counted[3]).strip(), int(counted[1] or counted[4])
    if written is None:
        return name, 1
    match = _QUANTITY.fullmatch(written)
    if match is None or int(match[1]) > MAX_QUANTITY:
        raise row.error(f"quantity{slot}", f"is not a whole number from 0 to {MAX_QUANTITY:,}")
    return name, int(match[1])


def _price_as_one(bill: Bill, subtotal: Decimal | None) -> None:
    """With only a total, no item's own price is known, so they can come back only together."""
    if subtotal is None and bill.total is None:
        return
    if len(bill.lines) > 1:
        names = (f"{line.quantity} × {line.name}".removeprefix("1 × ") for line in bill.lines)
        bill.lines = [BillLine(", ".join(names), 1, ZERO)]
    rest = (bill.total or ZERO) - bill.shipping - bill.fees - bill.tax + bill.discount
    for line in bill.lines:
        line.listed = max(rest if subtotal is None else subtotal, ZERO)


def _take_totals_for_lines(bill: Bill, rows: Sequence[SheetRow]) -> None:
    """The rows' totals are what the goods cost, and the rest of the bill comes on top."""
    if len(rows) == len(bill.lines):
        for line, row in zip(bill.lines, rows, strict=True):
            own = row.amount("total") or ZERO
            line.listed, line.discount = max(line.listed, own), max(line.listed - own, ZERO)
        if not bill.reckoning():
            bill.total = None


def _allow_for_shopify(bill: Bill, row: SheetRow) -> None:
    """Its discount and its tax each cover the shipping too, and it does not say by how much."""
    if row.table.layout.platform != "Shopify" or not bill.shipping:
        return
    off_goods = total(line.listed for line in bill.lines) - (row.amount("subtotal") or ZERO)
    if bill.discount - off_goods == bill.shipping:
        bill.discount, bill.shipping = off_goods, ZERO
    elif rate := re.search(r"(\d+(?:\.\d+)?) ?%", row.text("tax_name")):
        share = Decimal(rate[1]) / 100
        on_all = ((row.amount("subtotal") or ZERO) + bill.shipping) * share
        if abs(on_all - bill.tax) <= CENT * (len(bill.lines) + 1):
            bill.shipping_tax = rounded(bill.shipping * share, bill.currency)
