"""The flow that answers one thing about an order: its amount, address, items, date or payment."""

from collections.abc import Callable

from shopclerk.agent.builtin.choosing.method import payment_methods
from shopclerk.agent.builtin.choosing.order import which_order
from shopclerk.agent.builtin.formatting import listing, paragraphs
from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.money import Amount
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import Item, rows_of, sum_of
from shopclerk.services.actions.descriptions import method_name


def order_details(slots: Slots) -> Reply:
    """Says all of it when it cannot tell which was asked for."""
    order = which_order(slots, lambda _: True)
    slots.require_progress()
    question = slots.text.but(slots.opening)
    asked = [say for words, say in DETAILS.items() if question.has(words)] or DETAILS.values()
    told = (part for say in asked for part in say(slots, order).split("\n\n"))
    return Reply(paragraphs(*dict.fromkeys(told)))


def _items(slots: Slots, order: OrderReport) -> str:
    if not order.items:
        return slots.say("order.items_unknown", order=order.id)
    lines = (_line(slots, order, item) for item in _asked_about(slots, order) or order.items)
    return listing(slots.say("order.holds", order=order.id), lines)


def _line(slots: Slots, order: OrderReport, item: Item) -> str:
    variant = slots.purchases.variant(item.variant_id)
    named = slots.turn.call.translator.show(item)
    named += f" ({variant})" if variant and variant.options else ""
    price = Amount(item.price, order.currency)
    return slots.say("order.priced", item=named, price=price) if order.has_prices else named


def _asked_about(slots: Slots, order: OrderReport) -> list[Item]:
    question = slots.text.but(slots.opening)
    names = set() if question.has("about_contents") else slots.purchases.names_in(question)
    return [item for item in order.items if item.name in names]


def amount_paid(slots: Slots, order: OrderReport) -> str:
    if not order.knows_payments or not order.payments:
        return slots.say("order.paid_unknown", order=order.id)
    paid = Amount(sum_of(order.payments, "payment"), order.currency)
    sentences = [
        slots.say("order.paid", order=order.id, amount=paid),
        *slots.formatter.money(order),
    ]
    return slots.turn.call.translator.sentences(sentences)


def _amount(slots: Slots, order: OrderReport) -> str:
    prices = _items(slots, order) if _asked_about(slots, order) else ""
    return paragraphs(prices, amount_paid(slots, order))


def _address(slots: Slots, order: OrderReport) -> str:
    key = "order.address" if order.address else "order.address_unknown"
    return slots.say(key, order=order.id, address=order.address)


def _date(slots: Slots, order: OrderReport) -> str:
    if order.placed_at is None:
        return slots.say("order.placed_unknown", order=order.id)
    day = slots.turn.call.translator.day(order.placed_at)
    return slots.say("order.placed", order=order.id, date=day)


def _method(slots: Slots, order: OrderReport) -> str:
    kinds = {method.id: method.kind for method in payment_methods(slots)}
    used = dict.fromkeys(payment.method_id for payment in rows_of(order.payments, "payment"))
    if not used or not all(id_ in kinds for id_ in used):
        return slots.say("order.method_unknown", order=order.id)
    names = [method_name(id_, kinds[str(id_)], slots.turn.call.translator) for id_ in used]
    return slots.say("order.paid_with", order=order.id, methods=names)


DETAILS: dict[str, Callable[[Slots, OrderReport], str]] = {
    "about_items": _items,
    "about_contents": _items,
    "about_amount": _amount,
    "about_method": _method,
    "about_date": _date,
    "about_address": _address,
}
"""Each with the list of words in `data/requests` that asks for it."""
