"""Takes delivered goods back for a refund."""

from collections import Counter
from decimal import Decimal

from shopclerk.models.actions import Action, Plan, Stage
from shopclerk.models.money import ZERO, total
from shopclerk.models.requests import RequestRefund
from shopclerk.models.rules import Rule
from shopclerk.services.actions import payments, returns
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind
from shopclerk.services.actions.swaps import require_held
from shopclerk.services.orders.line_values import take, units


class RequestRefundKind(ActionKind[OrderContext, RequestRefund]):
    def check(self, context: OrderContext) -> None:
        returns.require_returnable(context)

    def plan(self, context: OrderContext, request: RequestRefund) -> Plan:
        held, currency = context.current_order.held_lines, context.order.currency
        wanted = Counter(request.variant_ids) or _all_returnable(context)
        require_held(context, wanted)
        lines = [line for id_, count in wanted.items() for line in take(held, id_, count, currency)]
        returns.require_returnable_items(context, lines)

        leaves_nothing = wanted == units(held) and not context.current_order.owes_replacement
        shipping = _shipping(context, leaves_nothing)
        fee = context.rules.return_fee.get(currency, ZERO)
        if fee and context.waives(Rule.RETURN_FEE):
            fee = ZERO
        amount = max(total(line.paid for line in lines) + shipping - fee, ZERO)
        movements = payments.refund(context, amount, request.payment_method_id)
        is_unknown = not (context.order.payments and context.order.knows_payments)
        context.require(Rule.NOTHING_PAID, context.current_order.refundable > 0 or is_unknown)
        plan = Plan(lines=tuple(lines), shipping=shipping, fee=fee, movements=movements)
        return returns.with_window(context, plan)

    def stages(self, context: OrderContext) -> tuple[Stage, ...]:
        if context.rules.refund_when == "confirmed":
            return (Stage.REQUESTED, Stage.AWAITING_GOODS)
        return (Stage.AWAITING_GOODS, Stage.REQUESTED)

    def conditions(self, action: Action) -> list[str]:
        plan = action.plan
        if plan.is_known_to_refund_nothing:
            return ["no_refund"]
        return ["capped"] if 0 < plan.refund < plan.worth and not action.doubt else []

    def as_confirmed(
        self, context: OrderContext, request: RequestRefund, plan: Plan
    ) -> RequestRefund:
        """A return of everything may shrink while it waits, but never takes in further units."""
        if request.variant_ids:
            return request
        confirmed = units(plan.lines)
        still_held = confirmed & units(context.current_order.held_lines)
        return request.but(variant_ids=tuple((still_held or confirmed).elements()))


def _all_returnable(context: OrderContext) -> Counter[str]:
    """When nothing is, everything: the refusal then names the items."""
    held = context.current_order.held_lines
    waived = Rule.NON_RETURNABLE in context.overridden
    returnable = (line for line in held if waived or returns.is_returnable(context, line))
    return units(returnable) or units(held)


def _shipping(context: OrderContext, leaves_nothing: bool) -> Decimal:
    policy = context.rules.refund_shipping
    is_due = policy == "always" or (policy == "whole_order" and leaves_nothing)
    already = total(action.plan.shipping for action in context.current_order.actions)
    return max(context.order.shipping_charge - already, ZERO) if is_due else ZERO
