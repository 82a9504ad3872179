"""Tools that propose a change. Nothing happens until a person confirms the proposal."""

from typing import Annotated

from pydantic import AfterValidator, Field

from shopclerk.models.caller import Role
from shopclerk.models.fields import Id
from shopclerk.models.masking.secrets import mask_address
from shopclerk.models.proposals import Proposal
from shopclerk.models.requests import (
    MAX_UNITS,
    CancelOrder,
    ChangeDefaultAddress,
    ChangeOrderAddress,
    ChangeOrderPayment,
    Request,
    RequestRefund,
    SwapItems,
)
from shopclerk.models.shop import Address
from shopclerk.tools.arguments import Method, OrderNumber, Reason, Swaps
from shopclerk.tools.definition import SIGNED_IN, Call, tool

NewAddress = Annotated[
    Address, AfterValidator(mask_address), Field(description="The whole new address.")
]


def propose(call: Call, request: Request) -> Proposal:
    return call.services.proposals.propose(
        call.caller, request, call.language, call.conversation_id
    )


@tool(writes=True)
def cancel_order(call: Call, order_id: OrderNumber, reason: Reason = "") -> Proposal:
    """Propose to cancel a whole order that has not shipped, and to refund what was paid."""
    return propose(call, CancelOrder(order_id=order_id, reason=reason))


@tool(writes=True)
def request_refund(
    call: Call,
    order_id: OrderNumber,
    variant_ids: Annotated[
        tuple[Id, ...],
        Field(max_length=MAX_UNITS, description="Once for each unit. Default: all returnable."),
    ] = (),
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
    request = SwapItems(
        kind="exchange_items", order_id=order_id, swaps=swaps, payment_method_id=payment_method_id
    )
    return propose(call, request)


@tool(writes=True)
def change_order_items(
    call: Call, order_id: OrderNumber, swaps: Swaps, payment_method_id: Method = None
) -> Proposal:
    """Propose other variants for items not yet shipped, settling any price difference."""
    request = SwapItems(
        kind="change_order_items",
        order_id=order_id,
        swaps=swaps,
        payment_method_id=payment_method_id,
    )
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
