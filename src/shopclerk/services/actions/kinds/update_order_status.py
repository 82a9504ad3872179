"""Records how far an order has got, on the word of staff."""

from shopclerk.models.actions import Plan
from shopclerk.models.requests import UpdateOrderStatus
from shopclerk.models.rules import Rule
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind
from shopclerk.services.orders.ledger import FULFILMENT


class UpdateOrderStatusKind(ActionKind[OrderContext, UpdateOrderStatus]):
    def check(self, context: OrderContext) -> None:
        context.require(Rule.IN_PROGRESS, context.order.status in FULFILMENT, "wait")

    def plan(self, context: OrderContext, request: UpdateOrderStatus) -> Plan:
        context.require(Rule.STATUS_MOVES_MONEY, request.status in FULFILMENT, "nothing")
        return Plan()

    def details(self, request: UpdateOrderStatus) -> list[str]:
        number = request.tracking_number
        return [f"{request.carrier or ''} {number}".strip()] if number else []
