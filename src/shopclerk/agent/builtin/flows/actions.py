"""The flows that end in a proposal. They gather; the services decide."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from shopclerk.agent.builtin.addresses import find_address, postal_code_in, with_country_of
from shopclerk.agent.builtin.choose_items import (
    ask_method,
    payment_methods,
    which_method,
    which_units,
)
from shopclerk.agent.builtin.choose_order import ORDERS_CONSIDERED, Fits, which_order
from shopclerk.agent.builtin.choose_variant import VariantChooser
from shopclerk.agent.builtin.formatting import paragraphs
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.caller import Role
from shopclerk.models.intent import Topic
from shopclerk.models.proposals import OrderReport, Proposal
from shopclerk.models.shop import Address, OrderStatus
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK
from shopclerk.tools import actions as tools
from shopclerk.tools.definition import Tool
from shopclerk.tools.orders import get_customer_details
from shopclerk.tools.products import get_product

CHANGES = (Topic.CHANGE_ADDRESS, Topic.CHANGE_ITEMS, Topic.CHANGE_PAYMENT, Topic.CANCEL_ORDER)
MAX_PIECES = 4
MAX_PIECE_LENGTH = 60


def cancel(slots: Slots) -> Reply:
    statuses = slots.turn.call.services.config.rules.cancel_when
    order = which_order(slots, lambda order: order.status in statuses)
    _check_first(slots, tools.cancel_order, order)
    names, wanted = {item.name for item in order.items}, slots.text.split_exclusions()[0]
    is_partial = len(names) > 1 and bool(slots.product_matcher.mentions(slots.text, names))
    is_partial &= len(slots.product_matcher.mentions(wanted, names)) < len(names)
    if is_partial and (slots.text.has("only") or slots.text.corrects):
        slots.mark_relevant(slots.text)
        whole = {slots.say("choice.cancel_order"): Topic.CANCEL_ORDER}
        raise Ask(
            "topic", slots.say("order.only_whole"), {slots.say("choice.human"): Topic.HUMAN} | whole
        )
    reply = _propose(slots, tools.cancel_order, {"order_id": order.id, "reason": slots.opening})
    # One who only asked whether they could cancel, or named one item, has to say a clear yes.
    return replace(
        reply,
        text=paragraphs(slots.say("order.only_whole") if is_partial else "", reply.text),
        needs_clear_yes=is_partial or slots.text.is_question,
    )


def which_change(slots: Slots) -> Reply:
    options = {slots.say(f"choice.{topic}"): topic for topic in CHANGES}
    raise Ask("topic", slots.say("ask.change"), options)


def change_address(slots: Slots) -> Reply:
    address = _address(slots)
    order = which_order(slots, _changeable(slots))
    _check_first(slots, tools.change_order_address, order)
    arguments = {"order_id": order.id, "address": _complete(slots, address, order.address)}
    return _propose(slots, tools.change_order_address, arguments)


def change_default_address(slots: Slots) -> Reply:
    if slots.turn.call.caller.role is Role.GUEST:
        raise slots.offer_staff(slots.say("guest.sign_in"))
    current = slots.turn.use(get_customer_details).address
    address = _complete(slots, _address(slots), current)
    reply = _propose(slots, tools.change_default_address, {"address": address})
    call = slots.turn.call
    latest = call.services.order_reports.latest(call.caller, ORDERS_CONSIDERED, call.language)
    waiting = [order.id for order in filter(_changeable(slots), latest)]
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
    order = which_order(slots, is_with_customer)
    _check_first(slots, tools.request_refund, order)
    call = slots.turn.call
    held = call.services.orders.held_lines(call.caller, order.id)
    arguments = {
        "order_id": order.id,
        "variant_ids": which_units(slots, held, may_be_all=True),
        "payment_method_id": which_method(slots, payment_methods(slots)),
        "reason": slots.opening,
    }
    return _propose(slots, tools.request_refund, arguments)


def swap_items(slots: Slots) -> Reply:
    """Customers say "change" and "exchange" for either, so the order's status decides."""
    changeable = _changeable(slots)
    order = which_order(
        slots, is_with_customer if slots.topic is Topic.EXCHANGE_ITEMS else changeable
    )
    tool = tools.exchange_items if is_with_customer(order) else tools.change_order_items
    _check_first(slots, tool, order)
    call = slots.turn.call
    held = call.services.orders.held_lines(call.caller, order.id)
    swaps = []
    wanted = Counter(which_units(slots, held, may_be_all=False))
    for variant_id, quantity in wanted.items():
        wish = _replacement(slots, variant_id, order.currency, len(wanted) > 1)
        swaps += [{"from_variant_id": variant_id, "to_variant_id": wish}] * quantity
    method_id = which_method(slots, payment_methods(slots))
    return _propose(
        slots, tool, {"order_id": order.id, "swaps": swaps, "payment_method_id": method_id}
    )


