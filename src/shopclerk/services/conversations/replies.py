"""The one way by which a reply, the agent's or staff's, reaches a customer's conversation."""

from datetime import datetime

from sqlalchemy import Connection

from shopclerk.models.conversations import ReplyDetails, Speaker
from shopclerk.services.background import job_queries
from shopclerk.services.conversations import conversation_queries

MAIL_UNSEEN = "mail_unseen"


def post_reply(
    connection: Connection,
    conversation_id: str,
    text: str,
    now: datetime,
    details: ReplyDetails | None = None,
    *,
    author: str | None = None,
    mail_at: datetime | None = None,
) -> int:
    """Gives the new message's id. One with an `author` is staff's.

    Staff's replies that the customer has not seen by `mail_at` are then e-mailed.
    """
    role: Speaker = "assistant" if author is None else "staff"
    message_id = conversation_queries.add_message(
        connection, conversation_id, role, text, now, details, author
    )
    if mail_at:
        job_queries.add(connection, MAIL_UNSEEN, f"{conversation_id}:{message_id}", mail_at)
    return message_id
