"""Brings an order's actions into line with the shop's own record, so that each counts once.

Nothing here writes, and a second pass changes nothing. So it runs whenever an order is read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from shopclerk.models.actions import Action, Stage
from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import Customer, Order, Payment, rows_of, sum_of
from shopclerk.services.orders.line_values import paid_lines, units, worth
from shopclerk.services.orders.movements import owing, with_movements
from shopclerk.services.orders.refund_matching import RefundMatcher
from shopclerk.services.orders.shop_refunds import after_failures, shop_refunds, tracked


def reconciled(
    order: Order, actions: Sequence[Action], is_overtaken: Callable[[Action], bool]
) -> tuple[Action, ...]:
    """What awaits approval is left as it is, since staff approve the amount that they saw."""
    live = [action for action in actions if action.stage is not Stage.AWAITING_APPROVAL]
    live = RefundMatcher(order, _with_netting(order, tracked(order, live))).matched()
    for place, action in enumerate(live):
        live[place] = after_failures(order, action)
        if action.cancels_order and not is_overtaken(action):
            live[place] = _refunding_all(order, live[place], live)
        elif action.refunds_goods:
            live[place] = _refunding_late_payments(order, live[place], live)
    by_id = {action.id: action for action in RefundMatcher(order, live).matched()}
    return tuple(by_id.get(action.id, action) for action in actions)


def _refunding_all(order: Order, cancellation: Action, actions: Sequence[Action]) -> Action:
    """A cancellation owes what has been paid by now, and not what had been at its confirmation."""
    amount = _unclaimed(order, cancellation, actions) - cancellation.plan.shortfall
    return owing(cancellation, amount, _last_payer(order)) if amount > 0 else cancellation


def _refunding_late_payments(order: Order, action: Action, actions: Sequence[Action]) -> Action:
    """For a return from an order that was not paid in full at the time."""
    before = action.baseline.payments
    if sum_of(order.payments, "payment") <= sum_of(before, "payment"):
        return action
    now = order.but(items=action.baseline.items)
    held, held_then = paid_lines(now), paid_lines(now.but(payments=before))
    is_worth_more = total(x.paid for x in held) > total(x.paid for x in held_then)
    if sum_of(before, "payment") and not is_worth_more:
        return action
    lines = tuple(
        line.but(paid=max(line.paid, worth(held, units([line]), order.currency)))
        for line in action.plan.lines
    )
    action = action.but(plan=action.plan.but(lines=lines))
    amount = min(action.plan.worth - action.plan.refund, _unclaimed(order, action, actions))
    return owing(action, amount, _last_payer(order)) if amount > 0 else action


def _unclaimed(order: Order, action: Action, actions: Sequence[Action]) -> Decimal:
    """What is left of the payment. Refunds that may yet prove to be the action's count as left."""
    made = (m for each in actions for m in each.made_off_record)
    promised = (m for each in actions for m in each.due if m.kind == "refund")
    undecided = (r.left_for(action) for r in shop_refunds(order, actions) if not r.units)
    return order.net_paid + total(m.net for m in (*made, *promised)) + total(undecided)


def _last_payer(order: Order) -> str | None:
    return next((row.method_id for row in reversed(rows_of(order.payments, "payment"))), None)


def _with_netting(order: Order, actions: Sequence[Action]) -> list[Action]:
    netted = _rewritten(order, actions) or _collected(order, actions)
    return [
        with_movements(action, (m.but(is_netted=m.id in netted) for m in action.movements))
        for action in actions
    ]


def _rewritten(order: Order, actions: Sequence[Action]) -> set[str | None]:
    """Some shops rewrite a payment, and add no row for the difference."""
    moving = [action for action in actions if action.movements]
    now = _by_method(rows_of(order.payments, "payment"))
    for count in range(len(moving), 0, -1):
        movements = [m for action in moving[:count] for m in action.movements if not m.record]
        before = rows_of(moving[0].baseline.payments, "payment")
        if _by_method(before) != now == _by_method((*before, *movements)):
            return {movement.id for movement in movements}
    return set()


def _by_method(payments: Iterable[Payment]) -> dict[str | None, Decimal]:
    net: dict[str | None, Decimal] = defaultdict(Decimal)
    for payment in payments:
        net[payment.method_id] += payment.net
    return {method_id: amount for method_id, amount in net.items() if amount}


def _collected(order: Order, actions: Sequence[Action]) -> set[str | None]:
    """The charges that the shop's record shows, by their id or by how its payments have grown.

    Any growth counts for one that is marked as done, so that what was paid is never overstated.
    """
    rows = rows_of(order.payments, "payment")
    echoed = {row.movement_id or row.id for row in rows if row.amount}
    found: set[str | None] = set()
    explained = ZERO
    for action in actions:
        explained = max(explained, sum_of(action.baseline.payments, "payment"))
        for charge in (movement for movement in action.movements if movement.kind == "payment"):
            growth = sum_of(rows, "payment") - explained
            if charge.id in echoed or growth == charge.amount or (action.applied_at and growth > 0):
                found.add(charge.id)
                explained += charge.amount
    return found


def after_import(action: Action, record: Order | Customer) -> Action:
    """Notes for good what the shop has changed since, in case it later changes it back."""
    baseline = action.baseline
    is_its_address = (action.order_id is None) == isinstance(record, Customer)
    if action.plan.address and is_its_address and record.address != baseline.address:
        baseline = baseline.but(address_has_changed=True)
    if isinstance(record, Customer):
        baseline = baseline.but(balances=dict(baseline.balances.items() & record.balances.items()))
    return action.but(baseline=baseline)
