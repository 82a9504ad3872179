"""Which claims a record makes true. The kinds are those of the tables in `data/reply_check`.

No record backs `contacted`, `mailed` or `compensated`, because the model has no such tool, and none
backs `handed_over`, because code writes that notice.
"""

from decimal import Decimal

from shopclerk.agent.reply_check.arithmetic import Record
from shopclerk.models.actions import UNDER_WAY, Stage
from shopclerk.models.intent import Intent
from shopclerk.models.requests import REQUEST_TYPES, Effect
from shopclerk.models.shop import OrderStatus
from shopclerk.models.tickets import TicketStatus

ARRIVED = frozenset({"shipped", "delivered"})
REFUND_DUE = frozenset({"refund_due", "refundable"})
REFUNDED = REFUND_DUE | {"refunded"}
BY_THE_ASSISTANT = frozenset({"passed_on", "acted"})
TICKET_OPENED = BY_THE_ASSISTANT | {"ticket", "follow_up"}

ABOUT_THE_CONVERSATION = TICKET_OPENED
"""These hold whichever order the sentence names."""
ABOUT_A_TICKET = frozenset({"ticket", "follow_up", "resolved"})
ABOUT_A_PARCEL = ARRIVED | {"in_transit", "out_for_delivery"}

BY_STATUS: dict[str, frozenset[str]] = {
    OrderStatus.SHIPPED: frozenset({"shipped", "in_transit"}),
    OrderStatus.OUT_FOR_DELIVERY: frozenset({"shipped", "in_transit", "out_for_delivery"}),
    OrderStatus.DELIVERED: ARRIVED,
    OrderStatus.CANCELLED: frozenset({"cancelled"}),
    OrderStatus.RETURN_REQUESTED: ARRIVED | {"return_started", "refundable"},
    OrderStatus.EXCHANGE_REQUESTED: ARRIVED | {"return_started"},
    OrderStatus.REFUNDED: REFUNDED,
}


def of_status(status: str) -> set[str]:
    return set(BY_STATUS.get(status, ()))


def of_order(order: Record) -> set[str]:
    events = of_status(order["status"])
    if order["shipped_at"]:
        events.add("shipped")
    if order["delivered_at"]:
        events |= ARRIVED
    if Decimal(order["refunded"]):
        events |= REFUNDED
    if "delivered" in events and order["status"] == OrderStatus.REFUNDED:
        events.add("return_started")
    return events.union(*map(of_action, order["requests"]))


def of_action(action: Record) -> set[str]:
    """A proposal that is not confirmed makes nothing true."""
    stage, facts = action["status"], REQUEST_TYPES[action["kind"]].facts
    if stage == Stage.TICKETED:
        return set(TICKET_OPENED)
    if stage not in (*UNDER_WAY, Stage.DONE):
        return set()
    is_done = stage == Stage.DONE
    events = {"acted"}
    if facts.sends_goods_back:
        events.add("return_started")
    if is_done and facts.effect is Effect.CANCEL_ORDER:
        events.add("cancelled")
    if is_done and facts.intent is Intent.CHANGE_ORDER and not facts.staff_only:
        events.add("changed")
    if facts.effect in (Effect.REFUND_GOODS, Effect.CANCEL_ORDER) or Decimal(
        action.get("refund", 0)
    ):
        events |= REFUND_DUE if stage in (Stage.REQUESTED, Stage.DONE) else {"refundable"}
    if is_done and Decimal(action.get("refund", 0)):
        events |= REFUNDED
    return events


def of_ticket(ticket: Record) -> set[str]:
    return {"ticket", "resolved" if ticket["status"] == TicketStatus.RESOLVED else "follow_up"}


def of_eligibility(eligibility: Record) -> set[str]:
    return {*ARRIVED, "refundable"} if eligibility["eligible"] else set()
