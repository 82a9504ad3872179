"""The rules for an order that has not left yet: cancelling it, and changing it."""

from shopclerk.models.actions import Plan, PlanLine
from shopclerk.models.money import ZERO, total
from shopclerk.models.requests import RETURNS, ChangeOrderAddress, ChangeOrderPayment, SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions import payments
from shopclerk.services.actions.context import OrderCase
from shopclerk.services.actions.swaps import plan_swaps
from shopclerk.services.orders.ledger import HAS_LEFT

MOVES_MONEY = ("cancel_order", "change_order_items", "change_order_payment", *RETURNS)


def plan_cancellation(case: OrderCase) -> Plan:
    return Plan(
        shipping=case.order.shipping_charge if case.standing.refundable else ZERO,
        lines=tuple(PlanLine(**dict(lot)) for lot in case.standing.lots),
        movements=payments.refund(case, case.standing.refundable),
    )


def plan_item_change(case: OrderCase, request: SwapItems) -> Plan:
    return plan_swaps(case, request).but(locks_order=case.rules.lock_after_item_change)


def plan_address_change(case: OrderCase, request: ChangeOrderAddress) -> Plan:
    changes = [a for a in case.standing.under_way if a.kind == request.kind]
    case.require(
        Rule.IN_PROGRESS, not changes or changes[-1].plan.address != request.address, "wait"
    )
    return Plan(address=request.address)


def plan_payment_change(case: OrderCase, request: ChangeOrderPayment) -> Plan:
    method_id, amount = request.payment_method_id, case.standing.refundable
    case.require(Rule.NOTHING_PAID, amount > 0)
    refunds = [part for part in payments.refund(case, amount) if part.method_id != method_id]
    case.require(Rule.NO_CHANGE, bool(refunds), "other_method")
    charge = payments.charge(case, total(part.amount for part in refunds), method_id)
    return Plan(movements=(charge, *refunds))


def require_open(case: OrderCase, kind: str) -> None:
    """Two changes that move money never overlap, since the second is priced on the first."""
    conflicts = MOVES_MONEY if kind in MOVES_MONEY else ("cancel_order",)
    if kind == "cancel_order":
        rule, statuses = Rule.CANCEL_WHEN, case.rules.cancel_when
    else:
        rule, statuses = Rule.CHANGE_WHEN, case.rules.change_when
    status = case.order.status
    if case.standing.has_left and status in (OrderStatus.PENDING, OrderStatus.CONFIRMED):
        status = OrderStatus.SHIPPED
    case.require(Rule.IN_PROGRESS, not case.awaits(*conflicts), "wait")
    if status is OrderStatus.DELIVERED:
        instead = "return"
    else:
        instead = "return_later" if status in HAS_LEFT else "staff"
    case.require(rule, status in statuses, instead, status=status)
    if case.rules.lock_after_item_change:
        case.require(
            Rule.LOCK_AFTER_ITEM_CHANGE, not case.has("change_order_items"), "return_later"
        )
