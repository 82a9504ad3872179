"""Conversations and their messages."""

from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, or_, select, update

from shopclerk.models.conversation import Conversation, Message, Workings
from shopclerk.store.database import insert_if_new
from shopclerk.store.tables import conversations, facts, messages


def add(connection: Connection, conversation: Conversation) -> None:
    insert_if_new(connection, conversations, **dict(conversation))


def get(connection: Connection, conversation_id: str) -> Conversation | None:
    query = select(conversations).where(conversations.c.id == conversation_id)
    row = connection.execute(query).mappings().first()
    return None if row is None else Conversation.model_validate(row)


def latest(connection: Connection, owner: str, limit: int) -> list[Conversation]:
    query = (
        select(conversations)
        .where(conversations.c.owner == owner, conversations.c.title != "")
        .order_by(conversations.c.updated_at.desc())
        .limit(limit)
    )
    return [Conversation.model_validate(row) for row in connection.execute(query).mappings()]


def of_owner(connection: Connection, owner: str) -> list[Conversation]:
    rows = connection.execute(select(conversations).where(conversations.c.owner == owner))
    return [Conversation.model_validate(row) for row in rows.mappings()]


def save(connection: Connection, conversation: Conversation) -> bool:
    """Leaves the summary to its job. False when the conversation has been deleted meanwhile."""
    values = {name: getattr(conversation, name) for name in ("title", "dialogue", "updated_at")}
    change = update(conversations).where(conversations.c.id == conversation.id)
    return connection.execute(change.values(values)).rowcount == 1


def save_summary(connection: Connection, before: Conversation, summary: str, through: int) -> None:
    """Does nothing if another job has summarised it meanwhile."""
    change = update(conversations).filter_by(
        id=before.id, summarised_through=before.summarised_through
    )
    connection.execute(change.values(summary=summary, summarised_through=through))


def remove_some_before(connection: Connection, moment: datetime, limit: int) -> int:
    old = select(conversations.c.id).where(conversations.c.updated_at < moment).limit(limit)
    return connection.execute(delete(conversations).where(conversations.c.id.in_(old))).rowcount


def remove(connection: Connection, conversation_id: str) -> None:
    connection.execute(delete(conversations).where(conversations.c.id == conversation_id))


def lease(
    connection: Connection, conversation_id: str, holder: str, now: datetime, until: datetime
) -> bool:
    """Takes a free or lapsed lease, or renews the holder's own."""
    available = or_(
        conversations.c.leased_by.is_(None),
        conversations.c.leased_by == holder,
        conversations.c.leased_until <= now,
    )
    change = update(conversations).where(conversations.c.id == conversation_id, available)
    return connection.execute(change.values(leased_by=holder, leased_until=until)).rowcount == 1


def release(connection: Connection, conversation_id: str, holder: str) -> None:
    held = (conversations.c.id == conversation_id, conversations.c.leased_by == holder)
    connection.execute(update(conversations).where(*held).values(leased_by=None))


def add_message(
    connection: Connection,
    conversation_id: str,
    role: str,
    text: str,
    now: datetime,
    workings: Workings | None = None,
) -> int:
    statement = insert(messages).values(
        conversation_id=conversation_id, role=role, text=text, created_at=now, workings=workings
    )
    return int(connection.execute(statement.returning(messages.c.id)).scalar_one())


def latest_messages(
    connection: Connection, conversation_id: str, limit: int, after: int = 0
) -> list[Message]:
    """Oldest first."""
    query = (
        select(messages)
        .where(messages.c.conversation_id == conversation_id, messages.c.id > after)
        .order_by(messages.c.id.desc())
        .limit(limit)
    )
    return [Message.model_validate(row) for row in connection.execute(query).mappings()][::-1]


def message_with_owner(connection: Connection, message_id: int) -> tuple[Message, str] | None:
    query = select(messages, conversations.c.owner).join(conversations)
    row = connection.execute(query.where(messages.c.id == message_id)).mappings().first()
    return None if row is None else (Message.model_validate(row), row["owner"])


def last_message_id(connection: Connection) -> int:
    """Counts the messages that facts came from too, whose conversations may be gone."""
    highest = (select(func.max(column)) for column in (messages.c.id, facts.c.message_id))
    return max(connection.scalar(query) or 0 for query in highest)
