"""Reads a CSV file or a workbook of orders, in two passes.

The first gathers each order's rows, wherever they stand, and sees how the file writes its dates
and numbers. The second makes an order of each.
"""

import codecs
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json, to_json

from shopclerk.formats.cells import BadCell, SheetRow, Table
from shopclerk.formats.intake import Intake, as_record
from shopclerk.formats.layout import chosen_columns, find_layout, rate_header
from shopclerk.formats.limits import limits_of, traits_of
from shopclerk.formats.sheet_rows import OrderRows
from shopclerk.formats.sheet_runs import runs_in
from shopclerk.formats.sheet_sales import all_errors, billed, checked, described
from shopclerk.formats.shop_file import first_character
from shopclerk.formats.spool import Spool, batches
from shopclerk.formats.stages import Context
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.errors import BadInput
from shopclerk.models.imports import Finding, ImportOptions, OnProgress, Sale
from shopclerk.spreadsheets import Row, Sheet, read_sheets, text

HEADER_SEARCH_ROWS = 200
ORDERS_AT_ONCE = 200
NO_HEADER = (
    "No row names a column of order numbers beside other columns of an order. "
    "Name it with --column 'HEADING=order_number'."
)
MARKUP = "It is a web page or XML, whatever its name. Open it in a spreadsheet and save it as XLSX."

Rows = Sequence[SheetRow]
T = TypeVar("T")
U = TypeVar("U")


