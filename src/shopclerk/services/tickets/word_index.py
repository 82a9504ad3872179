"""Indexes of the words in messages and tickets, so that staff's searches need not read them all.

An index only proposes where to look. The search's own condition then decides.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import takewhile
from typing import Any

from sqlalchemy import Column, Connection, Select, delete, func, insert, select

from shopclerk.db.tables import conversations, message_words, messages, ticket_words, tickets
from shopclerk.models.caller import ANALYST
from shopclerk.text.characters import UNSPACED

LATEST = 500
"""So many conversations or tickets are searched in full, whatever the index says."""
COMMON = 1000
"""A word that is used so often is found sooner by reading from the latest backwards."""
WORDS_TRIED = 6
MAX_WORD_LENGTH = 40
# In a script without spaces, each pair of characters is a word.
WORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]+)")
REFERENCE = re.compile(r"(?=.*\d).{5}")

Found = set[str] | None
"""None stands for too many."""


def index_ticket(connection: Connection, ticket_id: str, text: str) -> None:
    connection.execute(delete(ticket_words).where(ticket_words.c.ticket_id == ticket_id))
    rows = [{"word": word, "ticket_id": ticket_id} for word in _words(text)]
    connection.execute(insert(ticket_words), rows)


def index_messages(connection: Connection, after: int, until: datetime, limit: int) -> int | None:
    """Gives the last id that it read. Of the agent's stock sentences, only references are kept."""
    after = max(after, connection.scalar(select(func.max(message_words.c.message_id))) or 0)
    said = (
        select(messages.c.id, messages.c.role, messages.c.text, messages.c.created_at)
        .join(conversations)
        .where(messages.c.id > after, ~conversations.c.owner.startswith(ANALYST))
        .order_by(messages.c.id)
        .limit(limit)
        .with_for_update(of=messages, read=True, key_share=True)
    )
    batch = list(takewhile(lambda row: row.created_at <= until, connection.execute(said).all()))
    rows = [
        {"word": word, "message_id": message.id}
        for message in batch
        for word in _words(message.text)
        if message.role != "assistant" or REFERENCE.match(word)
    ]
    if rows:
        connection.execute(insert(message_words), rows)
    return batch[-1].id if batch else None


def tickets_with(connection: Connection, text: str) -> Found:
    return _with_rarest_word(
        connection, select(ticket_words.c.ticket_id), ticket_words.c.word, text
    )


def conversations_with(connection: Connection, text: str) -> list[Found]:
    """By their messages, and by their tickets."""
    said = select(messages.c.conversation_id).join(message_words)
    raised = select(tickets.c.conversation_id).join(ticket_words)
    return [
        _with_rarest_word(connection, said, message_words.c.word, text),
        _with_rarest_word(connection, raised, ticket_words.c.word, text),
    ]


def unless_common(connection: Connection, ids: Select[Any]) -> Found:
    found = connection.scalars(ids.limit(COMMON)).all()
    return set(filter(None, found)) if len(found) < COMMON else None


def fewest(alternatives: Iterable[Found]) -> Found:
    return min((each for each in alternatives if each is not None), key=len, default=None)


def _with_rarest_word(
    connection: Connection, ids: Select[Any], column: Column[str], text: str
) -> Found:
    longest = sorted(_words(text), key=len, reverse=True)[:WORDS_TRIED]
    return fewest(unless_common(connection, ids.where(column == word)) for word in longest)


def _words(text: str) -> set[str]:
    return {(pair or word)[:MAX_WORD_LENGTH] for pair, word in WORD.findall(text.casefold())}
