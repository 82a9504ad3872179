"""The rules for goods that come back: returns and exchanges."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from shopclerk.models.actions import PaidLine, Plan
from shopclerk.models.money import ZERO, total
from shopclerk.models.requests import RETURNS, RequestRefund, SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions import payments
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.swaps import plan_swaps, require_held
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK
from shopclerk.services.orders.line_values import take, units


def plan_return(context: OrderContext, request: RequestRefund) -> Plan:
    lots, currency = context.current_order.lots, context.order.currency
    wanted = Counter(request.variant_ids) or _all_returnable(context)
    require_held(context, wanted)
    lines = [line for id_, count in wanted.items() for line in take(lots, id_, count, currency)]
    _require_returnable_items(context, lines)

    leaves_nothing = wanted == units(lots) and not context.current_order.owes_replacement
    shipping = _shipping(context, leaves_nothing)
    fee = context.rules.return_fee.get(currency, ZERO)
    if fee and context.waives(Rule.RETURN_FEE):
        fee = ZERO
    amount = max(total(line.paid for line in lines) + shipping - fee, ZERO)
    movements = payments.refund(context, amount, request.payment_method_id)
    is_unknown = not (context.order.payments and context.order.knows_payments)
    context.require(Rule.NOTHING_PAID, context.current_order.refundable > 0 or is_unknown)
    plan = Plan(lines=tuple(lines), shipping=shipping, fee=fee, movements=movements)
    return _with_window(context, plan)


def plan_exchange(context: OrderContext, request: SwapItems) -> Plan:
    swapped = {swap.from_variant_id for swap in request.swaps}
    _require_returnable_items(
        context, (lot for lot in context.current_order.lots if lot.variant_id in swapped)
    )
    return _with_window(context, plan_swaps(context, request))


def require_open(context: OrderContext) -> None:
    order, rules = context.order, context.rules
    started_elsewhere = order.status in ON_ITS_WAY_BACK and not context.has(*RETURNS)
    being_changed = context.awaits("cancel_order", "change_order_items", "change_order_payment")
    context.require(Rule.IN_PROGRESS, not (started_elsewhere or being_changed), "wait")
    context.require(
        Rule.DELIVERED_FIRST,
        order.status in (OrderStatus.DELIVERED, *ON_ITS_WAY_BACK) or order.may_have_arrived,
        "cancel" if order.status in rules.cancel_when else "return_later",
        status=order.status,
    )
    if rules.one_return_per_order:
        context.require(Rule.ONE_RETURN_PER_ORDER, not context.has(*RETURNS))
    context.require(Rule.NOTHING_TO_RETURN, bool(context.current_order.lots))
    if return_by := _last_day(context):
        days = rules.return_window_days
        context.require(
            Rule.RETURN_WINDOW_DAYS, context.today <= return_by, days=days, date=return_by
        )


def _last_day(context: OrderContext) -> date | None:
    """`None` when there is no window, or when nobody knows when it began."""
    days, arrival = context.rules.return_window_days, _arrival(context)
    return arrival + timedelta(days=days) if days and arrival else None


def _arrival(context: OrderContext) -> date | None:
    order, zone = context.order, context.shop.timezone
    if order.delivered_at:
        return order.delivered_at.astimezone(zone).date()
    if order.shipped_at and not order.reports_delivery:
        return order.shipped_at.astimezone(zone).date() + timedelta(days=context.rules.transit_days)
    return None


def _with_window(context: OrderContext, plan: Plan) -> Plan:
    return_by, arrival = _last_day(context), _arrival(context)
    may_be_in_transit = context.order.may_have_arrived and (
        arrival is None or context.today < arrival
    )
    if may_be_in_transit or (context.rules.return_window_days and return_by is None):
        plan = plan.but(held_by=(Rule.DELIVERY_DATE_UNKNOWN,))
    return plan.but(return_by=return_by)


def _is_returnable(context: OrderContext, lot: PaidLine) -> bool:
    names = [lot.variant_id, lot.name]
    if product := context.products.get(lot.variant_id):
        names += [product.id, product.name]
    excluded = {entry.casefold() for entry in context.rules.non_returnable}
    return excluded.isdisjoint(name.casefold() for name in names)


def _all_returnable(context: OrderContext) -> Counter[str]:
    """When nothing is, everything: the refusal then names the items."""
    lots = context.current_order.lots
    waived = Rule.NON_RETURNABLE in context.overridden
    return units(lot for lot in lots if waived or _is_returnable(context, lot)) or units(lots)


def _require_returnable_items(context: OrderContext, lots: Iterable[PaidLine]) -> None:
    excluded = [lot.name for lot in lots if not _is_returnable(context, lot)]
    context.require(Rule.NON_RETURNABLE, not excluded, "other_items", items=excluded)


def _shipping(context: OrderContext, leaves_nothing: bool) -> Decimal:
    policy = context.rules.refund_shipping
    is_due = policy == "always" or (policy == "whole_order" and leaves_nothing)
    already = total(action.plan.shipping for action in context.current_order.actions)
    return max(context.order.shipping_charge - already, ZERO) if is_due else ZERO
