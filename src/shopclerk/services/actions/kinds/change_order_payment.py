"""Charges another of the customer's payment methods, and refunds those that paid."""

from shopclerk.models.actions import Plan
from shopclerk.models.money import total
from shopclerk.models.requests import ChangeOrderPayment
from shopclerk.models.rules import Rule
from shopclerk.services.actions import changes, payments
from shopclerk.services.actions.context import OrderContext
from shopclerk.services.actions.kinds.protocol import ActionKind


class ChangeOrderPaymentKind(ActionKind[OrderContext, ChangeOrderPayment]):
    def check(self, context: OrderContext) -> None:
        changes.require_changeable(context, ChangeOrderPayment.facts)

    def plan(self, context: OrderContext, request: ChangeOrderPayment) -> Plan:
        method_id, amount = request.payment_method_id, context.current_order.refundable
        context.require(Rule.NOTHING_PAID, amount > 0)
        refunds = [part for part in payments.refund(context, amount) if part.method_id != method_id]
        context.require(Rule.NO_CHANGE, bool(refunds), "other_method")
        charge = payments.charge(context, total(part.amount for part in refunds), method_id)
        return Plan(movements=(charge, *refunds))
