"""What staff, or the shop's backend, decide about actions that wait for them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from shopclerk.models.actions import (
    Action,
    PlanChanged,
    QuestionOpen,
    RecordEntry,
    Stage,
    WrongStage,
)
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.money import ZERO, rounded
from shopclerk.models.proposals import Proposal, RefundAnswer
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import OrderStatus, rows_of, sum_of
from shopclerk.models.shop_rules import Override
from shopclerk.services.actions import payments, planning
from shopclerk.services.actions.context import NoCatalogueData, OrderContext
from shopclerk.services.actions.kinds import KINDS
from shopclerk.services.actions.reassessment import reassess_actions, reassess_all_once
from shopclerk.services.actions.receiving import received
from shopclerk.services.actions.transaction import ActionTransaction, ActionTransactions
from shopclerk.services.orders import action_queries
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.services.orders.line_values import units
from shopclerk.services.orders.movements import falling_short, less, up_to


class ActionReview:
    """What staff, or the shop's backend, decide about actions that wait for them."""

    def __init__(self, transactions: ActionTransactions) -> None:
        self._transactions = transactions

    def to_do(self, caller: Caller, limit: int, offset: int) -> list[Proposal]:
        caller.require(Role.STAFF, Role.SHOP)
        return self._at(caller, [Stage.REQUESTED], limit, offset)

    def at_stages(
        self, caller: Caller, stages: Sequence[Stage] | None, limit: int, offset: int
    ) -> list[Proposal]:
        """With no stages, all that wait for anyone but the customer."""
        caller.require(Role.STAFF)
        return self._at(caller, stages, limit, offset)

    def record(
        self,
        caller: Caller,
        action_id: str | None,
        order_id: str | None,
        limit: int,
        offset: int,
        *,
        newest_first: bool = False,
    ) -> list[RecordEntry]:
        caller.require(Role.STAFF)
        with self._transactions.open(caller, write=False) as transaction:
            order_id = order_id and transaction.current_order(order_id).order.id
            return action_queries.entries(
                transaction.connection,
                action_id,
                order_id,
                limit,
                offset,
                newest_first=newest_first,
            )

    def approve(
        self, caller: Caller, action_id: str, note: str = "", override: Override | None = None
    ) -> Proposal:
        """The rules run again, since the order may have shipped or been refunded meanwhile."""
        caller.require(Role.STAFF)
        with self._deciding(caller, action_id) as (transaction, action):
            if not _waits_at(action, Stage.AWAITING_APPROVAL):
                return transaction.to_proposal(action)
            if _shop_has_gone_ahead(action, transaction.current_order(str(action.order_id))):
                return transaction.post_outcome(transaction.advance(action, note))
            planned = _planned_again(transaction, action, override or action.override)
            if planned.plan.movements == action.plan.movements:
                if override and planned.plan.waived:
                    transaction.record(planned, "overridden", override.reason)
                return transaction.post_outcome(transaction.advance(planned, note))
            transaction.save(planned)
            transaction.record(planned, "amount_changed")
        raise PlanChanged("The amount has changed since the customer confirmed. Review it again.")

    def reject(self, caller: Caller, action_id: str, note: str) -> Proposal:
        """Turns down a request that awaits approval, or goods that came back."""
        caller.require(Role.STAFF)
        with self._deciding(caller, action_id) as (transaction, action):
            if action.stage is Stage.AWAITING_GOODS and action.applied_at:
                raise BadInput("The refund has been made. Receive the return with a note instead.")
            stages = (Stage.AWAITING_APPROVAL, Stage.AWAITING_GOODS)
            return _close(transaction, action, stages, Stage.REJECTED, note)

    def receipt(
        self, caller: Caller, action_id: str, accepted: Sequence[str] | None, deduction: Decimal
    ) -> Action:
        """What `receive` would make of the action."""
        caller.require(Role.STAFF)
        with self._transactions.open(caller, write=False) as transaction:
            action = transaction.find(action_id)
            if action.stage is not Stage.AWAITING_GOODS:
                raise WrongStage(action, Stage.AWAITING_GOODS)
            current = transaction.current_order(str(action.order_id))
            action = received(
                current.action(action), current, transaction.config.rules, accepted, deduction
            )
            return current.with_action(action).payable(action)

    def receive(
        self,
        caller: Caller,
        action_id: str,
        accepted: Sequence[str] | None = None,
        deduction: Decimal = ZERO,
        note: str = "",
    ) -> Proposal:
        """Takes in returned goods: all, or the `accepted` variant ids (one for each unit)."""
        caller.require(Role.STAFF)
        with self._deciding(caller, action_id) as (transaction, action):
            if not _waits_at(action, Stage.AWAITING_GOODS):
                return transaction.to_proposal(action)
            current = transaction.current_order(str(action.order_id))
            taken_in = received(action, current, transaction.config.rules, accepted, deduction)
            if (deduction or units(taken_in.plan.lines) != units(action.plan.lines)) and not note:
                raise BadInput("Give a note that tells the customer why the refund is reduced.")
            _require_charges_covered(transaction, taken_in)
            return transaction.post_outcome(transaction.advance(taken_in, note))

    def answer(
        self, caller: Caller, action_id: str, question_id: str, answer: RefundAnswer
    ) -> Proposal:
        """Says whether the shop's refund that the question is about is this action's."""
        caller.require(Role.STAFF, Role.SHOP)
        with self._transactions.open(caller) as transaction:
            action = transaction.lock(action_id)
            current, question = (
                transaction.current_order_of(action),
                transaction.to_proposal(action).question,
            )
            if current is None or question is None or question.id != question_id:
                raise PlanChanged("That question is no longer open. Look at the action again.")
            transaction.save(current.answered(action, answer).action(action))
            transaction.record(action, f"refund_is_{answer}")
            reassess_actions(transaction, current)
            return transaction.to_proposal(transaction.find(action_id))

    def mark_done(
        self, caller: Caller, action_id: str, note: str = "", refunded: Decimal | None = None
    ) -> Proposal:
        """`refunded` is what was paid out, if that is less than the to-do asks for."""
        caller.require(Role.STAFF, Role.SHOP)
        with self._deciding(caller, action_id) as (transaction, action):
            if action.is_still_owed:
                action = action.but(stage=Stage.REQUESTED)
            if not _waits_at(action, Stage.REQUESTED):
                return transaction.to_proposal(action)
            if action.doubt:
                raise QuestionOpen
            if current := transaction.current_order_of(action):
                _require_still_true(action, current)
                if refunded is not None:
                    action = _paid_short(current.payable(action), refunded, note)
            return transaction.post_outcome(transaction.advance(action, note))

    def mark_failed(self, caller: Caller, action_id: str, note: str) -> Proposal:
        caller.require(Role.STAFF, Role.SHOP)
        with self._deciding(caller, action_id) as (transaction, action):
            return _close(transaction, action, (Stage.REQUESTED,), Stage.FAILED, note)

    def catch_up(self) -> None:
        reassess_all_once(self._transactions)

    @contextmanager
    def _deciding(
        self, caller: Caller, action_id: str
    ) -> Iterator[tuple[ActionTransaction, Action]]:
        """A decision about one action may change what another on the same order is owed."""
        with self._transactions.open(caller) as transaction:
            action = transaction.lock(action_id)
            before = transaction.current_order_of(action)
            yield transaction, action
            if before:
                reassess_actions(transaction, before, decided=action.id)

    def _at(
        self, caller: Caller, stages: Sequence[Stage] | None, limit: int, offset: int
    ) -> list[Proposal]:
        with self._transactions.open(caller, write=False) as transaction:
            found = action_queries.at_stages(transaction.connection, stages, limit, offset)
            return [transaction.to_proposal(action.as_of(transaction.now)) for action in found]


