"""The customers' questions that no document answered."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, select

from shopclerk.db.counting import capped_count
from shopclerk.db.tables import messages, unanswered
from shopclerk.models.knowledge import UnansweredQuestion


def count(connection: Connection) -> int:
    return capped_count(connection, unanswered)


def latest_first(connection: Connection, limit: int | None) -> list[UnansweredQuestion]:
    latest = select(unanswered.c.message_id).order_by(unanswered.c.message_id.desc()).limit(limit)
    query = select(
        messages.c.id, messages.c.conversation_id, messages.c.text, messages.c.created_at
    ).where(messages.c.id.in_(latest))
    return [
        UnansweredQuestion(*row) for row in connection.execute(query.order_by(messages.c.id.desc()))
    ]


def remove(connection: Connection, message_ids: Sequence[int]) -> None:
    statement = delete(unanswered).where(unanswered.c.message_id == bindparam("id"))
    connection.execute(statement, [{"id": each} for each in message_ids])
