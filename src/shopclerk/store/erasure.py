"""Finds, and removes, all that is held about one customer."""

from sqlalchemy import Connection, delete, or_, select

from shopclerk.models.action import Action
from shopclerk.models.outbox import Delivery
from shopclerk.models.personal import Eraser
from shopclerk.store import tickets
from shopclerk.store.tables import actions, guest_codes, outbox


def actions_of(connection: Connection, customer_id: str, order_ids: list[str]) -> list[Action]:
    theirs = or_(actions.c.customer_id == customer_id, actions.c.order_id.in_(order_ids))
    return list(
        connection.scalars(select(actions.c.action).where(theirs).order_by(actions.c.number))
    )


def deliveries_about(connection: Connection, subjects: list[str]) -> list[Delivery]:
    query = select(outbox).where(outbox.c.about.in_(subjects), ~outbox.c.secret)
    return [Delivery.model_validate(row) for row in connection.execute(query).mappings()]


def remove_deliveries(connection: Connection, subjects: list[str], emails: list[str]) -> None:
    theirs = or_(outbox.c.about.in_(subjects), outbox.c.recipient.in_(emails))
    connection.execute(delete(outbox).where(theirs))


def blank_guests_tickets(connection: Connection, conversation_id: str) -> list[str]:
    """Gives their ids."""
    found = tickets.of_guest_in(connection, conversation_id)
    for owner, ticket in found:
        tickets.save(connection, owner, ticket.erased(Eraser()))
    return [ticket.id for _, ticket in found]


def remove_guest_codes(connection: Connection, emails: list[str]) -> None:
    connection.execute(delete(guest_codes).where(guest_codes.c.email.in_(emails)))
