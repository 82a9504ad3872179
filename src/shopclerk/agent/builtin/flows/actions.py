"""The flows that end in a proposal. They gather; the services decide."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from shopclerk.agent.builtin.accounting import (
    is_about_part_of,
    means_the_whole,
    moves_part_of,
    require_every_wish,
    wants_another_product,
)
from shopclerk.agent.builtin.choosing.address import take_address, whole_address
from shopclerk.agent.builtin.choosing.items import which_units
from shopclerk.agent.builtin.choosing.method import ask_method, payment_methods, which_method
from shopclerk.agent.builtin.choosing.order import Fits, is_with_customer, which_order
from shopclerk.agent.builtin.choosing.variant import VariantChooser
from shopclerk.agent.builtin.faults import reports_a_fault, rule_out_a_fault
from shopclerk.agent.builtin.flows.tickets import report_fault
from shopclerk.agent.builtin.formatting import paragraphs
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.actions import PaidLine
from shopclerk.models.caller import Role
from shopclerk.models.intent import Topic
from shopclerk.models.proposals import OrderReport, Proposal
from shopclerk.tools import actions as tools
from shopclerk.tools.definition import Tool
from shopclerk.tools.orders import get_customer_details
from shopclerk.tools.products import get_product

CHANGES_OFFERED = (
    Topic.CHANGE_ADDRESS,
    Topic.CHANGE_ITEMS,
    Topic.CHANGE_PAYMENT,
    Topic.CANCEL_ORDER,
)


def cancel(slots: Slots) -> Reply:
    statuses = slots.turn.call.services.config.rules.cancel_when
    order = which_order(slots, lambda order: order.status in statuses)
    _check_first(slots, tools.cancel_order, order)
    if not means_the_whole(slots) and is_about_part_of(slots, order):
        slots.mark_relevant(slots.text)
        question = slots.say("order.only_whole", order=order.id, items=order.items)
        raise slots.go_on_or_staff("whole", question, "choice.whole_order")
    reply = _propose(slots, tools.cancel_order, {"order_id": order.id, "reason": slots.opening})
    # One who only asked whether they could cancel has to say a clear yes.
    return replace(reply, needs_clear_yes=slots.text.is_question)


def which_change(slots: Slots) -> Reply:
    options = {slots.say(f"choice.{topic}"): topic for topic in CHANGES_OFFERED}
    raise Ask("topic", slots.say("ask.change"), options)


def change_address(slots: Slots) -> Reply:
    address = take_address(slots)
    order = which_order(slots, _changeable(slots))
    _check_first(slots, tools.change_order_address, order)
    if not means_the_whole(slots) and moves_part_of(slots, order):
        slots.mark_relevant(slots.text)
        question = slots.say("order.moves_whole", order=order.id, items=order.items)
        raise slots.go_on_or_staff("whole", question, "choice.change_address")
    arguments = {"order_id": order.id, "address": whole_address(slots, address, order.address)}
    return _propose(slots, tools.change_order_address, arguments)


def change_default_address(slots: Slots) -> Reply:
    if slots.turn.call.caller.role is Role.GUEST:
        raise slots.offer_staff(slots.say("guest.sign_in"))
    current = slots.turn.use(get_customer_details).address
    address = whole_address(slots, take_address(slots), current)
    reply = _propose(slots, tools.change_default_address, {"address": address})
    waiting = [order.id for order in filter(_changeable(slots), slots.purchases.orders)]
    reminder = slots.say("order.keep_their_address", orders=waiting) if waiting else ""
    return replace(reply, text=paragraphs(reminder, reply.text))


def change_payment(slots: Slots) -> Reply:
    order = which_order(slots, _changeable(slots))
    _check_first(slots, tools.change_order_payment, order)
    in_use = next((p.method_id for p in reversed(order.payments) if p.kind == "payment"), None)
    methods = [method for method in payment_methods(slots) if method.id != in_use]
    if not methods:
        raise slots.offer_staff(slots.say("account.no_other_method"))
    method_id = which_method(slots, methods)
    if method_id is None:
        raise ask_method(slots, methods)
    arguments = {"order_id": order.id, "payment_method_id": method_id}
    return _propose(slots, tools.change_order_payment, arguments)


def return_items(slots: Slots) -> Reply:
    if reports_a_fault(slots):
        return report_fault(slots)
    order = which_order(slots, is_with_customer)
    _check_first(slots, tools.request_refund, order)
    call = slots.turn.call
    held = call.services.orders.held_lines(call.caller, order.id)
    units = which_units(slots, held, may_be_all=True)
    left_out = _not_taken_back(slots, order, held, units)
    units = [id_ for id_ in units if all(id_ != line.variant_id for line in left_out)]
    arguments = {
        "order_id": order.id,
        "variant_ids": units,
        "payment_method_id": which_method(slots, payment_methods(slots)),
        "reason": slots.opening,
    }
    rule_out_a_fault(slots)
    reply = _propose(slots, tools.request_refund, arguments)
    return (
        reply.along_with(slots.say("refusal.non_returnable", items=left_out)) if left_out else reply
    )


def _not_taken_back(
    slots: Slots, order: OrderReport, held: Sequence[PaidLine], units: Sequence[str]
) -> list[PaidLine]:
    """What "everything", with or without exceptions, leaves out by the shop's rules."""
    if units and not any(slots.select(text).is_all for text in slots.texts):
        return []
    call = slots.turn.call
    returnable = call.services.proposals.eligibility(call.caller, order.id, call.language).items
    asked = [line for line in held if not units or line.variant_id in units]
    refused = [line for line in asked if all(line.variant_id != r.variant_id for r in returnable)]
    return refused if len(refused) < len(asked) else []


