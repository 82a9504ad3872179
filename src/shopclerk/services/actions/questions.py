"""The question that staff are asked when a refund of the shop's may or may not be an action's."""

from shopclerk.models.actions import Action
from shopclerk.models.money import Amount
from shopclerk.models.proposals import RefundAnswer, RefundQuestion, RefundReading
from shopclerk.models.shop import sum_of
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.text.translator import Translator


def question_about(
    action: Action, current: CurrentOrder, translator: Translator
) -> RefundQuestion | None:
    action = current.action(action)
    if (doubt := action.doubt) is None:
        return None
    currency = current.shop_order.currency
    theirs = translator.show(Amount(doubt.amount, currency))
    ours = translator.show(Amount(sum_of(action.open_refunds, "refund"), currency))

    def reading(answer: RefundAnswer, meaning: str) -> RefundReading:
        after = current.answered(action, answer).payable(action)
        left = sum_of(after.due, "refund")
        if left:
            result = f"{translator.show(Amount(left, currency))} is left to pay out."
        else:
            whole = translator.show(Amount(after.plan.refund, currency))
            result = f"The refund stands at {whole}, and nothing is left to pay out."
        return RefundReading(answer=answer, text=f"{meaning} {result}", refund=left)

    readings = [
        reading("same", "It is this refund."),
        reading("separate", "It is for something else."),
    ]
    if doubt.amount < sum_of(action.due, "refund"):
        part = reading("part", "It is a first part of this refund.")
        readings += [part] if part.refund != readings[1].refund else []
    return RefundQuestion(
        id=f"{len(action.baseline.payments)}-{action.movements_numbered}-{doubt.amount}",
        text=(
            f"The shop's record of order {action.order_id} has a refund of {theirs} that does not "
            f"say what it is for. Is it the refund of {ours} that this request calls for?"
        ),
        shop_refund=doubt,
        readings=tuple(readings),
    )
