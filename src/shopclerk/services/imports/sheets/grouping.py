"""The first pass over a sheet: which order each row belongs to, and how the sheet writes things."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from shopclerk.files.spreadsheets import Row
from shopclerk.models.fields import folded
from shopclerk.models.imports import FileProblem
from shopclerk.services.imports.amounts import has_thousandths, is_scientific, read_amount
from shopclerk.services.imports.sheets.cells import OrderTable, SheetRow
from shopclerk.services.imports.sheets.header import ORDER_AMOUNTS
from shopclerk.services.imports.spool import batches
from shopclerk.services.imports.times import order_shown_by
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary

ROWS_AT_ONCE = 250
STARTS_AN_ORDER = ("email", "billing_email", "customer_id", "customer_name", "placed_at", "status")
TOO_WIDE = "It has more cells than the header. Put quotes around text with commas."

Cells = dict[str, str]


class RowGroup(NamedTuple):
    """A stretch of rows that have the same order number."""

    number: str
    rows: list[tuple[int, Cells, int]]
    """What makes a SheetRow of each, beside its table."""


def row_groups(
    table: OrderTable, rows: Iterable[Row], refuse: Callable[[FileProblem], None]
) -> Iterator[RowGroup]:
    """`rows` are those under the header. The table learns its habits from them."""
    header, width = table.layout.header, len(table.layout.header)
    run, first, at = RowGroup("", []), Cells(), table.layout.row
    for batch in batches(rows, ROWS_AT_ONCE):
        for row in batch:
            row += [""] * (width - len(row))
        kept = []
        for row, cells in zip(batch, table.cells_of(batch), strict=True):
            at += 1
            if not cells or row == header or is_remark(row, cells):
                continue
            if any(row[width:]):
                refuse(FileProblem(message=TOO_WIDE, sheet=table.name, row=at))
                continue
            written = cells.get("order_number") or cells.get("platform_id")
            if written and written.strip("#-– "):
                cells["order_number"] = written
                if (number := folded(written)) != run.number:
                    if run.rows:
                        yield run
                    run, first = RowGroup(number, []), cells
            elif not run.rows or _starts_an_order(cells, first):
                refuse(SheetRow(table, at, cells).finding("order_number", "It has no order number"))
                continue
            run.rows.append((at, cells, hash(tuple(row))))
            kept.append((row, cells, first))
        _observe(table, kept)
    if run.rows:
        yield run


def _observe(table: OrderTable, rows: Sequence[tuple[Row, Cells, Cells]]) -> None:
    """Each row comes with its cells, and with those of its order's first row."""
    for name, kind in table.kinds.items():
        if kind == "time":
            table.shown.update(map(order_shown_by, {cells.get(name, "") for _, cells, _ in rows}))
        elif kind == "status":
            statuses = {cells.get(name, "") for _, cells, _ in rows}
            table.reports_delivery |= "delivered" in map(table.context.stage, statuses)
        elif kind in ("amount", "quantity"):
            # A workbook's numbers prove nothing about how its text is written.
            at = table.layout.columns[name]
            texts = {cells.get(name, "") for row, cells, _ in rows if isinstance(row[at], str)}
            table.shown.update([amount.mark for amount in map(read_amount, texts) if amount])
            table.has_thousandths |= kind == "amount" and any(map(has_thousandths, texts))
            table.has_exponents |= any(map(is_scientific, texts))
        if name in ORDER_AMOUNTS:
            pairs = {
                (cells[name], first[name])
                for _, cells, first in rows
                if name in cells and name in first and cells[name] != first[name]
            }
            if any(_is_own_share(*pair) for pair in pairs):
                table.by_line.add(name)


def _is_own_share(written: str, on_first_row: str) -> bool:
    own, first = read_amount(written), read_amount(on_first_row)
    return bool(own and own.with_point and not (first and first.with_point == own.with_point))


def is_remark(row: Row, cells: Cells) -> bool:
    """A row of sums or of units, or a line of text between or under the orders."""
    number = cells.get("order_number", "")
    is_described = "item" in cells or "status" in cells
    if is_described and number[-1:].isdigit() and len(set(cells.values())) > 1:
        return False
    filled = {cell for cell in row if cell != ""}
    if len(filled) == 1:
        return "item" not in cells or bool(number)
    words = {cell for cell in filled if isinstance(cell, str) and read_amount(cell) is None}
    if len(words) == 1 and lookup_key(min(words)) in vocabulary().sums:
        return True
    is_units = (
        words == filled and not any(map(str.isdigit, "".join(words))) and "@" not in "".join(words)
    )
    return not lookup_key(number) and (
        (is_units and not lookup_key(cells.get("item", ""))) or not (words or "sku" in cells)
    )


def _starts_an_order(cells: Cells, first: Cells) -> bool:
    """A row with no number carries on the order above, unless it plainly is another's."""
    return any(name in cells and cells[name] != first.get(name) for name in STARTS_AN_ORDER)
