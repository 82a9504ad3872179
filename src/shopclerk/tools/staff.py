"""Tools for staff only."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.action import Proposal
from shopclerk.models.caller import Role
from shopclerk.models.requests import Prose, SendNotification, UpdateOrderStatus
from shopclerk.models.shop import Id, Line, OrderId, OrderStatus
from shopclerk.models.ticket import TicketStatus
from shopclerk.tools.arguments import OrderNumber
from shopclerk.tools.definition import Call, tool
from shopclerk.tools.look_up import TicketList
from shopclerk.tools.propose import propose

STAFF = (Role.STAFF,)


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
    message: Annotated[Prose, Field(min_length=1, description="The e-mail's plain text.")],
    subject: Annotated[Line | None, Field(description="Default: names the shop.")] = None,
    order_id: Annotated[OrderId | None, Field(description="Write to this order's owner.")] = None,
) -> Proposal:
    """Propose an e-mail to a customer, named by user_id or by one of their orders."""
    about = "order" if order_id else "account"
    subject = subject or call.wording.say(f"mail.{about}_subject", order=order_id)
    return propose(call, SendNotification(order_id=order_id, subject=subject, message=message))


@tool(roles=STAFF, about_a_customer=False)
def list_tickets(
    call: Call,
    status: Annotated[TicketStatus | None, Field(description="Default: any.")] = None,
    limit: Annotated[int, Field(ge=1, le=100, description="The most tickets to return.")] = 20,
) -> TicketList:
    """All customers' tickets, newest first."""
    return TicketList(tickets=tuple(call.services.tickets.latest(call.caller, status, limit)))
