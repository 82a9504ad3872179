"""Conversations as staff look through them, and the notes that they leave."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    SQLColumnExpression,
    case,
    func,
    insert,
    or_,
    select,
    type_coerce,
)

from shopclerk.db.counting import capped_count
from shopclerk.db.tables import conversations, customers, hand_offs, messages, notes, tickets
from shopclerk.models.caller import ANALYST
from shopclerk.models.conversations import Conversation, Message
from shopclerk.models.hand_offs import OPEN, HandOffStatus, Note
from shopclerk.models.inbox import InboxFilter, InboxView
from shopclerk.models.tickets import Priority
from shopclerk.models.value import comparable
from shopclerk.services.conversations.conversation_queries import last_message_ids
from shopclerk.services.orders import name_index, shop_queries
from shopclerk.services.tickets import word_index

MAX_SEARCH_WORDS = 8
CUSTOMER = "customer:"
SHOPPERS = (conversations.c.title != "") & ~conversations.c.owner.startswith(ANALYST)


def find(
    connection: Connection, wanted: InboxFilter, me: str, limit: int, offset: int
) -> list[Conversation]:
    """Open ones by how badly they need someone, and all others the latest first."""
    sought = wanted.search.split()[:MAX_SEARCH_WORDS]
    query = select(conversations).where(SHOPPERS, *map(_mentions, sought))
    if wanted.intent:
        query = query.where(conversations.c.intent == wanted.intent)
    if wanted.outcome:
        query = query.where(conversations.c.outcome == wanted.outcome)
    if wanted.view is InboxView.ALL:
        if (ids := word_index.fewest(_likely(connection, word) for word in sought)) is not None:
            latest = select(conversations.c.id).order_by(conversations.c.updated_at.desc())
            ids.update(connection.scalars(latest.limit(word_index.LATEST)))
            query = query.where(conversations.c.id.in_(ids))
        query = query.order_by(conversations.c.updated_at.desc(), conversations.c.id)
    else:
        urgency = case(
            {each.value: each.rank for each in Priority},
            value=tickets.c.priority,
            else_=Priority.NORMAL.rank,
        )
        query = (
            query.join(hand_offs)
            .outerjoin(tickets, tickets.c.id == hand_offs.c.ticket_id)
            .where(_in_view(wanted.view, me))
            .order_by(
                (hand_offs.c.status == HandOffStatus.WAITING).desc(),
                urgency.desc(),
                hand_offs.c.since,
            )
        )
    rows = connection.execute(query.limit(limit).offset(offset)).mappings()
    return [Conversation.model_validate(row) for row in rows]


def count(connection: Connection, view: InboxView, me: str) -> int:
    with_tickets = hand_offs.outerjoin(tickets, tickets.c.id == hand_offs.c.ticket_id)
    return capped_count(connection, with_tickets, _in_view(view, me))


def _in_view(view: InboxView, me: str) -> ColumnElement[bool]:
    if view is InboxView.WAITING:
        return hand_offs.c.status == HandOffStatus.WAITING
    is_open = hand_offs.c.status.in_(OPEN)
    if view is InboxView.MINE:
        return is_open & or_(hand_offs.c.claimed_by == me, tickets.c.assignee == me)
    return is_open


def _likely(connection: Connection, word: str) -> word_index.Found:
    """The conversations that the indexes have under a word, a name, an address or an id."""
    named = name_index.find(connection, "customer", word, word_index.COMMON)
    if len(named) == word_index.COMMON:
        return None
    owners = [
        CUSTOMER + id_ for id_ in (word, *shop_queries.customer_ids_for(connection, word), *named)
    ]
    theirs = select(conversations.c.id).where(conversations.c.owner.in_(owners))
    ids = {word}
    for found in (
        word_index.unless_common(connection, theirs),
        *word_index.conversations_with(connection, word),
    ):
        if found is None:
            return None
        ids |= found
    return ids


def _mentions(word: str) -> ColumnElement[bool]:
    def holds(column: SQLColumnExpression[str]) -> ColumnElement[bool]:
        # SQLite ignores the case of ASCII letters only.
        cases = () if word.isascii() else (word.lower(), word.capitalize(), word.upper())
        return or_(*(column.icontains(each, autoescape=True) for each in {word, *cases}))

    def has(key: SQLColumnExpression[str], *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        # PostgreSQL may answer an EXISTS by reading the whole table once.
        first = select(key).where(*conditions).limit(1).correlate(conversations)
        return first.scalar_subquery().is_not(None)

    id_, owner = conversations.c.id, conversations.c.owner
    name = type_coerce(customers.c.customer, JSON)["name"].as_string()
    is_owner = owner.startswith(CUSTOMER) & (
        customers.c.id == func.substr(owner, len(CUSTOMER) + 1)
    )
    in_ticket = tickets.c.words.contains(comparable(word), autoescape=True)
    return or_(
        id_ == word,
        owner == CUSTOMER + word,
        has(customers.c.id, is_owner, holds(name) | holds(customers.c.email)),
        has(tickets.c.id, tickets.c.conversation_id == id_, in_ticket),
        has(messages.c.role, messages.c.conversation_id == id_, holds(messages.c.text)),
    )


def last_messages(connection: Connection, conversation_ids: Iterable[str]) -> dict[str, Message]:
    last = last_message_ids(connection, conversation_ids).values()
    rows = connection.execute(select(messages).where(messages.c.id.in_(last))).mappings()
    return {row["conversation_id"]: Message.model_validate(row) for row in rows}


def add_note(
    connection: Connection, conversation_id: str, author: str, text: str, now: datetime
) -> Note:
    row = {"conversation_id": conversation_id, "author": author, "text": text, "created_at": now}
    stored = connection.execute(insert(notes).values(row).returning(notes)).mappings().one()
    return Note.model_validate(stored)


def notes_on(connection: Connection, conversation_id: str) -> Sequence[Note]:
    query = select(notes).where(notes.c.conversation_id == conversation_id).order_by(notes.c.id)
    return [Note.model_validate(row) for row in connection.execute(query).mappings()]
