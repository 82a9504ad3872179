"""Connections and transactions, the same on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from loguru import logger
from sqlalchemy import URL, Column, Connection, Table, create_engine, event, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from shopclerk.models.errors import BadSetting, Unavailable

BUSY_TIMEOUT_SECONDS = 15


class Database:
    def __init__(self, url_or_file: str | Path) -> None:
        is_file = isinstance(url_or_file, Path)
        url = URL.create("sqlite", database=str(url_or_file)) if is_file else str(url_or_file)
        try:
            self._engine = create_engine(url, hide_parameters=True, pool_pre_ping=not is_file)
        except (ArgumentError, ValueError) as error:
            raise BadSetting("SHOPCLERK_DATABASE_URL is not a SQLAlchemy URL.") from error
        except ImportError as error:
            raise BadSetting(
                f"SHOPCLERK_DATABASE_URL needs the driver {error.name}. "
                "For PostgreSQL, install the extra named postgres."
            ) from error
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        if self._is_sqlite:
            event.listen(self._engine, "connect", _prepare_sqlite)
        elif self._engine.dialect.driver == "psycopg":
            from shopclerk.db.postgres import PostgresConnector

            event.listen(
                self._engine, "do_connect", PostgresConnector(BUSY_TIMEOUT_SECONDS).connect
            )
        self.has_failed = False
        self._writing = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction() as connection:
            if self._is_sqlite:
                _directly(connection, "BEGIN")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads every table as of one moment, while others go on writing."""
        with self.read() as connection:
            if not self._is_sqlite:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """Commits on leaving, or rolls back on an exception. Keep it short.

        On SQLite, what is not `durable` does not wait for the disk. A power cut can lose it until
        the next commit that is.
        """
        with self._only_writer(), self._transaction() as connection:
            if self._is_sqlite:
                synchronous = "FULL" if durable else "NORMAL"
                _directly(connection, f"PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        """SQLite has one at a time. Its own way to wait is to sleep, for up to 100 ms too long."""
        is_held = self._is_sqlite and self._writing.acquire(timeout=BUSY_TIMEOUT_SECONDS)
        try:
            yield
        finally:
            if is_held:
                self._writing.release()

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (OperationalError, sqlite3.OperationalError, PoolTimeout) as error:
            self.has_failed = True
            logger.error("The database failed: {}", getattr(error, "orig", error))
            raise Unavailable(
                "The database (SHOPCLERK_DATABASE_URL or SHOPCLERK_HOME) is unavailable: "
                "it cannot be reached, or its disk is full."
            ) from error

    def migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        migrations = Path(__file__).parent / "migrations"
        config.set_main_option("script_location", str(migrations).replace("%", "%%"))
        with self.write() as connection:
            lock(connection, "migrations")
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise BadSetting("The database is from a newer version of Shopclerk.") from error

    def forget_old_pages(self) -> None:
        """Empties SQLite's write-ahead log, which still holds what has just been erased.

        Writers stand still while it waits for readers, so it waits in short spells.
        """
        deadline = time.monotonic() + BUSY_TIMEOUT_SECONDS
        while self._is_sqlite and time.monotonic() < deadline:
            with self._only_writer(), self._engine.connect() as connection:
                connection.detach()  # The pool must not get it back with this timeout.
                connection.exec_driver_sql("PRAGMA busy_timeout = 20")
                if not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    return
            time.sleep(0.1)

    def close(self) -> None:
        self._engine.dispose()


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # The driver must not start transactions of its own.
    connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_SECONDS * 1000}")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _directly(connection: Connection, script: str) -> None:
    """Straight to SQLite's driver, which takes a tenth of the time."""
    driver: Any = connection.connection.driver_connection
    driver.executescript(script)


def lock(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Makes other writers that name the same lock wait for this transaction.

    Those who share a lock do not wait for each other. SQLite has one writer at a time anyway.
    """
    if connection.dialect.name == "postgresql":
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(select(take(zlib.crc32(name.encode()))))


def _insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    dialect = postgresql if connection.dialect.name == "postgresql" else sqlite
    statement: postgresql.Insert | sqlite.Insert = dialect.insert(table)
    return statement


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts rows, or replaces those with the same primary key."""
    if rows:
        statement = _insert(connection, table)
        changes = {name: statement.excluded[name] for name in rows[0]}
        connection.execute(
            statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows
        )


def add_up(connection: Connection, column: Column[int], rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts rows, or adds to that column in those with the same primary key."""
    statement = _insert(connection, column.table)
    total = {column.name: column + statement.excluded[column.name]}
    connection.execute(
        statement.on_conflict_do_update(index_elements=column.table.primary_key, set_=total), rows
    )


def insert_if_new(connection: Connection, table: Table, **row: Any) -> None:
    connection.execute(_insert(connection, table).on_conflict_do_nothing(), row)
