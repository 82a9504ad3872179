"""Conversations as staff look through them, and the notes that they leave."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    SQLColumnExpression,
    case,
    exists,
    func,
    insert,
    literal,
    or_,
    select,
    type_coerce,
)

from shopclerk.models.caller import ANALYST
from shopclerk.models.conversation import Conversation, Message
from shopclerk.models.hand_off import OPEN, HandOffStatus, Note
from shopclerk.models.inbox import InboxFilter, View
from shopclerk.models.ticket import Priority
from shopclerk.models.value import comparable
from shopclerk.store.tables import conversations, customers, hand_offs, messages, notes, tickets

MAX_SEARCH_WORDS = 8
SHOPPERS = (conversations.c.title != "") & ~conversations.c.owner.startswith(ANALYST)


def find(
    connection: Connection, wanted: InboxFilter, me: str, limit: int, offset: int
) -> list[Conversation]:
    """Open ones by how badly they need someone, and all others the latest first."""
    query = select(conversations).where(
        SHOPPERS, *map(_mentions, wanted.search.split()[:MAX_SEARCH_WORDS])
    )
    if wanted.intent:
        query = query.where(conversations.c.intent == wanted.intent)
    if wanted.outcome:
        query = query.where(conversations.c.outcome == wanted.outcome)
    if wanted.view is View.ALL:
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


def count(connection: Connection, view: View, me: str) -> int:
    query = select(func.count()).select_from(hand_offs)
    with_ticket = query.outerjoin(tickets, tickets.c.id == hand_offs.c.ticket_id)
    return connection.scalar(with_ticket.where(_in_view(view, me))) or 0


def _in_view(view: View, me: str) -> ColumnElement[bool]:
    if view is View.WAITING:
        return hand_offs.c.status == HandOffStatus.WAITING
    is_open = hand_offs.c.status.in_(OPEN)
    if view is View.MINE:
        return is_open & or_(hand_offs.c.claimed_by == me, tickets.c.assignee == me)
    return is_open


def _mentions(word: str) -> ColumnElement[bool]:
    def holds(column: SQLColumnExpression[str]) -> ColumnElement[bool]:
        # SQLite ignores the case of ASCII letters only.
        spellings = {word, word.lower(), word.capitalize(), word.upper()}
        return or_(*(column.icontains(each, autoescape=True) for each in spellings))

    name = type_coerce(customers.c.customer, JSON)["name"].as_string()
    people = select(literal("customer:") + customers.c.id).where(
        holds(name) | holds(customers.c.email)
    )
    their_tickets = tickets.alias()
    raised = select(their_tickets.c.conversation_id).where(
        their_tickets.c.words.contains(comparable(word), autoescape=True)
    )
    return or_(
        conversations.c.id == word,
        conversations.c.owner == f"customer:{word}",
        conversations.c.owner.in_(people),
        conversations.c.id.in_(raised),
        exists().where(messages.c.conversation_id == conversations.c.id, holds(messages.c.text)),
    )


def last_messages(connection: Connection, conversation_ids: Iterable[str]) -> dict[str, Message]:
    last = (
        select(func.max(messages.c.id))
        .where(messages.c.conversation_id.in_(conversation_ids))
        .group_by(messages.c.conversation_id)
    )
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
