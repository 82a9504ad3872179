"""Sets the address for a customer's future orders."""

from shopclerk.models.actions import Plan
from shopclerk.models.requests import ChangeDefaultAddress
from shopclerk.services.actions.context import RuleContext
from shopclerk.services.actions.kinds.protocol import ActionKind


class ChangeDefaultAddressKind(ActionKind[RuleContext, ChangeDefaultAddress]):
    def check(self, context: RuleContext) -> None:
        """No order stands in its way."""

    def plan(self, context: RuleContext, request: ChangeDefaultAddress) -> Plan:
        return Plan(address=request.address)
