"""Reads a CSV file or a workbook of orders, in two passes.

The first gathers each order's rows, wherever they stand, and sees how the file writes its dates
and numbers. The second makes an order of each.
"""

import codecs
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from shopclerk.formats.amounts import read_amount
from shopclerk.formats.cells import BadCell, SheetRow, Table
from shopclerk.formats.intake import Intake, as_record
from shopclerk.formats.layout import chosen_columns, find_layout, rate_header
from shopclerk.formats.limits import limits_of, traits_of
from shopclerk.formats.sheet_rows import OrderRows, without_repeats
from shopclerk.formats.sheet_sales import all_errors, read_sale
from shopclerk.formats.spool import Spool
from shopclerk.formats.stages import Context
from shopclerk.formats.times import order_shown_by
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.errors import BadInput
from shopclerk.models.imports import Finding, ImportOptions, OnProgress, Sale
from shopclerk.models.shop import folded
from shopclerk.spreadsheets import Row, Sheet, read_sheets, text

HEADER_SEARCH_ROWS = 200
PROGRESS_EVERY = 2000
STARTS_AN_ORDER = ("email", "billing_email", "customer_id", "customer_name", "placed_at", "status")
NO_HEADER = (
    "No row names a column of order numbers beside other columns of an order. "
    "Name it with --column 'HEADING=order_number'."
)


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
        self._habits: set[Any] = set()
        self._asked: set[str] = set()
        self._tally: Counter[str] = Counter()

    def read(self, file: Path) -> None:
        with closing(Spool()) as spool:
            for table, sheet in self._find_tables(file):
                self._tables.append(table)
                for number, rows in self._runs(table, sheet):
                    place = spool.add(to_json([len(self._tables) - 1, rows]))
                    self._places[number] = (*self._places.get(number, ()), place)
            self._settle_habits()
            for done, places in enumerate(self._places.values()):
                if done % PROGRESS_EVERY == 0:
                    self._on_progress("Checking orders", done, len(self._places))
                runs = (from_json(spool.at(place)) for place in places)
                self._add([SheetRow(self._tables[at], *row) for at, rows in runs for row in rows])
        intake = self._intake
        intake.platform = self._tables[0].layout.platform
        intake.is_shop_file = False
        intake.errors.listed.sort(key=lambda error: (error.sheet, error.row or 0, error.column))
        intake.notes += limits_of(self._tally, self._usual_currency, self._context)

    def _find_tables(self, file: Path) -> list[tuple[Table, Sheet]]:
        wanted = self._options.sheet
        sheets = read_sheets(
            file, lambda rows: rate_header(rows, self._chosen), _encoding(self._options)
        )
        if wanted and sheets[0].name:
            names = ", ".join(sheet.name for sheet in sheets)
            if not (sheets := [sheet for sheet in sheets if key(sheet.name) == key(wanted)]):
                raise BadInput(f"There is no sheet {wanted!r}, only {names}.")
        found = [
            (Table(sheet.name, layout, self._context), sheet)
            for sheet in sheets
            if (layout := find_layout(list(islice(sheet.rows(), HEADER_SEARCH_ROWS)), self._chosen))
        ]
        found = [each for each in found if each[0].layout.is_certain] or found
        if not found:
            raise BadInput(NO_HEADER)
        for name in {sheet.name for sheet in sheets} - {table.name for table, _ in found}:
            self._intake.notes.append(f"The sheet {name!r} names no order numbers and is left out.")
        for table, _ in found:
            fields = {at: name.partition("#")[0] for name, at in table.layout.columns.items()}
            headings = enumerate(map(text, table.layout.header))
            self._intake.columns |= {name: fields.get(at, "") for at, name in headings if name}
        for name in self._chosen.keys() - set(map(key, self._intake.columns)):
            self._intake.warnings.add(Finding(message=f"--column names {name!r}, which is absent."))
        return found

    def _runs(self, table: Table, sheet: Sheet) -> Iterator[tuple[str, list[object]]]:
        """Each stretch of rows that have the same order number, with that number."""
        layout = table.layout
        width = len(layout.header)
        number, run, first = "", list[object](), dict[str, str]()
        for at, row in islice(enumerate(sheet.rows(), 1), layout.row, None):
            if at % PROGRESS_EVERY == 0:
                self._on_progress("Reading rows", at, None)
            row += [""] * (width - len(row))
            cells = table.cells_of(row)
            if not cells or row == layout.header or _is_remark(row, cells):
                continue
            if len(row) > width and any(row[width:]):
                advice = "It has more cells than the header. Put quotes around text with commas."
                self._intake.errors.add(Finding(message=advice, sheet=table.name, row=at))
                continue
            written = cells.get("order_number") or cells.get("platform_id")
            written = written if written and written.strip("#-– ") else None
            if written:
                cells["order_number"] = written
            elif not run or _starts_an_order(cells, first):
                missing = SheetRow(table, at, cells).finding(
                    "order_number", "It has no order number"
                )
                self._intake.errors.add(missing)
                continue
            if written and folded(written) != number:
                if run:
                    yield number, run
                number, run, first = folded(written), [], cells
            self._observe(table, row, cells, first)
            run.append((at, cells, hash(tuple(row))))
        if run:
            yield number, run

    def _observe(
        self, table: Table, row: Row, cells: dict[str, str], first: dict[str, str]
    ) -> None:
        """A workbook's numbers prove nothing about how its text is written."""
        columns = table.layout.columns
        for name, kind in table.telling:
            cell = cells.get(name)
            if cell is None or (cells is not first and cell == first.get(name)):
                continue
            if kind == "time":
                self._habits.add(order_shown_by(cell))
            elif kind == "status":
                table.reports_delivery |= table.context.stage(cell) == "delivered"
            elif written := read_amount(cell):
                self._habits.add(isinstance(row[columns[name]], str) and written.mark)
                if cells is not first and name in first and written.with_point:
                    table.by_line.add(name)

    def _settle_habits(self) -> None:
        """A flag counts first, then the file's unmistakable values, then its language."""
        for table in self._tables:
            usual = vocabulary().languages[table.layout.language]
            dates = self._habits & {"dmy", "mdy"} or {usual.get("dates")}
            marks = self._habits & {"point", "comma"} or {usual.get("decimal")}
            table.dates = self._options.dates or (dates.pop() if len(dates) == 1 else None)
            table.decimal = self._options.decimal or (marks.pop() if len(marks) == 1 else None)
            table.reports_delivery |= table.layout.has("delivered_at")

    @property
    def _usual_currency(self) -> str:
        usual: str = vocabulary().languages[self._tables[0].layout.language]["currency"]
        return self._context.currency or usual

    def _add(self, rows: list[SheetRow]) -> None:
        intake = self._intake
        try:
            sale = read_sale(
                OrderRows(without_repeats(rows, intake.warnings.add), intake.warnings.add),
                self._usual_currency,
            )
        except BadCell as bad:
            for finding in all_errors(rows, bad.finding):
                self._report(finding)
            return
        if sale is None:
            self._tally["drafts"] += 1
            return
        if self._options.currency:
            sale = sale.but(guessed=tuple(name for name in sale.guessed if name != "currency"))
        intake.sales.add(as_record(sale))
        self._count(sale)

    def _report(self, finding: Finding) -> None:
        """What one flag settles is asked for once, so that it does not hide the other errors."""
        _, flag, setting = finding.message.partition(" --")
        if not flag or setting not in self._asked:
            self._asked.add(setting)
            self._intake.errors.add(finding)

    def _count(self, sale: Sale) -> None:
        order, intake = sale.order, self._intake
        times = (order.placed_at, order.shipped_at, order.delivered_at, intake.latest_time)
        intake.latest_time = max(filter(None, times), default=None)
        if not sale.is_fragment:
            self._tally.update(traits_of(sale))


