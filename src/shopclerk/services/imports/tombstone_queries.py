"""What an erasure leaves in place of an order's and a buyer's details, so that it can last."""

from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import Connection, exists, select

from shopclerk.db.columns import many
from shopclerk.db.database import upsert
from shopclerk.db.tables import erased_buyers, erased_orders, orders
from shopclerk.models.value import Value
from shopclerk.services.orders import shop_queries


class ErasedOrder(Value):
    """An order whose buyer was erased, known by its numbers and a fingerprint."""

    order_id: str
    platform_id: str | None
    email_fingerprint: str
    only_email: bool = False
    """The order is somebody else's, and only carried the erased address."""


class Tombstone(ErasedOrder):
    """An erased order, with what is stored under its id now, which may have been overwritten."""

    stored_number: str
    stored_platform_id: str | None


class ErasedBuyer(Value):
    """An erased customer, under the fingerprint of one of their ids or addresses."""

    fingerprint: str
    last_ordered_at: datetime | None
    """When their last erased order was placed."""
    erased_at: datetime


def are_there_any(connection: Connection) -> bool:
    """Every erasure leaves one for its buyer."""
    return bool(connection.scalar(select(erased_buyers.c.fingerprint).limit(1)))


def add_orders(connection: Connection, batch: Iterable[ErasedOrder]) -> None:
    names = set(ErasedOrder.model_fields)
    rows = {
        (each.order_id, each.email_fingerprint): each.model_dump(include=names) for each in batch
    }
    upsert(connection, erased_orders, list(rows.values()))


def of_orders_numbered(connection: Connection, numbers: Collection[str]) -> list[Tombstone]:
    query = (
        select(
            erased_orders,
            orders.c.folded_id.label("stored_number"),
            orders.c.platform_id.label("stored_platform_id"),
        )
        .join_from(orders, erased_orders, orders.c.id == erased_orders.c.order_id)
        .where(shop_queries.numbered(numbers))
    )
    return [Tombstone.model_validate(row) for row in connection.execute(query).mappings()]


def add_buyer(
    connection: Connection,
    fingerprints: Collection[str],
    last_ordered_at: datetime | None,
    now: datetime,
) -> None:
    """Takes the fingerprints of the buyer's ids and addresses."""
    earlier = (each.last_ordered_at for each in of_buyers(connection, fingerprints))
    last = max(filter(None, [last_ordered_at, *earlier]), default=None)
    rows = [
        {"fingerprint": each, "last_ordered_at": last, "erased_at": now} for each in fingerprints
    ]
    upsert(connection, erased_buyers, rows)


def of_buyers(connection: Connection, fingerprints: Iterable[str]) -> list[ErasedBuyer]:
    query = select(erased_buyers).where(erased_buyers.c.fingerprint.in_(many(fingerprints)))
    return [ErasedBuyer.model_validate(row) for row in connection.execute(query).mappings()]


def is_stored(connection: Connection, numbers: Collection[str], buyer: Collection[str]) -> bool:
    """Whether an order of that number is here already, with one of the buyer's names on it."""
    theirs = orders.c.customer_id.in_(buyer) | orders.c.email.in_(buyer)
    return bool(connection.scalar(select(exists().where(shop_queries.numbered(numbers), theirs))))


def has_ordered_again(connection: Connection, customer_id: str) -> bool:
    is_erased = exists().where(erased_orders.c.order_id == orders.c.id, ~erased_orders.c.only_email)
    newer = select(orders.c.id).where(orders.c.customer_id == customer_id, ~is_erased)
    return connection.scalar(newer.limit(1)) is not None
