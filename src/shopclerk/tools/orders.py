"""Tools that look up orders, parcels and the customer."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.fields import Id, OrderId
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import Customer, Parcel
from shopclerk.models.value import Value
from shopclerk.tools.definition import SIGNED_IN, Call, tool

OrderNumber = Annotated[OrderId, Field(description="The order's number, exactly as given.")]


class OrderList(Value):
    orders: tuple[OrderReport, ...]
    truncated: bool = Field(description="There are older orders too.")


@tool()
def query_order_status(call: Call, order_id: OrderNumber) -> OrderReport:
    """One order: status, items, parcels, payments, refunds, and how its requests stand."""
    return call.services.order_reports.get(call.caller, order_id, call.language)


@tool()
def query_logistics(
    call: Call, tracking_number: Annotated[Id, Field(description="The carrier's number.")]
) -> Parcel:
    """One parcel: carrier, estimated delivery, and the checkpoints that it has passed."""
    return call.services.orders.parcel(call.caller, tracking_number)


@tool()
def list_orders(
    call: Call,
    limit: Annotated[int, Field(ge=1, le=100, description="The most orders to return.")] = 20,
) -> OrderList:
    """The customer's orders, newest first. Use it to find an order whose number is not given."""
    if call.caller.holds_key:
        call.caller.require_customer()
    orders = call.services.order_reports.latest(call.caller, limit + 1, call.language)
    return OrderList(orders=tuple(orders[:limit]), truncated=len(orders) > limit)


@tool(roles=SIGNED_IN)
def get_customer_details(call: Call) -> Customer:
    """The customer's name, e-mail address, default address and payment methods."""
    return call.services.customers.get(call.caller)
