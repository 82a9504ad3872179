"""Tools that read."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.errors import BadInput
from shopclerk.models.fields import Id, Line
from shopclerk.models.knowledge import Passage
from shopclerk.models.proposals import Eligibility, OrderReport
from shopclerk.models.shop import Customer, Parcel, Product
from shopclerk.models.tickets import Ticket
from shopclerk.models.value import Value
from shopclerk.tools.arguments import OrderNumber
from shopclerk.tools.definition import SIGNED_IN, Call, tool


class OrderList(Value):
    orders: tuple[OrderReport, ...]
    truncated: bool = Field(description="There are older orders too.")


class TicketList(Value):
    tickets: tuple[Ticket, ...]


class Passages(Value):
    passages: tuple[Passage, ...]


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
def query_complaint(call: Call) -> TicketList:
    """The customer's complaints and other tickets, newest first, with status and timeline."""
    return TicketList(tickets=tuple(call.services.tickets.of(call.caller)))


@tool(about_a_customer=False)
def search_knowledge_base(
    call: Call,
    query: Annotated[
        str, Field(max_length=MAX_MESSAGE_LENGTH, description="A question, in any language.")
    ],
    k: Annotated[int, Field(ge=1, le=20, description="The most passages to return.")] = 3,
) -> Passages:
    """Passages from the shop's policies and help pages. None means that they do not say."""
    found = call.services.knowledge.search(call.masked(query), k, call.language)
    return Passages(passages=tuple(found))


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


@tool(about_a_customer=False)
def get_product(
    call: Call,
    product_id: Annotated[Id | None, Field(description="A product's or a variant's id.")] = None,
    name: Annotated[Line | None, Field(description="The product's name, or part of it.")] = None,
) -> Product:
    """A product with its variants, their prices, and whether each is in stock."""
    if product_id:
        return call.services.products.get(product_id)
    if name:
        return call.services.products.named(name)
    raise BadInput("Give product_id or name.")


@tool()
def check_refund_eligibility(call: Call, order_id: OrderNumber) -> Eligibility:
    """Whether an order can be returned, until when and for how much, or the rule against it."""
    return call.services.proposals.eligibility(call.caller, order_id, call.language)
