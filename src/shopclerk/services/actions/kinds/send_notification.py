"""Sends the customer an e-mail that staff have written."""

from shopclerk.models.actions import Plan
from shopclerk.models.requests import SendNotification
from shopclerk.models.rules import Rule
from shopclerk.services.actions.context import RuleContext
from shopclerk.services.actions.kinds.protocol import ActionKind


class SendNotificationKind(ActionKind[RuleContext, SendNotification]):
    def check(self, context: RuleContext) -> None:
        """Staff may write about an order in any state."""

    def plan(self, context: RuleContext, request: SendNotification) -> Plan:
        context.require(Rule.NO_EMAIL_ADDRESS, context.email is not None, "nothing")
        return Plan(recipient=context.email)
