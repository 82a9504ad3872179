"""Where staff's replies in a conversation go besides the chat: onto a ticket, and to an address."""

from collections.abc import Iterator
from itertools import chain

from sqlalchemy import Connection

from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Conversation
from shopclerk.models.ticket import Ticket
from shopclerk.store import hand_offs, identities, shop, tickets


def tickets_of(connection: Connection, conversation_id: str) -> Iterator[Ticket]:
    """First the one that staff are dealing with. An ended hand-off's may have moved elsewhere."""
    hand_off = hand_offs.latest(connection, conversation_id)
    linked = tickets.by_id(connection, [str(hand_off.ticket_id)] if hand_off else []).values()
    raised = tickets.latest_in(connection, [conversation_id]).values()
    return chain(linked, raised) if hand_off and hand_off.is_open else chain(raised, linked)


def address_of(connection: Connection, conversation: Conversation) -> str | None:
    """A ticket's, the customer's record's, or failing those the one that their tokens agree on."""
    given = (ticket.email for ticket in tickets_of(connection, conversation.id))
    if email := next(filter(None, given), None):
        return email
    customer_id = Caller.behind(conversation.owner, conversation.id).customer_id
    if customer_id is None:
        return None
    customer = shop.customer(connection, customer_id)
    if customer and customer.email:
        return customer.email
    verified = identities.emails_of(connection, customer_id)
    return verified.pop() if len(verified) == 1 else None
