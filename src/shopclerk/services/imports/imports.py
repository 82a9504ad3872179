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
from shopclerk.models.imports import BadFile, DumpedSale, Imported, ImportOptions, OnProgress, Sale
from shopclerk.models.shop import Customer, Product, ShopFile
from shopclerk.models.value import Clock
from shopclerk.services.actions.transaction import Dockets
from shopclerk.services.imports.checked_file import Intake
from shopclerk.services.imports.merging import Source
from shopclerk.services.imports.sheets.reader import OrderSheets
from shopclerk.services.imports.shop_file import is_shop_file, read_shop_file
from shopclerk.services.imports.spool import batches
from shopclerk.services.imports.statuses import Context
from shopclerk.services.imports.writer import Filing
from shopclerk.services.orders import shop_queries
from shopclerk.settings import ShopConfig

BATCH_SIZE = 500

T = TypeVar("T")


def _silently(doing: str, done: int, of: int | None) -> None:
    """For a caller that shows no progress."""


class Imports:
    def __init__(
        self, database: Database, dockets: Dockets, config: ShopConfig, clock: Clock
    ) -> None:
        self._database = database
        self._dockets = dockets
        self._config = config
        self._clock = clock

    def save(self, caller: Caller, shop_file: ShopFile, *, dry_run: bool = False) -> Imported:
        """Inserts or updates what the shop's backend sends."""
        caller.require(Role.SHOP, Role.STAFF)
        now = self._clock()
        filing = Filing(Source(now, is_shop_file=True), self._dockets, dry_run=dry_run)
        self._in_batches(filing.customers, shop_file.customers, dry_run)
        self._in_batches(filing.products, shop_file.products, dry_run)
        self._in_batches(filing.sales, (Sale(order=each) for each in shop_file.orders), dry_run)
        if shop_file.orders and not dry_run:
            with self._database.write() as connection:
                shop_queries.note_push(connection, now)
        return filing.report().explained(len(shop_file.orders))

    @contextmanager
    def check(
        self,
        caller: Caller,
        file: Path,
        options: ImportOptions,
        on_progress: OnProgress = _silently,
        name: str | None = None,
    ) -> Iterator[Intake]:
        """Reads a whole file and changes nothing. Raises BadFile with all its errors."""
        _require_right(caller, options.overwrite)
        with closing(Intake(name or str(file), self._clock(), options.overwrite)) as intake:
            try:
                self._read(file, intake, options, on_progress)
            except OSError as error:
                raise BadInput(f"{intake.name}: {error.strerror}.") from None
            except BadInput as error:
                raise BadInput(f"{intake.name}: {error}") from None
            if intake.errors.count:
                raise BadFile(intake.name, intake.errors)
            yield intake

    def replaced_by(self, caller: Caller, intake: Intake) -> tuple[str, ...]:
        """The stored orders that taking the file would overwrite, for a person to see first."""
        return self.take(caller, intake, dry_run=True).replaced_orders if intake.overwrite else ()

    def take(
        self,
        caller: Caller,
        intake: Intake,
        on_progress: OnProgress = _silently,
        *,
        dry_run: bool = False,
    ) -> Imported:
        _require_right(caller, intake.overwrite)
        source = Source(
            intake.exported_at, intake.is_shop_file, intake.latest_time, intake.overwrite
        )
        filing = Filing(source, self._dockets, dry_run=dry_run)

        customers = map(Customer.model_validate_json, intake.customers)
        self._in_batches(filing.customers, customers, dry_run)
        self._in_batches(
            filing.products, map(Product.model_validate_json, intake.products), dry_run
        )
        doing = "Comparing orders" if dry_run else "Writing orders"
        self._in_batches(
            filing.dumped_sales,
            map(DumpedSale, intake.sales),
            dry_run,
            lambda done: on_progress(doing, done, intake.sales.count),
        )
        report = filing.report().explained(intake.sales.count, intake.drafts)
        return report.but(warnings=(*intake.warnings.lines(), *report.warnings))

    def _read(
        self, file: Path, intake: Intake, options: ImportOptions, on_progress: OnProgress
    ) -> None:
        facts = file.stat()
        if not facts.st_size:
            raise BadInput("The file is empty.")
        intake.exported_at = min(intake.exported_at, datetime.fromtimestamp(facts.st_mtime, UTC))
        if is_shop_file(file):
            read_shop_file(file, intake, on_progress)
            return
        with self._database.read() as connection:
            usual = self._config.shop.currency or shop_queries.usual_currency(connection)
        context = Context.of(self._config, self._clock(), options.currency or usual)
        OrderSheets(intake, options, context, on_progress).read(file)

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
