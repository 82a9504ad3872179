"""Who has shown an e-mail address to be theirs: a guest by a code, or a customer by a token."""

import json
from collections.abc import Iterable

from sqlalchemy import Connection, delete, exists, insert, or_, select, union, update

from shopclerk.db.columns import many
from shopclerk.db.database import insert_if_new
from shopclerk.db.tables import conversations, customers, messages, proofs, tickets, verified_emails
from shopclerk.models.caller import Caller
from shopclerk.models.value import Moment, Value

# An address may have passed to someone else once a record or a later token gives another.
IS_CURRENT = verified_emails.c.is_latest & ~exists().where(
    customers.c.id == verified_emails.c.customer_id, customers.c.email.is_not(None)
)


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
    """For each of a guest's conversations: the proofs made in it, or else those that it used.

    A guest whom a key relays has the id of their one conversation.
    """
    rows = connection.execute(select(proofs).filter_by(guest_id=guest_id)).mappings()
    made = {Proof.model_validate(row) for row in rows}
    theirs = or_(conversations.c.owner == f"guest:{guest_id}", conversations.c.id == guest_id)

    def has_used(id_: str, proof: Proof) -> bool:
        """Whether a reply or a ticket has the order. Others may chat on the same browser."""
        meanwhile = messages.c.created_at.between(proof.since, proof.until)
        query = select(messages.c.workings).where(messages.c.conversation_id == id_, meanwhile)
        replies = [each.model_dump_json() for each in connection.scalars(query) if each]
        is_shown = json.dumps(proof.order_id, ensure_ascii=False) in "".join(replies)
        raised = connection.scalars(select(tickets.c.ticket).filter_by(conversation_id=id_)).all()
        return is_shown or bool(replies and proof.order_id in (each.order_id for each in raised))

    return {
        id_: {proof for proof in made if proof.conversation_id == id_}
        or {proof for proof in made if has_used(id_, proof)}
        for id_ in connection.scalars(select(conversations.c.id).where(theirs)).all()
    }


def note_verified_email(connection: Connection, caller: Caller) -> None:
    """A token's, once it starts something that an erasure by that address must find."""
    if caller.email and caller.name == caller.owner:
        insert_if_new(
            connection, verified_emails, customer_id=caller.customer_id, email=caller.email
        )
        theirs = update(verified_emails).filter_by(customer_id=caller.customer_id)
        connection.execute(theirs.values(is_latest=verified_emails.c.email == caller.email))


def remove_verified_emails(connection: Connection, customer_ids: Iterable[str]) -> None:
    theirs = verified_emails.c.customer_id.in_(many(customer_ids))
    connection.execute(delete(verified_emails).where(theirs))


def emails_of(connection: Connection, customer_id: str, *, ever: bool = False) -> set[str]:
    """The address in the customer's record, or else in their latest token. `ever` gives all."""
    in_tokens = select(verified_emails.c.email).filter_by(customer_id=customer_id)
    query = union(
        select(customers.c.email).where(customers.c.id == customer_id),
        in_tokens if ever else in_tokens.where(IS_CURRENT),
    )
    return set(filter(None, connection.scalars(query)))


def holders_of(connection: Connection, email: str, *, ever: bool = False) -> set[str]:
    """The ids of the customers for whom `emails_of` gives the address."""
    by_tokens = select(verified_emails.c.customer_id).filter_by(email=email)
    query = union(
        select(customers.c.id).where(customers.c.email == email),
        by_tokens if ever else by_tokens.where(IS_CURRENT),
    )
    return set(connection.scalars(query))
