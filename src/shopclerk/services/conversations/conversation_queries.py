"""Conversations and their messages."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select, update

from shopclerk.db.database import insert_if_new, lock
from shopclerk.db.tables import conversations, facts, hand_offs, messages, outbox, unanswered
from shopclerk.models.conversations import Conversation, Message, Rating, ReplyDetails, Speaker
from shopclerk.models.hand_offs import OPEN

# Every turn runs these, and building a statement takes longer than running it.
THE_ONE = conversations.c.id == bindparam("conversation")
GET = select(conversations).where(THE_ONE)
CHANGE = update(conversations).where(THE_ONE)
CHANGE_IF_HELD = CHANGE.where(conversations.c.leased_by == bindparam("holder"))
CHANGE_IF_FREE = CHANGE.where(
    or_(conversations.c.leased_by.is_(None), conversations.c.leased_until <= bindparam("now"))
)
ADD_MESSAGE = insert(messages).returning(messages.c.id)
LATEST_MESSAGES = (
    select(messages)
    .where(messages.c.conversation_id == bindparam("conversation"))
    .where(messages.c.id > bindparam("after"))
    .order_by(messages.c.id.desc())
    .limit(bindparam("limit"))
)


def add(connection: Connection, conversation: Conversation) -> None:
    insert_if_new(connection, conversations, **dict(conversation))


def get(connection: Connection, conversation_id: str) -> Conversation | None:
    row = connection.execute(GET, {"conversation": conversation_id}).mappings().first()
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


def get_locked(connection: Connection, conversation_id: str) -> Conversation | None:
    """Nobody else writes to it until this transaction ends, so its messages commit in order."""
    lock(connection, f"conversation:{conversation_id}")
    return get(connection, conversation_id)


def save(connection: Connection, conversation: Conversation) -> None:
    """Of one that is locked. The summary is left to its job."""
    changing = ("title", "dialogue", "intent", "outcome", "seen_through", "updated_at")
    values = {name: getattr(conversation, name) for name in changing}
    connection.execute(CHANGE, {"conversation": conversation.id, **values})


def save_summary(connection: Connection, before: Conversation, summary: str, through: int) -> None:
    """Does nothing if another job has summarised it meanwhile."""
    change = update(conversations).filter_by(
        id=before.id, summarised_through=before.summarised_through
    )
    connection.execute(change.values(summary=summary, summarised_through=through))


def remove_some_before(connection: Connection, moment: datetime, limit: int) -> int:
    """One that waits for staff stays. The mail and webhooks that quote the others go with them."""
    waiting = select(hand_offs.c.conversation_id).where(hand_offs.c.status.in_(OPEN))
    is_idle = (conversations.c.updated_at < moment) & conversations.c.id.not_in(waiting)
    old = connection.scalars(select(conversations.c.id).where(is_idle).limit(limit)).all()
    connection.execute(delete(outbox).where(outbox.c.about.in_(old)))
    return connection.execute(delete(conversations).where(conversations.c.id.in_(old))).rowcount


def remove(connection: Connection, conversation_id: str) -> None:
    connection.execute(delete(conversations).where(conversations.c.id == conversation_id))


def lease(
    connection: Connection, conversation_id: str, holder: str, now: datetime, until: datetime
) -> bool:
    """Takes a free or lapsed lease."""
    values = {"conversation": conversation_id, "leased_by": holder, "leased_until": until}
    return connection.execute(CHANGE_IF_FREE, {"now": now, **values}).rowcount == 1


def renew(connection: Connection, conversation_id: str, holder: str, until: datetime) -> None:
    values = {"conversation": conversation_id, "holder": holder, "leased_until": until}
    connection.execute(CHANGE_IF_HELD, values)


def release(connection: Connection, conversation_id: str, holder: str) -> bool:
    """False if another has taken the lease meanwhile, even one that has given it up again."""
    values = {"conversation": conversation_id, "holder": holder, "leased_by": None}
    return connection.execute(CHANGE_IF_HELD, values).rowcount == 1


def add_message(
    connection: Connection,
    conversation_id: str,
    role: Speaker,
    text: str,
    now: datetime,
    details: ReplyDetails | None = None,
    author: str | None = None,
) -> int:
    row = {
        "conversation_id": conversation_id,
        "role": role,
        "text": text,
        "author": author,
        "created_at": now,
        "workings": details,
    }
    return int(connection.execute(ADD_MESSAGE, row).scalar_one())


def latest_messages(
    connection: Connection, conversation_id: str, limit: int, after: int = 0
) -> list[Message]:
    """Oldest first."""
    wanted = {"conversation": conversation_id, "after": after, "limit": limit}
    rows = connection.execute(LATEST_MESSAGES, wanted).mappings()
    return [Message.model_validate(row) for row in rows][::-1]


def messages_before(connection: Connection, message_id: int, limit: int) -> list[Message]:
    """The latest of its conversation, oldest first."""
    its = messages.alias()
    conversation_id = select(its.c.conversation_id).where(its.c.id == message_id).scalar_subquery()
    query = select(messages).filter_by(conversation_id=conversation_id)
    latest = query.where(messages.c.id < message_id).order_by(messages.c.id.desc()).limit(limit)
    return [Message.model_validate(row) for row in connection.execute(latest).mappings()][::-1]


def has_staff_message(connection: Connection, conversation_id: str, after: int) -> bool:
    by_staff = select(messages.c.id).filter_by(conversation_id=conversation_id, role="staff")
    return connection.scalar(by_staff.where(messages.c.id > after).limit(1)) is not None


def rate(
    connection: Connection, conversation_id: str, message_id: int, rating: Rating | None
) -> Message | None:
    """`None` unless it is a reply in that conversation."""
    change = update(messages).filter_by(id=message_id, conversation_id=conversation_id)
    rated = change.where(messages.c.role != "user").values(rating=rating).returning(messages)
    row = connection.execute(rated).mappings().first()
    return None if row is None else Message.model_validate(row)


def mark_unanswered(connection: Connection, conversation_id: str, up_to: int) -> None:
    """Marks the customer's last message up to that id."""
    theirs = select(func.max(messages.c.id)).filter_by(conversation_id=conversation_id, role="user")
    if question := connection.scalar(theirs.where(messages.c.id <= up_to)):
        insert_if_new(connection, unanswered, message_id=question)


def message_with_owner(connection: Connection, message_id: int) -> tuple[Message, str] | None:
    query = select(messages, conversations.c.owner).join(conversations)
    row = connection.execute(query.where(messages.c.id == message_id)).mappings().first()
    return None if row is None else (Message.model_validate(row), row["owner"])


def last_message_ids(connection: Connection, conversation_ids: Iterable[str]) -> dict[str, int]:
    """0 for a conversation with no message. One that does not exist is left out."""
    last = select(func.max(messages.c.id)).where(messages.c.conversation_id == conversations.c.id)
    query = select(conversations.c.id, func.coalesce(last.scalar_subquery(), 0))
    found = connection.execute(query.where(conversations.c.id.in_(conversation_ids)))
    return dict(found.all())


def last_message_id(connection: Connection) -> int:
    """Counts the messages that facts came from too, whose conversations may be gone."""
    highest = (select(func.max(column)) for column in (messages.c.id, facts.c.message_id))
    return max(connection.scalar(query) or 0 for query in highest)
