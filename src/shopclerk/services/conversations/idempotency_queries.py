"""Answers kept under the key that their request came with, for a retry to find."""

from datetime import datetime

from sqlalchemy import Connection, delete, select

from shopclerk.db.database import insert_if_new
from shopclerk.db.tables import answers
from shopclerk.models.conversations import Answer, IdempotentRequest


def add(
    connection: Connection, owner: str, attempt: IdempotentRequest, answer: Answer, now: datetime
) -> None:
    row = {"owner": owner, "conversation_id": answer.conversation_id, "created_at": now}
    insert_if_new(connection, answers, **row, **dict(attempt), answer=answer)


def get(connection: Connection, owner: str, key: str) -> tuple[str, Answer] | None:
    """With the digest of the request."""
    query = select(answers.c.digest, answers.c.answer).filter_by(owner=owner, key=key)
    row = connection.execute(query).first()
    return None if row is None else (row.digest, row.answer)


def remove_before(connection: Connection, moment: datetime) -> None:
    connection.execute(delete(answers).where(answers.c.created_at < moment))
