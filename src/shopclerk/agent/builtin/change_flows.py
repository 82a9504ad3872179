"""The flows that end in a proposal. They gather; the services decide."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from shopclerk.agent.builtin.addresses import find_address
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.builtin.which_goods import (
    ask_method,
    payment_methods,
    which_method,
    which_units,
    which_variant,
)
from shopclerk.agent.builtin.which_order import Fits, which_order
from shopclerk.agent.turn import Reply
from shopclerk.models.action import OrderReport, Proposal
from shopclerk.models.caller import Role
from shopclerk.models.intent import Topic, intent_of
from shopclerk.models.shop import Address, OrderStatus
from shopclerk.services.ledger import ON_ITS_WAY_BACK
from shopclerk.tools import look_up, propose
from shopclerk.tools.definition import Tool

CHANGES = (Topic.CHANGE_ADDRESS, Topic.CHANGE_ITEMS, Topic.CHANGE_PAYMENT, Topic.CANCEL_ORDER)


def cancel(slots: Slots) -> Reply:
    statuses = slots.turn.call.services.config.rules.cancel_when
    order = which_order(slots, lambda order: order.status in statuses)
    return _propose(slots, propose.cancel_order, {"order_id": order.id, "reason": slots.opening})


def which_change(slots: Slots) -> Reply:
    options = {slots.say(f"choice.{topic}"): topic for topic in CHANGES}
    raise Ask("topic", slots.say("ask.change"), options)


def change_address(slots: Slots) -> Reply:
    address = _address(slots)
    order = which_order(slots, _changeable(slots))
    _check_first(slots, "change_order_address", order)
    arguments = {"order_id": order.id, "address": _complete(slots, address, order.address)}
    return _propose(slots, propose.change_order_address, arguments)


def change_default_address(slots: Slots) -> Reply:
    if slots.turn.call.caller.role is Role.GUEST:
        raise slots.offer_staff(slots.say("guest.sign_in"))
    current = slots.turn.use(look_up.get_customer_details).address
    address = _complete(slots, _address(slots), current)
    return _propose(slots, propose.change_default_address, {"address": address})


def change_payment(slots: Slots) -> Reply:
    order = which_order(slots, _changeable(slots))
    _check_first(slots, "change_order_payment", order)
    in_use = next((p.method_id for p in reversed(order.payments) if p.kind == "payment"), None)
    methods = [method for method in payment_methods(slots) if method.id != in_use]
    if not methods:
        raise slots.offer_staff(slots.say("account.no_other_method"))
    method_id = which_method(slots, methods)
    if method_id is None:
        raise ask_method(slots, methods)
    arguments = {"order_id": order.id, "payment_method_id": method_id}
    return _propose(slots, propose.change_order_payment, arguments)


def return_items(slots: Slots) -> Reply:
    order = which_order(slots, is_with_customer)
    _check_first(slots, "request_refund", order)
    call = slots.turn.call
    lots = call.services.orders.held(call.caller, order.id)
    arguments = {
        "order_id": order.id,
        "variant_ids": which_units(slots, lots, may_be_all=True),
        "payment_method_id": which_method(slots, payment_methods(slots)),
        "reason": slots.opening,
    }
    return _propose(slots, propose.request_refund, arguments)


def swap_items(slots: Slots) -> Reply:
    """Customers say "change" and "exchange" for either, so the order's status decides."""
    changeable = _changeable(slots)
    order = which_order(
        slots, is_with_customer if slots.topic is Topic.EXCHANGE_ITEMS else changeable
    )
    tool = propose.exchange_items if is_with_customer(order) else propose.change_order_items
    _check_first(slots, tool.name, order)
    call = slots.turn.call
    lots = call.services.orders.held(call.caller, order.id)
    swaps = []
    for variant_id, quantity in Counter(which_units(slots, lots, may_be_all=False)).items():
        wish = _replacement(slots, variant_id, order.currency)
        swaps += [{"from_variant_id": variant_id, "to_variant_id": wish}] * quantity
    method_id = which_method(slots, payment_methods(slots))
    return _propose(
        slots, tool, {"order_id": order.id, "swaps": swaps, "payment_method_id": method_id}
    )


def is_with_customer(order: OrderReport) -> bool:
    is_partly_back = order.status in ON_ITS_WAY_BACK and bool(order.requests)
    return order.status is OrderStatus.DELIVERED or is_partly_back


def _changeable(slots: Slots) -> Fits:
    statuses = slots.turn.call.services.config.rules.change_when
    return lambda order: order.status in statuses


def _check_first(slots: Slots, kind: str, order: OrderReport) -> None:
    """Nobody should type an address or pick items only to hear that the order cannot change."""
    call = slots.turn.call
    call.services.proposals.require_possible(call.caller, kind, order.id)


def _replacement(slots: Slots, variant_id: str, currency: str) -> str:
    product = slots.turn.call.services.products.find(variant_id)
    if product and (current := product.variant(variant_id)):
        slots.turn.use(look_up.get_product, {"product_id": product.id})
        return which_variant(slots, product, current, currency)
    # With no catalogue to choose from, the customer's own words go to staff.
    slot = f"variant:{variant_id}"
    if answer := slots.answer_to(slot):
        slots.values[slot] = " ".join(answer.raw.split())[:120]
    if slot not in slots.values:
        raise Ask(slot, slots.say("ask.wish"))
    return str(slots.values[slot])


def _address(slots: Slots) -> Address | None:
    """Takes the address out of the message, so that its numbers are not read as an order's."""
    found, rest = find_address(slots.text)
    if slots.turn.address:
        found, rest = slots.turn.address, slots.text.but("")
    slots.text = rest
    for place, text in enumerate(slots.earlier):
        earlier, slots.earlier[place] = find_address(text)
        if earlier:
            slots.values.setdefault("address", earlier.model_dump())
    if found:
        slots.values["address"] = found.model_dump()
    return Address(**slots.values["address"]) if "address" in slots.values else None


def _complete(slots: Slots, address: Address | None, current: Address | None) -> dict[str, str]:
    if address is None:
        raise Ask("address", slots.say("ask.address"), form="address")
    slots.values["address"] = address.model_dump()
    return address.but(country=address.country or (current.country if current else "")).model_dump()


def _propose(slots: Slots, tool: Tool[..., Proposal], arguments: Mapping[str, Any]) -> Reply:
    slots.require_news()
    given = {name: value for name, value in arguments.items() if value}
    proposal = slots.turn.use(tool, given)
    return Reply(
        slots.teller.proposal(proposal),
        intent=intent_of(tool.name),
        proposal=slots.turn.new_proposal,
        task=slots.task() if slots.turn.new_proposal else None,
    )
