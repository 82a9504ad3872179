"""One transaction's work on actions: reading the case, moving a stage on, and telling people.

A change of stage, its line in the record, its e-mail and its webhook commit together or not at
all. That is what makes a crash part-way harmless.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from sqlalchemy import Connection

from shopclerk.models.action import IN_LEDGER, Action, Baseline, Proposal, RecordEntry, Stage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversation import Workings
from shopclerk.models.errors import NotFound
from shopclerk.models.intent import intent_of
from shopclerk.models.requests import STAFF_REQUESTS, Override, SendNotification
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Payment
from shopclerk.models.value import Clock
from shopclerk.services.actions import describing
from shopclerk.services.actions.case import Case, OrderCase
from shopclerk.services.alerts import Alerts
from shopclerk.services.ledger import Standing, customer_now
from shopclerk.services.orders import find_standing
from shopclerk.services.outbox import Outbox
from shopclerk.settings import ShopConfig
from shopclerk.store import actions, conversations, owned, shop
from shopclerk.store.database import Database
from shopclerk.wording import Wording

PASSED = {
    Stage.PROPOSED: "confirmed",
    Stage.AWAITING_APPROVAL: "approved",
    Stage.AWAITING_GOODS: "goods_received",
    Stage.REQUESTED: "applied",
}


@dataclass(frozen=True)
class Docket:
    connection: Connection
    caller: Caller
    now: datetime
    config: ShopConfig
    outbox: Outbox
    alerts: Alerts

    def find(self, action_id: str) -> Action:
        action = actions.get(self.connection, action_id)
        if action is None or not self._is_open_to_caller(action):
            raise NotFound("action", action_id)
        return action

    def hold(self, action_id: str) -> Action:
        """The action, which nobody else can change until this transaction ends."""
        action = self.find(action_id)
        actions.lock_subject(self.connection, action.customer_id, action.order_id)
        return self.find(action_id)

    def standing(self, order_id: str) -> Standing:
        return find_standing(self.connection, self.caller, order_id, self.now)

    def case(
        self,
        order_id: str | None,
        customer_id: str | None,
        override: Override | None = None,
        confirmed: Action | None = None,
    ) -> Case:
        """For an action that is already `confirmed`: its own day, and the requests before it."""
        customer = shop.customer(self.connection, customer_id)
        if customer:
            ledger = actions.ledger_of_customers(self.connection, customer.id)
            others = [a for a in ledger if confirmed is None or a.id != confirmed.id]
            customer = customer_now(customer, others, hold=True)
        day = (confirmed and confirmed.confirmed_at) or self.now
        case = Case(
            rules=self.config.rules,
            today=day.astimezone(self.config.shop.timezone).date(),
            shop=self.config.shop,
            customer=customer,
            email=self._email(customer_id, order_id),
            overridden=override.rules if override else (),
        )
        if order_id is None:
            return case

        standing = self.standing(order_id)
        if confirmed:
            earlier = list(takewhile(lambda action: action.id != confirmed.id, standing.actions))
            moved_on = (
                a for a in standing.actions[len(earlier) :] if a.kind == "update_order_status"
            )
            standing = Standing.of(standing.shop_order, (*earlier, *moved_on))
        if customer and self.caller.role is Role.GUEST:
            # A guest has proved one order, which does not open the account's other cards.
            used = {payment.method_id for payment in standing.order.payments}
            methods = tuple(method for method in customer.payment_methods if method.id in used)
            case.customer = customer.but(payment_methods=methods)
        products = shop.products_of(self.connection, (lot.variant_id for lot in standing.lots))
        currency = self.config.shop.currency or shop.usual_currency(self.connection)
        return OrderCase(**vars(case), standing=standing, products=products, shop_currency=currency)

    def baseline(self, action: Action) -> Baseline:
        customer = shop.customer(self.connection, action.customer_id)
        if action.order_id is None:
            return Baseline(address=customer and customer.address)
        return (
            self.standing(action.order_id)
            .baseline()
            .but(balances=customer.balances if customer else {})
        )

    def advance(self, action: Action, note: str = "") -> Action:
        """Passes the stage that the action waits at, and any after it that need nobody."""
        stages = [Stage.PROPOSED, *action.plan.stages, Stage.DONE]
        while True:
            if action.stage is Stage.REQUESTED:
                action = self._apply(action)
            self.record(action, PASSED[action.stage], note)
            action, note = action.but(stage=stages[stages.index(action.stage) + 1]), ""
            actions.save(self.connection, action)
            if not self._needs_nobody(action):
                return self.tell(action)

    def close(
        self, action: Action, stage: Stage, note: str = "", rule: Rule | None = None
    ) -> Action:
        """Ends the action without effect."""
        was_confirmed = action.stage in IN_LEDGER
        action = action.but(stage=stage, note=note)
        actions.save(self.connection, action)
        self.record(action, stage, note, rule)
        return self.tell(action) if was_confirmed else action

    def record(self, action: Action, event: str, note: str = "", rule: Rule | None = None) -> None:
        plan = action.plan
        rules = {"confirmed": plan.checked, "approved": plan.held_by, "overridden": plan.waived}
        movements: tuple[Payment, ...] = action.movements if event == "applied" else ()
        entry = RecordEntry(
            action_id=action.id,
            order_id=action.order_id,
            at=self.now,
            actor=self.caller.name,
            event=event,
            rules=(rule,) if rule else rules.get(event, ()),
            movements=movements,
            note=note,
        )
        actions.append(self.connection, entry)

    def tell(self, action: Action) -> Action:
        """E-mails the customer and calls the shop. The ids are stable, so a repeat is known."""
        wording = Wording(self.config.shop, action.language)
        event_id = f"{action.id}-{action.stage}"
        if recipient := action.plan.recipient or self._email(action.customer_id, action.order_id):
            subject, body = self._letter(self._still_to_do(action), wording)
            queued = self.outbox.mail(
                self.connection, f"{event_id}-mail", action.id, recipient, subject, body
            )
            action = action.but(mailed_to=recipient if queued else None)
            actions.save(self.connection, action)
        data = self.report(action).model_dump(mode="json")
        self.outbox.webhook(self.connection, event_id, action.id, f"action.{action.stage}", data)
        self._tell_staff(action, event_id)
        return action

    def report(self, action: Action) -> Proposal:
        replacement = self.find(action.replaced_by) if action.replaced_by else None
        return describing.as_proposal(self._still_to_do(action), self.config, replacement)

    def announce(self, action: Action) -> Proposal:
        """Adds the outcome to the conversation in which the action was proposed."""
        report = self.report(action)
        if action.conversation_id and conversations.hold(self.connection, action.conversation_id):
            text = str(report.outcome)
            if report.replacement:
                text += f"\n\n{report.replacement.summary}"
            workings = Workings(intent=intent_of(action.kind), pending_action=report.replacement)
            conversations.add_message(
                self.connection, action.conversation_id, "assistant", text, self.now, workings
            )
        return report

    def _tell_staff(self, action: Action, event_id: str) -> None:
        """A to-do is e-mailed only when no webhook carries it to the shop's backend."""
        is_to_do = action.stage is Stage.REQUESTED and not self.outbox.sends_webhooks
        if action.stage is Stage.AWAITING_APPROVAL or is_to_do:
            need = "To do" if is_to_do else "Approval needed"
            text = f"{need}: {action.label}"
            self.alerts.mail(
                self.connection, event_id, action.id, text, self.report(action).summary
            )

    def _still_to_do(self, action: Action) -> Action:
        """A to-do never asks the shop for money that its own record shows as paid."""
        if action.stage is not Stage.REQUESTED or action.order_id is None:
            return action
        movements = self.standing(action.order_id).outstanding(action)
        return action.but(plan=action.plan.but(movements=movements))

    def _needs_nobody(self, action: Action) -> bool:
        if action.stage is Stage.AWAITING_APPROVAL:
            return action.proposed_by_staff and self.caller.role is Role.STAFF
        return action.stage is Stage.REQUESTED and action.plan.applied_by == "shopclerk"

    def _apply(self, action: Action) -> Action:
        """From here on the action lies over what the shop's records say now."""
        now = self.baseline(action)
        baseline = action.baseline.but(address=now.address, address_has_changed=False)
        if action.plan.applied_by == "shopclerk":
            baseline = baseline.but(balances=now.balances)
        action = action.but(applied_at=self.now, baseline=baseline)
        if action.order_id is None:
            return action
        standing = self.standing(action.order_id).with_action(action)
        shop.index_parcels(self.connection, [standing.order])
        return action.but(plan=action.plan.but(movements=standing.affordable(action)))

    def _letter(self, action: Action, wording: Wording) -> tuple[str, str]:
        if isinstance(action.request, SendNotification):
            return action.request.subject, action.request.message
        about = "order" if action.order_id else "account"
        paragraphs = [
            describing.outcome(action, self.config.rules, wording),
            describing.details(action, wording) if action.stage in IN_LEDGER else "",
            wording.say("mail.signature"),
        ]
        subject = wording.say(f"mail.{about}_subject", order=action.order_id)
        return subject, "\n\n".join(filter(None, paragraphs))

    def _email(self, customer_id: str | None, order_id: str | None) -> str | None:
        customer = shop.customer(self.connection, customer_id)
        on_order = order_id and self.standing(order_id).order.email
        return on_order or (customer and customer.email) or self.caller.email

    def _is_open_to_caller(self, action: Action) -> bool:
        caller = self.caller
        is_staff_matter = isinstance(action.request, STAFF_REQUESTS) or (
            action.override is not None and action.confirmed_at is None
        )
        if is_staff_matter and caller.role is not Role.STAFF:
            return False
        if action.order_id is None:
            return caller.covers_everyone or caller.customer_id == action.customer_id
        scope = owned.open_to(caller, self.now)
        return owned.order(self.connection, scope, action.order_id) is not None


@dataclass(frozen=True)
class Dockets:
    database: Database
    config: ShopConfig
    outbox: Outbox
    alerts: Alerts
    clock: Clock

    @contextmanager
    def open(self, caller: Caller, *, write: bool = True) -> Iterator[Docket]:
        with self.database.write() if write else self.database.read() as connection:
            if write:
                # The shop's records must not change between a decision's checks and its commit.
                shop.lock_records(connection, shared=True)
            yield Docket(connection, caller, self.clock(), self.config, self.outbox, self.alerts)
