"""The rules that all changes to an order that has not left yet share, cancellation included."""

from shopclerk.models.requests import (
    Effect,
    KindFacts,
)
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.orders.ledger import HAS_LEFT


def require_changeable(context: OrderContext, facts: KindFacts) -> None:
    if facts.effect is Effect.CANCEL_ORDER:
        rule, statuses = Rule.CANCEL_WHEN, context.rules.cancel_when
    else:
        rule, statuses = Rule.CHANGE_WHEN, context.rules.change_when
    status = context.order.status
    if context.current_order.has_left and status in (OrderStatus.PENDING, OrderStatus.CONFIRMED):
        status = OrderStatus.SHIPPED
    conflicts = any(
        other.cancels_order or (facts.moves_money and other.facts.moves_money)
        for other in context.current_order.under_way
    )
    context.require(Rule.IN_PROGRESS, not conflicts, "wait")
    if status is OrderStatus.DELIVERED:
        instead = "return"
    else:
        instead = "return_later" if status in HAS_LEFT else "staff"
    context.require(rule, status in statuses, instead, status=status)
    if context.rules.lock_after_item_change:
        earlier = context.current_order.actions
        is_locked = any(each.replaces_goods and not each.sends_goods_back for each in earlier)
        context.require(Rule.LOCK_AFTER_ITEM_CHANGE, not is_locked, "return_later")
