"""Where the money of an action comes from, and where it goes."""

from decimal import Decimal

from shopclerk.models.actions import Movement
from shopclerk.models.money import ZERO
from shopclerk.models.rules import Rule
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.orders.movements import up_to


def paid_by_method(context: OrderContext) -> dict[str | None, Decimal]:
    """What each method is still out of pocket for the order, the one charged last first."""
    net = {
        p.method_id: ZERO for p in reversed(context.current_order.committed) if p.kind == "payment"
    }
    for payment in context.current_order.committed:
        if payment.method_id in net:
            net[payment.method_id] += payment.net
    return {method_id: amount for method_id, amount in net.items() if amount > 0}


def refund(
    context: OrderContext,
    amount: Decimal,
    method_id: str | None = None,
    *,
    to_any_own: bool = False,
) -> tuple[Movement, ...]:
    """Never more than is left of what was paid.

    No method gets back more than it paid, except a gift card that the customer asks for, or with
    `to_any_own` any method of theirs.
    """
    amount = min(amount, context.current_order.refundable)
    paid = paid_by_method(context)
    method = context.methods.get(method_id)
    # What was paid only in gift cards does not become cash this way.
    to_any_own &= not all(
        id_ in context.methods and context.methods[id_].is_gift_card for id_ in paid
    )
    takes_all = method is not None and (
        context.is_in_shop_currency if method.is_gift_card else to_any_own
    )
    if method_id and method_id not in paid:
        context.require(Rule.OWN_PAYMENT_METHOD, method is not None, "other_method")
        context.require(Rule.REFUND_DESTINATION, takes_all, "original_method")
    if takes_all or (method_id and method_id not in paid):
        paid = {method_id: amount}
    chosen_first = sorted(paid, key=lambda method: method != method_id)
    room = (Movement(kind="refund", amount=paid[m], method_id=m) for m in chosen_first)
    return up_to(amount, room)


def charge(context: OrderContext, amount: Decimal, method_id: str | None) -> Movement:
    """To the method that the order was paid with, unless another is named."""
    paid = paid_by_method(context)
    method_id = method_id or next(iter(paid), None)
    is_own = method_id in paid or method_id in context.methods
    context.require(Rule.OWN_PAYMENT_METHOD, is_own or method_id is None, "other_method")
    if (method := context.methods.get(method_id)) and method.is_gift_card:
        balance = (method.balance or ZERO) if context.is_in_shop_currency else ZERO
        context.require(
            Rule.GIFT_CARD_BALANCE,
            balance >= amount,
            "other_method",
            balance=context.amount(balance),
            amount=context.amount(amount),
        )
    return Movement(kind="payment", amount=amount, method_id=method_id)
