"""Sends an order that has not left to another address."""

from shopclerk.models.actions import Plan
from shopclerk.models.requests import ChangeOrderAddress
from shopclerk.models.rules import Rule
from shopclerk.services.actions import changes
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind


class ChangeOrderAddressKind(ActionKind[OrderContext, ChangeOrderAddress]):
    def check(self, context: OrderContext) -> None:
        changes.require_changeable(context, ChangeOrderAddress.facts)

    def plan(self, context: OrderContext, request: ChangeOrderAddress) -> Plan:
        earlier = [a for a in context.current_order.under_way if a.kind == request.kind]
        context.require(
            Rule.IN_PROGRESS, not earlier or earlier[-1].plan.address != request.address, "wait"
        )
        return Plan(address=request.address)
