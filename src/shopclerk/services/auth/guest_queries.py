"""The one-time codes with which guests prove an order's e-mail address."""

from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, or_, select, update

from shopclerk.db.tables import guest_codes
from shopclerk.models.value import Moment, Value


class GuestCode(Value):
    id: int
    email: str
    order_id: str | None
    """`None` when no order matched. The row is kept anyway, so that both cases behave alike."""
    digest: str
    tries: int
    created_at: Moment
    proved_until: Moment | None


def add(
    connection: Connection,
    guest_id: str,
    email: str,
    order_id: str | None,
    digest: str,
    now: datetime,
) -> None:
    connection.execute(
        insert(guest_codes).values(
            guest_id=guest_id,
            email=email,
            order_id=order_id,
            digest=digest,
            tries=0,
            created_at=now,
        )
    )


def count_for(connection: Connection, guest_id: str, email: str) -> int:
    either = or_(guest_codes.c.guest_id == guest_id, guest_codes.c.email == email)
    return connection.execute(select(func.count()).where(either)).scalar_one()


def latest(connection: Connection, guest_id: str) -> GuestCode | None:
    query = select(guest_codes).where(guest_codes.c.guest_id == guest_id)
    row = connection.execute(query.order_by(guest_codes.c.id.desc())).mappings().first()
    return None if row is None else GuestCode.model_validate(row)


def record_try(connection: Connection, code: GuestCode, proved_until: datetime | None) -> None:
    connection.execute(
        update(guest_codes)
        .where(guest_codes.c.id == code.id)
        .values(tries=code.tries + 1, proved_until=proved_until)
    )


def drop_older_than(connection: Connection, moment: datetime) -> None:
    connection.execute(delete(guest_codes).where(guest_codes.c.created_at < moment))
