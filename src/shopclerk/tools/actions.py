"""Tools that propose a change. Nothing happens until a person confirms the proposal."""

from typing import Annotated

from pydantic import AfterValidator, Field

from shopclerk.models.caller import Role
from shopclerk.models.fields import Id, Line, OrderId
from shopclerk.models.masking.secrets import mask_address
from shopclerk.models.proposals import Eligibility, Proposal
from shopclerk.models.requests import (
    MAX_UNITS,
    CancelOrder,
    ChangeDefaultAddress,
    ChangeOrderAddress,
    ChangeOrderItems,
    ChangeOrderPayment,
    ExchangeItems,
    MailText,
    Prose,
    Request,
    RequestRefund,
    SendNotification,
    Swap,
    UpdateOrderStatus,
)
from shopclerk.models.shop import Address, OrderStatus
from shopclerk.tools.definition import SIGNED_IN, STAFF, Call, tool
from shopclerk.tools.orders import OrderNumber

Reason = Annotated[Prose, Field(description="Why, in the customer's words, if they said.")]
Method = Annotated[
    Id | None,
    Field(description="One of the customer's payment method ids. Default: the one that paid."),
]
Units = Annotated[
    tuple[Id, ...],
    Field(max_length=MAX_UNITS, description="Once for each unit. Default: all returnable."),
]
Swaps = Annotated[
    tuple[Swap, ...], Field(min_length=1, max_length=MAX_UNITS, description="One for each unit.")
]
NewAddress = Annotated[
    Address, AfterValidator(mask_address), Field(description="The whole new address.")
]


def propose(call: Call, request: Request) -> Proposal:
    return call.services.proposals.propose(
        call.caller, request, call.language, call.conversation_id
    )


@tool()
def check_refund_eligibility(
    call: Call, order_id: OrderNumber, variant_ids: Units = ()
) -> Eligibility:
    """Whether an order can be returned, until when and for how much, or the rule against it."""
    return call.services.proposals.eligibility(call.caller, order_id, call.language, variant_ids)


@tool(writes=True)
def cancel_order(call: Call, order_id: OrderNumber, reason: Reason = "") -> Proposal:
    """Propose to cancel a whole order that has not shipped, and to refund what was paid."""
    return propose(call, CancelOrder(order_id=order_id, reason=reason))


@tool(writes=True)
def request_refund(
    call: Call,
    order_id: OrderNumber,
    variant_ids: Units = (),
    payment_method_id: Method = None,
    reason: Reason = "",
) -> Proposal:
    """Propose to return delivered items, refunded to the original method or to a gift card."""
    request = RequestRefund(
        order_id=order_id,
        variant_ids=variant_ids,
        payment_method_id=payment_method_id,
        reason=reason,
    )
    return propose(call, request)


@tool(writes=True)
def exchange_items(
    call: Call, order_id: OrderNumber, swaps: Swaps, payment_method_id: Method = None
) -> Proposal:
    """Propose to exchange delivered items for other variants, settling any price difference."""
    request = ExchangeItems(order_id=order_id, swaps=swaps, payment_method_id=payment_method_id)
    return propose(call, request)


@tool(writes=True)
def change_order_items(
    call: Call, order_id: OrderNumber, swaps: Swaps, payment_method_id: Method = None
) -> Proposal:
    """Propose other variants for items not yet shipped, settling any price difference."""
    request = ChangeOrderItems(order_id=order_id, swaps=swaps, payment_method_id=payment_method_id)
    return propose(call, request)


@tool(writes=True)
def change_order_address(call: Call, order_id: OrderNumber, address: NewAddress) -> Proposal:
    """Propose a new delivery address for an order that has not shipped."""
    return propose(call, ChangeOrderAddress(order_id=order_id, address=address))


@tool(writes=True)
def change_order_payment(
    call: Call,
    order_id: OrderNumber,
    payment_method_id: Annotated[Id, Field(description="From get_customer_details.")],
) -> Proposal:
    """Propose to pay for an order that has not shipped with another of the customer's methods."""
    return propose(call, ChangeOrderPayment(order_id=order_id, payment_method_id=payment_method_id))


@tool(roles=SIGNED_IN, writes=True)
def change_default_address(call: Call, address: NewAddress) -> Proposal:
    """Propose a new default address for future orders. Existing orders keep theirs."""
    return propose(call, ChangeDefaultAddress(address=address))


@tool(roles=(Role.CUSTOMER,), writes=True, about_a_customer=False)
def confirm_action(
    call: Call, action_id: Annotated[Id, Field(description="From the proposal.")]
) -> Proposal:
    """Carry out a proposal. Call it only after the customer has read its summary and agreed."""
    return call.services.proposals.confirm(call.caller, action_id)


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
