"""All the rows that a file has for one order."""

from collections.abc import Callable, Sequence
from datetime import datetime

from shopclerk.models.imports import FileProblem
from shopclerk.services.imports.amounts import currency_of, read_amount
from shopclerk.services.imports.sheets.amount_columns import read_totals
from shopclerk.services.imports.sheets.cells import SheetRow
from shopclerk.services.imports.sheets.header import TIMES
from shopclerk.services.imports.vocabulary import vocabulary

SHOW_A_CURRENCY = ("total", "price", "price#1", "paid")


class OrderRows:
    """The rows of one order. A getter raises BadCell."""

    def __init__(
        self,
        rows: Sequence[SheetRow],
        warn: Callable[[FileProblem], None],
        currency: str | None,
        usual_currency: str,
    ) -> None:
        """If the rows name no currency, `currency` counts, and else the usual one is assumed."""
        self.rows = rows
        self.context = rows[0].table.context
        self.cells: dict[str, str] = {}
        """For each field, the first row's that has it."""
        for row in reversed(rows):
            self.cells.update(row.cells)
        self._warn = warn
        currency = self._currency() or currency
        self.has_currency = currency is not None
        for row in rows:
            row.currency = currency or usual_currency
        self.rows = self._without_repeats()
        self.times = {name: self.first(name).time(name) for name in TIMES if name in self.cells}
        self.is_cut_off = any(row.number == row.table.cut_after for row in rows)
        """Whether the file may have ended in the middle of the order."""

    def past(self, name: str) -> datetime | None:
        """A "delivery date" that is still to come is a forecast."""
        moment = self.times.get(name)
        return moment if moment and moment <= self.context.now else None

    def happened(self, name: str) -> bool:
        """Whether the time is past and stands under a heading that cannot mean a plan."""
        return bool(self.past(name)) and not self.first(name).table.layout.says(name, "planned")

    def says_yes(self, name: str) -> bool:
        """Whether all the rows that answer do. Where they differ, they speak of their own items."""
        if name not in self.cells:
            return False
        return {vocabulary().answer(row.text(name)) for row in self.differing(name)} == {True}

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

    def _currency(self) -> str | None:
        if code := self.agreed("currency", _currency_in):
            return code
        priced = [self.cells[name] for name in SHOW_A_CURRENCY if name in self.cells]
        signs = (amount.sign for amount in map(read_amount, priced) if amount and amount.sign)
        sign = next(signs, self.rows[0].table.layout.currency_sign)
        return currency_of(sign, self.context.currency) if sign else None

    def _without_repeats(self) -> Sequence[SheetRow]:
        """A row that is there twice was pasted twice, unless the order's total counts both."""
        rows = self.rows
        distinct = {(row.table.name, row.fingerprint): row for row in reversed(rows)}
        if len(distinct) == len(rows):
            return rows
        order_totals, stated = read_totals(rows, self.cells.keys()), rows[0].amount("total")
        if (
            stated
            and stated == order_totals.total
            and len(order_totals.lines) > 1
            and order_totals.reading()
        ):
            return rows
        kept = []
        for row in rows:
            if distinct[row.table.name, row.fingerprint] is row:
                kept.append(row)
            else:
                self.warn("order_number", "repeats an earlier row exactly, and counts once", row)
        return kept


def _currency_in(row: SheetRow, name: str) -> str | None:
    code = currency_of(row.text(name), row.table.context.currency)
    if code is None and row.value(name):
        raise row.error(name, "is not a currency. Use a code such as EUR")
    return code
