"""E-mails and webhooks, sent or not."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, select, update

from shopclerk.models.outbox import Delivery, DeliveryStatus
from shopclerk.store.counting import count_some
from shopclerk.store.database import upsert
from shopclerk.store.tables import outbox


def save(connection: Connection, delivery: Delivery) -> None:
    upsert(connection, outbox, [dict(delivery, dismissed_at=None)])


def update_if_there(connection: Connection, delivery: Delivery) -> None:
    """It may have been erased while it was being sent."""
    connection.execute(update(outbox).where(outbox.c.id == delivery.id).values(**dict(delivery)))


def get(connection: Connection, delivery_id: str) -> Delivery | None:
    row = connection.execute(select(outbox).where(outbox.c.id == delivery_id)).mappings().first()
    return None if row is None else Delivery.model_validate(row)


def latest(
    connection: Connection, status: DeliveryStatus | None, limit: int, offset: int
) -> list[Delivery]:
    conditions = [outbox.c.status == status] if status else []
    return _page(connection, and_(~outbox.c.secret, *conditions), limit, offset)


def undismissed(connection: Connection, status: DeliveryStatus, limit: int) -> list[Delivery]:
    return _page(connection, _is_undismissed([status]), limit, 0)


def count_undismissed(connection: Connection, statuses: Sequence[DeliveryStatus]) -> int:
    return count_some(connection, outbox, _is_undismissed(statuses))


def dismiss(connection: Connection, delivery_id: str, now: datetime) -> bool:
    change = update(outbox).where(outbox.c.id == delivery_id).values(dismissed_at=now)
    return bool(connection.execute(change).rowcount)


def _is_undismissed(statuses: Sequence[DeliveryStatus]) -> ColumnElement[bool]:
    return and_(outbox.c.status.in_(statuses), outbox.c.dismissed_at.is_(None), ~outbox.c.secret)


def _page(
    connection: Connection, condition: ColumnElement[bool], limit: int, offset: int
) -> list[Delivery]:
    query = select(outbox).where(condition).order_by(outbox.c.created_at.desc(), outbox.c.id)
    rows = connection.execute(query.limit(limit).offset(offset)).mappings()
    return [Delivery.model_validate(row) for row in rows]
