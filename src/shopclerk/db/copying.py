"""Copies what one database holds into an empty one, of either kind."""

from collections.abc import Collection

from sqlalchemy import JSON, Connection, Table, TableClause, column, func, select, table, text

from shopclerk.db.columns import Stored
from shopclerk.db.database import Database
from shopclerk.db.tables import jobs, marks, metadata, outbox

ROWS_AT_ONCE = 1000
# Any start fills these, so they do not show that a database has been used.
HOUSEKEEPING = (marks, jobs)

_SQLITE_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


def copy_without_pending_work(source: Database, target: Database) -> None:
    """Jobs and the outbox stay behind, so that the copy sends nothing a second time."""
    target.migrate()
    with source.snapshot() as reading, target.write() as writing:
        copy(reading, writing, leaving=(jobs, outbox))


def copy(reading: Connection, writing: Connection, leaving: Collection[Table] = ()) -> None:
    for each in HOUSEKEEPING:
        writing.execute(each.delete())
    for each in (each for each in metadata.sorted_tables if each not in leaving):
        plain = _unparsed(each)
        rows = reading.execute(select(plain).execution_options(yield_per=ROWS_AT_ONCE))
        for batch in rows.mappings().partitions():
            writing.execute(plain.insert(), [dict(row) for row in batch])
        if each.autoincrement_column is not None:
            _count_on_from(writing, each, _last_id(reading, each))


def row_counts(connection: Connection) -> dict[str, int]:
    """Of the tables that hold any data."""
    counts = {
        each.name: connection.scalar(select(func.count()).select_from(each))
        for each in metadata.sorted_tables
        if each not in HOUSEKEEPING
    }
    return {name: count for name, count in counts.items() if count}


def _unparsed(source: Table) -> TableClause:
    """Stored values go across as the JSON that they are, so that a copy changes none."""
    columns = (
        column(each.name, JSON(none_as_null=True) if isinstance(each.type, Stored) else each.type)
        for each in source.columns
    )
    return table(source.name, *columns)


def _last_id(connection: Connection, counted: Table) -> int:
    """The highest ever given, since facts go on naming messages that have been deleted."""
    if connection.dialect.name == "postgresql":
        given = select(func.pg_sequence_last_value(text(_sequence(counted))))
    else:
        given = select(_SQLITE_COUNTERS.c.seq).where(_SQLITE_COUNTERS.c.name == counted.name)
    present = select(func.max(counted.autoincrement_column))
    return int(max(connection.scalar(given) or 0, connection.scalar(present) or 0))


def _count_on_from(connection: Connection, counted: Table, last_id: int) -> None:
    if not last_id:
        return
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(text(_sequence(counted)), last_id)))
    elif counted.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(_SQLITE_COUNTERS.delete().where(_SQLITE_COUNTERS.c.name == counted.name))
        connection.execute(_SQLITE_COUNTERS.insert().values(name=counted.name, seq=last_id))


def _sequence(counted: Table) -> str:
    [key] = counted.primary_key
    return f"pg_get_serial_sequence('{counted.name}', '{key.name}')::regclass"