class OrderSheets:
    def __init__(
        self, intake: Intake, options: ImportOptions, context: Context, on_progress: OnProgress
    ) -> None:
        self._intake = intake
        self._options = options
        self._context = context.with_statuses(options.statuses)
        self._on_progress = on_progress
        self._chosen = chosen_columns(options.columns)
        self._tables: list[Table] = []
        self._places: dict[str, tuple[int, ...]] = {}
        self._failed: list[tuple[Rows, BadCell]] = []
        self._asked: set[str] = set()
        self._tally: Counter[str] = Counter()

    def read(self, file: Path) -> None:
        with closing(Spool()) as spool:
            for table, rows in self._find_tables(file):
                self._gather(table, rows, spool)
            self._settle_habits()
            for at, batch in enumerate(batches(self._places.values(), ORDERS_AT_ONCE)):
                self._on_progress("Checking orders", at * ORDERS_AT_ONCE, len(self._places))
                self._add([self._rows_at(places, spool) for places in batch])
        intake = self._intake
        intake.platform = self._tables[0].layout.platform
        intake.is_shop_file = False
        for findings in (intake.errors, intake.warnings):
            findings.listed.sort(key=lambda each: (each.sheet, each.row or 0, each.column))
        intake.notes += limits_of(self._tally, self._usual_currency, self._context)

    def _find_tables(self, file: Path) -> list[tuple[Table, Iterator[Row]]]:
        """Each with the rows under its header."""
        wanted = self._options.sheet
        sheets = read_sheets(
            file, lambda rows: rate_header(rows, self._chosen), _encoding(self._options)
        )
        if wanted and sheets[0].name:
            names = ", ".join(sheet.name for sheet in sheets)
            if not (sheets := [sheet for sheet in sheets if key(sheet.name) == key(wanted)]):
                raise BadInput(f"There is no sheet {wanted!r}, only {names}.")
        found = [each for each in map(self._table_in, sheets) if each]
        found = [each for each in found if each[0].layout.is_certain] or found
        if not found:
            raise BadInput(MARKUP if first_character(file) == b"<" else NO_HEADER)
        for name in {sheet.name for sheet in sheets} - {table.name for table, _ in found}:
            self._intake.notes.append(f"The sheet {name!r} names no order numbers and is left out.")
        for table, _ in found:
            fields = {at: name.partition("#")[0] for name, at in table.layout.columns.items()}
            headings = enumerate(map(text, table.layout.header))
            self._intake.columns |= {name: fields.get(at, "") for at, name in headings if name}
        for name in self._chosen.keys() - set(map(key, self._intake.columns)):
            self._intake.warnings.add(Finding(message=f"--column names {name!r}, which is absent."))
        return found

    def _table_in(self, sheet: Sheet) -> tuple[Table, Iterator[Row]] | None:
        rows = sheet.rows()
        top = list(islice(rows, HEADER_SEARCH_ROWS))
        if (layout := find_layout(top, self._chosen)) is None:
            return None
        return Table(sheet.name, layout, self._context), chain(top[layout.row :], rows)

    def _gather(self, table: Table, rows: Iterator[Row], spool: Spool) -> None:
        self._tables.append(table)
        for number, run in runs_in(table, rows, self._intake.errors.add):
            if spool.count % ORDERS_AT_ONCE == 0:
                self._on_progress("Reading orders", spool.count, None)
            place = spool.add(to_json([len(self._tables) - 1, run]))
            self._places[number] = (*self._places.get(number, ()), place)

    def _rows_at(self, places: Iterable[int], spool: Spool) -> Rows:
        runs = map(from_json, map(spool.at, places))
        return [SheetRow(self._tables[at], *row) for at, rows in runs for row in rows]

    def _settle_habits(self) -> None:
        """A flag counts first, then the file's unmistakable values, then its language."""
        shown: set[Any] = {habit for table in self._tables for habit in table.shown}
        for table in self._tables:
            usual = vocabulary().languages[table.layout.language]
            dates = shown & {"dmy", "mdy"} or {usual.get("dates")}
            marks = shown & {"point", "comma"} or {usual.get("decimal")}
            table.dates = self._options.dates or (dates.pop() if len(dates) == 1 else None)
            table.decimal = self._options.decimal or (marks.pop() if len(marks) == 1 else None)
            table.reports_delivery |= table.layout.has("delivered_at")

    @property
    def _usual_currency(self) -> str:
        usual: str = vocabulary().languages[self._tables[0].layout.language]["currency"]
        return self._context.currency or usual

    def _add(self, batch: Sequence[Rows]) -> None:
        """One step for many orders, and then the next: the processor's caches make that faster."""
        warn = self._intake.warnings.add
        bill = partial(billed, currency=self._options.currency, usual_currency=self._usual_currency)
        orders = self._step(partial(OrderRows, warn=warn), zip(batch, batch, strict=True))
        bills = self._step(bill, orders)
        placed = [(rows, each) for rows, each in bills if each]
        sales = [sale for _, sale in self._step(checked, self._step(described, placed))]
        for sale in sales:
            self._intake.sales.add(as_record(sale))
        self._tally["drafts"] += len(bills) - len(placed)
        self._count(sales)
        self._report_failed()

    def _step(
        self, step: Callable[[T], U], orders: Iterable[tuple[Rows, T]]
    ) -> list[tuple[Rows, U]]:
        """An order with an error goes no further."""
        done = []
        for rows, so_far in orders:
            try:
                done.append((rows, step(so_far)))
            except BadCell as bad:
                self._failed.append((rows, bad))
        return done

    def _report_failed(self) -> None:
        """What one flag settles is asked for once, so that it does not hide the other errors."""
        for rows, bad in sorted(self._failed, key=lambda each: each[0][0].number):
            for finding in all_errors(rows, bad.finding):
                _, flag, setting = finding.message.partition(" --")
                if not flag or setting not in self._asked:
                    self._asked.add(setting)
                    self._intake.errors.add(finding)
        self._failed.clear()

    def _count(self, sales: Sequence[Sale]) -> None:
        orders, intake = [sale.order for sale in sales], self._intake
        times = [at for o in orders for at in (o.placed_at, o.shipped_at, o.delivered_at)]
        intake.latest_time = max(filter(None, [intake.latest_time, *times]), default=None)
        self._tally.update(t for sale in sales if not sale.is_fragment for t in traits_of(sale))


def _encoding(options: ImportOptions) -> str | None:
    try:
        return options.encoding and codecs.lookup(options.encoding).name
    except LookupError:
        raise BadInput(f"--encoding: {options.encoding!r} is not an encoding.") from None
