"""Finds the ledger's decisions in the shop's own records, so that each counts once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate

from shopclerk.models.action import Action, PlanLine
from shopclerk.models.imports import SUMMED
from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import Customer, Order, Payment
from shopclerk.services.lots import units

ROUNDING = Decimal("0.02")
"""How far the shop's own arithmetic may differ from ours, as a share of the amount."""
OWN_DEDUCTIONS = Decimal("0.5")
"""How far, once the shop has said that it made the payment, and so must have a record of it."""


def mirrored_movements(shop_order: Order, actions: Sequence[Action]) -> set[str | None]:
    """The ids of the movements that the shop's record has come to show."""
    ours = [(action, movement) for action in actions for movement in action.movements]
    if not ours:
        return set()
    echoed = {movement.id for _, movement in ours} & {each.id for each in shop_order.payments}
    found = echoed | _netted(shop_order, [action for action in actions if action.movements])
    for kind in ("payment", "refund"):
        of_kind = [(a, m) for a, m in ours if m.kind == kind and m.id not in echoed]
        found |= _by_amount(of_kind, [p for p in shop_order.payments if p.id not in echoed], kind)
    return found


def _netted(shop_order: Order, actions: Sequence[Action]) -> set[str | None]:
    """Some shops rewrite a payment, and add no row for the difference."""
    for count in range(len(actions), 0, -1):
        movements = [movement for action in actions[:count] for movement in action.movements]
        before = actions[0].baseline.payments
        if _net(before) != _net(shop_order.payments) == _net((*before, *movements)):
            return {movement.id for movement in movements}
    return set()


def _net(payments: Iterable[Payment]) -> dict[str | None, Decimal]:
    net: dict[str | None, Decimal] = defaultdict(Decimal)
    for payment in payments:
        net[payment.method_id] += payment.net
    return {method_id: amount for method_id, amount in net.items() if amount}


def _by_amount(
    ours: Sequence[tuple[Action, Payment]], payments: Sequence[Payment], kind: str
) -> set[str | None]:
    """Only close amounts match: taking a separate refund for ours could pay out too much."""

    def amounts(some: Iterable[Payment]) -> Counter[Decimal]:
        return Counter(payment.amount for payment in some if payment.kind == kind)

    if not ours:
        return set()
    theirs = amounts(payments)
    # Some platforms report all of an order's refunds as one sum.
    growth = total(theirs.elements()) - total(amounts(ours[0][0].baseline.payments).elements())
    running_totals = list(accumulate(movement.amount for _, movement in ours))
    if growth in running_totals:
        return {movement.id for _, movement in ours[: running_totals.index(growth) + 1]}

    found: set[str | None] = set()
    explained: Counter[Decimal] = Counter()
    for exactly in (True, False):
        for action, movement in (pair for pair in ours if pair[1].id not in found):
            taken = explained | amounts(action.baseline.payments)
            share = OWN_DEDUCTIONS if action.is_carried_out_by_shop else ROUNDING
            slack = 0 if exactly else movement.amount * share
            gaps = {amount: abs(amount - movement.amount) for amount in theirs - taken}
            if gaps and gaps[nearest := min(gaps, key=gaps.__getitem__)] <= slack:
                explained[nearest] = taken[nearest] + 1
                found.add(movement.id)
    return found | _within_sums(
        [pair for pair in ours if pair[1].id not in found], payments, explained
    )


def _within_sums(
    ours: Sequence[tuple[Action, Payment]], payments: Sequence[Payment], explained: Counter[Decimal]
) -> set[str | None]:
    """An export adds up an order's refunds. One that the shop says it has paid is in that sum."""
    found: set[str | None] = set()
    used = ZERO
    for action, movement in ours:
        sums, before = (
            Counter(payment.amount for payment in some if payment.id == SUMMED)
            for some in (payments, action.baseline.payments)
        )
        room = total((sums - (before | explained)).elements()) - used
        if action.is_carried_out_by_shop and movement.kind == "refund" and movement.amount <= room:
            found.add(movement.id)
            used += movement.amount
    return found


def unmirrored_lines(shop_order: Order, actions: Iterable[Action]) -> list[tuple[Action, PlanLine]]:
    """The returned and swapped units that the shop's list of items does not show yet."""
    now, lines = units(shop_order.items), []
    explained: Counter[tuple[str, int]] = Counter()
    for action in actions:
        before = units(action.baseline.items)
        for line in action.plan.lines:
            signs = [
                (line.variant_id, -1),
                *([(line.replacement.id, 1)] if line.replacement else []),
            ]
            shown = [
                (id_, sign)
                for id_, sign in signs
                if sign * (now[id_] - before[id_]) - explained[id_, sign] >= line.quantity
            ]
            explained.update(dict.fromkeys(shown, line.quantity))
            if not shown:
                lines.append((action, line))
    return lines


def after_import(action: Action, record: Order | Customer) -> Action:
    """Notes for good what the shop has changed since, in case it later changes it back."""
    baseline = action.baseline
    is_its_address = (action.order_id is None) == isinstance(record, Customer)
    if action.plan.address and is_its_address and record.address != baseline.address:
        baseline = baseline.but(address_has_changed=True)
    if isinstance(record, Customer):
        baseline = baseline.but(balances=dict(baseline.balances.items() & record.balances.items()))
    return action.but(baseline=baseline)
