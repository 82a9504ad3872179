"""Where staff's replies in a conversation go besides the chat: onto a ticket, and to an address."""

from collections.abc import Iterator
from itertools import chain

from sqlalchemy import Connection

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation
from shopclerk.models.tickets import Ticket
from shopclerk.services.auth import identity_queries
from shopclerk.services.conversations import hand_off_queries
from shopclerk.services.tickets import ticket_queries


def tickets_of(connection: Connection, conversation_id: str) -> Iterator[Ticket]:
    """First the one that staff are dealing with. An ended hand-off's may have moved elsewhere."""
    hand_off = hand_off_queries.latest(connection, conversation_id)
    linked = ticket_queries.by_id(
        connection, [str(hand_off.ticket_id)] if hand_off else []
    ).values()
    raised = ticket_queries.latest_in(connection, [conversation_id]).values()
    return chain(linked, raised) if hand_off and hand_off.is_open else chain(raised, linked)


def address_of(connection: Connection, conversation: Conversation) -> str | None:
    """A ticket's, or else the one that the customer has now."""
    given = (ticket.email for ticket in tickets_of(connection, conversation.id))
    if email := next(filter(None, given), None):
        return email
    customer_id = Caller.behind(conversation.owner, conversation.id).customer_id
    return min(identity_queries.emails_of(connection, customer_id or ""), default=None)
