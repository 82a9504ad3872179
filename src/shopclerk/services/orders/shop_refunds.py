"""The refunds on a shop's record of an order, and how much of each the actions account for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from shopclerk.models.actions import Action
from shopclerk.models.money import ZERO, rounded, total
from shopclerk.models.shop import Order, Payment, rows_of
from shopclerk.services.orders.line_values import units
from shopclerk.services.orders.movements import owing_again, setting_apart, up_to, with_movements


@dataclass
class ShopRefund:
    """One of the shop's refunds, less what actions have accounted for."""

    row: Payment
    left: Decimal
    units: Counter[str]
    """Those that it names."""
    unseen: dict[str, Decimal]
    """By action id, how much of the row has come since that action was confirmed."""

    def left_for(self, action: Action) -> Decimal:
        return min(self.left, self.unseen[action.id])


def shop_refunds(order: Order, actions: Sequence[Action]) -> list[ShopRefund]:
    rows = rows_of(order.payments, "refund")
    unseen = {action.id: _unseen(rows, action) for action in actions}
    refunds = [
        ShopRefund(
            row, row.amount, order.units_named_by(row), {id_: u[n] for id_, u in unseen.items()}
        )
        for n, row in enumerate(rows)
    ]
    for movement in (m for action in actions for m in action.movements if m.record):
        amount = movement.amount
        for refund in (each for each in refunds if each.row == movement.record):
            share = min(amount, refund.left)
            refund.left, amount = refund.left - share, amount - share
            refund.units -= order.units_named_by(movement)
    return refunds


def _unseen(rows: Sequence[Payment], action: Action) -> list[Decimal]:
    """An export gives a sum where a webhook lists each refund, so amounts must serve as ids."""
    unseen, summed = [row.amount for row in rows], ZERO
    for known in sorted(rows_of(action.baseline.payments, "refund"), key=lambda k: k.is_anonymous):
        same = (
            n
            for n, row in enumerate(rows)
            if (unseen[n] == known.amount if known.is_anonymous else row.id == known.id)
            and (row.is_anonymous or not known.is_anonymous)
        )
        if (place := next(same, None)) is not None:
            unseen[place] = max(unseen[place] - known.amount, ZERO)
        elif known.is_anonymous:
            summed += known.amount
    for place, amount in enumerate(unseen):
        unseen[place], summed = max(amount - summed, ZERO), max(summed - amount, ZERO)
    return unseen


def tracked(order: Order, actions: Sequence[Action]) -> list[Action]:
    """Follows each matched refund. What has failed or gone from the record is owed again."""
    rows = rows_of(order.payments, "refund")
    anonymous = (m for a in actions for m in a.movements if m.record and m.record.is_anonymous)
    room: dict[Decimal, Decimal] = defaultdict(Decimal)
    for row in rows:
        room[row.amount] += row.amount
    gone = set()
    for movement in anonymous:
        assert movement.record
        room[movement.record.amount] -= movement.amount
        if room[movement.record.amount] < 0:
            gone.add(movement.id)
    return [_tracked(order, action, gone) for action in actions]


def _tracked(order: Order, action: Action, gone: set[str | None]) -> Action:
    movements, lost = [], []
    for movement in action.movements:
        if (was := movement.record) is None:
            movements.append(movement)
            continue
        row = None if movement.id in gone else _as_it_is_now(order, was, action)
        share = min(row.amount / was.amount, Decimal(1)) if row else ZERO
        kept = rounded(movement.amount * share, order.currency) if share < 1 else movement.amount
        movements.append(movement.but(record=row or was))
        if kept < movement.amount:
            lost.append(movement.but(amount=movement.amount - kept))
            action = setting_apart(action, [row.but(amount=ZERO)] if row else [])
    return owing_again(with_movements(action, movements), lost)


def _as_it_is_now(order: Order, was: Payment, action: Action) -> Payment | None:
    rows = rows_of(order.payments, "refund")
    if was in rows:
        return was
    if was.is_anonymous:
        known = {each.id for each in action.baseline.payments if not each.is_anonymous}
        found = [row for row in rows if row.amount == was.amount and row.id not in known]
    else:
        found = [row for row in rows if row.id == was.id]
    # One that was matched by its amount may come to name items, and those may be others.
    fitting = (
        row
        for row in found
        if was.refunded_items or not order.units_named_by(row) or _concerns(order, row, action)
    )
    return next(fitting, None)


def after_failures(order: Order, action: Action) -> Action:
    """For a refund that was marked as done, and has failed by the time that it is reported."""
    seen = Counter((each.id, each.amount_failed) for each in action.baseline.payments)
    for row in rows_of(order.payments, "refund"):
        seen[row.id, row.amount_failed] -= 1
        made = [movement for movement in action.made_off_record if movement.kind == "refund"]
        if not (made and row.amount_failed) or seen[row.id, row.amount_failed] >= 0:
            continue
        amounts = [total(each.amount for each in made), *(each.amount for each in made)]
        is_bare = not (row.movement_id or order.units_named_by(row))
        if _concerns(order, row, action) or (is_bare and row.amount_failed in amounts):
            made.sort(key=lambda movement: movement.amount != row.amount_failed)
            action = owing_again(action, up_to(row.amount_failed, made))
            action = setting_apart(action, [row.but(amount=ZERO)])
    return action


def names(row: Payment, action: Action) -> bool:
    """Whether the shop has put the id of the action, or of one of its movements, on the row."""
    return any(id_ and id_.startswith(action.id) for id_ in (row.id, row.movement_id))


def _concerns(order: Order, row: Payment, action: Action) -> bool:
    return names(row, action) or bool(order.units_named_by(row) & units(action.plan.lines))


def unmatched(refunds: Iterable[ShopRefund], action: Action) -> list[Payment]:
    """What has come since the action was confirmed, and is no action's, failures included."""
    return [
        refund.row.but(amount=refund.unseen[action.id] if refund.left else ZERO)
        for refund in refunds
        if refund.left_for(action)
        or (refund.row.amount_failed and refund.row not in action.baseline.payments)
    ]
