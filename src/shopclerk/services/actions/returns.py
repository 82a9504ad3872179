"""The rules that returns and exchanges share."""

from collections.abc import Iterable
from datetime import date, timedelta

from shopclerk.models.actions import PaidLine, Plan
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK


def require_returnable(context: OrderContext) -> None:
    order, rules = context.order, context.rules
    has_return = any(action.sends_goods_back for action in context.current_order.actions)
    started_elsewhere = order.status in ON_ITS_WAY_BACK and not has_return
    being_changed = any(
        a.facts.moves_money and not a.sends_goods_back for a in context.current_order.under_way
    )
    context.require(Rule.IN_PROGRESS, not (started_elsewhere or being_changed), "wait")
    context.require(
        Rule.DELIVERED_FIRST,
        order.status in (OrderStatus.DELIVERED, *ON_ITS_WAY_BACK) or order.may_have_arrived,
        "cancel" if order.status in rules.cancel_when else "return_later",
        status=order.status,
    )
    if rules.one_return_per_order:
        context.require(Rule.ONE_RETURN_PER_ORDER, not has_return)
    context.require(Rule.NOTHING_TO_RETURN, bool(context.current_order.held_lines))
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


def with_window(context: OrderContext, plan: Plan) -> Plan:
    return_by, arrival = _last_day(context), _arrival(context)
    may_be_in_transit = context.order.may_have_arrived and (
        arrival is None or context.today < arrival
    )
    if may_be_in_transit or (context.rules.return_window_days and return_by is None):
        plan = plan.but(held_by=(Rule.DELIVERY_DATE_UNKNOWN,))
    return plan.but(return_by=return_by)


def is_returnable(context: OrderContext, line: PaidLine) -> bool:
    names = [line.variant_id, line.name]
    if product := context.products.get(line.variant_id):
        names += [product.id, product.name]
    excluded = {entry.casefold() for entry in context.rules.non_returnable}
    return excluded.isdisjoint(name.casefold() for name in names)


def require_returnable_items(context: OrderContext, lines: Iterable[PaidLine]) -> None:
    excluded = [line.name for line in lines if not is_returnable(context, line)]
    context.require(Rule.NON_RETURNABLE, not excluded, "other_items", items=excluded)
