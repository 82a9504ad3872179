"""Proposing a change, and the person's one answer to it."""

from datetime import timedelta

from shopclerk.models.actions import Action, Plan, Stage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import NotFound
from shopclerk.models.money import Amount
from shopclerk.models.proposals import Eligibility, Proposal
from shopclerk.models.requests import STAFF_REQUESTS, Override, Request, RequestRefund, SwapItems
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.tickets import Matter, TicketTopic
from shopclerk.models.value import new_id, new_reference
from shopclerk.services.actions import planning
from shopclerk.services.actions.context import NoCatalogueData
from shopclerk.services.actions.transaction import Docket, Dockets
from shopclerk.services.orders import action_queries, shop_queries
from shopclerk.services.tickets.tickets import Tickets
from shopclerk.text.translator import Wording


class Proposals:
    def __init__(self, dockets: Dockets, tickets: Tickets) -> None:
        self._dockets = dockets
        self._tickets = tickets
        self._config = dockets.config

    def propose(
        self,
        caller: Caller,
        request: Request,
        language: str | None = None,
        conversation_id: str | None = None,
        override: Override | None = None,
    ) -> Proposal:
        """Stores what the request would do, and changes nothing else."""
        if override or isinstance(request, STAFF_REQUESTS):
            caller.require(Role.STAFF)
        with self._dockets.open(caller) as docket:
            request, customer_id = self._pin_down(docket, request)
            action_queries.lock_subject(docket.connection, customer_id, request.order_id)
            action = Action(
                id=new_id("act"),
                stage=Stage.PROPOSED,
                request=request,
                plan=Plan(),
                order_id=request.order_id,
                customer_id=customer_id,
                conversation_id=conversation_id,
                language=Wording(self._config.shop, language).language,
                proposed_by=caller.name,
                proposed_by_staff=caller.role is Role.STAFF,
                created_at=docket.now,
                expires_at=docket.now,
                override=override,
            )
            try:
                action = self._offer(docket, action, self._plan(docket, action))
            except NoCatalogueData:
                action = self._pass_to_staff(docket, action)
            return docket.report(action)

    def confirm(self, caller: Caller, action_id: str, *, announce: bool = True) -> Proposal:
        """The rules run again first. A repeat finds the action moved on, and only reports it."""
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            if action.stage is Stage.PROPOSED:
                action = self._confirm(docket, action)
                if announce:
                    return docket.announce(action)
            return docket.report(action)

    def decline(self, caller: Caller, action_id: str, *, announce: bool = True) -> Proposal:
        with self._dockets.open(caller) as docket:
            action = docket.hold(action_id)
            if action.stage is Stage.PROPOSED:
                action = docket.close(action, Stage.DECLINED)
                if announce:
                    return docket.announce(action)
            return docket.report(action)

    def get(self, caller: Caller, action_id: str) -> Proposal:
        with self._dockets.open(caller, write=False) as docket:
            return docket.report(docket.find(action_id).as_of(docket.now))

    def require_possible(self, caller: Caller, kind: str, order_id: str) -> None:
        """Refuses now what would be refused whatever its details."""
        with self._dockets.open(caller, write=False) as docket:
            order = docket.standing(order_id).order
            planning.require_possible(docket.case(order.id, order.customer_id), kind)

    def eligibility(self, caller: Caller, order_id: str, language: str | None) -> Eligibility:
        """Plans the very return that `request_refund` would propose, without storing it."""
        wording = Wording(self._config.shop, language)
        with self._dockets.open(caller, write=False) as docket:
            request, customer_id = self._pin_down(docket, RequestRefund(order_id=order_id))
            order_id = str(request.order_id)
            try:
                plan = planning.plan(docket.case(order_id, customer_id), request)
            except Refused as refusal:
                why = wording.explain(refusal)
                return Eligibility(
                    order_id=order_id, eligible=False, rule=refusal.rule, explanation=why
                )
        amount = Amount(plan.refund, str(plan.currency))
        key = "eligibility.unpriced" if Rule.PAYMENT_UNKNOWN in plan.held_by else "eligibility.yes"
        sentences = [
            wording.say(key, order=order_id, items=plan.lines, amount=amount),
            wording.say("eligibility.until", date=plan.return_by) if plan.return_by else "",
            *(wording.say(f"condition.{rule}") for rule in plan.held_by),
        ]
        return Eligibility(
            order_id=order_id,
            eligible=True,
            explanation=wording.sentences(sentences),
            items=plan.lines,
            currency=plan.currency,
            refund=plan.refund,
            needs_approval=bool(plan.held_by),
            return_by=plan.return_by,
        )

    def _confirm(self, docket: Docket, action: Action) -> Action:
        if action.as_of(docket.now).stage is Stage.EXPIRED:
            return docket.close(action, Stage.EXPIRED)
        try:
            plan = self._plan(docket, action)
        except Refused as refusal:
            why = Wording(self._config.shop, action.language).explain(refusal)
            return docket.close(action, Stage.REFUSED, why, refusal.rule)
        except NoCatalogueData:
            return docket.close(action, Stage.REFUSED)
        if not plan.previews_like(action.plan):
            fresh = action.but(id=new_id("act"), created_at=docket.now)
            stale = docket.close(action.but(replaced_by=fresh.id), Stage.SUPERSEDED)
            self._offer(docket, fresh, plan)
            return stale
        action = action.but(
            plan=plan,
            confirmed_at=docket.now,
            baseline=docket.baseline(action),
            reference=new_reference("RMA") if action.sends_goods_back else None,
        )
        if action.override and plan.waived:
            docket.record(action, "overridden", action.override.reason)
        return docket.advance(action)

    @staticmethod
    def _pin_down(docket: Docket, request: Request) -> tuple[Request, str | None]:
        """The request with the order's exact id, and the customer whom it concerns."""
        if request.order_id is not None:
            order = docket.standing(request.order_id).order
            return request.but(order_id=order.id), order.customer_id
        customer_id = docket.caller.require_customer()
        if shop_queries.customer(docket.connection, customer_id) is None:
            raise NotFound("customer", customer_id)
        return request, customer_id

    @staticmethod
    def _plan(docket: Docket, action: Action) -> Plan:
        case = docket.case(action.order_id, action.customer_id, action.override)
        return planning.plan(case, action.request)

    def _offer(self, docket: Docket, action: Action, plan: Plan) -> Action:
        for earlier in action_queries.open_proposals(
            docket.connection, action.order_id, action.customer_id
        ):
            if "send_notification" not in (earlier.kind, action.kind):
                docket.close(earlier, Stage.SUPERSEDED)
        lifetime = timedelta(minutes=self._config.rules.proposal_minutes)
        action = action.but(plan=plan, expires_at=docket.now + lifetime)
        action_queries.add(docket.connection, action)
        docket.record(action, "proposed")
        return action

    def _pass_to_staff(self, docket: Docket, action: Action) -> Action:
        assert isinstance(action.request, SwapItems)
        wording = Wording(self._config.shop, action.language)
        order = docket.standing(action.request.order_id).order
        names = {item.variant_id: item.name for item in order.items}
        wishes = [f"{names[s.from_variant_id]} → {s.to_variant_id}" for s in action.request.swaps]
        subject = wording.say(f"preview.{action.kind}", order=order.id).rstrip(":：\u00a0 ")
        matter = Matter(
            subject=subject,
            description="\n".join(wishes),
            topic=TicketTopic.ORDER,
            is_complaint=False,
            conversation_id=action.conversation_id,
            language=action.language,
        )
        ticket = self._tickets.file(docket.connection, docket.caller, matter, order)
        action = action.but(stage=Stage.TICKETED, reference=ticket.id)
        action_queries.add(docket.connection, action)
        docket.record(action, Stage.TICKETED, ticket.id)
        return action
