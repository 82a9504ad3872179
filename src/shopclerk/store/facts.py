"""The facts in customers' profiles."""

from datetime import datetime

from sqlalchemy import Connection, select

from shopclerk.models.profile import Fact, FactKey, Statement
from shopclerk.store.database import lock, upsert
from shopclerk.store.tables import facts


def current(connection: Connection, customer_id: str) -> list[Fact]:
    query = select(facts).where(facts.c.customer_id == customer_id, facts.c.value.is_not(None))
    rows = connection.execute(query.order_by(facts.c.message_id, facts.c.key)).mappings()
    return [Fact.model_validate(row) for row in rows]


def state(
    connection: Connection, customer_id: str, statement: Statement, message_id: int, now: datetime
) -> None:
    """Keeps the statement unless a later message has already spoken about its key."""
    lock(connection, f"profile:{customer_id}")
    latest = connection.scalar(
        select(facts.c.message_id).where(
            facts.c.customer_id == customer_id, facts.c.key == statement.key
        )
    )
    if latest is None or latest < message_id:
        _put(connection, customer_id, statement, message_id, now)


def erase(
    connection: Connection, customer_id: str, key: FactKey, last_message_id: int, now: datetime
) -> None:
    lock(connection, f"profile:{customer_id}")
    _put(connection, customer_id, Statement(key=key, value=None, quote=""), last_message_id, now)


def _put(
    connection: Connection, customer_id: str, statement: Statement, message_id: int, now: datetime
) -> None:
    row = {"customer_id": customer_id, "message_id": message_id, "updated_at": now}
    upsert(connection, facts, [row | statement.model_dump(exclude={"withdraws"})])
