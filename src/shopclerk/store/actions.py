"""Actions, and the append-only record of what became of them."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, insert, select, update

from shopclerk.models.action import IN_LEDGER, Action, RecordEntry, Stage
from shopclerk.store.database import lock
from shopclerk.store.tables import actions, record


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Action]:
    query = select(actions.c.action).where(*conditions).order_by(actions.c.number)
    return list(connection.scalars(query))


def lock_subject(connection: Connection, customer_id: str | None, order_id: str | None) -> None:
    """The customer too, since a gift card is shared between orders."""
    for name in (customer_id and f"customer:{customer_id}", order_id and f"order:{order_id}"):
        if name:
            lock(connection, name)


def get(connection: Connection, action_id: str) -> Action | None:
    return next(iter(_where(connection, actions.c.id == action_id)), None)


def on_orders(connection: Connection, order_ids: Iterable[str]) -> list[Action]:
    return _where(connection, actions.c.order_id.in_(order_ids))


def ledger_of_customers(connection: Connection, *customer_ids: str) -> list[Action]:
    theirs = actions.c.customer_id.in_(customer_ids)
    return _where(connection, theirs, actions.c.stage.in_(IN_LEDGER))


def open_proposals(
    connection: Connection, order_id: str | None, customer_id: str | None
) -> list[Action]:
    """Those on the order or, with no order, those on the customer's account."""
    subject = [actions.c.order_id == order_id]
    if order_id is None:
        subject.append(actions.c.customer_id == customer_id)
    return _where(connection, actions.c.stage == Stage.PROPOSED, *subject)


def at_stages(
    connection: Connection, stages: Iterable[Stage], limit: int, offset: int
) -> list[Action]:
    query = select(actions.c.action).where(actions.c.stage.in_(stages)).order_by(actions.c.number)
    return list(connection.scalars(query.limit(limit).offset(offset)))


def add(connection: Connection, action: Action) -> None:
    connection.execute(
        insert(actions).values(
            id=action.id,
            order_id=action.order_id,
            customer_id=action.customer_id,
            stage=action.stage,
            action=action,
        )
    )


def save(connection: Connection, action: Action) -> None:
    connection.execute(
        update(actions).where(actions.c.id == action.id).values(stage=action.stage, action=action)
    )


def append(connection: Connection, entry: RecordEntry) -> None:
    connection.execute(
        insert(record).values(action_id=entry.action_id, order_id=entry.order_id, entry=entry)
    )


def entries(
    connection: Connection, action_id: str | None, order_id: str | None, limit: int, offset: int
) -> list[RecordEntry]:
    query = select(record.c.entry).order_by(record.c.number).limit(limit).offset(offset)
    if action_id:
        query = query.where(record.c.action_id == action_id)
    if order_id:
        query = query.where(record.c.order_id == order_id)
    return list(connection.scalars(query))
