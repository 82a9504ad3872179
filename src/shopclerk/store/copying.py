"""Copies what one database holds into an empty one, of either kind."""

from sqlalchemy import insert, select

from shopclerk.store.database import Database
from shopclerk.store.tables import jobs, metadata, outbox

ROWS_AT_ONCE = 1000


def copy_without_pending_work(source: Database, target: Database) -> None:
    """Jobs and the outbox stay behind, so that the copy sends nothing a second time."""
    target.migrate()
    with source.read() as reading, target.write() as writing:
        for table in (each for each in metadata.sorted_tables if each not in (jobs, outbox)):
            rows = reading.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
            for batch in rows.mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in batch])
