"""What customers have stated about themselves, and whether they want it remembered.

Statements are kept as a log in message order and folded when they are read, so it does not matter
in which order their jobs finish. An entry with no value and no digest clears its key.
"""

from hashlib import sha256

from sqlalchemy import Connection, delete, select

from shopclerk.models.profile import FactKey
from shopclerk.models.value import Moment, Value, comparable
from shopclerk.store.database import insert_if_new, upsert
from shopclerk.store.tables import facts, memory_switches


class Entry(Value):
    key: FactKey
    message_id: int
    digest: str = ""
    """Of the value that is stated or withdrawn. An erased value leaves nothing else behind."""
    value: str | None = None
    quote: str = ""
    updated_at: Moment


def digest_of(value: str | None) -> str:
    return sha256(comparable(value).encode()).hexdigest()[:16] if value else ""


def log(connection: Connection, customer_id: str) -> list[Entry]:
    """Oldest first. An erasure comes after what the same message stated."""
    query = select(facts).where(facts.c.customer_id == customer_id)
    rows = connection.execute(
        query.order_by(facts.c.message_id, facts.c.value.is_(None), facts.c.key)
    )
    return [Entry.model_validate(row) for row in rows.mappings()]


def add(connection: Connection, customer_id: str, entry: Entry) -> None:
    if entry.value is None:
        upsert(connection, facts, [{"customer_id": customer_id, **dict(entry)}])
    else:
        insert_if_new(connection, facts, customer_id=customer_id, **dict(entry))


def drop(connection: Connection, customer_id: str, entry: Entry) -> None:
    identity = entry.model_dump(include={"key", "message_id", "digest"})
    connection.execute(delete(facts).filter_by(customer_id=customer_id, **identity))


def is_switched_on(connection: Connection, customer_id: str) -> bool:
    query = select(memory_switches.c.is_on).filter_by(customer_id=customer_id)
    return connection.scalar(query) is not False


def switch(connection: Connection, customer_id: str, is_on: bool) -> None:
    upsert(connection, memory_switches, [{"customer_id": customer_id, "is_on": is_on}])
