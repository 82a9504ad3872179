"""Finds the ledger's movements among the shop's own payments, so that each counts once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate

from shopclerk.models.action import Action
from shopclerk.models.money import total
from shopclerk.models.shop import Order, Payment


def mirrored(shop_order: Order, actions: Sequence[Action]) -> set[str | None]:
    """The ids of the movements that the shop's record has come to show, by id or by amount."""
    ours = {movement.id for action in actions for movement in action.movements}
    echoed = ours & {payment.id for payment in shop_order.payments}

    def amounts(payments: Iterable[Payment], kind: str) -> list[Decimal]:
        return [p.amount for p in payments if p.kind == kind and p.id not in echoed]

    found = set(echoed)
    for kind in ("payment", "refund"):
        candidates = [
            (movement, amounts(action.baseline.payments, kind))
            for action in actions
            for movement in action.movements
            if movement.kind == kind and movement.id not in echoed
        ]
        matches = _match(candidates, amounts(shop_order.payments, kind))
        found.update(movement.id for movement in matches)
    return found


def _match(ours: Sequence[tuple[Payment, list[Decimal]]], theirs: list[Decimal]) -> list[Payment]:
    """Finds our movements, each given with the shop's amounts before it, among those now.

    Only exact amounts match: taking a separate refund for one of ours could pay out too much.
    """
    if not ours:
        return []
    # Some platforms report all of an order's refunds as one sum.
    running_totals = list(accumulate(movement.amount for movement, _ in ours))
    if (growth := total(theirs) - total(ours[0][1])) in running_totals:
        return [movement for movement, _ in ours[: running_totals.index(growth) + 1]]
    matches = []
    explained: Counter[Decimal] = Counter()
    for movement, before in ours:
        taken = max(explained[movement.amount], before.count(movement.amount))
        if theirs.count(movement.amount) > taken:
            explained[movement.amount] = taken + 1
            matches.append(movement)
    return matches
