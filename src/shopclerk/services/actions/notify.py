"""The e-mails, webhooks and alerts about an action, each in its reader's language.

Their ids are stable, so a repeat is known.
"""

from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import Connection

from shopclerk.models.actions import Action, Stage
from shopclerk.models.money import Amount
from shopclerk.models.proposals import Proposal, RefundQuestion
from shopclerk.models.shop import sum_of
from shopclerk.services.actions import descriptions
from shopclerk.services.actions.kinds import KINDS
from shopclerk.services.notifications.alerts import Alerts
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.settings import ShopConfig
from shopclerk.text.translator import Translator

WHY_HELD = {
    "approval_above": "The order's refunds are above the approval limit",
    "delivery_date_unknown": "The delivery date is unknown",
    "payment_unknown": "What was paid is unknown",
    "earlier_refund": "The shop has made a refund that names no items, and it may be for these",
}


@dataclass(frozen=True)
class ActionNotifier:
    connection: Connection
    config: ShopConfig
    outbox: Outbox
    alerts: Alerts

    @property
    def staff_translator(self) -> Translator:
        """The desk is in English, whichever languages the shop's customers read."""
        return Translator(self.config.shop.but(languages=("en",)))

    def to_customer(self, action: Action, recipient: str) -> bool:
        """False when there is no mail server."""
        if email := action.request.written_email:
            subject, body = email
        else:
            translator = Translator(self.config.shop, action.language)
            about = "order" if action.order_id else "account"
            subject = translator.say(f"mail.{about}_subject", order=action.order_id)
            paragraphs = [
                descriptions.outcome(action, self.config.rules, translator),
                descriptions.details(action, translator) if action.counts else "",
                translator.say("mail.signature"),
            ]
            body = "\n\n".join(filter(None, paragraphs))
        mail_id = f"{_event_id(action)}-mail"
        return self.outbox.mail(self.connection, mail_id, action.id, recipient, subject, body)

    def to_shop(self, action: Action, question: RefundQuestion | None, event: str | None) -> None:
        """A to-do is e-mailed to staff only when no webhook carries it to the shop's backend."""
        report = descriptions.as_proposal(action, self.config).but(question=question)
        data = _for_backend(report, action).model_dump(mode="json")
        kind = f"action.{event or action.stage}"
        self.outbox.webhook(self.connection, _event_id(action), action.id, kind, data)
        if question:
            self.ask(action, question)
        elif action.stage is Stage.AWAITING_APPROVAL:
            self._mail_staff("Approval needed", action, report)
        elif action.stage is Stage.REQUESTED and not self.outbox.sends_webhooks:
            self._mail_staff("To do", action, report)

    def ask(self, action: Action, question: RefundQuestion) -> None:
        readings = (f"- {reading.text}" for reading in question.readings)
        self.alerts.notify(
            self.connection,
            f"{action.id}-question-{question.id}",
            "action.question",
            action.id,
            f"Question: {action.label}",
            details="\n".join([question.text, *readings]),
            data={"question": question.model_dump(mode="json")},
            stays=False,
        )

    def paid_short(self, action: Action) -> None:
        plan = action.plan
        text = (
            f"The shop has refunded {self._money(action, plan.refund)} on order {action.order_id}, "
            f"which is {self._money(action, plan.shortfall)} less than was due."
        )
        alert_id = f"{action.id}-short-{plan.refund}"
        self.alerts.notify(self.connection, alert_id, "action.short", action.id, text)

    def owed_again(self, action: Action, amount: Decimal) -> None:
        """Without webhooks, the to-do's own e-mail says as much."""
        text = (
            f"{self._money(action, amount)} is owed on order {action.order_id} after all. "
            "A refund has failed or was deleted, or a payment has come in since."
        )
        alert_id, mails = f"{action.id}-owed-{action.revision}", self.outbox.sends_webhooks
        self.alerts.notify(
            self.connection, alert_id, "action.owed_again", action.id, text, mails=mails
        )

    def _mail_staff(self, need: str, action: Action, report: Proposal) -> None:
        items = [
            " → ".join(map(self.staff_translator.show, filter(None, (line, line.replacement))))
            for line in action.plan.lines
        ]
        money = [
            f"{'Refund' if movement.kind == 'refund' else 'Charge'} "
            f"{self._money(action, movement.amount)}, under the id {movement.id}"
            for movement in report.movements
        ]
        lines = (*items, action.plan.address, *money, *KINDS[action.kind].details(action.request))
        listed = "\n".join(f"- {each}" for each in lines if each)
        body = "\n\n".join(filter(None, [_news(action), listed]))
        subject = f"{need}: {action.label}"
        self.alerts.mail(self.connection, _event_id(action), action.id, subject, body)

    def _money(self, action: Action, amount: Decimal) -> str:
        return self.staff_translator.show(Amount(amount, str(action.plan.currency)))


def _event_id(action: Action) -> str:
    return "-".join(map(str, filter(None, [action.id, action.stage, action.revision])))


def _news(action: Action) -> str:
    """What has just happened, for staff."""
    if action.stage is Stage.AWAITING_APPROVAL:
        return " ".join(f"{WHY_HELD[rule]}." for rule in action.plan.held_by)
    if action.resumes_at:
        return "This was done, but a refund has failed or was deleted, or a payment has come in."
    if action.revision:
        return "The amount has been worked out again. This is what is left to do."
    if action.goods_are_back:
        return f"The goods of return {action.reference} have been received."
    return "It has been approved." if action.plan.held_by else "It has been confirmed."


def _for_backend(report: Proposal, action: Action) -> Proposal:
    """A backend that pays what Shopclerk has applied is not asked for what it has paid already."""
    if action.plan.applied_by == "shop":
        return report
    paid = {movement.id for movement in action.movements if movement.is_on_record}
    movements = tuple(movement for movement in report.movements if movement.id not in paid)
    return report.but(
        movements=movements, refund=sum_of(movements, "refund"), charge=sum_of(movements, "payment")
    )
