"""Finds the customer's question that a reply was meant to answer, whatever it was taken for."""

from sqlalchemy import Connection

from shopclerk.data import in_any_language
from shopclerk.models.conversations import Message
from shopclerk.models.intent import Intent
from shopclerk.services.conversations import conversation_queries
from shopclerk.text.patterns import Phrases, fold

MESSAGES_CONSIDERED = 12
QUESTION = Phrases([r"\?", *in_any_language("facts", "words", "question")], {})


def question_behind(connection: Connection, reply: Message) -> Message | None:
    """It looks past the customer's answers to our own questions, such as which order is meant."""
    if reply.workings is None or reply.workings.intent is Intent.HUMAN:
        return None
    intent, said = reply.workings.intent, None
    earlier = conversation_queries.messages_before(connection, reply.id, MESSAGES_CONSIDERED)
    for message in reversed(earlier):
        if message.role == "user":
            if QUESTION.found_in(fold(message.text)):
                return message
            said = message
        elif not _asks_back(message, intent):
            break
    return said if intent is Intent.QUESTION else None


def _asks_back(reply: Message, intent: Intent) -> bool:
    details = reply.workings
    if details is None or details.intent not in (intent, Intent.UNCLEAR):
        return False
    return bool(
        details.choices or details.form or details.pending_action or "?" in fold(reply.text)
    )
