"""The rules for goods that come back: returns and exchanges."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from shopclerk.models.actions import Lot, Plan
from shopclerk.models.money import ZERO, total
from shopclerk.models.requests import RETURNS, RequestRefund, SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions import payments
from shopclerk.services.actions.context import OrderCase
from shopclerk.services.actions.swaps import plan_swaps, require_held
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK
from shopclerk.services.orders.line_values import take, units


def plan_return(case: OrderCase, request: RequestRefund) -> Plan:
    lots, currency = case.standing.lots, case.order.currency
    wanted = Counter(request.variant_ids) or _all_returnable(case)
    require_held(case, wanted)
    lines = [line for id_, count in wanted.items() for line in take(lots, id_, count, currency)]
    _require_returnable_items(case, lines)

    leaves_nothing = wanted == units(lots) and not case.standing.owes_replacement
    shipping = _shipping(case, leaves_nothing)
    fee = case.rules.return_fee.get(currency, ZERO)
    if fee and case.waives(Rule.RETURN_FEE):
        fee = ZERO
    amount = max(total(line.paid for line in lines) + shipping - fee, ZERO)
    movements = payments.refund(case, amount, request.payment_method_id)
    is_unknown = not (case.order.payments and case.order.knows_payments)
    case.require(Rule.NOTHING_PAID, case.standing.refundable > 0 or is_unknown)
    plan = Plan(lines=tuple(lines), shipping=shipping, fee=fee, movements=movements)
    return _with_window(case, plan)


def plan_exchange(case: OrderCase, request: SwapItems) -> Plan:
    swapped = {swap.from_variant_id for swap in request.swaps}
    _require_returnable_items(
        case, (lot for lot in case.standing.lots if lot.variant_id in swapped)
    )
    return _with_window(case, plan_swaps(case, request))


def require_open(case: OrderCase) -> None:
    order, rules = case.order, case.rules
    started_elsewhere = order.status in ON_ITS_WAY_BACK and not case.has(*RETURNS)
    being_changed = case.awaits("cancel_order", "change_order_items", "change_order_payment")
    case.require(Rule.IN_PROGRESS, not (started_elsewhere or being_changed), "wait")
    case.require(
        Rule.DELIVERED_FIRST,
        order.status in (OrderStatus.DELIVERED, *ON_ITS_WAY_BACK) or order.may_have_arrived,
        "cancel" if order.status in rules.cancel_when else "return_later",
        status=order.status,
    )
    if rules.one_return_per_order:
        case.require(Rule.ONE_RETURN_PER_ORDER, not case.has(*RETURNS))
    case.require(Rule.NOTHING_TO_RETURN, bool(case.standing.lots))
    if return_by := _last_day(case):
        days = rules.return_window_days
        case.require(Rule.RETURN_WINDOW_DAYS, case.today <= return_by, days=days, date=return_by)


def _last_day(case: OrderCase) -> date | None:
    """`None` when there is no window, or when nobody knows when it began."""
    days, arrival = case.rules.return_window_days, _arrival(case)
    return arrival + timedelta(days=days) if days and arrival else None


def _arrival(case: OrderCase) -> date | None:
    order, zone = case.order, case.shop.timezone
    if order.delivered_at:
        return order.delivered_at.astimezone(zone).date()
    if order.shipped_at and not order.reports_delivery:
        return order.shipped_at.astimezone(zone).date() + timedelta(days=case.rules.transit_days)
    return None


def _with_window(case: OrderCase, plan: Plan) -> Plan:
    return_by, arrival = _last_day(case), _arrival(case)
    may_be_in_transit = case.order.may_have_arrived and (arrival is None or case.today < arrival)
    if may_be_in_transit or (case.rules.return_window_days and return_by is None):
        plan = plan.but(held_by=(Rule.DELIVERY_DATE_UNKNOWN,))
    return plan.but(return_by=return_by)


def _is_returnable(case: OrderCase, lot: Lot) -> bool:
    names = [lot.variant_id, lot.name]
    if product := case.products.get(lot.variant_id):
        names += [product.id, product.name]
    excluded = {entry.casefold() for entry in case.rules.non_returnable}
    return excluded.isdisjoint(name.casefold() for name in names)


def _all_returnable(case: OrderCase) -> Counter[str]:
    """When nothing is, everything: the refusal then names the items."""
    lots = case.standing.lots
    waived = Rule.NON_RETURNABLE in case.overridden
    return units(lot for lot in lots if waived or _is_returnable(case, lot)) or units(lots)


def _require_returnable_items(case: OrderCase, lots: Iterable[Lot]) -> None:
    excluded = [lot.name for lot in lots if not _is_returnable(case, lot)]
    case.require(Rule.NON_RETURNABLE, not excluded, "other_items", items=excluded)


def _shipping(case: OrderCase, leaves_nothing: bool) -> Decimal:
    policy = case.rules.refund_shipping
    is_due = policy == "always" or (policy == "whole_order" and leaves_nothing)
    already = total(action.plan.shipping for action in case.standing.actions)
    return max(case.order.shipping_charge - already, ZERO) if is_due else ZERO
