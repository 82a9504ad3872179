"""Finds the actions' refunds on the shop's own record, so that each is paid and counted once.

A refund is matched by our id, then by the lines that it names, then by an exact amount where
only one reading fits. Anything else becomes a doubt on the action, which staff settle.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, combinations
from typing import NamedTuple

from shopclerk.models.actions import Action
from shopclerk.models.money import ZERO, share_out, total
from shopclerk.models.proposals import RefundAnswer
from shopclerk.models.requests import Effect
from shopclerk.models.shop import SUMMED, Order, sum_of
from shopclerk.services.orders.line_values import (
    as_ordered,
    lines_not_yet_recorded,
    paid_lines,
    units,
    worth,
)
from shopclerk.services.orders.movements import setting_apart, settled
from shopclerk.services.orders.shop_refunds import ShopRefund, names, shop_refunds

MAX_COMBINED = 10
"""Of an order's open actions, how many are tried in every combination."""
MAX_SUMS = 10_000
"""Goods whose prices add up in more ways than this are taken to fit any amount."""


class Share(NamedTuple):
    """An amount that an action could take of the shop's refunds."""

    action: Action
    amount: Decimal


class RefundMatcher:
    """Matches one order's refunds to its actions."""

    def __init__(self, order: Order, actions: Sequence[Action]) -> None:
        self._order = order
        self._actions = {action.id: action for action in actions}
        self._refunds = shop_refunds(order, actions)

    def matched(self) -> list[Action]:
        for step in (self._by_id, self._by_lines):
            for refund in self._refunds:
                if refund.left:
                    step(refund)
        for refund in self._bare():
            self._by_amount([refund])
        self._by_amount(self._bare())
        for refund in self._bare():
            self._as_the_rest_of_a_short_payment(refund)
            self._for_want_of_room(refund)
        return [self._with_doubt(action) for action in self._actions.values()]

    def answered(self, action: Action, answer: RefundAnswer) -> Action:
        """The action once its doubt is settled."""
        refund = self._doubtful(action)
        assert refund
        if answer == "separate":
            return setting_apart(action, [refund.row.but(amount=refund.unseen[action.id])])
        if answer == "same":
            self._take_as_settled(action, refund)
        else:
            share = min(refund.left_for(action), _open(action))
            self._take(action, refund, share, share)
        return self._actions[action.id]

    def _by_id(self, refund: ShopRefund) -> None:
        row = refund.row
        for action in (each for each in self._actions.values() if names(row, each)):
            asked = {movement.id: movement.amount for movement in action.open_refunds}
            if action.id in (row.id, row.movement_id):
                meant = _settled_by(refund.left, action)
            else:
                meant = asked.get(row.movement_id or row.id, ZERO)
            self._take(action, refund, refund.left, max(meant, refund.left))

    def _by_lines(self, refund: ShopRefund) -> None:
        others, claims, covered = refund.units, [], []
        candidates = self._candidates([refund])
        for action in sorted(candidates, key=lambda a: self._open_units(a) != refund.units):
            if named := others if action.cancels_order else others & self._open_units(action):
                others = others - named
                claims.append(Share(action, self._planned_for(action, named, refund)))
                covered.append(named)
        if not claims:
            return
        shares = [claim.amount for claim in claims]
        shares += [worth(as_ordered(self._order), others, self._order.currency)] if others else []
        if not others or refund.left < total(shares):
            shares = share_out(refund.left, shares, self._order.currency)
        for (action, planned), named, share in zip(claims, covered, shares, strict=False):
            if share:
                self._take(action, refund, share, max(planned, share), named)

    def _planned_for(self, action: Action, named: Counter[str], refund: ShopRefund) -> Decimal:
        """How much of the action is settled by a refund of these units, whatever its amount."""
        if action.cancels_order:
            return refund.left if units(self._order.items) else _settled_by(refund.left, action)
        if named == self._open_units(action):
            return _settled_by(refund.left, action)
        return min(worth(action.plan.lines, named, self._order.currency), _open(action))

    def _by_amount(self, refunds: Sequence[ShopRefund]) -> None:
        amount = total(self._contested(refund) for refund in refunds)
        candidates = self._candidates(refunds)
        readings = [
            claims
            for claims in _combinations(candidates)
            if total(claim.amount for claim in claims) == amount
            and all(c.amount <= total(r.left_for(c.action) for r in refunds) for c in claims)
        ]
        # Readings come to the same if they are for the same goods, or for refunds that are made.
        distinct = {None if _is_made(claims) else _goods_of(claims) for claims in readings}
        if len(distinct) != 1:
            return
        if _is_made(readings[0]) or not self._fits_other_goods(amount, readings[0], candidates):
            for action, wanted in reversed(readings[0]):
                for refund in reversed(refunds):
                    if share := min(wanted, refund.left_for(action)):
                        self._take(action, refund, share, share)
                        wanted -= share

    def _fits_other_goods(
        self, amount: Decimal, reading: Sequence[Share], candidates: Sequence[Action]
    ) -> bool:
        """Whether the shop might as well have refunded something that was not asked for here."""
        order, asking = self._order, [claim.action for claim in reading]
        if any(a.facts.effect in (Effect.CANCEL_ORDER, Effect.MOVE_PAYMENT) for a in asking):
            return False
        same = units(line for action in asking for line in action.plan.lines)
        accounted = units(
            line
            for action in self._actions.values()
            if action in candidates or (action.sends_goods_back and not action.open_refunds)
            for line in action.plan.lines
        )
        prices = [
            line.part(1, order.currency).paid
            for line in paid_lines(order)
            if line.variant_id not in same
            for _ in range(min(line.quantity - accounted[line.variant_id], MAX_SUMS))
        ]
        if all(action.sends_goods_back for action in asking):
            has_shipping = any(action.plan.shipping for action in self._actions.values())
            prices.append(ZERO if has_shipping else order.shipping_charge)
            # A total that has fallen is no other reading if it is these goods that were taken off.
            prices += [order.overpaid] if lines_not_yet_recorded(order, asking) else []
        sums = _sums(prices, amount)
        claimed = (total(c.amount for c in claims) for claims in _combinations(candidates))
        return sums is None or any(amount - each in sums for each in (ZERO, *claimed))

    def _as_the_rest_of_a_short_payment(self, refund: ShopRefund) -> None:
        for action in () if self._candidates([refund]) else self._actions.values():
            if 0 < refund.left_for(action) == action.plan.shortfall:
                self._take(action, refund, action.plan.shortfall, ZERO)

    def _for_want_of_room(self, refund: ShopRefund) -> None:
        """Too little may be left of the payment for the refund to be a separate one."""
        candidates = self._candidates([refund])
        made = [m for action in self._actions.values() for m in action.made_off_record]
        charged = total(movement.amount for movement in made if movement.kind == "payment")
        if self._order.net_paid + charged <= 0:
            for action in candidates:
                if share := min(refund.left_for(action), _open(action)):
                    self._take(action, refund, share, share)
        elif len(candidates) == 1 and _is_made([Share(candidates[0], ZERO)]):
            action = candidates[0]
            is_last = not any(each.left_for(action) for each in self._bare() if each is not refund)
            if self._order.net_paid + total(movement.net for movement in made) < 0 and is_last:
                self._take_as_settled(action, refund)

    def _take_as_settled(self, action: Action, refund: ShopRefund) -> None:
        """A sum of refunds, or a refund that another action may share, gives no more than asked."""
        amount = refund.left_for(action)
        if refund.row.id == SUMMED or len(self._candidates([refund])) > 1:
            amount = min(amount, _open(action))
        self._take(action, refund, amount, max(amount, _settled_by(amount, action)))

    def _with_doubt(self, action: Action) -> Action:
        """While the goods are in the post nothing is to be paid, so the question can wait."""
        refund = self._doubtful(action) if action.is_to_do or action.applied_at else None
        doubt = refund and refund.row.but(amount=refund.left_for(action))
        return action if doubt == action.doubt else action.but(doubt=doubt)

    def _doubtful(self, action: Action) -> ShopRefund | None:
        """Staff are asked about one at a time, beginning with the nearest in amount."""
        return min(
            (each for each in self._bare() if action.open_refunds and each.left_for(action)),
            key=lambda each: abs(each.left_for(action) - _open(action)),
            default=None,
        )

    def _take(
        self,
        action: Action,
        refund: ShopRefund,
        amount: Decimal,
        instead_of: Decimal,
        named: Counter[str] | None = None,
    ) -> None:
        current = self._actions[action.id]
        self._actions[action.id] = settled(current, refund.row, amount, instead_of, named)
        refund.left -= amount
        refund.units = refund.units - (named or Counter())

    def _bare(self) -> list[ShopRefund]:
        """Those that are left, and that say nothing of what they are for."""
        return [refund for refund in self._refunds if refund.left and not refund.units]

    def _candidates(self, refunds: Sequence[ShopRefund]) -> list[Action]:
        """The actions that these may be for. Those that have got furthest come first."""
        found = (
            action
            for action in self._actions.values()
            if action.open_refunds and any(refund.left_for(action) for refund in refunds)
        )
        return sorted(found, key=lambda action: (bool(action.due), not action.is_to_do))

    def _contested(self, refund: ShopRefund) -> Decimal:
        return max((refund.left_for(each) for each in self._candidates([refund])), default=ZERO)

    def _open_units(self, action: Action) -> Counter[str]:
        """A refund that is split between two methods may name the same units twice."""
        paid = (self._order.units_named_by(movement) for movement in action.movements)
        return units(action.plan.lines) - sum(paid, Counter()) or units(action.plan.lines)


