"""Support tickets."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, select

from shopclerk.db.counting import capped_count
from shopclerk.db.database import lock, upsert
from shopclerk.db.tables import hand_offs, outbox, tickets
from shopclerk.models.notifications import DeliveryStatus
from shopclerk.models.personal import Eraser
from shopclerk.models.tickets import Ticket, TicketFilter, TicketStatus
from shopclerk.models.value import comparable
from shopclerk.services.notifications import outbox_queries
from shopclerk.services.tickets import word_index


def lock_owner(connection: Connection, owner: str) -> None:
    lock(connection, f"tickets:{owner}")


def save(connection: Connection, owner: str, ticket: Ticket) -> None:
    text = _words(ticket)
    row = {
        "id": ticket.id,
        "owner": owner,
        "customer_id": ticket.customer_id,
        "conversation_id": ticket.conversation_id,
        "email": ticket.email,
        "status": ticket.status,
        "priority": ticket.priority,
        "assignee": ticket.assignee,
        "words": text,
        "created_at": ticket.created_at,
        "ticket": ticket,
    }
    upsert(connection, tickets, [row])
    word_index.index_ticket(connection, ticket.id, text)


def _words(ticket: Ticket) -> str:
    """All that a search may match."""
    about = (ticket.id, ticket.customer_id, ticket.email, ticket.order_id, ticket.subject)
    return comparable(" ".join([*filter(None, about), *(each.text for each in ticket.timeline)]))


def _with_owners(
    connection: Connection, condition: ColumnElement[bool]
) -> list[tuple[str, Ticket]]:
    query = select(tickets.c.owner, tickets.c.ticket).where(condition)
    return [(row.owner, row.ticket) for row in connection.execute(query)]


def get(connection: Connection, ticket_id: str) -> tuple[str, Ticket] | None:
    """With its owner."""
    return next(iter(_with_owners(connection, tickets.c.id == ticket_id)), None)


def by_id(connection: Connection, ticket_ids: Iterable[str]) -> dict[str, Ticket]:
    found = connection.scalars(select(tickets.c.ticket).where(tickets.c.id.in_(ticket_ids)))
    return {ticket.id: ticket for ticket in found}


def latest_in(connection: Connection, conversation_ids: Iterable[str]) -> dict[str | None, Ticket]:
    """By conversation."""
    query = select(tickets.c.ticket).where(tickets.c.conversation_id.in_(conversation_ids))
    found = connection.scalars(query.order_by(tickets.c.created_at))
    return {ticket.conversation_id: ticket for ticket in found}


def latest(connection: Connection, owner: str, limit: int) -> list[Ticket]:
    query = select(tickets.c.ticket).where(tickets.c.owner == owner)
    return list(connection.scalars(query.order_by(tickets.c.created_at.desc()).limit(limit)))


def find(connection: Connection, wanted: TicketFilter, limit: int, offset: int) -> list[Ticket]:
    query = select(tickets.c.ticket).where(*_conditions(connection, wanted))
    newest_first = query.order_by(tickets.c.created_at.desc(), tickets.c.id.desc())
    return list(connection.scalars(newest_first.limit(limit).offset(offset)))


def count(connection: Connection, wanted: TicketFilter) -> int:
    return capped_count(connection, tickets, *_conditions(connection, wanted))


def unresolved_since(connection: Connection, moment: datetime) -> list[Ticket]:
    unresolved = tickets.c.status.in_([TicketStatus.OPEN, TicketStatus.IN_PROGRESS])
    query = select(tickets.c.ticket).where(unresolved, tickets.c.created_at <= moment)
    return list(connection.scalars(query))


def _conditions(connection: Connection, wanted: TicketFilter) -> Iterator[ColumnElement[bool]]:
    ids = word_index.tickets_with(connection, wanted.search)
    if ids is not None:
        latest = select(tickets.c.id).order_by(tickets.c.created_at.desc()).limit(word_index.LATEST)
        yield tickets.c.id.in_({*ids, *connection.scalars(latest)})
    if wanted.customer_id:
        yield tickets.c.customer_id == wanted.customer_id
    # The lists' indexes begin with the status, which is disguised when a better one applies.
    has_better_index = ids is not None or wanted.customer_id
    status = tickets.c.status + "" if has_better_index else tickets.c.status
    yield status.in_(wanted.statuses or list(TicketStatus))
    if wanted.priority:
        yield tickets.c.priority == wanted.priority
    if wanted.assignee:
        yield tickets.c.assignee == wanted.assignee
    for word in comparable(wanted.search).split():
        yield tickets.c.words.contains(word.removeprefix("#"), autoescape=True)


def withdraw(connection: Connection, conversation_id: str, *, by_staff: bool) -> None:
    """Marks the tickets of a deleted conversation, even one that has moved on to a later one.

    Staff's deletion erases a guest's at once, since a guest has no account to erase.
    """
    linked = select(hand_offs.c.ticket_id).filter_by(conversation_id=conversation_id)
    in_it = tickets.c.conversation_id == conversation_id
    raised = in_it | tickets.c.id.in_(connection.scalars(linked).all())
    for owner in sorted({owner for owner, _ in _with_owners(connection, raised)}):
        lock_owner(connection, owner)
    for owner, ticket in _with_owners(connection, raised):
        if by_staff and ticket.customer_id is None:
            ticket = ticket.erased(Eraser())
            outbox_queries.remove_about(connection, [ticket.id])
        save(
            connection, owner, erased_if_due(connection, ticket.but(conversation_was_deleted=True))
        )


def erased_if_due(connection: Connection, ticket: Ticket) -> Ticket:
    """The words of a deleted conversation are kept only while staff have to act on them."""
    if not (ticket.conversation_was_deleted and ticket.status is TicketStatus.RESOLVED):
        return ticket
    connection.execute(delete(outbox).filter_by(about=ticket.id, status=DeliveryStatus.SENT))
    return ticket.erased(Eraser())
