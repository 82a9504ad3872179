"""Proposing a change, and the person's one answer to it."""

from collections.abc import Sequence
from datetime import timedelta

from shopclerk.models.actions import Action, Plan, Stage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import NotFound
from shopclerk.models.money import Amount
from shopclerk.models.proposals import Eligibility, Proposal
from shopclerk.models.requests import Request, RequestRefund, SwapItems
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop_rules import Override
from shopclerk.models.tickets import NewTicket, TicketTopic
from shopclerk.models.value import new_id, new_reference
from shopclerk.services.actions import planning
from shopclerk.services.actions.context import NoCatalogueData
from shopclerk.services.actions.transaction import ActionTransaction, ActionTransactions
from shopclerk.services.orders import action_queries
from shopclerk.services.tickets.tickets import Tickets
from shopclerk.text.translator import Translator


class Proposals:
    def __init__(self, transactions: ActionTransactions, tickets: Tickets) -> None:
        self._transactions = transactions
        self._tickets = tickets

    def propose(
        self,
        caller: Caller,
        request: Request,
        language: str | None = None,
        conversation_id: str | None = None,
        override: Override | None = None,
    ) -> Proposal:
        """Stores what the request would do, and changes nothing else."""
        if override or request.facts.staff_only:
            caller.require(Role.STAFF)
        with self._transactions.open(caller) as transaction:
            request, customer_id = self._pin_down(transaction, request)
            transaction.lock_subject(customer_id, request.order_id)
            action = Action(
                id=new_id("act"),
                stage=Stage.PROPOSED,
                request=request,
                plan=Plan(),
                order_id=request.order_id,
                customer_id=customer_id,
                conversation_id=conversation_id,
                language=Translator(transaction.config.shop, language).language,
                proposed_by=caller.name,
                proposed_by_staff=caller.role is Role.STAFF,
                created_at=transaction.now,
                expires_at=transaction.now,
                override=override,
            )
            try:
                action = self._offer(transaction, action, self._plan(transaction, action))
            except NoCatalogueData:
                action = self._pass_to_staff(transaction, action)
            return transaction.to_proposal(action)

    def confirm(self, caller: Caller, action_id: str, *, announce: bool = True) -> Proposal:
        """The rules run again first. A repeat finds the action moved on, and only reports it."""
        with self._transactions.open(caller) as transaction:
            action = transaction.lock(action_id)
            if action.stage is Stage.PROPOSED:
                action = self._confirm(transaction, action)
                if announce:
                    return transaction.post_outcome(action)
            return transaction.to_proposal(action)

    def decline(self, caller: Caller, action_id: str, *, announce: bool = True) -> Proposal:
        with self._transactions.open(caller) as transaction:
            action = transaction.lock(action_id)
            if action.stage is Stage.PROPOSED:
                action = transaction.close(action, Stage.DECLINED)
                if announce:
                    return transaction.post_outcome(action)
            return transaction.to_proposal(action)

    def get(self, caller: Caller, action_id: str) -> Proposal:
        with self._transactions.open(caller, write=False) as transaction:
            return transaction.to_proposal(transaction.find(action_id).as_of(transaction.now))

    def require_possible(self, caller: Caller, kind: str, order_id: str) -> None:
        """Refuses now what would be refused whatever its details."""
        with self._transactions.open(caller, write=False) as transaction:
            order = transaction.current_order(order_id).order
            planning.require_possible(transaction.context(order.id, order.customer_id), kind)

    def eligibility(
        self, caller: Caller, order_id: str, language: str | None, variant_ids: Sequence[str] = ()
    ) -> Eligibility:
        """Plans the very return that `request_refund` would propose, without storing it."""
        with self._transactions.open(caller, write=False) as transaction:
            translator = Translator(transaction.config.shop, language)
            asked = RequestRefund(order_id=order_id, variant_ids=tuple(variant_ids))
            request, customer_id = self._pin_down(transaction, asked)
            order_id = str(request.order_id)
            try:
                plan = planning.plan(transaction.context(order_id, customer_id), request)
            except Refused as refusal:
                why = translator.explain(refusal)
                return Eligibility(
                    order_id=order_id, eligible=False, rule=refusal.rule, explanation=why
                )
        amount = Amount(plan.refund, str(plan.currency))
        key = "eligibility.unpriced" if Rule.PAYMENT_UNKNOWN in plan.held_by else "eligibility.yes"
        sentences = [
            translator.say(key, order=order_id, items=plan.lines, amount=amount),
            translator.say("eligibility.until", date=plan.return_by) if plan.return_by else "",
            *(translator.say(f"condition.{rule}") for rule in plan.held_by),
        ]
        return Eligibility(
            order_id=order_id,
            eligible=True,
            explanation=translator.sentences(sentences),
            items=plan.lines,
            currency=plan.currency,
            refund=plan.refund,
            needs_approval=bool(plan.held_by),
            return_by=plan.return_by,
        )

    def _confirm(self, transaction: ActionTransaction, action: Action) -> Action:
        if action.as_of(transaction.now).stage is Stage.EXPIRED:
            return transaction.close(action, Stage.EXPIRED)
        try:
            plan = self._plan(transaction, action)
        except Refused as refusal:
            why = Translator(transaction.config.shop, action.language).explain(refusal)
            return transaction.close(action, Stage.REFUSED, why, refusal.rule)
        except NoCatalogueData:
            return transaction.close(action, Stage.REFUSED)
        if not plan.previews_like(action.plan):
            fresh = action.but(id=new_id("act"), created_at=transaction.now)
            stale = transaction.close(action.but(replaced_by=fresh.id), Stage.SUPERSEDED)
            self._offer(transaction, fresh, plan)
            return stale
        action = action.but(
            plan=plan,
            confirmed_at=transaction.now,
            baseline=transaction.baseline(action),
            reference=new_reference("RMA") if action.sends_goods_back else None,
        )
        if action.override and plan.waived:
            transaction.record(action, "overridden", action.override.reason)
        return transaction.advance(action)

    @staticmethod
    def _pin_down(transaction: ActionTransaction, request: Request) -> tuple[Request, str | None]:
        """The request with the order's exact id, and the customer whom it concerns."""
        if request.order_id is not None:
            order = transaction.current_order(request.order_id).order
            return request.but(order_id=order.id), order.customer_id
        customer_id = transaction.caller.require_customer()
        if transaction.customer(customer_id) is None:
            raise NotFound("customer", customer_id)
        return request, customer_id

    @staticmethod
    def _plan(transaction: ActionTransaction, action: Action) -> Plan:
        context = transaction.context(action.order_id, action.customer_id, action.override)
        return planning.plan(context, action.request)

    def _offer(self, transaction: ActionTransaction, action: Action, plan: Plan) -> Action:
        for earlier in action_queries.open_proposals(
            transaction.connection, action.order_id, action.customer_id
        ):
            if not (earlier.request.written_email or action.request.written_email):
                transaction.close(earlier, Stage.SUPERSEDED)
        lifetime = timedelta(minutes=transaction.config.rules.proposal_minutes)
        action = action.but(plan=plan, expires_at=transaction.now + lifetime)
        transaction.add(action)
        transaction.record(action, "proposed")
        return action

    def _pass_to_staff(self, transaction: ActionTransaction, action: Action) -> Action:
        assert isinstance(action.request, SwapItems)
        translator = Translator(transaction.config.shop, action.language)
        order = transaction.current_order(action.request.order_id).order
        names = {item.variant_id: item.name for item in order.items}
        wishes = [f"{names[s.from_variant_id]} → {s.to_variant_id}" for s in action.request.swaps]
        subject = translator.say(f"preview.{action.kind}", order=order.id).rstrip(":：\u00a0 ")
        new_ticket = NewTicket(
            subject=subject,
            description="\n".join(wishes),
            topic=TicketTopic.ORDER,
            is_complaint=False,
            conversation_id=action.conversation_id,
            language=action.language,
        )
        ticket = self._tickets.file(transaction.connection, transaction.caller, new_ticket, order)
        action = action.but(stage=Stage.TICKETED, reference=ticket.id)
        transaction.add(action)
        transaction.record(action, Stage.TICKETED, ticket.id)
        return action
