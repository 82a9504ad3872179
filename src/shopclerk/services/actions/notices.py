"""The e-mails about an action, each in its reader's language."""

from shopclerk.models.action import Action, Proposal, Stage
from shopclerk.models.money import Amount
from shopclerk.models.requests import SendNotification
from shopclerk.models.rules import Rules
from shopclerk.services.actions import describing
from shopclerk.wording import Wording

WHY_HELD = {
    "approval_above": "The order's refunds are above the approval limit",
    "delivery_date_unknown": "The delivery date is unknown",
    "payment_unknown": "What was paid is unknown",
    "earlier_refund": "The shop has made a refund that names no items, and it may be for these",
}


def to_customer(action: Action, rules: Rules, wording: Wording) -> tuple[str, str]:
    """The subject and the body."""
    if isinstance(action.request, SendNotification):
        return action.request.subject, action.request.message
    about = "order" if action.order_id else "account"
    paragraphs = [
        describing.outcome(action, rules, wording),
        describing.details(action, wording) if action.counts else "",
        wording.say("mail.signature"),
    ]
    subject = wording.say(f"mail.{about}_subject", order=action.order_id)
    return subject, "\n\n".join(filter(None, paragraphs))


def to_staff(action: Action, report: Proposal, wording: Wording) -> tuple[str, str]:
    """The same, for an action that waits for approval or to be carried out."""
    items = [
        f"{wording.show(line)}" + (f" → {line.replacement}" if line.replacement else "")
        for line in action.plan.lines
    ]
    money = [
        f"{'Refund' if movement.kind == 'refund' else 'Charge'} "
        f"{wording.show(Amount(movement.amount, str(report.currency)))}, under the id {movement.id}"
        for movement in report.movements
    ]
    listed = "\n".join(f"- {each}" for each in (*items, action.plan.address, *money) if each)
    need = "To do" if action.is_to_do else "Approval needed"
    return f"{need}: {action.label}", "\n\n".join(filter(None, [_news(action, report), listed]))


def _news(action: Action, report: Proposal) -> str:
    if report.question:
        return report.question.text
    if action.stage is Stage.AWAITING_APPROVAL:
        return " ".join(f"{WHY_HELD[rule]}." for rule in action.plan.held_by)
    if action.revision:
        return "The shop's record of the order has changed. This is what is left to do."
    if action.goods_are_back:
        return f"The goods of return {action.reference} have been received."
    return "It has been approved." if action.plan.held_by else "The customer has confirmed it."
