"""The shop's own conversations and tickets, as the analyst may see them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, Text, cast, delete, func, select, update

from shopclerk.db.tables import conversations, facts, messages, tickets
from shopclerk.models.caller import ANALYST
from shopclerk.models.conversations import Conversation, Message, ReplyDetails
from shopclerk.models.datasets import LIVE
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.tickets import Ticket
from shopclerk.models.value import comparable
from shopclerk.services.conversations import hand_off_queries

READ_AT_ONCE = 500
# The range is for the index, and holds under any collation.
OF_ANALYSTS = conversations.c.owner.between("a", "b") & conversations.c.owner.startswith(ANALYST)
WITHOUT_DETAILS = [column for column in messages.c if column.name != "workings"]


@dataclass(frozen=True)
class ConversationRow:
    conversation: Conversation
    messages: list[Message]
    cause: HandOffCause | None
    """Of its latest hand-off."""


def all_conversations(connection: Connection) -> Iterator[ConversationRow]:
    after = ""
    while True:
        query = select(conversations).where(~OF_ANALYSTS, conversations.c.id > after)
        rows = connection.execute(query.order_by(conversations.c.id).limit(READ_AT_ONCE))
        found = [Conversation.model_validate(row) for row in rows.mappings()]
        if not found:
            return
        ids, after = [each.id for each in found], found[-1].id
        said = defaultdict(list)
        in_order = (
            select(*WITHOUT_DETAILS)
            .where(messages.c.conversation_id.in_(ids))
            .order_by(messages.c.id)
        )
        for row in connection.execute(in_order).mappings():
            said[row["conversation_id"]].append(Message.model_validate(row))
        causes = {
            id_: each.cause for id_, each in hand_off_queries.latest_of(connection, ids).items()
        }
        yield from (ConversationRow(c, said[c.id], causes.get(c.id)) for c in found if said[c.id])


def all_tickets(connection: Connection) -> Iterator[Ticket]:
    query = select(tickets.c.ticket).order_by(tickets.c.created_at, tickets.c.id)
    yield from connection.scalars(query.execution_options(yield_per=READ_AT_ONCE))


def fingerprint(connection: Connection) -> str:
    """Differs after nearly any change, and is far quicker to read than the records."""
    last_said = select(messages.c.id).join(conversations).where(~OF_ANALYSTS)
    queries = [
        last_said.order_by(messages.c.id.desc()).limit(1),
        *(
            select(*columns, func.count()).where(only).group_by(*columns).order_by(*columns)
            for only, *columns in (
                (~OF_ANALYSTS, conversations.c.outcome),
                (messages.c.rating.is_not(None), messages.c.rating),
                (tickets.c.id.is_not(None), tickets.c.status, tickets.c.priority),
            )
        ),
    ]
    return repr([connection.execute(query).all() for query in queries])


def analysts_replies_on_live(connection: Connection) -> list[tuple[int, str, ReplyDetails]]:
    """Each with its id and its conversation's."""
    query = select(messages.c.id, messages.c.conversation_id, messages.c.workings)
    theirs = select(conversations.c.id).where(OF_ANALYSTS)
    mentions_live = cast(messages.c.workings, Text).contains(f'"{LIVE}"')
    found = connection.execute(query.where(messages.c.conversation_id.in_(theirs), mentions_live))
    return [(row.id, row.conversation_id, row.workings) for row in found]


def blank_reply(connection: Connection, message_id: int, conversation_id: str, text: str) -> None:
    """The conversation's summary goes too, since it may repeat the reply."""
    connection.execute(update(messages).filter_by(id=message_id).values(text=text, workings=None))
    connection.execute(update(conversations).filter_by(id=conversation_id).values(summary=""))


def remove_analysts_sessions_with(connection: Connection, words: Collection[str]) -> None:
    """Those in which staff typed any of these, with what the analyst remembered from there."""
    theirs = select(conversations.c.id).where(OF_ANALYSTS)
    asked = select(messages.c.id, messages.c.conversation_id, messages.c.text).where(
        messages.c.conversation_id.in_(theirs), messages.c.role == "user"
    )
    whole_words = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, words))})(?![a-z0-9])")
    rows = connection.execute(asked) if words else ()
    found = [row for row in rows if whole_words.search(comparable(row.text))]
    connection.execute(delete(facts).where(facts.c.message_id.in_([row.id for row in found])))
    sessions = {row.conversation_id for row in found}
    connection.execute(delete(conversations).where(conversations.c.id.in_(sessions)))
