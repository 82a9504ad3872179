"""Changes to the list of refunds and charges that one action calls for."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from shopclerk.models.actions import Action, Movement
from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import Payment, RefundedItem


def up_to(amount: Decimal, movements: Iterable[Movement]) -> tuple[Movement, ...]:
    """The movements in order, cut off where they reach the amount."""
    kept = []
    for movement in movements:
        if (share := min(amount, movement.amount)) > 0:
            kept.append(movement.but(amount=share))
            amount -= share
    return tuple(kept)


def with_movements(action: Action, movements: Iterable[Movement]) -> Action:
    """Drops the empty ones, and gives a new one an id that the action has never used."""
    numbers = (int(str(each.id).rpartition("-")[2]) for each in action.movements)
    last, kept = max([action.movements_numbered, *numbers]), []
    for movement in movements:
        if movement.amount and not movement.id:
            last += 1
            kept.append(movement.but(id=f"{action.id}-{last}"))
        elif movement.amount:
            kept.append(movement)
    if tuple(kept) == action.movements:
        return action
    return action.but(plan=action.plan.but(movements=tuple(kept)), movements_numbered=last)


def owing(action: Action, amount: Decimal, method_id: str | None) -> Action:
    """With one more refund to make."""
    is_late = action.applied_at is not None
    refund = Movement(kind="refund", amount=amount, method_id=method_id, is_late=is_late)
    return with_movements(action, (*action.movements, refund))


def less(action: Action, cuts: Iterable[Movement]) -> Action:
    """With each of these amounts taken off the movement of the same id."""
    off = {cut.id: cut.amount for cut in cuts}
    return with_movements(
        action, (m.but(amount=m.amount - off.get(m.id, ZERO)) for m in action.movements)
    )


def owing_again(action: Action, failed: Iterable[Movement]) -> Action:
    """Under new ids, since a backend that has tried an id will not pay it a second time."""
    for cut in failed:
        action = owing(less(action, [cut]), cut.amount, cut.method_id)
    return action


def falling_short(action: Action, amount: Decimal) -> Action:
    """Notes that the shop has paid that much less than was asked for, or more if negative."""
    shortfall = max(action.plan.shortfall + amount, ZERO)
    return action.but(plan=action.plan.but(shortfall=shortfall))


def setting_apart(action: Action, refunds: Iterable[Payment]) -> Action:
    """Notes that these refunds of the shop's are not the action's, or are dealt with."""
    payments = (*action.baseline.payments, *refunds)
    return action.but(baseline=action.baseline.but(payments=payments))


def settled(
    action: Action,
    refund: Payment,
    amount: Decimal,
    instead_of: Decimal,
    units: Counter[str] | None = None,
) -> Action:
    """Takes `amount` of the shop's refund in place of `instead_of` of the action's open refunds."""
    # The part of a refund that has failed is no deduction, and so stays open.
    instead_of -= min(max(instead_of - amount, ZERO), refund.amount_failed)
    likeliest_first = sorted(
        action.open_refunds,
        key=lambda movement: (
            movement.id not in (refund.id, refund.movement_id),
            movement.amount != instead_of,
            movement.method_id != refund.method_id,
            action.is_due(movement),
        ),
    )
    closed = up_to(instead_of, likeliest_first)
    rest = less(action, closed)

    *shares, last = up_to(amount, closed) or [Movement(kind="refund", amount=ZERO)]
    named = tuple(RefundedItem(variant_id=id_, quantity=n) for id_, n in (units or {}).items())
    shares.append(last.but(amount=amount - total(s.amount for s in shares), refunded_items=named))
    still_open = {movement.id for movement in rest.movements}
    paid = [
        share.but(
            id=None if share.id in still_open else share.id,
            method_id=refund.method_id or share.method_id,
            record=refund,
            is_late=False,
        )
        for share in shares
    ]
    action = with_movements(rest, (*rest.movements, *paid))
    return falling_short(action, total(each.amount for each in closed) - amount)
