"""What a return comes to once its goods are back. Nothing here writes."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from shopclerk.models.actions import Action
from shopclerk.models.errors import BadInput
from shopclerk.models.money import ZERO, rounded
from shopclerk.models.shop_rules import Rules
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.services.orders.line_values import take, units
from shopclerk.services.orders.movements import up_to, with_movements


def can_be_reduced(action: Action) -> bool:
    is_refunded = action.applied_at or any(each.is_on_record for each in action.movements)
    return action.refunds_goods and not is_refunded


def received(
    action: Action,
    current: CurrentOrder,
    rules: Rules,
    variant_ids: Sequence[str] | None,
    deduction: Decimal,
) -> Action:
    """The units that are accepted decide the delivery charge, and the deduction comes off last."""
    plan, currency = action.plan, str(action.plan.currency)
    accepted = units(plan.lines) if variant_ids is None else Counter(variant_ids)
    is_reduced = accepted != units(plan.lines) or deduction
    if not can_be_reduced(action):
        if is_reduced:
            raise BadInput("Only a return that has not been refunded yet can be reduced.")
        return action
    if not accepted or accepted - units(plan.lines):
        raise BadInput("Accept at least one unit, and only units that are part of this return.")
    if deduction != rounded(deduction, currency):
        raise BadInput(f"The deduction has more decimal places than {currency} does.")

    lines = [line for id_, n in accepted.items() for line in take(plan.lines, id_, n, currency)]
    action = action.but(plan=plan.but(lines=tuple(lines)))
    if rules.refund_shipping == "whole_order" and plan.movements:
        shipping = _shipping(action, current.with_action(action))
        action = action.but(plan=action.plan.but(shipping=shipping))
    action = _refunding(action, action.plan.worth)
    if not deduction:
        return action
    payable = current.with_action(action).payable(action).plan.refund
    if deduction > payable:
        raise BadInput(f"The deduction is more than the refund of {payable} {currency}.")
    return _refunding(action.but(plan=action.plan.but(deduction=deduction)), payable - deduction)


def _shipping(action: Action, current: CurrentOrder) -> Decimal:
    """Outbound shipping goes with the parcel that completes the order, whichever that is."""
    others = [a for a in current.actions if a.id != action.id and a.sends_goods_back]
    keeps_goods = current.held_lines or current.owes_replacement
    is_last = all(other.goods_are_back and not other.plan.shipping for other in others)
    return current.order.shipping_charge if is_last and not keeps_goods else ZERO


def _refunding(action: Action, amount: Decimal) -> Action:
    """Any increase goes to the last method. The ledger sends on what that has no room for."""
    if not action.movements:
        return action
    *first, last = action.movements
    return with_movements(action, up_to(amount, (*first, last.but(amount=amount))))
