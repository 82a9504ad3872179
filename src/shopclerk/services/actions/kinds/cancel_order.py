"""Cancels a whole order that has not left, and refunds what was paid."""

from shopclerk.models.actions import Action, Plan, PlanLine
from shopclerk.models.money import ZERO
from shopclerk.models.requests import CancelOrder
from shopclerk.services.actions import changes, payments
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind


class CancelOrderKind(ActionKind[OrderContext, CancelOrder]):
    def check(self, context: OrderContext) -> None:
        changes.require_changeable(context, CancelOrder.facts)

    def plan(self, context: OrderContext, request: CancelOrder) -> Plan:
        return Plan(
            shipping=context.order.shipping_charge if context.current_order.refundable else ZERO,
            lines=tuple(PlanLine(**dict(line)) for line in context.current_order.held_lines),
            movements=payments.refund(context, context.current_order.refundable),
        )

    def conditions(self, action: Action) -> list[str]:
        return ["nothing_to_refund"] if action.plan.is_known_to_refund_nothing else []
