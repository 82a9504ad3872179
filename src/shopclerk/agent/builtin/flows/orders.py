"""The flows that look up a customer's orders and account."""

from shopclerk.agent.builtin.choosing.items import which_units
from shopclerk.agent.builtin.choosing.order import is_with_customer, which_order
from shopclerk.agent.builtin.flows.knowledge import policy
from shopclerk.agent.builtin.flows.order_details import amount_paid
from shopclerk.agent.builtin.formatting import NOT_SENT_YET, UNDER_WAY, paragraphs
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.agent.understanding.clauses import Wish
from shopclerk.models.intent import Topic
from shopclerk.models.money import Amount
from shopclerk.models.proposals import OrderReport
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK
from shopclerk.tools import orders as order_tools
from shopclerk.tools.actions import check_refund_eligibility
from shopclerk.tools.orders import get_customer_details, query_logistics, query_order_status


def track(slots: Slots) -> Reply:
    turn = slots.turn
    is_proving = (slots.asked or "").startswith("guest")
    numbers = [] if is_proving else slots.text.numbers
    told = [
        slots.formatter.parcel(turn.use(query_logistics, {"tracking_number": parcel}))
        if parcel
        else slots.formatter.order(turn.use(query_order_status, {"order_id": order_id}))
        for order_id, parcel in turn.call.services.orders.recognise(turn.call.caller, numbers)
    ]
    if told:
        return Reply(paragraphs(*told))
    order = which_order(slots, lambda order: order.status in (*NOT_SENT_YET, *UNDER_WAY))
    slots.require_progress()
    return Reply(slots.formatter.order(order))


def list_orders(slots: Slots) -> Reply:
    if slots.turn.is_guest:
        return track(slots)
    return Reply(slots.formatter.orders(slots.turn.use(order_tools.list_orders).orders))


def refund_status(slots: Slots) -> Reply:
    def involves_refund(order: OrderReport) -> bool:
        is_asked_for = any(request.moves_money for request in order.requests)
        has_refund = order.refunded or order.pending_refunds or order.owed
        return bool(has_refund) or is_asked_for or order.status in ON_ITS_WAY_BACK

    if (
        (preview := slots.turn.open_proposal)
        and preview.currency
        and slots.text.has("about_refund")
    ):
        return Reply(
            slots.say("order.would_refund", amount=Amount(preview.refund, preview.currency))
        )
    purchases, question = slots.purchases, slots.text.but(slots.opening)
    is_own = slots.asked or question.numbers or purchases.names_in(question)
    is_general = not (is_own or slots.turn.is_guest or any(map(involves_refund, purchases.orders)))
    if is_general and slots.turn.call.services.knowledge.answers(question.raw):
        return policy(slots)
    order = which_order(slots, involves_refund)
    slots.require_progress()
    return Reply(slots.formatter.refund(order))


def return_eligibility(slots: Slots) -> Reply:
    order = which_order(slots, is_with_customer)
    slots.require_progress()
    call, question = slots.turn.call, slots.text.but(slots.opening)
    if order.status in call.services.config.rules.cancel_when and question.has(Wish.CANCEL):
        offer = paragraphs(amount_paid(slots, order), slots.say("ask.start_cancelling"))
        raise Ask("topic", offer, {slots.say("choice.cancel_order"): Topic.CANCEL_ORDER})
    arguments: dict[str, object] = {"order_id": order.id}
    if is_with_customer(order) and slots.select(question).wanted:
        held = call.services.orders.held_lines(call.caller, order.id)
        arguments["variant_ids"] = which_units(slots, held, may_be_all=True) if held else []
    eligibility = slots.turn.use(check_refund_eligibility, arguments)
    if not eligibility.eligible:
        return Reply(eligibility.explanation)
    offer = paragraphs(eligibility.explanation, slots.say("ask.start_return"))
    raise Ask("topic", offer, {slots.say("choice.return_items"): Topic.RETURN_ITEMS})


def account_details(slots: Slots) -> Reply:
    if slots.turn.is_guest:
        return Reply(slots.say("guest.sign_in"))
    return Reply(slots.formatter.customer(slots.turn.use(get_customer_details)))
