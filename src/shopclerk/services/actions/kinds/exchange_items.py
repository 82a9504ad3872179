"""Takes delivered goods back, and sends other variants in their place."""

from shopclerk.models.actions import Plan, Stage
from shopclerk.models.requests import ExchangeItems
from shopclerk.services.actions import returns
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind
from shopclerk.services.actions.swaps import plan_swaps


class ExchangeItemsKind(ActionKind[OrderContext, ExchangeItems]):
    def check(self, context: OrderContext) -> None:
        returns.require_returnable(context)

    def plan(self, context: OrderContext, request: ExchangeItems) -> Plan:
        swapped = {swap.from_variant_id for swap in request.swaps}
        returns.require_returnable_items(
            context,
            (line for line in context.current_order.held_lines if line.variant_id in swapped),
        )
        return returns.with_window(context, plan_swaps(context, request))

    def stages(self, context: OrderContext) -> tuple[Stage, ...]:
        return (Stage.AWAITING_GOODS, Stage.REQUESTED)