def swap_items(slots: Slots) -> Reply:
    """Customers say "change" and "exchange" for either, so the order's status decides."""
    changeable = _changeable(slots)
    if slots.topic is Topic.EXCHANGE_ITEMS and reports_a_fault(slots):
        return report_fault(slots)
    if wants_another_product(slots):
        raise slots.offer_staff(slots.say("order.only_swaps"))
    order = which_order(slots, lambda order: is_with_customer(order) or changeable(order))
    if is_with_customer(order) and reports_a_fault(slots):
        return report_fault(slots)
    tool = tools.exchange_items if is_with_customer(order) else tools.change_order_items
    _check_first(slots, tool, order)
    call = slots.turn.call
    held = call.services.orders.held_lines(call.caller, order.id)
    swaps = []
    wanted = Counter(which_units(slots, held, may_be_all=False))
    for variant_id, quantity in wanted.items():
        wish = _replacement(slots, variant_id, order, len(wanted) > 1)
        swaps += [{"from_variant_id": variant_id, "to_variant_id": wish}] * quantity
    method_id = which_method(slots, payment_methods(slots))
    return _propose(
        slots, tool, {"order_id": order.id, "swaps": swaps, "payment_method_id": method_id}
    )


def _changeable(slots: Slots) -> Fits:
    statuses = slots.turn.call.services.config.rules.change_when
    return lambda order: order.status in statuses


def _check_first(slots: Slots, tool: Tool[..., Proposal], order: OrderReport) -> None:
    """Nobody should type an address or pick items only to hear that the order cannot change."""
    call = slots.turn.call
    call.services.proposals.require_possible(call.caller, tool.name, order.id)


def _replacement(slots: Slots, variant_id: str, order: OrderReport, is_one_of_several: bool) -> str:
    product = slots.turn.call.services.products.find(variant_id)
    if product and (current := product.variant(variant_id)):
        name = next((i.name for i in order.items if i.variant_id == variant_id), product.name)
        slots.turn.use(get_product, {"product_id": product.id})
        return VariantChooser(
            slots, product, current, name, order.currency, is_one_of_several
        ).run()
    # With no catalogue to choose from, the customer's own words go to staff.
    slot = f"variant:{variant_id}"
    if answer := slots.answer_to(slot):
        slots.values[slot] = " ".join(answer.raw.split())[:120]
    if slot not in slots.values:
        raise Ask(slot, slots.say("ask.wish"))
    return str(slots.values[slot])


def _propose(slots: Slots, tool: Tool[..., Proposal], arguments: Mapping[str, Any]) -> Reply:
    require_every_wish(slots)
    slots.require_progress()
    given = {name: value for name, value in arguments.items() if value}
    proposal = slots.turn.use(tool, given)
    return Reply(
        slots.formatter.proposal(proposal),
        intent=proposal.request.facts.intent,
        proposal=slots.turn.new_proposal,
        task=slots.task() if slots.turn.new_proposal else None,
    )
