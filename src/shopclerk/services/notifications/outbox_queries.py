"""E-mails and webhooks, sent or not."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, delete, or_, select, update

from shopclerk.db.columns import many
from shopclerk.db.counting import capped_count
from shopclerk.db.database import upsert
from shopclerk.db.tables import outbox
from shopclerk.models.notifications import Delivery, DeliveryStatus

IS_LISTED = or_(~outbox.c.secret, outbox.c.status == DeliveryStatus.FAILED)


def save(connection: Connection, delivery: Delivery) -> None:
    upsert(connection, outbox, [dict(delivery, dismissed_at=None)])


def update_if_there(connection: Connection, delivery: Delivery) -> None:
    """It may have been erased while it was being sent. News of it undoes a dismissal."""
    change = update(outbox).where(outbox.c.id == delivery.id)
    connection.execute(change.values(**dict(delivery), dismissed_at=None))


def get(connection: Connection, delivery_id: str) -> Delivery | None:
    row = connection.execute(select(outbox).where(outbox.c.id == delivery_id)).mappings().first()
    return None if row is None else Delivery.model_validate(row)


def latest(
    connection: Connection, status: DeliveryStatus | None, limit: int, offset: int
) -> list[Delivery]:
    conditions = [outbox.c.status == status] if status else []
    return _page(connection, and_(IS_LISTED, *conditions), limit, offset)


def letters_about(connection: Connection, subjects: Sequence[str], limit: int) -> list[Delivery]:
    is_letter = and_(outbox.c.about.in_(subjects), outbox.c.channel == "email", IS_LISTED)
    return _page(connection, is_letter, limit, 0)


def undelivered(
    connection: Connection, status: DeliveryStatus, late_since: datetime, limit: int
) -> list[Delivery]:
    return _page(connection, _is_undelivered([status], late_since), limit, 0)


def count_undelivered(
    connection: Connection, statuses: Sequence[DeliveryStatus], late_since: datetime
) -> int:
    return capped_count(connection, outbox, _is_undelivered(statuses, late_since))


def dismiss(connection: Connection, delivery_id: str, now: datetime) -> bool:
    change = update(outbox).where(outbox.c.id == delivery_id).values(dismissed_at=now)
    return bool(connection.execute(change).rowcount)


def hold_queued(connection: Connection) -> list[Delivery]:
    """Gives those that it holds, oldest first. A secret one is dropped, since none may see it."""
    is_queued = outbox.c.status == DeliveryStatus.QUEUED
    connection.execute(delete(outbox).where(is_queued, outbox.c.secret))
    change = update(outbox).where(is_queued).values(status=DeliveryStatus.HELD, dismissed_at=None)
    rows = connection.execute(change.returning(outbox)).mappings()
    return sorted(map(Delivery.model_validate, rows), key=lambda each: each.created_at)


def _is_undelivered(
    statuses: Sequence[DeliveryStatus], late_since: datetime
) -> ColumnElement[bool]:
    """One that is queued counts once a try has failed, or if it was queued before `late_since`."""
    is_in_trouble = or_(
        outbox.c.status != DeliveryStatus.QUEUED,
        outbox.c.error != "",
        outbox.c.created_at < late_since,
    )
    return and_(
        outbox.c.status.in_(statuses), outbox.c.dismissed_at.is_(None), IS_LISTED, is_in_trouble
    )


def _page(
    connection: Connection, condition: ColumnElement[bool], limit: int, offset: int
) -> list[Delivery]:
    query = select(outbox).where(condition).order_by(outbox.c.created_at.desc(), outbox.c.id)
    rows = connection.execute(query.limit(limit).offset(offset)).mappings()
    return [Delivery.model_validate(row) for row in rows]


def remove_about(
    connection: Connection, subjects: Iterable[str], but_for: Collection[str] = ()
) -> None:
    about_them = outbox.c.about.in_(many(subjects))
    connection.execute(delete(outbox).where(about_them, outbox.c.id.not_in(many(but_for))))
