"""How recent each stored order is, for telling whether a file is older."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, or_, select, update

from shopclerk.db.columns import many
from shopclerk.db.tables import orders


class OrderTimes(NamedTuple):
    heard_at: datetime | None = None
    """When the last file that had it was saved, or the last webhook came."""
    known_until: datetime | None = None
    """The last event that any file which had it mentions."""


def of_orders(connection: Connection, order_ids: Collection[str]) -> dict[str, OrderTimes]:
    """Gives empty times for an order that is not stored."""
    query = select(orders.c.id, orders.c.heard_at, orders.c.known_until)
    rows = connection.execute(query.where(orders.c.id.in_(many(order_ids))))
    return defaultdict(OrderTimes, {id_: OrderTimes(*times) for id_, *times in rows})


def note_known_until(connection: Connection, order_ids: Collection[str], time: datetime) -> None:
    is_news = or_(orders.c.known_until.is_(None), orders.c.known_until < time)
    change = update(orders).where(orders.c.id.in_(many(order_ids)), is_news)
    connection.execute(change.values(known_until=time))
