"""E-mails and webhooks, sent or not."""

from sqlalchemy import Connection, select, update

from shopclerk.models.outbox import Delivery, DeliveryStatus
from shopclerk.store.database import upsert
from shopclerk.store.tables import outbox


def save(connection: Connection, delivery: Delivery) -> None:
    upsert(connection, outbox, [dict(delivery)])


def update_if_there(connection: Connection, delivery: Delivery) -> None:
    """It may have been erased while it was being sent."""
    connection.execute(update(outbox).where(outbox.c.id == delivery.id).values(**dict(delivery)))


def get(connection: Connection, delivery_id: str) -> Delivery | None:
    row = connection.execute(select(outbox).where(outbox.c.id == delivery_id)).mappings().first()
    return None if row is None else Delivery.model_validate(row)


def latest(
    connection: Connection, status: DeliveryStatus | None, limit: int, offset: int
) -> list[Delivery]:
    query = select(outbox).where(~outbox.c.secret).order_by(outbox.c.created_at.desc())
    if status:
        query = query.where(outbox.c.status == status)
    rows = connection.execute(query.limit(limit).offset(offset)).mappings()
    return [Delivery.model_validate(row) for row in rows]
