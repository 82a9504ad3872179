"""Writes the demo's past in a few statements, where a turn would take one for each row."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, func, insert, select, update

from shopclerk.db.tables import conversations, messages, outbox, unanswered
from shopclerk.models.conversations import Conversation, Message


def add_conversations(
    connection: Connection, histories: Sequence[tuple[Conversation, Sequence[Message]]]
) -> dict[str, int]:
    """Gives the id of each one's first message. Its customer has seen all of it."""
    connection.execute(insert(conversations), [dict(conversation) for conversation, _ in histories])
    rows = [
        {name: value for name, value in message if name != "id"}
        | {"conversation_id": conversation.id}
        for conversation, said in histories
        for message in said
    ]
    connection.execute(insert(messages), rows)
    last = select(func.max(messages.c.id)).where(messages.c.conversation_id == conversations.c.id)
    connection.execute(update(conversations).values(seen_through=last.scalar_subquery()))
    first = select(messages.c.conversation_id, func.min(messages.c.id))
    return dict(connection.execute(first.group_by(messages.c.conversation_id)).all())


def empty_outbox(connection: Connection) -> None:
    """So that it shows only what a visitor's own doings would have sent."""
    connection.execute(delete(outbox))


def add_unanswered(connection: Connection, message_ids: Sequence[int]) -> None:
    connection.execute(insert(unanswered), [{"message_id": each} for each in message_ids])