def _encoding(options: ImportOptions) -> str | None:
    try:
        return options.encoding and codecs.lookup(options.encoding).name
    except LookupError:
        raise BadInput(f"--encoding: {options.encoding!r} is not an encoding.") from None


def _is_remark(row: Row, cells: dict[str, str]) -> bool:
    """A row of sums or of units, or a line of text between or under the orders."""
    number = cells.get("order_number", "")
    is_described = "item" in cells or "status" in cells
    if is_described and number[-1:].isdigit() and len(set(cells.values())) > 1:
        return False
    filled = {cell for cell in row if cell != ""}
    if len(filled) == 1:
        return "item" not in cells or bool(number)
    words = {cell for cell in filled if isinstance(cell, str) and read_amount(cell) is None}
    if len(words) == 1 and key(min(words)) in vocabulary().sums:
        return True
    is_units = (
        words == filled and not any(map(str.isdigit, "".join(words))) and "@" not in "".join(words)
    )
    return not key(number) and (
        (is_units and not key(cells.get("item", ""))) or not (words or "sku" in cells)
    )


def _starts_an_order(cells: dict[str, str], first: dict[str, str]) -> bool:
    """A row with no number carries on the order above, unless it plainly is another's."""
    return any(name in cells and cells[name] != first.get(name) for name in STARTS_AN_ORDER)
