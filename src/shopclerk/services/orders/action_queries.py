"""Actions, and the append-only record of what became of them."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    bindparam,
    insert,
    or_,
    select,
    type_coerce,
    update,
)

from shopclerk.db.counting import capped_count
from shopclerk.db.database import lock
from shopclerk.db.tables import actions, record
from shopclerk.models.actions import IN_LEDGER, Action, RecordEntry, Stage
from shopclerk.models.queues import Queue, queue_of

IN_ORDER = select(actions.c.action).order_by(actions.c.number)
GET = IN_ORDER.where(actions.c.id == bindparam("id"))
ON_ORDERS = IN_ORDER.where(actions.c.order_id.in_(bindparam("orders")))
LEDGER_OF_CUSTOMERS = IN_ORDER.where(
    actions.c.customer_id.in_(bindparam("customers")),
    actions.c.stage.in_([*IN_LEDGER, Stage.FAILED]),
)


def lock_subject(connection: Connection, customer_id: str | None, order_id: str | None) -> None:
    """The customer too, since a gift card is shared between orders."""
    for name in (customer_id and f"customer:{customer_id}", order_id and f"order:{order_id}"):
        if name:
            lock(connection, name)


def get(connection: Connection, action_id: str) -> Action | None:
    return connection.scalars(GET, {"id": action_id}).first()


def on_orders(connection: Connection, order_ids: Iterable[str]) -> list[Action]:
    return list(connection.scalars(ON_ORDERS, {"orders": list(order_ids)}))


def orders_in_ledger(connection: Connection) -> list[str]:
    counts = actions.c.stage.in_([*IN_LEDGER, Stage.FAILED]) & actions.c.order_id.is_not(None)
    return list(connection.scalars(select(actions.c.order_id).where(counts).distinct()))


def ledger_of_customers(connection: Connection, *customer_ids: str) -> list[Action]:
    found = connection.scalars(LEDGER_OF_CUSTOMERS, {"customers": customer_ids})
    return [action for action in found if action.counts]


def open_proposals(
    connection: Connection, order_id: str | None, customer_id: str | None
) -> list[Action]:
    """Those on the order or, with no order, those on the customer's account."""
    subject = actions.c.order_id == order_id if order_id else actions.c.customer_id == customer_id
    # Asked for by stage, SQLite would go through every proposal that was ever left unanswered.
    found = connection.scalars(IN_ORDER.where(subject))
    return [each for each in found if each.stage is Stage.PROPOSED and each.order_id == order_id]


def at_stages(
    connection: Connection, stages: Iterable[Stage] | None, limit: int, offset: int
) -> list[Action]:
    """With no stages, all that are confirmed and wait in a queue."""
    waits = actions.c.queue.in_([Queue.APPROVE, Queue.CARRY_OUT, Queue.RECEIVE])
    query = IN_ORDER.where(actions.c.stage.in_(stages) if stages else waits)
    return list(connection.scalars(query.limit(limit).offset(offset)))


def in_queue(
    connection: Connection, queue: Queue, search: str, now: datetime, limit: int, offset: int
) -> list[Action]:
    query = IN_ORDER.where(actions.c.queue == queue, _still_waits(now))
    if search:
        reference = type_coerce(actions.c.action, JSON)["reference"].as_string()
        numbers = (reference, actions.c.order_id)
        query = query.where(or_(*(each.icontains(search, autoescape=True) for each in numbers)))
    return list(connection.scalars(query.limit(limit).offset(offset)))


def queue_sizes(connection: Connection, now: datetime) -> Counter[Queue]:
    waits = _still_waits(now)
    return Counter(
        {q: capped_count(connection, actions, actions.c.queue == q, waits) for q in Queue}
    )


def _still_waits(now: datetime) -> ColumnElement[bool]:
    return or_(actions.c.queued_until.is_(None), actions.c.queued_until > now)


def _state(action: Action) -> dict[str, object]:
    return {
        "stage": action.stage,
        "queue": queue_of(action),
        "queued_until": action.expires_at if action.stage is Stage.PROPOSED else None,
        "action": action,
    }


def add(connection: Connection, action: Action) -> None:
    connection.execute(
        insert(actions).values(
            id=action.id,
            order_id=action.order_id,
            customer_id=action.customer_id,
            **_state(action),
        )
    )


def save(connection: Connection, action: Action) -> None:
    connection.execute(update(actions).where(actions.c.id == action.id).values(_state(action)))


def append(connection: Connection, entry: RecordEntry) -> None:
    connection.execute(
        insert(record).values(action_id=entry.action_id, order_id=entry.order_id, entry=entry)
    )


def last_steps(connection: Connection, action_ids: Iterable[str]) -> dict[str, datetime]:
    """When each came to its present stage."""
    query = select(record.c.entry).where(record.c.action_id.in_(action_ids))
    return {each.action_id: each.at for each in connection.scalars(query.order_by(record.c.number))}


def entries(
    connection: Connection,
    action_id: str | None,
    order_id: str | None,
    limit: int,
    offset: int,
    *,
    newest_first: bool = False,
) -> list[RecordEntry]:
    ordering = record.c.number.desc() if newest_first else record.c.number.asc()
    query = select(record.c.entry).order_by(ordering).limit(limit).offset(offset)
    if action_id:
        query = query.where(record.c.action_id == action_id)
    if order_id:
        query = query.where(record.c.order_id == order_id)
    return list(connection.scalars(query))
