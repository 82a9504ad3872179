"""The customers' questions that no document answered."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, func, select

from shopclerk.models.knowledge import Asking
from shopclerk.store.tables import messages, unanswered


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(unanswered)).scalar_one()


def latest_first(connection: Connection) -> list[Asking]:
    query = select(
        messages.c.id, messages.c.conversation_id, messages.c.text, messages.c.created_at
    ).where(messages.c.id.in_(select(unanswered.c.message_id)))
    return [Asking(*row) for row in connection.execute(query.order_by(messages.c.id.desc()))]


def remove(connection: Connection, message_ids: Sequence[int]) -> None:
    statement = delete(unanswered).where(unanswered.c.message_id == bindparam("id"))
    connection.execute(statement, [{"id": each} for each in message_ids])
