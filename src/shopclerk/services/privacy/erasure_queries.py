"""The queries that find, rewrite and remove what is held about one customer."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import JSON, Connection, delete, exists, or_, select, type_coerce, update

from shopclerk.db.columns import many
from shopclerk.db.tables import (
    actions,
    conversations,
    customers,
    guest_codes,
    outbox,
    record,
    tickets,
)
from shopclerk.models.actions import Action, RecordEntry
from shopclerk.models.notifications import Delivery
from shopclerk.models.personal import Eraser
from shopclerk.models.tickets import Ticket
from shopclerk.services.orders import action_queries, name_index


def actions_of(
    connection: Connection, customer_ids: Iterable[str], order_ids: Iterable[str]
) -> list[Action]:
    theirs = or_(
        actions.c.customer_id.in_(many(customer_ids)), actions.c.order_id.in_(many(order_ids))
    )
    return list(
        connection.scalars(select(actions.c.action).where(theirs).order_by(actions.c.number))
    )


def save_action(connection: Connection, action: Action) -> None:
    """Erasure is the one change that may give an action's customer another id."""
    action_queries.save(connection, action)
    connection.execute(
        update(actions).filter_by(id=action.id).values(customer_id=action.customer_id)
    )


def erase_from_record(connection: Connection, action_ids: Iterable[str], eraser: Eraser) -> None:
    """The other fields go back exactly as they were written, or a trigger would refuse them."""
    as_written = type_coerce(record.c.entry, JSON)
    query = select(record.c.number, as_written).where(record.c.action_id.in_(many(action_ids)))
    for number, fields in connection.execute(query).all():
        entry = RecordEntry.model_validate(fields)
        changes: dict[str, Any] = {
            name: value for name, value in eraser.erased(entry) if value != getattr(entry, name)
        }
        if changes:
            rewritten = type_coerce(fields | changes, JSON)
            connection.execute(update(record).filter_by(number=number).values(entry=rewritten))


def tickets_with_any(
    connection: Connection,
    owners: Iterable[str],
    customer_ids: Iterable[str],
    emails: Iterable[str],
) -> list[tuple[str, Ticket]]:
    """Each with its owner, oldest first."""
    matches = or_(
        tickets.c.owner.in_(many(owners)),
        tickets.c.customer_id.in_(many(customer_ids)),
        tickets.c.email.in_(many(emails)),
    )
    rows = connection.execute(select(tickets.c.owner, tickets.c.ticket).where(matches))
    return sorted(((row.owner, row.ticket) for row in rows), key=lambda each: each[1].created_at)


def deliveries_about(connection: Connection, subjects: Iterable[str]) -> list[Delivery]:
    query = select(outbox).where(outbox.c.about.in_(many(subjects)), ~outbox.c.secret)
    return [Delivery.model_validate(row) for row in connection.execute(query).mappings()]


def rewrite_delivery(connection: Connection, delivery_id: str, body: str) -> None:
    connection.execute(update(outbox).filter_by(id=delivery_id).values(body=body))


def remove_mail_to(
    connection: Connection, emails: Iterable[str], about: Iterable[str] = ()
) -> None:
    """Mail about any other conversation, ticket or action stays, since that says whose it is."""
    has_a_subject = or_(
        *(exists().where(each.c.id == outbox.c.about) for each in (conversations, tickets, actions))
    )
    goes = outbox.c.about.in_(many(about)) | ~has_a_subject
    connection.execute(delete(outbox).where(outbox.c.recipient.in_(many(emails)), goes))


def remove_guest_codes(connection: Connection, emails: Iterable[str]) -> None:
    connection.execute(delete(guest_codes).where(guest_codes.c.email.in_(many(emails))))


def remove_customer(connection: Connection, customer_id: str) -> None:
    connection.execute(delete(customers).filter_by(id=customer_id))
    name_index.index(connection, "customer", {customer_id: None})
