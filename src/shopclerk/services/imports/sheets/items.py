"""The items in a row of a sheet."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache
from html import unescape

from shopclerk.models.money import ZERO, rounded
from shopclerk.services.imports.amounts import amount, read_amount
from shopclerk.services.imports.sheets.cells import BadCell, OrderTable, SheetRow, is_damaged
from shopclerk.services.imports.sheets.header import LINE_AMOUNTS, LINE_FIELDS
from shopclerk.services.imports.totals import MAX_NAME_LENGTH, TotalsLine
from shopclerk.services.imports.vocabulary import vocabulary

MAX_QUANTITY = 100_000
ONE = Decimal(1)
PACKED_FIELDS = {
    **{"name": "item", "sku": "sku", "quantity": "quantity", "total": "line_total"},
    **{"sub_total": "line_subtotal", "subtotal": "line_subtotal"},
    **{"tax": "line_tax", "total_tax": "line_tax"},
}

_PACKED = re.compile(r'^(?:id|name):.*\|quantity:|^\[\{.*"quantity"', re.S)
_PERCENT = re.compile(r"-?((?:100|\d\d?)(?:[.,]\d+)?) ?%")
_QUANTITY = re.compile(r"[x×]?\s*([\d.,]+(?:[eE][+-]\d\d?)?)\s*[^\W\d]{0,6}\.?")
_COUNTED = re.compile(r"(\d{1,3}) ?[x×] (\D.*)|(.*[^\d\s]) ?(?: x|[×*]) ?(\d{1,3})", re.I)
_LISTED = re.compile(
    r"^\d+ ?[x×] .*[,;\n] ?\d+ ?[x×] |[ ×*]x? ?\d+ ?[,;，；\n].*[x×*] ?\d+$", re.I | re.S
)


Entry = tuple[SheetRow, str]
"""An item: the row that holds its cells, and the end of their fields' names."""


def entries_in(rows: Sequence[SheetRow]) -> list[Entry]:
    entries: list[Entry] = []
    for row in rows:
        for slot in row.table.slots:
            written = row.cells.get("item" + slot, "")
            if "quantity" in written and _PACKED.match(written):
                entries += [(each, slot) for each in _packed_rows(row, slot)]
            elif written or row.value("sku" + slot):
                entries.append((row, slot))
    return entries


def read_line(row: SheetRow, slot: str, total_is_its_own: bool) -> tuple[TotalsLine, bool]:
    """The line, and whether the sheet says what it cost."""
    names = _fields_of_line(slot, total_is_its_own)
    try:
        return _known_line(row.table, row.currency, slot, names, *map(row.cells.get, names))
    except BadCell as bad:
        raise BadCell(bad.finding.but(row=row.number)) from None


def listed_price(row: SheetRow) -> Decimal | None:
    price = row.amount("price")
    return price and _times(price, _name_and_quantity(row, "")[1], row.currency)


def _times(price: Decimal, quantity: Decimal, currency: str) -> Decimal:
    return rounded(price * quantity, currency) if quantity % 1 else price * int(quantity)


@cache
def _fields_of_line(slot: str, total_is_its_own: bool) -> tuple[str, ...]:
    of_order = ("status", "discount", "price", *(["total"] if total_is_its_own else []))
    return (*(name + slot for name in LINE_FIELDS), *of_order)


@lru_cache(maxsize=16_384)
def _known_line(
    table: OrderTable, currency: str, slot: str, names: tuple[str, ...], *texts: str | None
) -> tuple[TotalsLine, bool]:
    """A shop sells the same things at the same prices again and again."""
    cells = {name: text for name, text in zip(names, texts, strict=True) if text}
    return _line(SheetRow(table, 0, cells, currency=currency), slot)


