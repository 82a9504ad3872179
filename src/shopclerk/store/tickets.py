"""Support tickets."""

from sqlalchemy import Connection, select

from shopclerk.models.ticket import Ticket, TicketStatus
from shopclerk.models.value import comparable
from shopclerk.store.database import upsert
from shopclerk.store.tables import tickets


def save(connection: Connection, owner: str, ticket: Ticket) -> None:
    row = {
        "id": ticket.id,
        "owner": owner,
        "customer_id": ticket.customer_id,
        "conversation_id": ticket.conversation_id,
        "status": ticket.status,
        "priority": ticket.priority,
        "assignee": ticket.assignee,
        "words": _words(ticket),
        "created_at": ticket.created_at,
        "ticket": ticket,
    }
    upsert(connection, tickets, [row])


def _words(ticket: Ticket) -> str:
    """All that a search may match."""
    about = (ticket.id, ticket.customer_id, ticket.email, ticket.order_id, ticket.subject)
    return comparable(" ".join([*filter(None, about), *(each.text for each in ticket.timeline)]))


def of_customer(connection: Connection, customer_id: str) -> list[tuple[str, Ticket]]:
    """Each with its owner, who may be the customer as a guest."""
    query = select(tickets.c.owner, tickets.c.ticket).where(tickets.c.customer_id == customer_id)
    return [(row.owner, row.ticket) for row in connection.execute(query)]


def latest(
    connection: Connection, owner: str | None, status: TicketStatus | None, limit: int
) -> list[Ticket]:
    query = select(tickets.c.ticket).order_by(tickets.c.created_at.desc()).limit(limit)
    if owner:
        query = query.where(tickets.c.owner == owner)
    if status:
        query = query.where(tickets.c.status == status)
    return list(connection.scalars(query))
