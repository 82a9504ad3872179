"""Who has shown an e-mail address to be theirs: a guest by a code, or a customer by a token."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, exists, insert, or_, select, union

from shopclerk.db.columns import many
from shopclerk.db.database import insert_if_new
from shopclerk.db.tables import conversations, customers, messages, proofs, verified_emails
from shopclerk.models.caller import Caller
from shopclerk.models.value import Moment, Value


class Proof(Value):
    """A code that a guest got right, and the time for which it opened the order."""

    guest_id: str
    conversation_id: str | None
    """The one in which the code was typed."""
    order_id: str
    email_fingerprint: str
    since: Moment
    until: Moment


def add_proof(connection: Connection, proof: Proof) -> None:
    connection.execute(insert(proofs).values(dict(proof)))


def proofs_of(connection: Connection, email_fingerprints: Iterable[str]) -> set[Proof]:
    query = select(proofs).where(proofs.c.email_fingerprint.in_(many(email_fingerprints)))
    return {Proof.model_validate(row) for row in connection.execute(query).mappings()}


def proofs_by_conversation(connection: Connection, guest_id: str) -> dict[str, set[Proof]]:
    """For each of a guest's conversations: the proofs made in it, or else those that it ran under.

    A guest whom a key relays has the id of their one conversation.
    """
    rows = connection.execute(select(proofs).filter_by(guest_id=guest_id)).mappings()
    made = {Proof.model_validate(row) for row in rows}
    theirs = or_(conversations.c.owner == f"guest:{guest_id}", conversations.c.id == guest_id)

    def ran_under(id_: str, proof: Proof) -> bool:
        meanwhile = messages.c.created_at.between(proof.since, proof.until)
        query = select(exists().where(messages.c.conversation_id == id_, meanwhile))
        return bool(connection.scalar(query))

    return {
        id_: {proof for proof in made if proof.conversation_id == id_}
        or {proof for proof in made if ran_under(id_, proof)}
        for id_ in connection.scalars(select(conversations.c.id).where(theirs)).all()
    }


def note_verified_email(connection: Connection, caller: Caller) -> None:
    """A token's, once it starts something that an erasure by that address must find."""
    if caller.email and caller.name == caller.owner:
        insert_if_new(
            connection, verified_emails, customer_id=caller.customer_id, email=caller.email
        )


def remove_verified_emails(connection: Connection, customer_ids: Iterable[str]) -> None:
    theirs = verified_emails.c.customer_id.in_(many(customer_ids))
    connection.execute(delete(verified_emails).where(theirs))


def emails_of(connection: Connection, customer_id: str) -> set[str]:
    """The address in the customer's record, and those in their tokens."""
    query = union(
        select(customers.c.email).where(customers.c.id == customer_id),
        select(verified_emails.c.email).where(verified_emails.c.customer_id == customer_id),
    )
    return set(filter(None, connection.scalars(query)))


def holders_of(connection: Connection, email: str) -> set[str]:
    """The ids of the customers who have the address, in their record or in a token."""
    query = union(
        select(customers.c.id).where(customers.c.email == email),
        select(verified_emails.c.customer_id).where(verified_emails.c.email == email),
    )
    return set(connection.scalars(query))
