"""Notices a text file that ends in the middle of a row, as an interrupted download does."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from shopclerk.files.spreadsheets import Row, text
from shopclerk.models.fields import folded
from shopclerk.models.imports import FileProblem
from shopclerk.services.imports.sheets.cells import OrderTable
from shopclerk.services.imports.sheets.grouping import is_remark

CUT_OFF = (
    "The file ends in the middle of this row, which is left out. Orders that are stored keep "
    "their items. Export the file again, or end it with a line break if the row is whole."
)
NEVER_LEFT_OFF = ("item", "quantity", "price", "line_total", "total")


def ends_with_line_break(file: Path) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - 4, 0))
        return stream.read().rstrip(b"\0").endswith((b"\n", b"\r"))


def whole_rows(
    table: OrderTable, rows: Iterable[Row], warn: Callable[[FileProblem], None]
) -> Iterator[Row]:
    """The rows of a file with no line break at its end, less the last if that is cut short.

    People who type a file leave off a row's empty last cells, whereas a program writes them all.
    """
    width, number = len(table.layout.header), table.layout.row
    is_ragged, writes_blanks = False, table.layout.platform is not None
    above: Row = []
    last: Row | None = None
    for row in rows:
        if last is not None:
            is_ragged |= any(last) and len(last) < width
            writes_blanks |= len(last) == width and last[-1] == ""
            above = last
            yield last
        last, number = row, number + 1
    if last is None:
        return
    lost = {name for name, at in table.layout.columns.items() if at >= len(last)}
    is_short = len(last) < width and (writes_blanks or not lost.isdisjoint(NEVER_LEFT_OFF))
    if is_ragged or not is_short or not _is_of_an_order(table, last):
        yield last
        return
    warn(FileProblem(message=CUT_OFF, row=number))
    at = table.layout.columns["order_number"]
    numbers = [folded(text(row[at])) for row in (above, last[:-1]) if at < len(row)]
    if len(set(filter(None, numbers))) < 2:
        table.cut_after = number - 1


def _is_of_an_order(table: OrderTable, row: Row) -> bool:
    padded = row + [""] * (len(table.layout.header) - len(row))
    [cells] = table.cells_of([padded])
    number = cells.get("order_number", "")
    return (number[-1:].isdigit() and " " not in number) or not is_remark(padded, cells)
