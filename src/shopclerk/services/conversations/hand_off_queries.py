"""Hand-offs. A conversation has at most one that is open, and that is its latest."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from shopclerk.db.tables import hand_offs
from shopclerk.models.hand_offs import OPEN, HandOff, HandOffStatus

LATEST = (
    select(hand_offs.c.hand_off)
    .where(hand_offs.c.conversation_id == bindparam("conversation"))
    .order_by(hand_offs.c.number.desc())
    .limit(1)
)


def save(connection: Connection, hand_off: HandOff) -> None:
    searched = ("id", "conversation_id", "ticket_id", "status", "claimed_by", "created_at", "since")
    row = {name: getattr(hand_off, name) for name in searched} | {"hand_off": hand_off}
    change = update(hand_offs).where(hand_offs.c.id == hand_off.id).values(row)
    if not connection.execute(change).rowcount:
        connection.execute(insert(hand_offs).values(row))


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[HandOff]:
    query = select(hand_offs.c.hand_off).where(*conditions).order_by(hand_offs.c.number)
    return list(connection.scalars(query))


def get(connection: Connection, hand_off_id: str) -> HandOff | None:
    return next(iter(_where(connection, hand_offs.c.id == hand_off_id)), None)


def latest(connection: Connection, conversation_id: str) -> HandOff | None:
    return connection.scalars(LATEST, {"conversation": conversation_id}).first()


def latest_of(connection: Connection, conversation_ids: Iterable[str]) -> dict[str, HandOff]:
    found = _where(connection, hand_offs.c.conversation_id.in_(conversation_ids))
    return {hand_off.conversation_id: hand_off for hand_off in found}


def of_tickets(connection: Connection, ticket_ids: Iterable[str]) -> list[HandOff]:
    return _where(connection, hand_offs.c.ticket_id.in_(ticket_ids))


def tickets_in_hand(connection: Connection) -> set[str | None]:
    query = select(hand_offs.c.ticket_id).where(hand_offs.c.status.in_(OPEN))
    return set(connection.scalars(query))


def unchanged_since(
    connection: Connection, status: HandOffStatus, moment: datetime
) -> list[HandOff]:
    return _where(connection, hand_offs.c.status == status, hand_offs.c.since <= moment)
