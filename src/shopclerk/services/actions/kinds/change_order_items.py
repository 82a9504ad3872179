"""Swaps items for other variants before the order leaves."""

from shopclerk.models.actions import Plan
from shopclerk.models.requests import ChangeOrderItems
from shopclerk.services.actions import changes
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind
from shopclerk.services.actions.swaps import plan_swaps


class ChangeOrderItemsKind(ActionKind[OrderContext, ChangeOrderItems]):
    def check(self, context: OrderContext) -> None:
        changes.require_changeable(context, ChangeOrderItems.facts)

    def plan(self, context: OrderContext, request: ChangeOrderItems) -> Plan:
        return plan_swaps(context, request).but(locks_order=context.rules.lock_after_item_change)
