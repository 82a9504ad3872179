"""How an order stands: the shop's own record of it, with Shopclerk's decisions laid on top.

The two are stored apart, so no import can undo a decision. The shop's record may come to show a
decision too, and then it must count once. Each action's baseline tells which is the case.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from shopclerk.models.actions import Action, PaidLine, PlanLine, RecordAtConfirmation, Stage
from shopclerk.models.money import ZERO, total
from shopclerk.models.proposals import RefundAnswer
from shopclerk.models.requests import Effect, StatusChange
from shopclerk.models.shop import Customer, Order, OrderStatus, Payment, Shipment, sum_of
from shopclerk.services.orders.line_values import (
    as_ordered,
    lines_not_yet_recorded,
    paid_lines,
    replaced,
    swapped,
    units,
    with_refunded_units,
    without,
    worth,
)
from shopclerk.services.orders.payouts import affordable
from shopclerk.services.orders.reconciliation import reconciled
from shopclerk.services.orders.refund_matching import RefundMatcher
from shopclerk.services.orders.shop_refunds import shop_refunds, unmatched

FULFILMENT = (
    OrderStatus.PENDING,
    OrderStatus.CONFIRMED,
    OrderStatus.SHIPPED,
    OrderStatus.OUT_FOR_DELIVERY,
    OrderStatus.DELIVERED,
)
HAS_LEFT = FULFILMENT[2:]
ON_ITS_WAY_BACK = (OrderStatus.RETURN_REQUESTED, OrderStatus.EXCHANGE_REQUESTED)
CLOSED = (OrderStatus.CANCELLED, OrderStatus.REFUNDED)


@dataclass(frozen=True)
class CurrentOrder:
    """The shop's record of an order, with its confirmed actions applied."""

    shop_order: Order
    actions: tuple[Action, ...]
    """The confirmed ones, oldest first, as the shop's record bears them out."""

    @classmethod
    def of(cls, shop_order: Order, actions: Iterable[Action]) -> "CurrentOrder":
        confirmed = tuple(a for a in actions if a.order_id == shop_order.id and a.counts)
        stored = cls(with_refunded_units(shop_order), confirmed)
        if not confirmed:
            return stored
        return cls(stored.shop_order, reconciled(stored.shop_order, confirmed, stored.overtook))

    def with_action(self, action: Action) -> "CurrentOrder":
        return CurrentOrder.of(
            self.shop_order, (action if a.id == action.id else a for a in self.actions)
        )

    def action(self, stored: Action) -> Action:
        """The same action, matched to the shop's record. This is what is stored."""
        return next((each for each in self.actions if each.id == stored.id), stored)

    def payable(self, stored: Action) -> Action:
        """The same again, cut to what is left of the payment. This is what is shown."""
        return self._affordable.get(stored.id, stored)

    def answered(self, action: Action, answer: RefundAnswer) -> "CurrentOrder":
        settled = RefundMatcher(self.shop_order, self._approved).answered(
            self.action(action), answer
        )
        return self.with_action(settled)

    def unmatched_refunds(self, action: Action) -> list[Payment]:
        return unmatched(shop_refunds(self.shop_order, self.actions), action)

    @cached_property
    def order(self) -> Order:
        order = self._fulfilled
        for action in self._applied:
            if action.cancels_order and not self.overtook(action):
                order = order.but(status=OrderStatus.CANCELLED)
            if action.plan.address and not action.baseline.address_has_changed:
                order = order.but(address=action.plan.address)
        for action, line in self._goods_moved:
            if action.applied_at:
                order = order.but(items=swapped(order.items, line))
        made = (m for a in self._affordable.values() if not a.doubt for m in a.made_off_record)
        on_record = (row for row in order.payments if row.amount or not row.amount_failed)
        order = order.but(payments=(*on_record, *(movement.as_payment() for movement in made)))
        return order.but(status=self._status(order))

    @cached_property
    def held_lines(self) -> tuple[PaidLine, ...]:
        """The order's goods, less those that are being sent back."""
        held = paid_lines(self.shop_order)
        for action, line in self._goods_moved:
            held = without(held, line)
            if line.replacement and action.applied_at:
                held.append(replaced(line, line.replacement))
        return tuple(held)

    @property
    def under_way(self) -> list[Action]:
        return [action for action in self.actions if action.stage is not Stage.DONE]

    @property
    def owes_replacement(self) -> bool:
        """A replacement is not among the held lines until its exchange is done."""
        return any(
            a.replaces_goods and a.sends_goods_back and not a.applied_at for a in self.under_way
        )

    @property
    def has_left(self) -> bool:
        """A shop's status can lag behind its parcel."""
        order = self.shop_order
        is_moving = order.shipped_at or any(shipment.checkpoints for shipment in order.shipments)
        return bool(is_moving) or self._fulfilled.status in (*HAS_LEFT, *ON_ITS_WAY_BACK)

    @cached_property
    def committed(self) -> tuple[Payment, ...]:
        """Every movement so far, and the refunds that are promised but not yet made."""
        actions = self._affordable.values()
        return (
            *self.order.payments,
            *(m for action in actions if action.doubt for m in action.made_off_record),
            *(m for action in actions for m in action.due if m.kind == "refund"),
        )

    @property
    def owed(self) -> Decimal:
        """The refunds on the to-do, and what the customer has paid beyond the order's total."""
        actions = self._affordable.values()
        to_do = sum_of((m for a in actions if a.is_to_do and not a.doubt for m in a.due), "refund")
        return to_do + self.overpaid

    @property
    def overpaid(self) -> Decimal:
        """What was paid beyond the order's total, and no refund or change has made up for."""
        order = self.shop_order
        if order.grand_total is None:
            return ZERO
        # A return makes up for it too, if the shop has taken those very goods off the order.
        changes = total(
            action.plan.refund
            for action in self.actions
            if not action.refunds_goods
            or (action.open_refunds and not lines_not_yet_recorded(order, [action]))
        )
        return min(max(order.overpaid - changes - self._bare_refunds, ZERO), self.refundable)

    @property
    def has_unexplained_refund(self) -> bool:
        """Whether the shop has given money back for something, and nobody here knows what."""
        order = self.shop_order
        named = sum(
            (order.units_named_by(row) for row in order.payments if row.amount), Counter[str]()
        )
        ordered = as_ordered(order)
        others = worth(ordered, units(ordered) - units(order.items) - named, order.currency)
        return self._bare_refunds > others + order.overpaid

    @property
    def refundable(self) -> Decimal:
        return max(total(payment.net for payment in self.committed), ZERO)

    def refunded(self, payments: Sequence[Payment]) -> Decimal:
        """Moving a payment to another method gives nothing back, so it does not count."""
        refunds = sum_of(payments, "refund")
        moves = [a for a in self.actions if a.facts.effect is Effect.MOVE_PAYMENT and a.applied_at]
        if moves:
            # A shop that rewrites the payment shows no second charge, and so no refund either.
            recharged = sum_of(payments, "payment") - sum_of(moves[0].baseline.payments, "payment")
            refunds -= min(total(a.plan.refund for a in moves), max(recharged, ZERO))
        return max(refunds, ZERO)

    def baseline(self) -> RecordAtConfirmation:
        order = self.shop_order
        return RecordAtConfirmation(
            status=order.status,
            had_left=self.has_left,
            address=order.address,
            items=order.items,
            payments=order.payments,
        )

    def overtook(self, action: Action) -> bool:
        """Whether the parcel has left since the action was confirmed."""
        is_off = self.shop_order.status is OrderStatus.CANCELLED
        return self.has_left and not (action.baseline.had_left or is_off)

    @property
    def _applied(self) -> list[Action]:
        applied = [(action.applied_at, action) for action in self.actions if action.applied_at]
        return [action for _, action in sorted(applied, key=lambda pair: pair[0])]

    @cached_property
    def _fulfilled(self) -> Order:
        """The shop's record, with how far staff have said that the order has got."""
        order = self.shop_order
        for action in self._applied:
            if update := action.request.status_change:
                order = self._update_status(order, action, update)
        return order

    @cached_property
    def _goods_moved(self) -> list[tuple[Action, PlanLine]]:
        def moves_goods(action: Action) -> bool:
            is_changed = action.replaces_goods and action.applied_at is not None
            return is_changed or action.sends_goods_back

        return lines_not_yet_recorded(self.shop_order, filter(moves_goods, self.actions))

    def _update_status(self, order: Order, action: Action, update: StatusChange) -> Order:
        known = [shipment.tracking_number for shipment in order.shipments]
        if update.tracking_number and update.tracking_number not in known:
            shipment = Shipment(tracking_number=update.tracking_number, carrier=update.carrier)
            order = order.but(shipments=(*order.shipments, shipment))
        shops = self.shop_order.status
        shop_is_further = shops not in FULFILMENT[: FULFILMENT.index(update.status)]
        if shops != action.baseline.status and shop_is_further:
            return order
        if update.status is OrderStatus.SHIPPED:
            order = order.but(shipped_at=order.shipped_at or action.applied_at)
        if update.status is OrderStatus.DELIVERED:
            order = order.but(delivered_at=order.delivered_at or action.applied_at)
        return order.but(status=update.status)

    def _status(self, order: Order) -> OrderStatus:
        status = order.status
        returns = [action for action in self._approved if action.sends_goods_back]
        if not returns or status in CLOSED:
            return status
        if unfinished := [action for action in returns if action.stage is not Stage.DONE]:
            is_return = unfinished[-1].refunds_goods
            return OrderStatus.RETURN_REQUESTED if is_return else OrderStatus.EXCHANGE_REQUESTED
        is_open = self.under_way or order.pending_refunds or any(a.doubt for a in returns)
        if not (self.held_lines or is_open) and sum_of(order.payments, "refund"):
            return OrderStatus.REFUNDED
        return OrderStatus.DELIVERED if status in ON_ITS_WAY_BACK else status

    @property
    def _approved(self) -> list[Action]:
        return [action for action in self.actions if action.stage is not Stage.AWAITING_APPROVAL]

    @cached_property
    def _affordable(self) -> dict[str, Action]:
        return affordable(self.shop_order, self.actions)

    @property
    def _bare_refunds(self) -> Decimal:
        """Those of the shop's that name no items and are no action's."""
        return total(r.left for r in shop_refunds(self.shop_order, self.actions) if not r.units)


def current_customer(
    shop_customer: Customer, ledger: Iterable[Action], *, hold: bool = False
) -> Customer:
    """With `hold`, gift cards are also reduced by charges that are confirmed but not yet made."""
    address, balances = shop_customer.address, shop_customer.balances
    for action in ledger:
        is_current = action.applied_at and not action.baseline.address_has_changed
        if action.facts.effect is Effect.SET_DEFAULT_ADDRESS and is_current:
            address = action.plan.address
        for movement in action.movements:
            if (card := movement.method_id) is None or card not in balances:
                continue
            is_held = hold and movement.kind == "payment"
            is_made = action.applied_at and not movement.is_late
            if card in action.baseline.balances if is_made else is_held:
                balances[card] -= movement.net
    methods = tuple(
        method.but(balance=max(balances[method.id], ZERO)) if method.id in balances else method
        for method in shop_customer.payment_methods
    )
    return shop_customer.but(address=address, payment_methods=methods)
