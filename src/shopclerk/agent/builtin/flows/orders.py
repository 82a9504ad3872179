"""The flows that look up a customer's orders and account."""

from shopclerk.agent.builtin.choose_order import which_order
from shopclerk.agent.builtin.flows.actions import is_with_customer
from shopclerk.agent.builtin.formatting import NOT_SENT_YET, UNDER_WAY, paragraphs
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.intent import Topic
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

    order = which_order(slots, involves_refund)
    slots.require_progress()
    return Reply(slots.formatter.refund(order))


def return_eligibility(slots: Slots) -> Reply:
    order = which_order(slots, is_with_customer)
    slots.require_progress()
    eligibility = slots.turn.use(check_refund_eligibility, {"order_id": order.id})
    if not eligibility.eligible:
        return Reply(eligibility.explanation)
    offer = paragraphs(eligibility.explanation, slots.say("ask.start_return"))
    raise Ask("topic", offer, {slots.say("choice.return_items"): Topic.RETURN_ITEMS})


def account_details(slots: Slots) -> Reply:
    if slots.turn.is_guest:
        return Reply(slots.say("guest.sign_in"))
    return Reply(slots.formatter.customer(slots.turn.use(get_customer_details)))
