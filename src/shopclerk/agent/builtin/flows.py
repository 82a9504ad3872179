"""Which flow serves each topic. A task can be under way; an aside is answered in passing."""

from collections.abc import Callable

from shopclerk.agent.builtin import answer_flows, change_flows, memory_flows, staff_flows
from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.intent import Topic

Flow = Callable[[Slots], Reply]

TASKS: dict[Topic, Flow] = {
    Topic.CANCEL_ORDER: change_flows.cancel,
    Topic.CHANGE_ORDER: change_flows.which_change,
    Topic.CHANGE_ADDRESS: change_flows.change_address,
    Topic.CHANGE_DEFAULT_ADDRESS: change_flows.change_default_address,
    Topic.CHANGE_PAYMENT: change_flows.change_payment,
    Topic.CHANGE_ITEMS: change_flows.swap_items,
    Topic.EXCHANGE_ITEMS: change_flows.swap_items,
    Topic.RETURN_ITEMS: change_flows.return_items,
    Topic.COMPLAINT: staff_flows.complaint,
    Topic.HUMAN: staff_flows.human,
    Topic.FORGET_PROFILE: memory_flows.forget,
}
ASIDES: dict[Topic, Flow] = {
    Topic.TRACK_ORDER: answer_flows.track,
    Topic.LIST_ORDERS: answer_flows.list_orders,
    Topic.REFUND_STATUS: answer_flows.refund_status,
    Topic.RETURN_ELIGIBILITY: answer_flows.return_eligibility,
    Topic.TICKET_STATUS: staff_flows.ticket_status,
    Topic.POLICY: answer_flows.policy,
    Topic.PRODUCT: answer_flows.product,
    Topic.ACCOUNT_DETAILS: answer_flows.account_details,
    Topic.RECALL_PROFILE: memory_flows.recall,
    Topic.STATE_PREFERENCE: memory_flows.take_note,
}
FLOWS = TASKS | ASIDES
