"""What people have stated about themselves, and whether they want it remembered.

An owner is named as a conversation's is, so no customer's id can stand for an analyst.

Statements are kept as a log in message order and folded when they are read, so it does not matter
in which order their jobs finish. An entry with no value and no digest clears its key.
"""

from sqlalchemy import Connection, bindparam, delete, select

from shopclerk.db.database import insert_if_new, lock, upsert
from shopclerk.db.tables import facts, memory_switches
from shopclerk.models.profiles import FactKey
from shopclerk.models.value import Moment, Value, comparable, sha256_of

LOG = (
    select(facts)
    .where(facts.c.owner == bindparam("owner"))
    .order_by(facts.c.message_id, facts.c.value.is_(None), facts.c.key)
)
IS_ON = select(memory_switches.c.is_on).where(memory_switches.c.owner == bindparam("owner"))


class FactEntry(Value):
    key: FactKey
    message_id: int
    digest: str = ""
    """Of the value that is stated or withdrawn. An erased value leaves nothing else behind."""
    value: str | None = None
    quote: str = ""
    updated_at: Moment


def digest_of(value: str | None) -> str:
    return sha256_of(comparable(value))[:16] if value else ""


def lock_owner(connection: Connection, owner: str) -> None:
    lock(connection, f"profile:{owner}")


def log(connection: Connection, owner: str) -> list[FactEntry]:
    """Oldest first. An erasure comes after what the same message stated."""
    rows = connection.execute(LOG, {"owner": owner})
    return [FactEntry.model_validate(row) for row in rows.mappings()]


def add(connection: Connection, owner: str, entry: FactEntry) -> None:
    if entry.value is None:
        upsert(connection, facts, [{"owner": owner, **dict(entry)}])
    else:
        insert_if_new(connection, facts, owner=owner, **dict(entry))


def drop(connection: Connection, owner: str, entry: FactEntry) -> None:
    identity = entry.model_dump(include={"key", "message_id", "digest"})
    connection.execute(delete(facts).filter_by(owner=owner, **identity))


def drop_digests(connection: Connection, owner: str) -> None:
    """Leaves the entries that clear a whole key."""
    connection.execute(delete(facts).where(facts.c.owner == owner, facts.c.digest != ""))


def drop_owner(connection: Connection, owner: str) -> None:
    for table in (facts, memory_switches):
        connection.execute(delete(table).filter_by(owner=owner))


def is_switched_on(connection: Connection, owner: str) -> bool:
    return connection.scalar(IS_ON, {"owner": owner}) is not False


def switch(connection: Connection, owner: str, is_on: bool) -> None:
    upsert(connection, memory_switches, [{"owner": owner, "is_on": is_on}])
