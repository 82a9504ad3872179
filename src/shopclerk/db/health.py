"""Finds out whether the database works."""

from sqlalchemy import select

from shopclerk.db import key_values
from shopclerk.db.database import Database

# More than a turn writes, so that the last few free pages of a disk do not pass for room.
BALLAST = "x" * 100_000


def probe(database: Database) -> None:
    """A full disk can still be read, so after any failure only a write counts as proof."""
    if not database.has_failed:
        with database.read() as connection:
            connection.execute(select(1))
        return
    for value in (BALLAST, ""):
        with database.write() as connection:
            key_values.put(connection, "probe", value)
    database.has_failed = False
