"""What staff must be told of when the shop's record of an order changes."""

from collections.abc import Iterator
from typing import NamedTuple

from shopclerk.models.money import total
from shopclerk.models.shop import OrderStatus, rows_of, sum_of
from shopclerk.services.orders.ledger import HAS_LEFT, CurrentOrder


class OrderAlert(NamedTuple):
    """One thing for staff to look at. The same matter always has the same id."""

    id: str
    kind: str
    text: str


def order_alerts(
    was: CurrentOrder, now: CurrentOrder, *, is_reopened: bool
) -> Iterator[OrderAlert]:
    """An action that `is_reopened` has told staff of the refund that it lost."""
    old, order = was.shop_order, now.shop_order
    cancellations = (action for action in now.actions if action.cancels_order)
    has_left = old.status is OrderStatus.CANCELLED and order.status in HAS_LEFT
    if has_left or any(now.overtook(each) and not was.overtook(each) for each in cancellations):
        yield OrderAlert(
            f"shipped-after-cancellation-{order.id}",
            "order.shipped_after_cancellation",
            f"Order {order.id} has shipped although it was cancelled.",
        )

    failed_before, failed = (
        total(row.amount_failed for row in rows_of(each.payments, "refund"))
        for each in (old, order)
    )
    is_netted = sum_of(order.payments, "payment") < sum_of(old.payments, "payment")
    gone = sum_of(old.payments, "refund") - sum_of(order.payments, "refund")
    if (lost := max(failed - failed_before, 0 if is_netted else gone)) > 0 and not is_reopened:
        yield OrderAlert(
            f"refund-failed-{order.id}-{failed}-{lost}",
            "order.refund_failed",
            f"A refund of {lost} {order.currency} on order {order.id} has failed or was deleted.",
        )

    if order.overpaid > old.overpaid and now.overpaid:
        yield OrderAlert(
            f"overpaid-{order.id}-{order.overpaid}",
            "order.overpaid",
            f"Order {order.id} now comes to less than was paid for it. "
            f"The customer is owed {now.overpaid} {order.currency}.",
        )
