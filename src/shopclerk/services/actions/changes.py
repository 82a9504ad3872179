"""The rules for an order that has not left yet: cancelling it, and changing it."""

from shopclerk.models.actions import Plan, PlanLine
from shopclerk.models.money import ZERO, total
from shopclerk.models.requests import RETURNS, ChangeOrderAddress, ChangeOrderPayment, SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions import payments
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.swaps import plan_swaps
from shopclerk.services.orders.ledger import HAS_LEFT

MOVES_MONEY = ("cancel_order", "change_order_items", "change_order_payment", *RETURNS)


def plan_cancellation(context: OrderContext) -> Plan:
    return Plan(
        shipping=context.order.shipping_charge if context.current_order.refundable else ZERO,
        lines=tuple(PlanLine(**dict(lot)) for lot in context.current_order.lots),
        movements=payments.refund(context, context.current_order.refundable),
    )


def plan_item_change(context: OrderContext, request: SwapItems) -> Plan:
    return plan_swaps(context, request).but(locks_order=context.rules.lock_after_item_change)


def plan_address_change(context: OrderContext, request: ChangeOrderAddress) -> Plan:
    changes = [a for a in context.current_order.under_way if a.kind == request.kind]
    context.require(
        Rule.IN_PROGRESS, not changes or changes[-1].plan.address != request.address, "wait"
    )
    return Plan(address=request.address)


def plan_payment_change(context: OrderContext, request: ChangeOrderPayment) -> Plan:
    method_id, amount = request.payment_method_id, context.current_order.refundable
    context.require(Rule.NOTHING_PAID, amount > 0)
    refunds = [part for part in payments.refund(context, amount) if part.method_id != method_id]
    context.require(Rule.NO_CHANGE, bool(refunds), "other_method")
    charge = payments.charge(context, total(part.amount for part in refunds), method_id)
    return Plan(movements=(charge, *refunds))


def require_open(context: OrderContext, kind: str) -> None:
    """Two changes that move money never overlap, since the second is priced on the first."""
    conflicts = MOVES_MONEY if kind in MOVES_MONEY else ("cancel_order",)
    if kind == "cancel_order":
        rule, statuses = Rule.CANCEL_WHEN, context.rules.cancel_when
    else:
        rule, statuses = Rule.CHANGE_WHEN, context.rules.change_when
    status = context.order.status
    if context.current_order.has_left and status in (OrderStatus.PENDING, OrderStatus.CONFIRMED):
        status = OrderStatus.SHIPPED
    context.require(Rule.IN_PROGRESS, not context.awaits(*conflicts), "wait")
    if status is OrderStatus.DELIVERED:
        instead = "return"
    else:
        instead = "return_later" if status in HAS_LEFT else "staff"
    context.require(rule, status in statuses, instead, status=status)
    if context.rules.lock_after_item_change:
        context.require(
            Rule.LOCK_AFTER_ITEM_CHANGE, not context.has("change_order_items"), "return_later"
        )
