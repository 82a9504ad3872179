"""Which flow serves each topic. A task can be under way; an aside is answered in passing."""

from collections.abc import Callable

from shopclerk.agent.builtin.flows import (
    actions,
    hand_offs,
    knowledge,
    order_details,
    orders,
    products,
    profiles,
    tickets,
)
from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.intent import Topic

Flow = Callable[[Slots], Reply]

TASKS: dict[Topic, Flow] = {
    Topic.CANCEL_ORDER: actions.cancel,
    Topic.CHANGE_ORDER: actions.which_change,
    Topic.CHANGE_ADDRESS: actions.change_address,
    Topic.CHANGE_DEFAULT_ADDRESS: actions.change_default_address,
    Topic.CHANGE_PAYMENT: actions.change_payment,
    Topic.CHANGE_ITEMS: actions.swap_items,
    Topic.EXCHANGE_ITEMS: actions.swap_items,
    Topic.RETURN_ITEMS: actions.return_items,
    Topic.COMPLAINT: tickets.complaint,
    Topic.HUMAN: hand_offs.human,
    Topic.FORGET_PROFILE: profiles.forget,
}
ASIDES: dict[Topic, Flow] = {
    Topic.TRACK_ORDER: orders.track,
    Topic.LIST_ORDERS: orders.list_orders,
    Topic.ORDER_DETAILS: order_details.order_details,
    Topic.REFUND_STATUS: orders.refund_status,
    Topic.RETURN_ELIGIBILITY: orders.return_eligibility,
    Topic.TICKET_STATUS: tickets.ticket_status,
    Topic.POLICY: knowledge.policy,
    Topic.PRODUCT: products.product,
    Topic.ACCOUNT_DETAILS: orders.account_details,
    Topic.RECALL_PROFILE: profiles.recall,
    Topic.STATE_PREFERENCE: profiles.take_note,
}
FLOWS = TASKS | ASIDES