def is_with_customer(order: OrderReport) -> bool:
    is_partly_back = order.status in ON_ITS_WAY_BACK and bool(order.requests)
    return order.status is OrderStatus.DELIVERED or is_partly_back or order.may_have_arrived


def _changeable(slots: Slots) -> Fits:
    statuses = slots.turn.call.services.config.rules.change_when
    return lambda order: order.status in statuses


def _check_first(slots: Slots, tool: Tool[..., Proposal], order: OrderReport) -> None:
    """Nobody should type an address or pick items only to hear that the order cannot change."""
    call = slots.turn.call
    call.services.proposals.require_possible(call.caller, tool.name, order.id)


def _replacement(slots: Slots, variant_id: str, currency: str, is_one_of_several: bool) -> str:
    product = slots.turn.call.services.products.find(variant_id)
    if product and (current := product.variant(variant_id)):
        slots.turn.use(get_product, {"product_id": product.id})
        return VariantChooser(slots, product, current, currency, is_one_of_several).run()
    # With no catalogue to choose from, the customer's own words go to staff.
    slot = f"variant:{variant_id}"
    if answer := slots.answer_to(slot):
        slots.values[slot] = " ".join(answer.raw.split())[:120]
    if slot not in slots.values:
        raise Ask(slot, slots.say("ask.wish"))
    return str(slots.values[slot])


def _address(slots: Slots) -> Address | None:
    """Takes the address out of the message, so that its numbers are not read as an order's."""
    for place, text in enumerate(slots.earlier):
        earlier, slots.earlier[place] = find_address(text)
        if earlier:
            slots.values.setdefault("address", earlier.model_dump())
    known = Address(**slots.values["address"]) if "address" in slots.values else None
    found, rest = find_address(slots.text)
    if slots.turn.address:
        found, rest = slots.turn.address, slots.text.but("")
    elif (
        known and not found and (code := postal_code_in(slots.text)) and not _names_an_order(slots)
    ):
        found, rest = known.but(postal_code=code), slots.text.but("")
    elif not found and (piece := slots.answer_to("address")) and _is_a_piece(slots, piece):
        slots.values["pieces"] = [*slots.values.get("pieces", ())[-MAX_PIECES:], piece.raw]
        found, rest = find_address(piece.but(", ".join(slots.values["pieces"])))[0], piece.but("")
    slots.text = rest
    if found:
        slots.values["address"] = found.model_dump()
    return found or known


def _names_an_order(slots: Slots) -> bool:
    call = slots.turn.call
    return bool(call.services.orders.recognise(call.caller, slots.text.numbers))


def _is_a_piece(slots: Slots, text: ParsedMessage) -> bool:
    """Some give the street first, and the city only when they are asked again."""
    has_begun = "pieces" in slots.values or any(character.isdigit() for character in text.raw)
    return has_begun and len(text.raw) <= MAX_PIECE_LENGTH and not _names_an_order(slots)


def _complete(slots: Slots, address: Address | None, current: Address | None) -> dict[str, str]:
    if address is None:
        key = "ask.rest_of_address" if "pieces" in slots.values else "ask.address"
        raise Ask("address", slots.say(key), form="address")
    slots.values["address"] = address.model_dump()
    return with_country_of(address, current).model_dump()


def _propose(slots: Slots, tool: Tool[..., Proposal], arguments: Mapping[str, Any]) -> Reply:
    slots.require_progress()
    given = {name: value for name, value in arguments.items() if value}
    proposal = slots.turn.use(tool, given)
    return Reply(
        slots.formatter.proposal(proposal),
        intent=proposal.request.facts.intent,
        proposal=slots.turn.new_proposal,
        task=slots.task() if slots.turn.new_proposal else None,
    )