def _open(action: Action) -> Decimal:
    return total(movement.amount for movement in action.open_refunds)


def _parts(action: Action) -> set[Decimal]:
    """What the shop may have paid at one go: a movement, or all that was asked for at the time."""
    amounts = [movement.amount for movement in sorted(action.open_refunds, key=action.is_due)]
    return {*amounts, *accumulate(amounts)}


def _settled_by(amount: Decimal, action: Action) -> Decimal:
    """How much a refund that is known to be the action's does away with.

    What came to be owed after the action was marked as done is left out.
    """
    if amount in _parts(action):
        return amount
    return sum_of(action.made_off_record, "refund") or _open(action)


def _is_made(claims: Iterable[Share]) -> bool:
    """The shop has said that it paid these, so its record can be expected to show them."""
    return all(claim.action.is_carried_out_by_shop and not claim.action.due for claim in claims)


def _goods_of(claims: Iterable[Share]) -> frozenset[tuple[str, int]]:
    return frozenset(units(line for claim in claims for line in claim.action.plan.lines).items())


def _combinations(actions: Sequence[Action]) -> Iterator[tuple[Share, ...]]:
    """Any of the actions together, or a part of one."""
    whole = [Share(action, _open(action)) for action in actions]
    sizes = range(1, len(whole) + 1) if len(whole) <= MAX_COMBINED else (1, len(whole))
    for size in sizes:
        yield from combinations(whole, size)
    for action in actions:
        yield from ((Share(action, part),) for part in _parts(action) - {_open(action)})


def _sums(prices: Iterable[Decimal], limit: Decimal) -> set[Decimal] | None:
    """All that one or more of the prices add up to. `None` if there are too many."""
    sums: set[Decimal] = set()
    for price in filter(None, prices):
        sums |= {each + price for each in (ZERO, *sums) if each + price <= limit}
        if len(sums) > MAX_SUMS:
            return None
    return sums
