"""Tools that bring a matter to the shop's staff."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.cards import mask_cards
from shopclerk.models.requests import Prose
from shopclerk.models.shop import Email, Line, OrderId
from shopclerk.models.ticket import Matter, Ticket, TicketTopic
from shopclerk.tools.definition import Call, tool


@tool(writes=True)
def create_support_ticket(
    call: Call,
    subject: Annotated[Line, Field(description="The matter in a few words.")],
    description: Annotated[Prose, Field(description="What happened, and what is wanted.")],
    order_id: Annotated[OrderId | None, Field(description="The order concerned.")] = None,
    email: Annotated[Email | None, Field(description="Where staff can reach a guest.")] = None,
    topic: Annotated[TicketTopic, Field(description="What it is about.")] = TicketTopic.OTHER,
) -> Ticket:
    """Pass a complaint, or anything that needs a person, to staff. Adds to an open ticket on it."""
    matter = Matter(
        subject=mask_cards(subject),
        description=description,
        topic=topic,
        conversation_id=call.conversation_id,
        email=email,
    )
    return call.services.tickets.create(call.caller, matter, order_id)
