"""Tools for staff only."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.caller import Role
from shopclerk.models.fields import Id, Line, OrderId
from shopclerk.models.hand_offs import Briefing
from shopclerk.models.proposals import Proposal
from shopclerk.models.requests import MailText, Prose, SendNotification, UpdateOrderStatus
from shopclerk.models.shop import OrderStatus
from shopclerk.models.tickets import (
    Priority,
    Ticket,
    TicketChange,
    TicketFilter,
    TicketStatus,
    TicketTopic,
)
from shopclerk.tools.arguments import OrderNumber
from shopclerk.tools.definition import Call, tool
from shopclerk.tools.look_up import TicketList
from shopclerk.tools.propose import propose

STAFF = (Role.STAFF,)
NOBODY = "nobody"


@tool(roles=STAFF, writes=True)
def update_order_status(
    call: Call,
    order_id: OrderNumber,
    status: Annotated[OrderStatus, Field(description="From pending up to delivered.")],
    tracking_number: Annotated[Id | None, Field(description="Of a new parcel.")] = None,
    carrier: Annotated[Line | None, Field(description="Of that parcel.")] = None,
) -> Proposal:
    """Propose to record how far an order has got. To cancel or refund, use those tools."""
    request = UpdateOrderStatus(
        order_id=order_id, status=status, tracking_number=tracking_number, carrier=carrier
    )
    return propose(call, request)


@tool(roles=STAFF, writes=True)
def send_notification(
    call: Call,
    message: Annotated[MailText, Field(min_length=1, description="The e-mail's plain text.")],
    subject: Annotated[Line | None, Field(description="Default: names the shop.")] = None,
    order_id: Annotated[OrderId | None, Field(description="Write to this order's owner.")] = None,
) -> Proposal:
    """Propose an e-mail to a customer, named by user_id or by one of their orders."""
    about = "order" if order_id else "account"
    subject = subject or call.translator.say(f"mail.{about}_subject", order=order_id)
    return propose(call, SendNotification(order_id=order_id, subject=subject, message=message))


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
