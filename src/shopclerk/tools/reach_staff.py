"""Tools that bring a matter to the shop's staff."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.requests import Prose
from shopclerk.models.shop import Email, Line, OrderId
from shopclerk.models.ticket import Ticket
from shopclerk.tools.definition import Call, tool


@tool(writes=True)
def create_support_ticket(
    call: Call,
    subject: Annotated[Line, Field(description="The matter in a few words.")],
    description: Annotated[Prose, Field(description="What happened, and what is wanted.")],
    order_id: Annotated[OrderId | None, Field(description="The order concerned.")] = None,
    email: Annotated[Email | None, Field(description="Where staff can reach a guest.")] = None,
) -> Ticket:
    """Pass a complaint, or anything that needs a person, to staff. Adds to an open ticket on it."""
    return call.services.tickets.create(
        call.caller, subject, description, order_id, call.conversation_id, email
    )
