"""All the rows that a file has for one order."""

from collections.abc import Callable, Sequence
from datetime import datetime

from shopclerk.formats.cells import SheetRow
from shopclerk.formats.layout import TIMES
from shopclerk.models.imports import Finding


class OrderRows:
    """A getter raises BadCell."""

    def __init__(self, rows: Sequence[SheetRow], warn: Callable[[Finding], None]) -> None:
        self.rows = rows
        self.context = rows[0].table.context
        self.first: dict[str, SheetRow] = {}
        """For each field, the first row that has it."""
        self.cells: dict[str, str] = {}
        for row in reversed(rows):
            self.first.update(dict.fromkeys(row.cells, row))
            self.cells.update(row.cells)
        self.times = {name: self.first[name].time(name) for name in TIMES if name in self.cells}
        self._warn = warn

    def past(self, name: str) -> datetime | None:
        """A "delivery date" that is still to come is a forecast."""
        moment = self.times.get(name)
        return moment if moment and moment <= self.context.now else None

    def differing(self, name: str) -> list[SheetRow]:
        """The first row that has the field, and those that have something else in it."""
        if (first := self.first.get(name)) is None:
            return []
        text = first.cells[name]
        return [first, *[row for row in self.rows if row.cells.get(name, text) != text]]

    def agreed(
        self, name: str, read: Callable[[SheetRow, str], str | None] = SheetRow.value
    ) -> str | None:
        """Rows that differ in this belong to different orders, which share a number by mistake."""
        found = None
        for row in self.differing(name) if name in self.cells else ():
            value = read(row, name)
            if found and value and value != found:
                number = self.first[name].number
                raise row.error(name, f"differs from row {number}, which has the same order number")
            found = found or value
        return found

    def warn(self, name: str, message: str, row: SheetRow | None = None) -> None:
        self._warn((row or self.first[name]).finding(name, message))
