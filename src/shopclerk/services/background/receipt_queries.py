"""The requests that have been taken, so that one which is sent again is known."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select

from shopclerk.db.database import insert_if_new
from shopclerk.db.tables import receipts

KEPT_FOR = timedelta(days=7)


def taken_at(connection: Connection, receipt_id: str, now: datetime) -> datetime | None:
    is_kept = receipts.c.received_at >= now - KEPT_FOR
    query = select(receipts.c.received_at).where(receipts.c.id == receipt_id, is_kept)
    moment: datetime | None = connection.scalar(query)
    return moment


def add(connection: Connection, receipt_id: str, now: datetime) -> None:
    """Forgets those that are too old to be sent again."""
    connection.execute(delete(receipts).where(receipts.c.received_at < now - KEPT_FOR))
    insert_if_new(connection, receipts, id=receipt_id, received_at=now)
