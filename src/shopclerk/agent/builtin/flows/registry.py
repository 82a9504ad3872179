"""Which flow serves each topic. A task can be under way; an aside is answered in passing."""

from collections.abc import Callable

from shopclerk.agent.builtin.flows import actions, answers, hand_offs, profiles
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
    Topic.COMPLAINT: hand_offs.complaint,
    Topic.HUMAN: hand_offs.human,
    Topic.FORGET_PROFILE: profiles.forget,
}
ASIDES: dict[Topic, Flow] = {
    Topic.TRACK_ORDER: answers.track,
    Topic.LIST_ORDERS: answers.list_orders,
    Topic.REFUND_STATUS: answers.refund_status,
    Topic.RETURN_ELIGIBILITY: answers.return_eligibility,
    Topic.TICKET_STATUS: hand_offs.ticket_status,
    Topic.POLICY: answers.policy,
    Topic.PRODUCT: answers.product,
    Topic.ACCOUNT_DETAILS: answers.account_details,
    Topic.RECALL_PROFILE: profiles.recall,
    Topic.STATE_PREFERENCE: profiles.take_note,
}
FLOWS = TASKS | ASIDES
