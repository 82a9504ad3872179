"""What staff, or the shop's backend, decide about actions that wait for them."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from shopclerk.models.action import Action, PlanChanged, Proposal, RecordEntry, Stage, WrongStage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.money import ZERO, rounded, total
from shopclerk.models.requests import Override, Request, RequestRefund
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.services.actions import planning, settling
from shopclerk.services.actions.case import Case, NoCatalogueData, OrderCase
from shopclerk.services.actions.docket import Docket, Dockets
from shopclerk.services.ledger import Standing
from shopclerk.services.lots import take, units
from shopclerk.store import actions


class Decisions:
    def __init__(self, dockets: Dockets) -> None:
        self._dockets = dockets
        self._config = dockets.config

    def to_do(self, caller: Caller, limit: int, offset: int) -> list[Proposal]:
        caller.require(Role.STAFF, Role.SHOP)
        return self._at(caller, [Stage.REQUESTED], limit, offset)

    def at_stages(
        self, caller: Caller, stages: Sequence[Stage], limit: int, offset: int
    ) -> list[Proposal]:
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
            return actions.entries(
                docket.connection, action_id, order_id, limit, offset, newest_first=newest_first
            )

    def approve(
        self, caller: Caller, action_id: str, note: str = "", override: Override | None = None
    ) -> Proposal:
        """The rules run again, since the order may have shipped or been refunded meanwhile."""
        caller.require(Role.STAFF)
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            if not _waits_at(action, Stage.AWAITING_APPROVAL):
                return docket.report(action)
            shops_status = docket.standing(str(action.order_id)).shop_order.status
            if action.kind == "cancel_order" and shops_status is OrderStatus.CANCELLED:
                return self._advance(docket, action, note)
            allowed = override or action.override
            case = docket.case(action.order_id, action.customer_id, allowed, confirmed=action)
            try:
                plan = planning.plan(case, _as_confirmed(action, case))
            except NoCatalogueData:
                raise PlanChanged("The item has left the catalogue. Reject the request.") from None
            is_unchanged = plan.movements == action.plan.movements
            # What the customer was told about the steps ahead stays true.
            plan = plan.but(**action.plan.model_dump(include={"stages", "held_by", "applied_by"}))
            action = action.but(plan=plan, override=allowed, baseline=docket.baseline(action))
            if is_unchanged:
                if override and plan.waived:
                    docket.record(action, "overridden", override.reason)
                return self._advance(docket, action, note)
            actions.save(docket.connection, action)
            docket.record(action, "amount_changed")
        raise PlanChanged("The amount has changed since the customer confirmed. Review it again.")

    def reject(self, caller: Caller, action_id: str, note: str) -> Proposal:
        """Turns down a request that awaits approval, or goods that came back."""
        caller.require(Role.STAFF)
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            return self._close(
                docket,
                action,
                (Stage.AWAITING_APPROVAL, Stage.AWAITING_GOODS),
                Stage.REJECTED,
                note,
            )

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
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            if not _waits_at(action, Stage.AWAITING_GOODS):
                return docket.report(action)
            expected = units(action.plan.lines)
            arrived = expected if accepted is None else Counter(accepted)
            if arrived != expected or deduction:
                action = _reduced(action, arrived, deduction, note)
            if not action.applied_at:
                action = self._settle(docket, action)
            return self._advance(docket, action, note)

    def mark_done(self, caller: Caller, action_id: str, note: str = "") -> Proposal:
        caller.require(Role.STAFF, Role.SHOP)
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            if action.stage is Stage.FAILED and action.goods_are_back:
                action = action.but(stage=Stage.REQUESTED, note="")
                actions.save(docket.connection, action)
            if not _waits_at(action, Stage.REQUESTED):
                return docket.report(action)
            if action.order_id:
                _require_still_true(action, docket.standing(action.order_id))
            return self._advance(docket, action, note)

    def mark_failed(self, caller: Caller, action_id: str, note: str) -> Proposal:
        caller.require(Role.STAFF, Role.SHOP)
        with self._dockets.open(caller) as docket:
            return self._close(
                docket, docket.hold(action_id), (Stage.REQUESTED,), Stage.FAILED, note
            )

    def _at(
        self, caller: Caller, stages: Sequence[Stage], limit: int, offset: int
    ) -> list[Proposal]:
        with self._dockets.open(caller, write=False) as docket:
            found = actions.at_stages(docket.connection, stages, limit, offset)
            return [docket.report(action.as_of(docket.now)) for action in found]

    def _settle(self, docket: Docket, action: Action) -> Action:
        """Checks again what the weeks of waiting for the goods may have changed."""
        plan = action.plan
        case = docket.case(action.order_id, action.customer_id, confirmed=action)
        assert isinstance(case, OrderCase)
        for charge in (movement for movement in plan.movements if movement.kind == "payment"):
            settling.charge(case, charge.amount, charge.method_id)
        rules = self._config.rules
        if action.kind == "request_refund" and rules.refund_shipping == "whole_order":
            return _with_shipping_if_last(
                action, docket.standing(case.order.id).with_action(action)
            )
        return action

    def _advance(self, docket: Docket, action: Action, note: str) -> Proposal:
        action = docket.advance(action.but(note=note or action.note), note)
        return docket.announce(action)

    def _close(
        self, docket: Docket, action: Action, at: Sequence[Stage], end: Stage, note: str
    ) -> Proposal:
        if action.stage is not end:
            if action.stage not in at:
                raise WrongStage(action, at[0])
            if action.applied_at:
                raise BadInput("The refund has been made. Receive the return with a note instead.")
            return docket.announce(docket.close(action, end, note))
        return docket.report(action)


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
    order, address = standing.order, action.plan.address
    details = {"order": order.id, "status": order.status}
    if action.kind == "cancel_order" and standing.overtook(action):
        raise Refused(Rule.CANCEL_WHEN, "nothing", **details)
    went_elsewhere = standing.overtook(action) and standing.shop_order.address != address
    if address and (went_elsewhere or order.status is OrderStatus.CANCELLED):
        raise Refused(Rule.CHANGE_WHEN, "nothing", **details)


def _with_shipping_if_last(action: Action, standing: Standing) -> Action:
    """Outbound shipping goes with the parcel that completes the order, whichever that is."""
    plan, others = action.plan, [a for a in standing.actions if a.id != action.id]
    keeps_goods = standing.lots or standing.owes_replacement
    is_whole = not keeps_goods and all(a.goods_are_back for a in others if a.sends_goods_back)
    shipping = standing.order.shipping_charge if is_whole else ZERO
    if shipping == plan.shipping or not plan.movements:
        return action
    *first, last = plan.movements
    room = (*first, last.but(amount=last.amount + shipping))
    movements = settling.up_to(plan.refund - plan.shipping + shipping, room)
    return action.but(plan=plan.but(shipping=shipping, movements=movements))


def _reduced(action: Action, arrived: Counter[str], deduction: Decimal, note: str) -> Action:
    plan, currency = action.plan, str(action.plan.currency)
    if action.kind != "request_refund" or action.applied_at:
        raise BadInput("Only a return that has not been refunded yet can be reduced.")
    if not note:
        raise BadInput("Give a note that tells the customer why the refund is reduced.")
    if not arrived or arrived - units(plan.lines):
        raise BadInput("Accept at least one unit, and only units that are part of this return.")
    if deduction != rounded(deduction, currency):
        raise BadInput(f"The deduction has more decimal places than {currency} does.")
    lines = [line for id_, n in arrived.items() for line in take(plan.lines, id_, n, currency)]
    worth = min(total(line.paid for line in lines) + plan.shipping - plan.fee, plan.refund)
    if deduction > max(worth, ZERO):
        raise BadInput(f"The deduction is more than the refund of {worth} {currency}.")
    movements = settling.up_to(worth - deduction, plan.movements)
    return action.but(plan=plan.but(lines=tuple(lines), movements=movements))
