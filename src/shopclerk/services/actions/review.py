"""What staff, or the shop's backend, decide about actions that wait for them."""

from collections import Counter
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
from shopclerk.models.proposals import Answer, Proposal
from shopclerk.models.requests import Override, Request, RequestRefund
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import OrderStatus, rows_of, sum_of
from shopclerk.services.actions import payments, planning
from shopclerk.services.actions.context import Case, NoCatalogueData, OrderCase
from shopclerk.services.actions.follow_up import follow_up, follow_up_all_once
from shopclerk.services.actions.receiving import received
from shopclerk.services.actions.transaction import Docket, Dockets
from shopclerk.services.orders import action_queries
from shopclerk.services.orders.ledger import Standing
from shopclerk.services.orders.line_values import units
from shopclerk.services.orders.movements import falling_short, less, up_to


class Decisions:
    def __init__(self, dockets: Dockets) -> None:
        self._dockets = dockets
        self._config = dockets.config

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
        with self._dockets.open(caller, write=False) as docket:
            order_id = order_id and docket.standing(order_id).order.id
            return action_queries.entries(
                docket.connection, action_id, order_id, limit, offset, newest_first=newest_first
            )

    def approve(
        self, caller: Caller, action_id: str, note: str = "", override: Override | None = None
    ) -> Proposal:
        """The rules run again, since the order may have shipped or been refunded meanwhile."""
        caller.require(Role.STAFF)
        with self._deciding(caller, action_id) as (docket, action):
            if not _waits_at(action, Stage.AWAITING_APPROVAL):
                return docket.report(action)
            shops_status = docket.standing(str(action.order_id)).shop_order.status
            if action.kind == "cancel_order" and shops_status is OrderStatus.CANCELLED:
                return docket.announce(docket.advance(action, note))
            planned = _planned_again(docket, action, override or action.override)
            if planned.plan.movements == action.plan.movements:
                if override and planned.plan.waived:
                    docket.record(planned, "overridden", override.reason)
                return docket.announce(docket.advance(planned, note))
            docket.save(planned)
            docket.record(planned, "amount_changed")
        raise PlanChanged("The amount has changed since the customer confirmed. Review it again.")

    def reject(self, caller: Caller, action_id: str, note: str) -> Proposal:
        """Turns down a request that awaits approval, or goods that came back."""
        caller.require(Role.STAFF)
        with self._deciding(caller, action_id) as (docket, action):
            if action.stage is Stage.AWAITING_GOODS and action.applied_at:
                raise BadInput("The refund has been made. Receive the return with a note instead.")
            stages = (Stage.AWAITING_APPROVAL, Stage.AWAITING_GOODS)
            return _close(docket, action, stages, Stage.REJECTED, note)

    def receipt(
        self, caller: Caller, action_id: str, accepted: Sequence[str] | None, deduction: Decimal
    ) -> Action:
        """What `receive` would make of the action."""
        caller.require(Role.STAFF)
        with self._dockets.open(caller, write=False) as docket:
            action = docket.find(action_id)
            if action.stage is not Stage.AWAITING_GOODS:
                raise WrongStage(action, Stage.AWAITING_GOODS)
            standing = docket.standing(str(action.order_id))
            action = self._received(standing.action(action), standing, accepted, deduction)
            return standing.with_action(action).payable(action)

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
        with self._deciding(caller, action_id) as (docket, action):
            if not _waits_at(action, Stage.AWAITING_GOODS):
                return docket.report(action)
            standing = docket.standing(str(action.order_id))
            taken_in = self._received(action, standing, accepted, deduction)
            if (deduction or units(taken_in.plan.lines) != units(action.plan.lines)) and not note:
                raise BadInput("Give a note that tells the customer why the refund is reduced.")
            _require_charges_covered(docket, taken_in)
            return docket.announce(docket.advance(taken_in, note))

    def answer(self, caller: Caller, action_id: str, question_id: str, answer: Answer) -> Proposal:
        """Says whether the shop's refund that the question is about is this action's."""
        caller.require(Role.STAFF, Role.SHOP)
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            standing, question = docket.standing_of(action), docket.report(action).question
            if standing is None or question is None or question.id != question_id:
                raise PlanChanged("That question is no longer open. Look at the action again.")
            docket.save(standing.answered(action, answer).action(action))
            docket.record(action, f"refund_is_{answer}")
            follow_up(docket, standing)
            return docket.report(docket.find(action_id))

    def mark_done(
        self, caller: Caller, action_id: str, note: str = "", refunded: Decimal | None = None
    ) -> Proposal:
        """`refunded` is what was paid out, if that is less than the to-do asks for."""
        caller.require(Role.STAFF, Role.SHOP)
        with self._deciding(caller, action_id) as (docket, action):
            if action.is_still_owed:
                action = action.but(stage=Stage.REQUESTED)
            if not _waits_at(action, Stage.REQUESTED):
                return docket.report(action)
            if action.doubt:
                raise QuestionOpen
            if standing := docket.standing_of(action):
                _require_still_true(action, standing)
                if refunded is not None:
                    action = _paid_short(standing.payable(action), refunded, note)
            return docket.announce(docket.advance(action, note))

    def mark_failed(self, caller: Caller, action_id: str, note: str) -> Proposal:
        caller.require(Role.STAFF, Role.SHOP)
        with self._deciding(caller, action_id) as (docket, action):
            return _close(docket, action, (Stage.REQUESTED,), Stage.FAILED, note)

    def catch_up(self) -> None:
        follow_up_all_once(self._dockets)

    @contextmanager
    def _deciding(self, caller: Caller, action_id: str) -> Iterator[tuple[Docket, Action]]:
        """A decision about one action may change what another on the same order is owed."""
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            before = docket.standing_of(action)
            yield docket, action
            if before:
                follow_up(docket, before, decided=action.id)

    def _at(
        self, caller: Caller, stages: Sequence[Stage] | None, limit: int, offset: int
    ) -> list[Proposal]:
        with self._dockets.open(caller, write=False) as docket:
            found = action_queries.at_stages(docket.connection, stages, limit, offset)
            return [docket.report(action.as_of(docket.now)) for action in found]

    def _received(
        self, action: Action, standing: Standing, accepted: Sequence[str] | None, deduction: Decimal
    ) -> Action:
        counted = units(action.plan.lines) if accepted is None else Counter(accepted)
        return received(action, standing, self._config.rules, counted, deduction)


