"""Keeps an order's refunds within what was paid, in all and by each payment method."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from shopclerk.models.actions import Action, Movement
from shopclerk.models.money import ZERO
from shopclerk.models.requests import SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Order, Payment
from shopclerk.services.orders.movements import up_to, with_movements


class RemainingPayments:
    """What is left of an order's payments."""

    def __init__(self, payments: Sequence[Payment]) -> None:
        self._total = ZERO
        self._by_method: dict[str | None, Decimal] = defaultdict(Decimal)
        for payment in payments:
            self.book(payment)

    def book(self, payment: Payment) -> None:
        self._total += payment.net
        self._by_method[payment.method_id] += payment.net

    def take(self, movement: Movement, *, reroute: bool) -> Sequence[Movement]:
        """As much of a refund as is left. `reroute` sends on what its method has no room for."""
        parts: Sequence[Movement] = [movement]
        if movement.kind == "refund":
            parts = up_to(
                min(movement.amount, self._total), self._ways(movement) if reroute else parts
            )
        for part in parts:
            self.book(part)
        return parts

    def _ways(self, movement: Movement) -> list[Movement]:
        others = [method for method in reversed(self._by_method) if method != movement.method_id]
        return [
            movement.but(amount=self._by_method[movement.method_id]),
            *(movement.but(id=None, method_id=m, amount=self._by_method[m]) for m in others),
        ]


def affordable(order: Order, actions: Sequence[Action]) -> dict[str, Action]:
    """Each action by its id, with only the refunds that there is room for.

    What is made comes first, then the to-dos, and last what waits for goods or approval.
    """
    room = RemainingPayments(order.payments)
    fitted: dict[str | None, Sequence[Movement]] = {}
    for action in actions:
        fitted |= {m.id: room.take(m, reroute=False) for m in action.made_off_record}
    for action in sorted(actions, key=lambda action: not action.is_to_do):
        fitted |= {m.id: room.take(m, reroute=not _is_chosen(action, m)) for m in action.due}
    return {
        action.id: with_movements(
            action, (part for m in action.movements for part in fitted.get(m.id, [m]))
        )
        for action in actions
    }


def _is_chosen(action: Action, movement: Movement) -> bool:
    """Whether the customer asked for a method that may get more than it paid."""
    asked_for = getattr(action.request, "payment_method_id", None)
    return movement.method_id == asked_for is not None and (
        isinstance(action.request, SwapItems)
        or action.plan.method_kinds.get(asked_for) == "gift_card"
        or Rule.REFUND_DESTINATION in action.plan.waived
    )
