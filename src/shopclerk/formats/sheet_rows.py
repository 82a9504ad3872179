"""All the rows that a file has for one order."""

from collections.abc import Callable, Sequence
from datetime import datetime

from shopclerk.formats.cells import SheetRow
from shopclerk.formats.layout import TIMES
from shopclerk.formats.sheet_bills import read_bill
from shopclerk.models.imports import Finding


def _without_repeats(
    rows: Sequence[SheetRow], warn: Callable[[Finding], None]
) -> Sequence[SheetRow]:
    """A row that is there twice was pasted twice, unless the order's total counts both."""
    distinct = {(row.table.name, row.fingerprint): row for row in reversed(rows)}
    if len(distinct) == len(rows):
        return rows
    bill = read_bill(rows, {name for row in rows for name in row.cells}, "XXX")
    stated = rows[0].amount("total")
    if stated and stated == bill.total and len(bill.lines) > 1 and bill.reckoning():
        return rows
    kept = []
    for row in rows:
        if distinct[row.table.name, row.fingerprint] is row:
            kept.append(row)
        else:
            warn(row.finding("order_number", "repeats an earlier row exactly, and counts once"))
    return kept


class OrderRows:
    """A getter raises BadCell."""

    def __init__(self, rows: Sequence[SheetRow], warn: Callable[[Finding], None]) -> None:
        self.rows = _without_repeats(rows, warn)
        self.context = rows[0].table.context
        self.cells: dict[str, str] = {}
        """For each field, the first row's that has it."""
        for row in reversed(self.rows):
            self.cells.update(row.cells)
        self.times = {name: self.first(name).time(name) for name in TIMES if name in self.cells}
        self._warn = warn

    def past(self, name: str) -> datetime | None:
        """A "delivery date" that is still to come is a forecast."""
        moment = self.times.get(name)
        return moment if moment and moment <= self.context.now else None

    def first(self, name: str) -> SheetRow:
        """The first row that has the field."""
        for row in self.rows:
            if name in row.cells:
                return row
        return self.rows[0]

    def differing(self, name: str) -> list[SheetRow]:
        """The first row that has the field, and those that have something else in it."""
        found: list[SheetRow] = []
        for row in self.rows:
            if name in row.cells and not (found and row.cells[name] == self.cells[name]):
                found.append(row)
        return found

    def agreed(
        self, name: str, read: Callable[[SheetRow, str], str | None] = SheetRow.value
    ) -> str | None:
        """Rows that differ in this belong to different orders, which share a number by mistake."""
        found = None
        for row in self.differing(name) if name in self.cells else ():
            value = read(row, name)
            if found and value and value != found:
                number = self.first(name).number
                raise row.error(name, f"differs from row {number}, which has the same order number")
            found = found or value
        return found

    def warn(self, name: str, message: str, row: SheetRow | None = None) -> None:
        self._warn((row or self.first(name)).finding(name, message))