def _close(docket: Docket, action: Action, at: Sequence[Stage], end: Stage, note: str) -> Proposal:
    if action.stage is end:
        return docket.report(action)
    if action.stage not in at:
        raise WrongStage(action, at[0])
    return docket.announce(docket.close(action, end, note))


def _planned_again(docket: Docket, action: Action, override: Override | None) -> Action:
    case = docket.case(action.order_id, action.customer_id, override, confirmed=action)
    try:
        plan = planning.plan(case, _as_confirmed(action, case))
    except NoCatalogueData:
        raise PlanChanged("The item has left the catalogue. Reject the request.") from None
    # What the customer was told about the steps ahead stays true.
    plan = plan.but(**action.plan.model_dump(include={"stages", "held_by", "applied_by"}))
    baseline = docket.baseline(action)
    if action.kind != "cancel_order":
        # A refund that the shop has made since the confirmation may be this very one.
        refunds = rows_of(action.baseline.payments, "refund")
        baseline = baseline.but(payments=(*rows_of(baseline.payments, "payment"), *refunds))
    return action.but(plan=plan, override=override, baseline=baseline)


def _require_charges_covered(docket: Docket, action: Action) -> None:
    """A gift card may have been spent in the weeks of waiting for the goods."""
    for charge in (movement for movement in action.due if movement.kind == "payment"):
        case = docket.case(action.order_id, action.customer_id, confirmed=action)
        assert isinstance(case, OrderCase)
        payments.charge(case, charge.amount, charge.method_id)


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


def _as_confirmed(action: Action, case: Case) -> Request:
    """A return of everything may shrink while it waits, but never takes in further units."""
    request = action.request
    if not isinstance(request, RequestRefund) or request.variant_ids:
        return request
    assert isinstance(case, OrderCase)
    confirmed = units(action.plan.lines)
    still_held = confirmed & units(case.standing.lots)
    return request.but(variant_ids=tuple((still_held or confirmed).elements()))


def _require_still_true(action: Action, standing: Standing) -> None:
    """The customer must not be told of a change that the parcel or a cancellation has outrun."""
    if action.applied_at:
        return
    order, address = standing.order, action.plan.address
    details = {"order": order.id, "status": order.status}
    if action.kind == "cancel_order" and standing.overtook(action):
        raise Refused(Rule.CANCEL_WHEN, "nothing", **details)
    went_elsewhere = standing.overtook(action) and standing.shop_order.address != address
    if address and (went_elsewhere or order.status is OrderStatus.CANCELLED):
        raise Refused(Rule.CHANGE_WHEN, "nothing", **details)
