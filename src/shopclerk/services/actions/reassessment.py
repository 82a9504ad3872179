"""Acts on what a new record from the shop, or a decision, has changed for an order's actions."""

from decimal import Decimal

from shopclerk.db import key_values
from shopclerk.models.actions import Action, Stage
from shopclerk.models.caller import SHOPCLERK
from shopclerk.models.money import total
from shopclerk.models.shop import sum_of
from shopclerk.services.actions.questions import question_about
from shopclerk.services.actions.transaction import ActionTransaction, ActionTransactions
from shopclerk.services.orders import action_queries, shop_queries
from shopclerk.services.orders.ledger import CurrentOrder

MATCHING_MARK, MATCHING_VERSION = "refund_matching", "2"


def reassess_all_once(transactions: ActionTransactions) -> None:
    """Actions that were stored under other rules of matching may have a question, or be owed."""
    with transactions.database.read() as connection:
        if key_values.get(connection, MATCHING_MARK) == MATCHING_VERSION:
            return
        order_ids = action_queries.orders_in_ledger(connection)
    for order_id in order_ids:
        with transactions.open(SHOPCLERK) as transaction:
            if order := shop_queries.order(transaction.connection, order_id):
                transaction.lock_subject(order.customer_id, order_id)
                reassess_actions(transaction, transaction.current_order(order_id))
    with transactions.database.write() as connection:
        key_values.put(connection, MATCHING_MARK, MATCHING_VERSION)


def reassess_actions(
    transaction: ActionTransaction, before: CurrentOrder, *, decided: str | None = None
) -> bool:
    """Reopens, finishes or asks about each action. True if one is owed money again.

    The one just `decided` is left out, since its news has been told.
    """
    is_reopened = False
    for was in before.actions:
        now = transaction.current_order(before.shop_order.id)
        if was.id != decided and any(each.id == was.id for each in now.actions):
            is_reopened |= _reassess(transaction, before.payable(was), now)
    return is_reopened


def _reassess(transaction: ActionTransaction, was: Action, current: CurrentOrder) -> bool:
    action, now, notifier = current.action(was), current.payable(was), transaction.notifier
    transaction.save(action)
    if now.plan.shortfall > was.plan.shortfall and (was.applied_at or was.cancels_order):
        notifier.paid_short(now)

    if question := question_about(action, current, notifier.staff_translator):
        notifier.ask(action, question)
    elif now.applied_at and now.due and not now.resumes_at:
        action = _revised(action).but(stage=Stage.REQUESTED, resumes_at=action.stage)
        transaction.record(action, "reopened")
        notifier.owed_again(action, _due(now))
        transaction.post_outcome(transaction.notify(action))
        return True
    elif now.is_to_do and (_is_paid_after_all(now) or transaction.needs_nobody(now)):
        transaction.post_outcome(transaction.advance(action.but(stage=Stage.REQUESTED)))
    elif now.is_to_do and (was.doubt or _due(now) > _due(was)):
        transaction.post_outcome(transaction.notify(_revised(action)))
    elif now.applied_at and (was.doubt or _paid_out(now) != _paid_out(was)):
        transaction.post_outcome(transaction.notify(_revised(action), event="updated"))
    return False


def _is_paid_after_all(action: Action) -> bool:
    """Only money was wanting, and the shop's record now shows it."""
    is_failed_refund = action.is_still_owed and action.refunds_goods and action.movements
    return bool(action.resumes_at or is_failed_refund) and not action.due


def _revised(action: Action) -> Action:
    return action.but(revision=action.revision + 1, note="")


def _due(action: Action) -> Decimal:
    return sum_of(action.due, "refund")


def _paid_out(action: Action) -> tuple[Decimal, Decimal]:
    """All that is paid out, and how much of that is pending."""
    pending = total(m.amount for m in action.movements if m.record and m.record.is_pending)
    return action.plan.refund - _due(action), pending
