"""Tools that bring a matter to the shop's staff, and those with which staff work on it."""

from typing import Annotated

from pydantic import Field, StringConstraints

from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.fields import Email, Id, Line, OrderId
from shopclerk.models.hand_offs import Briefing, HandOffCause, HandOffRequest, HandOffResult
from shopclerk.models.requests import (
    Prose,
)
from shopclerk.models.tickets import (
    NewTicket,
    Priority,
    Ticket,
    TicketChange,
    TicketFilter,
    TicketStatus,
    TicketTopic,
)
from shopclerk.models.value import Value
from shopclerk.tools.definition import STAFF, Call, tool

NOBODY = "nobody"
Story = Annotated[str, StringConstraints(max_length=MAX_MESSAGE_LENGTH, pattern=r"^[^\x00]*$")]
OrderConcerned = Annotated[OrderId | None, Field(description="The order concerned.")]


class TicketList(Value):
    tickets: tuple[Ticket, ...]


@tool()
def query_complaint(call: Call) -> TicketList:
    """The customer's complaints and other tickets, newest first, with status and timeline."""
    return TicketList(tickets=tuple(call.services.tickets.of(call.caller)))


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


@tool(roles=STAFF)
def list_tickets(
    call: Call,
    status: Annotated[TicketStatus | None, Field(description="Default: any.")] = None,
    priority: Annotated[Priority | None, Field(description="Default: any.")] = None,
    assignee: Annotated[Line | None, Field(description="A staff name. Default: anyone.")] = None,
    search: Annotated[Line, Field(description="Words that the ticket must hold.")] = "",
    limit: Annotated[int, Field(ge=1, le=100, description="The most tickets to return.")] = 20,
) -> TicketList:
    """Tickets, newest first: all customers', or those of the one named by user_id."""
    wanted = TicketFilter(
        statuses=(status,) if status else (),
        priority=priority,
        assignee=assignee,
        customer_id=call.caller.customer_id,
        search=search,
    )
    return TicketList(tickets=call.services.tickets.find(call.caller, wanted, limit, 0))


@tool(roles=STAFF, writes=True, about_a_customer=False)
def update_ticket(
    call: Call,
    ticket_id: Annotated[Id, Field(description="Such as T-7K2M9QXD.")],
    status: Annotated[TicketStatus | None, Field(description="The new status.")] = None,
    priority: Annotated[Priority | None, Field(description="The new priority.")] = None,
    topic: Annotated[TicketTopic | None, Field(description="The new topic.")] = None,
    assignee: Annotated[Line | None, Field(description=f"A staff name, or {NOBODY}.")] = None,
    note: Annotated[Prose, Field(description="For the timeline, which the customer sees.")] = "",
) -> Ticket:
    """Change a ticket, or add to its timeline. Resolving it ends its hand-off. Sends no e-mail."""
    assignee = "" if (assignee or "").lower() == NOBODY else assignee
    change = TicketChange(
        status=status, priority=priority, topic=topic, assignee=assignee, note=note
    )
    return call.services.staff_replies.update_ticket(call.caller, ticket_id, change)


@tool(roles=STAFF, about_a_customer=False)
def summarize_conversation(
    call: Call, conversation_id: Annotated[Id, Field(description="From a ticket or a hand-off.")]
) -> Briefing:
    """Who the customer is, what they want, what was tried, their order and their profile."""
    return call.services.inbox.thread(call.caller, conversation_id).briefing