def _packed_rows(row: SheetRow, slot: str) -> Iterator[SheetRow]:
    for pairs in _unpacked(row, f"item{slot}", row.text(f"item{slot}")):
        cells = {PACKED_FIELDS[n] + slot: v for n, v in pairs.items() if n in PACKED_FIELDS}
        yield replace(row, cells={name: cell for name, cell in cells.items() if cell})


def _unpacked(row: SheetRow, name: str, written: str) -> list[dict[str, str]]:
    """WooCommerce's plugins pack items into a cell as `name:Mug|quantity:2|…`, or as JSON."""
    if written.startswith("["):
        try:
            items = json.loads(written)
            return [{n: str(v) for n, v in item.items() if v is not None} for item in items]
        except (ValueError, AttributeError, RecursionError):
            raise row.error(name, "is not a list of items") from None
    pairs = (
        re.findall(r"(?:^|\|)([\w -]+):(.*?)(?=\|+[\w -]+:|\|*$)", unescape(item), re.S)
        for item in re.split(r";(?=id:|name:)", written)
    )
    return [dict(reversed(each)) for each in pairs]


def _line(row: SheetRow, slot: str) -> tuple[TotalsLine, bool]:
    sku = row.value(f"sku{slot}")
    name, quantity = _name_and_quantity(row, slot)
    price, listed, net, discount, tax = [row.amount(each + slot) for each in LINE_AMOUNTS]
    discount = abs(discount or ZERO)
    if price and quantity == 1 and row.value(f"quantity{slot}") is None:
        # With no quantity, a line that costs a multiple of its price has that many units.
        multiple = (listed or (net or ZERO) + discount) / price
        quantity = multiple if 1 < multiple <= MAX_QUANTITY and not multiple % 1 else quantity
    if listed is None and price is not None:
        listed = _times(price, quantity, row.currency)
    if listed is None and net is None:
        net = row.amount("total")
    if net is not None:
        listed = net + discount if listed is None else listed
        discount = max(listed - net, ZERO)
    if listed and "discount" in row.cells and (percent := _PERCENT.fullmatch(row.text("discount"))):
        discount = round(listed * Decimal(percent[1].replace(",", ".")) / 100, 2)
    stage = row.table.context.stage(row.text("status"))
    name, units = name or sku or "", int(quantity)
    if quantity % 1:
        # Goods that are sold by weight or length count as one unit.
        name, units = f"{quantity.normalize():f} × {name}", 1
    line = TotalsLine(
        name=name,
        quantity=units,
        listed=listed or ZERO,
        discount=discount,
        tax=tax,
        is_taxable=vocabulary().answer(row.text(f"taxable{slot}")) is not False,
        sku=None if sku is None or is_damaged(sku) else sku,
        refunded_units=units if stage in ("refunded", "cancelled") else 0,
    )
    return line, listed is not None


def _name_and_quantity(row: SheetRow, slot: str) -> tuple[str, Decimal]:
    name, written = row.text(f"item{slot}"), row.value(f"quantity{slot}")
    if "price" not in row.cells and _LISTED.search(name[:MAX_NAME_LENGTH]):
        return name, ONE
    if variant := row.value(f"variant{slot}"):
        name = name if variant in name else f"{name} - {variant}"
    counted = (written is None or name[:1].isdigit()) and _COUNTED.fullmatch(name[:MAX_NAME_LENGTH])
    quantity = None if written is None else _quantity(row, f"quantity{slot}")
    if counted and quantity in (None, count := Decimal(counted[1] or counted[4])):
        return (counted[2] or counted[3]).strip(), count
    return name, ONE if quantity is None else quantity


def _quantity(row: SheetRow, name: str) -> Decimal:
    match = _QUANTITY.fullmatch(row.text(name))
    if match and read_amount(match[1]):
        try:
            if (quantity := amount(match[1], row.table.decimal)) <= MAX_QUANTITY:
                return quantity
        except ValueError as error:
            raise row.error(name, str(error)) from None
    raise row.error(name, f"is not a number from 0 to {MAX_QUANTITY:,}")
