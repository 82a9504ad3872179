"""Takes in the shop's own customers, products and orders. No decision is undone by it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.imports import (
    BadFile,
    DumpedImport,
    ImportedOrder,
    ImportOptions,
    ImportReport,
    OnProgress,
)
from shopclerk.models.shop import Customer, Product, ShopFile
from shopclerk.models.value import Clock
from shopclerk.services.actions.transaction import ActionTransactions
from shopclerk.services.imports.checked_file import CheckedFile
from shopclerk.services.imports.merging import RecordSource
from shopclerk.services.imports.sheets.reader import SheetReader
from shopclerk.services.imports.shop_file import is_shop_file, read_shop_file
from shopclerk.services.imports.spool import batches
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.services.imports.writer import ImportWriter
from shopclerk.services.orders import shop_queries
from shopclerk.settings import LiveConfig

BATCH_SIZE = 500

T = TypeVar("T")


def _silently(doing: str, done: int, of: int | None) -> None:
    """For a caller that shows no progress."""


class Imports:
    """Checks and writes files and pushes from the shop."""

    def __init__(
        self, database: Database, transactions: ActionTransactions, config: LiveConfig, clock: Clock
    ) -> None:
        self._database = database
        self._transactions = transactions
        self._config = config
        self._clock = clock

    def save(self, caller: Caller, shop_file: ShopFile, *, dry_run: bool = False) -> ImportReport:
        """Inserts or updates what the shop's backend sends."""
        caller.require(Role.SHOP, Role.STAFF)
        now = self._clock()
        writer = ImportWriter(
            RecordSource(now, is_shop_file=True), self._transactions, dry_run=dry_run
        )
        self._in_batches(writer.customers, shop_file.customers, dry_run)
        self._in_batches(writer.products, shop_file.products, dry_run)
        self._in_batches(
            writer.orders, (ImportedOrder(order=each) for each in shop_file.orders), dry_run
        )
        if shop_file.orders and not dry_run:
            with self._database.write() as connection:
                shop_queries.note_push(connection, now)
        return writer.report().explained(len(shop_file.orders))

    @contextmanager
    def check(
        self,
        caller: Caller,
        file: Path,
        options: ImportOptions,
        on_progress: OnProgress = _silently,
        name: str | None = None,
    ) -> Iterator[CheckedFile]:
        """Reads a whole file and changes nothing. Raises BadFile with all its errors."""
        _require_right(caller, options.overwrite)
        with closing(
            CheckedFile(name or str(file), self._clock(), options.overwrite)
        ) as checked_file:
            try:
                self._read(file, checked_file, options, on_progress)
            except OSError as error:
                raise BadInput(f"{checked_file.name}: {error.strerror}.") from None
            except BadInput as error:
                raise BadInput(f"{checked_file.name}: {error}") from None
            if checked_file.errors.count:
                raise BadFile(checked_file.name, checked_file.errors)
            yield checked_file

    def replaced_by(self, caller: Caller, checked_file: CheckedFile) -> tuple[str, ...]:
        """The stored orders that taking the file would overwrite, for a person to see first."""
        return (
            self.take(caller, checked_file, dry_run=True).replaced_orders
            if checked_file.overwrite
            else ()
        )

    def take(
        self,
        caller: Caller,
        checked_file: CheckedFile,
        on_progress: OnProgress = _silently,
        *,
        dry_run: bool = False,
    ) -> ImportReport:
        _require_right(caller, checked_file.overwrite)
        source = RecordSource(
            checked_file.exported_at,
            checked_file.is_shop_file,
            checked_file.latest_time,
            checked_file.overwrite,
        )
        writer = ImportWriter(source, self._transactions, dry_run=dry_run)

        customers = map(Customer.model_validate_json, checked_file.customers)
        self._in_batches(writer.customers, customers, dry_run)
        self._in_batches(
            writer.products, map(Product.model_validate_json, checked_file.products), dry_run
        )
        doing = "Comparing orders" if dry_run else "Writing orders"
        self._in_batches(
            writer.dumped_orders,
            map(DumpedImport, checked_file.orders),
            dry_run,
            lambda done: on_progress(doing, done, checked_file.orders.count),
        )
        report = writer.report().explained(checked_file.orders.count, checked_file.drafts)
        return report.but(warnings=(*checked_file.warnings.lines(), *report.warnings))

    def _read(
        self, file: Path, checked_file: CheckedFile, options: ImportOptions, on_progress: OnProgress
    ) -> None:
        facts = file.stat()
        if not facts.st_size:
            raise BadInput("The file is empty.")
        checked_file.exported_at = min(
            checked_file.exported_at, datetime.fromtimestamp(facts.st_mtime, UTC)
        )
        if is_shop_file(file):
            read_shop_file(file, checked_file, on_progress)
            return
        config = self._config.current()
        with self._database.read() as connection:
            usual = config.shop.currency or shop_queries.usual_currency(connection)
        context = ImportContext.of(config, self._clock(), options.currency or usual)
        SheetReader(checked_file, options, context, on_progress).read(file)

    def _in_batches(
        self,
        file: Callable[[Connection, Sequence[T]], None],
        records: Iterable[T],
        dry_run: bool,
        on_done: Callable[[int], None] = lambda done: None,
    ) -> None:
        """Each is a short transaction, and the next is made ready outside it, so chat goes on."""
        done, free_until = 0, 0.0
        for batch in batches(records, BATCH_SIZE):
            time.sleep(max(free_until - time.monotonic(), 0))
            with self._database.read() if dry_run else self._database.write() as connection:
                began = time.monotonic()
                file(connection, batch)
            if not dry_run:
                free_until = time.monotonic() + _pause_after(time.monotonic() - began)
            done += len(batch)
            on_done(done)


def _require_right(caller: Caller, overwrite: bool) -> None:
    caller.require(Role.SHOP, Role.STAFF)
    if overwrite:
        caller.require_staff_admin()


def _pause_after(seconds: float) -> float:
    """SQLite's writers do not queue: each tries again and again, and must find the lock free.

    One tries every 25 ms at most for an eighth of a second, and in the end every 100 ms.
    """
    return 0.03 if seconds < 0.125 else 0.06 if seconds < 0.225 else 0.11
