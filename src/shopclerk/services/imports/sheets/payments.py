"""How much of an order in a sheet was paid. What its rows do not tell is unknown, and not zero."""

from decimal import Decimal

from shopclerk.models.money import ZERO
from shopclerk.services.imports import statuses
from shopclerk.services.imports.sheets.amount_columns import how_counted, readings_of
from shopclerk.services.imports.sheets.rows import OrderRows
from shopclerk.services.imports.statuses import ROUNDING
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary


class SheetPayment:
    """Works out what was paid for one order from its rows."""

    def __init__(
        self, order: OrderRows, assumed: set[str], due: Decimal | None, state: str | None
    ) -> None:
        """`due` is the order's total, and `state` what its payment status means."""
        self._order = order
        self._assumed = assumed
        self._due = due
        self._state = state
        self.refunded = abs(self._amount("refunded") or ZERO)

    def paid(self, said: str, stage: str) -> Decimal | None:
        """Before any refund. `said` is the stage that the status names, which dates may be past."""
        state, stated = self._state, self._amount("paid")
        balance = self._amount("outstanding")
        if state == "unpaid":
            is_part = any(self._is_part_of_total(each) for each in (stated, balance) if each)
            return None if is_part else ZERO
        if state is None and said == "unpaid" and not self.refunded:
            return ZERO
        if stated is not None and (stated or self.refunded or state != "paid"):
            return self._before_refunds(stated)
        if state == "partly_paid" and not (balance and balance > 0):
            return None
        if balance is not None and self._due is not None and (state or stage != "cancelled"):
            return self._less_balance(self._due, balance)
        return self._due if state or self.refunded else self._by_status(said, stage)

    def _amount(self, name: str) -> Decimal | None:
        readings = readings_of(self._order.rows, name) if name in self._order.cells else []
        if len(readings) > 1 and name != "outstanding":
            if name == "paid" and self._due in readings:
                return self._due
            self._assumed.add(how_counted(name, readings))
        return readings[0] if readings else None

    def _is_part_of_total(self, amount: Decimal) -> bool:
        return self._due is not None and ROUNDING < amount < self._due - ROUNDING

    def _before_refunds(self, stated: Decimal) -> Decimal:
        """Marketplaces give what is left of the payment after its refunds."""
        if self.refunded and (stated < self.refunded or stated + self.refunded == self._due):
            self._assumed.add("paid_is_net")
            return stated + self.refunded
        return stated

    def _less_balance(self, due: Decimal, balance: Decimal) -> Decimal | None:
        if self._state == "partly_paid":
            return max(due - balance, ZERO)
        if balance <= ROUNDING or balance == self.refunded:
            return due
        if balance < due or self._state is None:
            return max(due - balance, ZERO)
        # An order that was paid elsewhere, and only marked so, has no payment to lower its balance.
        if {"paid_at", "payment_method"}.isdisjoint(self._order.cells):
            self._assumed.add("marked_paid")
            return due
        return None

    def _by_status(self, said: str, stage: str) -> Decimal | None:
        """For rows that say nothing about the payment itself."""
        order = self._order
        method = order.cells.get("payment_method", "")
        is_on_delivery = lookup_key(method) in vocabulary().cash_on_delivery
        in_status = order.context.payment_statuses.get(lookup_key(order.cells.get("status", "")))
        if is_on_delivery and not statuses.is_paid_by(stage, method):
            return ZERO
        if order.times.get("paid_at") or (in_status == "paid" and said == "confirmed"):
            return self._due
        if stage == "pending" and in_status == "unpaid":
            return ZERO
        is_blank = any(row.table.tells_payment for row in order.rows)
        if (
            is_blank
            or self._due is None
            or not (is_on_delivery or statuses.is_paid_by(said, method))
        ):
            return None
        self._assumed.add("paid_by_status")
        return self._due
