"""Reads a CSV file or a workbook of orders, in two passes.

The first gathers each order's rows, wherever they stand, and sees how the file writes its dates
and numbers. The second makes an order of each.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pydantic_core import from_json, to_json

from shopclerk.files.spreadsheets import Row
from shopclerk.models.imports import ImportOptions, OnProgress
from shopclerk.services.imports.checked_file import CheckedFile, as_record
from shopclerk.services.imports.notes import ImportNotes
from shopclerk.services.imports.sheets.cells import BadCell, OrderTable, SheetRow
from shopclerk.services.imports.sheets.grouping import row_groups
from shopclerk.services.imports.sheets.order import (
    CheckedOrder,
    all_errors,
    validated,
    with_details,
    with_totals,
)
from shopclerk.services.imports.sheets.rows import OrderRows
from shopclerk.services.imports.sheets.tables import find_tables, settle_formats
from shopclerk.services.imports.spool import Spool, batches
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.services.imports.vocabulary import vocabulary

ORDERS_AT_ONCE = 200

Rows = Sequence[SheetRow]
T = TypeVar("T")
U = TypeVar("U")


class SheetReader:
    """Reads the orders of one CSV file or workbook into a `CheckedFile`."""

    def __init__(
        self,
        checked_file: CheckedFile,
        options: ImportOptions,
        context: ImportContext,
        on_progress: OnProgress,
    ) -> None:
        self._checked_file = checked_file
        self._options = options
        self._context = context.with_statuses(options.statuses)
        self._on_progress = on_progress
        self._tables: list[OrderTable] = []
        self._places: dict[str, tuple[int, ...]] = {}
        self._failed: list[tuple[Rows, BadCell]] = []
        self._asked: set[str] = set()
        self._caveats = ImportNotes()

    def read(self, file: Path) -> None:
        with closing(Spool()) as spool, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            found = find_tables(
                file, self._options, self._context, self._checked_file, Path(scratch)
            )
            for table, rows in found:
                self._gather(table, rows, spool)
            settle_formats(self._tables, self._options)
            for at, batch in enumerate(batches(self._places.values(), ORDERS_AT_ONCE)):
                self._on_progress("Checking orders", at * ORDERS_AT_ONCE, len(self._places))
                self._add([self._rows_at(places, spool) for places in batch])
        checked_file = self._checked_file
        checked_file.platform = self._tables[0].layout.platform
        checked_file.is_shop_file = False
        for findings in (checked_file.errors, checked_file.warnings):
            findings.listed.sort(key=lambda each: (each.sheet, each.row or 0, each.column))
        checked_file.assumptions += self._caveats.assumptions(self._usual_currency)
        checked_file.notes += self._caveats.limits(checked_file.drafts, self._context)

    def _gather(self, table: OrderTable, rows: Iterator[Row], spool: Spool) -> None:
        self._tables.append(table)
        for number, run in row_groups(table, rows, self._checked_file.errors.add):
            if spool.count % ORDERS_AT_ONCE == 0:
                self._on_progress("Reading orders", spool.count, None)
            place = spool.add(to_json([len(self._tables) - 1, run]))
            self._places[number] = (*self._places.get(number, ()), place)

    def _rows_at(self, places: Iterable[int], spool: Spool) -> Rows:
        runs = map(from_json, map(spool.at, places))
        return [SheetRow(self._tables[at], *row) for at, rows in runs for row in rows]

    @property
    def _usual_currency(self) -> str:
        usual: str = vocabulary().languages[self._tables[0].layout.language]["currency"]
        return self._context.currency or usual

    def _add(self, batch: Sequence[Rows]) -> None:
        """One step for many orders, and then the next: the processor's caches make that faster."""
        gathered = partial(
            OrderRows,
            warn=self._checked_file.warnings.add,
            currency=self._options.currency,
            usual_currency=self._usual_currency,
        )
        totalled = self._step(with_totals, self._step(gathered, zip(batch, batch, strict=True)))
        placed = [(rows, each) for rows, each in totalled if each]
        for _, each in self._step(validated, self._step(with_details, placed)):
            self._keep(each)
        self._checked_file.drafts += len(totalled) - len(placed)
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
                    self._checked_file.errors.add(finding)
        self._failed.clear()

    def _keep(self, order: CheckedOrder) -> None:
        checked_file = self._checked_file
        checked_file.orders.add(as_record(order.imported))
        checked_file.latest_time = max(
            filter(None, [checked_file.latest_time, order.latest_time]), default=None
        )
        self._caveats.add(order.imported, order.assumed)