def _close(
    transaction: ActionTransaction, action: Action, at: Sequence[Stage], end: Stage, note: str
) -> Proposal:
    if action.stage is end:
        return transaction.to_proposal(action)
    if action.stage not in at:
        raise WrongStage(action, at[0])
    return transaction.post_outcome(transaction.close(action, end, note))


def _shop_has_gone_ahead(action: Action, current: CurrentOrder) -> bool:
    """It has cancelled the order or refunded the goods itself, so the rules would refuse."""
    order = current.shop_order
    if action.refunds_goods:
        is_gone = not units(action.plan.lines) & units(order.items)
        return is_gone and bool(current.unmatched_refunds(action))
    return action.cancels_order and order.status is OrderStatus.CANCELLED


def _planned_again(
    transaction: ActionTransaction, action: Action, override: Override | None
) -> Action:
    context = transaction.context(action.order_id, action.customer_id, override, confirmed=action)
    request = KINDS[action.kind].as_confirmed(context, action.request, action.plan)
    try:
        plan = planning.plan(context, request)
    except NoCatalogueData:
        raise PlanChanged("The item has left the catalogue. Reject the request.") from None
    # What the customer was told about the steps ahead stays true.
    plan = plan.but(**action.plan.model_dump(include={"stages", "held_by", "applied_by"}))
    baseline = transaction.baseline(action)
    if not action.cancels_order:
        # A refund that the shop has made since the confirmation may be this very one.
        refunds = rows_of(action.baseline.payments, "refund")
        baseline = baseline.but(payments=(*rows_of(baseline.payments, "payment"), *refunds))
    return action.but(plan=plan, override=override, baseline=baseline)


def _require_charges_covered(transaction: ActionTransaction, action: Action) -> None:
    """A gift card may have been spent in the weeks of waiting for the goods."""
    for charge in (movement for movement in action.due if movement.kind == "payment"):
        context = transaction.context(action.order_id, action.customer_id, confirmed=action)
        assert isinstance(context, OrderContext)
        payments.charge(context, charge.amount, charge.method_id)


def _paid_short(action: Action, refunded: Decimal, note: str) -> Action:
    due, currency = [m for m in action.due if m.kind == "refund"], str(action.plan.currency)
    short = sum_of(due, "refund") - refunded
    if short < 0:
        raise BadInput(f"That is more than the {refunded + short} {currency} left to pay out.")
    if refunded != rounded(refunded, currency):
        raise BadInput(f"The amount has more decimal places than {currency} does.")
    if short and not note:
        raise BadInput("Give a note that tells the customer why less is refunded.")
    return falling_short(less(action, up_to(short, reversed(due))), short)


def _waits_at(action: Action, stage: Stage) -> bool:
    """False for a repeat, when the action has passed that stage already."""
    path = [*action.plan.stages, Stage.DONE]
    if stage not in path or action.stage not in path[path.index(stage) :]:
        raise WrongStage(action, stage)
    return action.stage is stage


def _require_still_true(action: Action, current: CurrentOrder) -> None:
    """The customer must not be told of a change that the parcel or a cancellation has outrun."""
    if action.applied_at:
        return
    order, address = current.order, action.plan.address
    details = {"order": order.id, "status": order.status}
    if action.cancels_order and current.overtook(action):
        raise Refused(Rule.CANCEL_WHEN, "nothing", **details)
    went_elsewhere = current.overtook(action) and current.shop_order.address != address
    if address and (went_elsewhere or order.status is OrderStatus.CANCELLED):
        raise Refused(Rule.CHANGE_WHEN, "nothing", **details)
