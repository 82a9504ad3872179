"""Tools that bring a matter to the shop's staff."""

from typing import Annotated

from pydantic import Field, StringConstraints

from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.fields import Email, Line, OrderId
from shopclerk.models.hand_offs import HandOffCause, HandOffRequest, HandOffResult
from shopclerk.models.tickets import NewTicket, Ticket, TicketTopic
from shopclerk.tools.definition import Call, tool

Story = Annotated[str, StringConstraints(max_length=MAX_MESSAGE_LENGTH, pattern=r"^[^\x00]*$")]
OrderConcerned = Annotated[OrderId | None, Field(description="The order concerned.")]


@tool(writes=True)
def create_support_ticket(
    call: Call,
    subject: Annotated[Line, Field(min_length=1, description="The matter in a few words.")],
    description: Annotated[Story, Field(description="What happened, and what is wanted.")],
    order_id: OrderConcerned = None,
    email: Annotated[Email | None, Field(description="Where staff can reach a guest.")] = None,
    topic: Annotated[TicketTopic, Field(description="What it is about.")] = TicketTopic.OTHER,
) -> Ticket:
    """Pass a complaint or a request to staff, to be dealt with later. Adds to an open ticket."""
    new_ticket = NewTicket(
        subject=call.masked(subject),
        description=call.masked(description),
        topic=topic,
        conversation_id=call.conversation_id,
        language=call.language,
        email=email,
    )
    return call.services.tickets.create(call.caller, new_ticket, order_id)


@tool(writes=True)
def transfer_to_human(
    call: Call,
    reason: Annotated[Story, Field(description="What the customer needs a person for.")] = "",
    order_id: OrderConcerned = None,
) -> HandOffResult:
    """Call a member of staff into the conversation, when the customer wants or needs one now."""
    services, caller, in_chat = call.services, call.caller, call.conversation_id
    cause = HandOffCause.REFERRED if in_chat else HandOffCause.ASKED
    reason = call.masked(reason) or call.translator.say(f"cause.{cause}")
    request = HandOffRequest(cause=cause, reason=reason, order_id=order_id, language=call.language)
    if in_chat:
        return services.hand_offs.request(caller, in_chat, request)
    caller.require_customer()
    conversation = services.conversations.start(caller, name="outside chat")
    return services.hand_offs.request(caller, conversation.id, request, outside_chat=True)
