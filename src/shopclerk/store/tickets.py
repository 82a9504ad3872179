"""Support tickets."""

from sqlalchemy import Connection, select

from shopclerk.models.ticket import Ticket, TicketStatus
from shopclerk.store.database import upsert
from shopclerk.store.tables import tickets


def save(connection: Connection, owner: str, ticket: Ticket) -> None:
    row = {
        "id": ticket.id,
        "owner": owner,
        "status": ticket.status,
        "created_at": ticket.created_at,
        "ticket": ticket,
    }
    upsert(connection, tickets, [row])


def latest(
    connection: Connection, owner: str | None, status: TicketStatus | None, limit: int
) -> list[Ticket]:
    query = select(tickets.c.ticket).order_by(tickets.c.created_at.desc()).limit(limit)
    if owner:
        query = query.where(tickets.c.owner == owner)
    if status:
        query = query.where(tickets.c.status == status)
    return list(connection.scalars(query))
