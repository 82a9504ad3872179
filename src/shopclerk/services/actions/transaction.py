"""One transaction's work on actions: gathering the facts, moving a stage on, and telling people.

A change of stage, its line in the record, its e-mail and its webhook commit together or not at
all. That is what makes a crash part-way harmless.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from itertools import takewhile

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.actions import (
    IN_LEDGER,
    Action,
    Movement,
    RecordAtConfirmation,
    RecordEntry,
    Stage,
)
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversations import ReplyDetails
from shopclerk.models.errors import NotFound
from shopclerk.models.proposals import Proposal
from shopclerk.models.rules import Rule
from shopclerk.models.shop_rules import Override
from shopclerk.models.value import Clock
from shopclerk.services.actions import descriptions
from shopclerk.services.actions.context import OrderContext, RuleContext
from shopclerk.services.actions.notify import ActionNotifier
from shopclerk.services.actions.questions import question_about
from shopclerk.services.conversations import conversation_queries
from shopclerk.services.conversations.replies import post_reply
from shopclerk.services.notifications.alerts import Alerts
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.services.orders import action_queries, ownership, shop_queries
from shopclerk.services.orders.ledger import CurrentOrder, current_customer
from shopclerk.services.orders.movements import setting_apart, with_movements
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator

PASSED = {
    Stage.PROPOSED: "confirmed",
    Stage.AWAITING_APPROVAL: "approved",
    Stage.AWAITING_GOODS: "goods_received",
    Stage.REQUESTED: "applied",
}


class ActionTransaction:
    """Reads each order and customer once, and again after a lock or a write has outdated it."""

    def __init__(
        self, connection: Connection, caller: Caller, now: datetime, notifier: ActionNotifier
    ) -> None:
        self.connection = connection
        self.caller = caller
        self.now = now
        self.config = notifier.config
        self.notifier = notifier
        self.customer = cache(partial(shop_queries.customer, connection))
        self._shop_order = cache(
            partial(ownership.order, connection, ownership.open_to(caller, now))
        )
        self._history = cache(lambda order_id: action_queries.on_orders(connection, [order_id]))

    def find(self, action_id: str) -> Action:
        action = action_queries.get(self.connection, action_id)
        if action is None or not self._is_open_to_caller(action):
            raise NotFound("action", action_id)
        return action

    def lock(self, action_id: str) -> Action:
        """The action, which nobody else can change until this transaction ends."""
        action = self.find(action_id)
        self.lock_subject(action.customer_id, action.order_id)
        action = self.find(action_id)
        current = self.current_order_of(action)
        return current.action(action) if current else action

    def lock_subject(self, customer_id: str | None, order_id: str | None) -> None:
        action_queries.lock_subject(self.connection, customer_id, order_id)
        for read_before in (self.customer, self._shop_order, self._history):
            read_before.cache_clear()

    def add(self, action: Action) -> None:
        action_queries.add(self.connection, action)
        self._history.cache_clear()

    def save(self, action: Action) -> None:
        action_queries.save(self.connection, action)
        self._history.cache_clear()

    def current_order_of(self, action: Action) -> CurrentOrder | None:
        """Of the action's order, with the action as it is given. `None` unless it counts there."""
        if action.order_id is None or not action.counts:
            return None
        return self.current_order(action.order_id, action)

    def current_order(self, order_id: str, *unsaved: Action) -> CurrentOrder:
        if (shop_order := self._shop_order(order_id)) is None:
            raise NotFound("order", order_id)
        history = {action.id: action for action in (*self._history(shop_order.id), *unsaved)}
        return CurrentOrder.of(shop_order, history.values())

    def context(
        self,
        order_id: str | None,
        customer_id: str | None,
        override: Override | None = None,
        confirmed: Action | None = None,
    ) -> RuleContext:
        """For an action that is already `confirmed`: its own day, and the requests before it."""
        customer = self.customer(customer_id)
        if customer:
            ledger = action_queries.ledger_of_customers(self.connection, customer.id)
            others = [a for a in ledger if confirmed is None or a.id != confirmed.id]
            customer = current_customer(customer, others, hold=True)
        day = (confirmed and confirmed.confirmed_at) or self.now
        context = RuleContext(
            rules=self.config.rules,
            today=day.astimezone(self.config.shop.timezone).date(),
            shop=self.config.shop,
            customer=customer,
            email=self._email(customer_id, order_id) or self.caller.email,
            overridden=override.rules if override else (),
        )
        if order_id is None:
            return context

        current = self.current_order(order_id)
        if confirmed:
            earlier = list(takewhile(lambda action: action.id != confirmed.id, current.actions))
            moved_on = (a for a in current.actions[len(earlier) :] if a.request.status_change)
            current = CurrentOrder.of(current.shop_order, (*earlier, *moved_on))
        if customer and self.caller.role is Role.GUEST:
            # A guest has proved one order, which does not open the account's other cards.
            used = {payment.method_id for payment in current.order.payments}
            methods = tuple(method for method in customer.payment_methods if method.id in used)
            context.customer = customer.but(payment_methods=methods)
        products = shop_queries.products_of(
            self.connection, (line.variant_id for line in current.held_lines)
        )
        currency = self.config.shop.currency or shop_queries.usual_currency(self.connection)
        return OrderContext(
            **vars(context), current_order=current, products=products, shop_currency=currency
        )

    def baseline(self, action: Action) -> RecordAtConfirmation:
        customer = self.customer(action.customer_id)
        if action.order_id is None:
            return RecordAtConfirmation(address=customer and customer.address)
        return (
            self.current_order(action.order_id)
            .baseline()
            .but(balances=customer.balances if customer else {})
        )

    def advance(self, action: Action, note: str = "") -> Action:
        """Passes the stage that the action waits at, and any after it that need nobody."""
        stages = [Stage.PROPOSED, *action.plan.stages, Stage.DONE]
        action = action.but(note=note)
        while True:
            following = action.resumes_at or stages[stages.index(action.stage) + 1]
            made: Sequence[Movement] = ()
            if action.stage is Stage.REQUESTED:
                action, made = self._apply(action)
            self.record(action, PASSED[action.stage], note, movements=made)
            action, note = action.but(stage=following), ""
            if current := self.current_order_of(action):
                action = current.action(action)
            self.save(action)
            if not self.needs_nobody(action):
                # A backend that pays on `action.done` must not hear of the same action twice.
                is_repeat = action.resumes_at is not None
                action = action.but(resumes_at=None, revision=action.revision + is_repeat)
                return self.notify(action, event="updated" if is_repeat else None)

    def needs_nobody(self, action: Action) -> bool:
        if action.stage is Stage.AWAITING_APPROVAL:
            return action.proposed_by_staff and self.caller.role is Role.STAFF
        is_ours = action.plan.applied_by == "shopclerk" and action.applied_at is None
        return action.stage is Stage.REQUESTED and is_ours and not action.doubt

    def close(
        self, action: Action, stage: Stage, note: str = "", rule: Rule | None = None
    ) -> Action:
        """Ends the action without effect."""
        was_confirmed = action.stage in IN_LEDGER
        action = action.but(stage=stage, note=note)
        self.save(action)
        self.record(action, stage, note, rule)
        return self.notify(action) if was_confirmed else action

    def record(
        self,
        action: Action,
        event: str,
        note: str = "",
        rule: Rule | None = None,
        movements: Sequence[Movement] = (),
    ) -> None:
        plan = action.plan
        rules = {"confirmed": plan.checked, "approved": plan.held_by, "overridden": plan.waived}
        entry = RecordEntry(
            action_id=action.id,
            order_id=action.order_id,
            at=self.now,
            actor=self.caller.name,
            event=event,
            rules=(rule,) if rule else rules.get(event, ()),
            movements=tuple(movement.as_payment() for movement in movements),
            note=note,
        )
        action_queries.append(self.connection, entry)

    def notify(self, action: Action, event: str | None = None) -> Action:
        """E-mails the customer, and tells the shop's backend or its staff."""
        current = self.current_order_of(action)
        recipient = action.plan.recipient or self._email(action.customer_id, action.order_id)
        # An address that only the customer's token gave is not known when staff decide.
        recipient = recipient or action.mailed_to or self.caller.email
        shown = current.payable(action) if current else action
        is_mailed = recipient and self.notifier.to_customer(shown, recipient)
        mailed_to = recipient if is_mailed else None
        self.save(action.but(mailed_to=mailed_to))
        translator = self.notifier.staff_translator
        question = question_about(action, current, translator) if current else None
        self.notifier.to_shop(shown.but(mailed_to=mailed_to), question, event)
        return action.but(mailed_to=mailed_to)

    def to_proposal(self, action: Action) -> Proposal:
        replacement = self.find(action.replaced_by) if action.replaced_by else None
        current = self.current_order_of(action)
        shown = current.payable(action) if current else action
        if shown.mailed_to and self.notifier.outbox.has_stopped(self.connection, action.id):
            shown = shown.but(mailed_to=None)
        report = descriptions.as_proposal(shown, self.config, replacement)
        if current and self.caller.holds_key:
            return report.but(
                question=question_about(action, current, self.notifier.staff_translator)
            )
        return report

    def post_outcome(self, action: Action) -> Proposal:
        """Adds the outcome to the conversation in which the action was proposed.

        No turn follows to take up the requests that waited for it, so they are offered as buttons.
        """
        report, named = self.to_proposal(action), action.conversation_id
        if conversation := named and conversation_queries.get_locked(self.connection, named):
            text, dialogue = str(report.outcome), conversation.dialogue
            workings = ReplyDetails(intent=action.facts.intent, pending_action=report.replacement)
            if report.replacement:
                text += f"\n\n{report.replacement.summary}"
            elif dialogue.later and dialogue.proposal_id == action.id:
                text += f"\n\n{Translator(self.config.shop, action.language).say('talk.next')}"
                workings = workings.but(choices=dialogue.later)
                conversation = conversation.but(dialogue=dialogue.but(later=()))
                conversation_queries.save(self.connection, conversation)
            post_reply(self.connection, conversation.id, text, self.now, workings)
        return report

    def _apply(self, action: Action) -> tuple[Action, Sequence[Movement]]:
        """From here on the action lies over the shop's records. Also gives what it has moved."""
        is_first_time = action.applied_at is None
        if current := self.current_order_of(action):
            action = setting_apart(current.payable(action), current.unmatched_refunds(action))
        moved = action.movements if is_first_time else action.due
        action = with_movements(action, (each.but(is_late=False) for each in action.movements))
        if is_first_time:
            now = self.baseline(action)
            baseline = action.baseline.but(address=now.address, address_has_changed=False)
            if action.plan.applied_by == "shopclerk":
                baseline = baseline.but(balances=now.balances)
            action = action.but(applied_at=self.now, baseline=baseline)
        if current:
            shop_queries.index_parcels(self.connection, [current.with_action(action).order])
        return action.but(needs_check=False), moved

    def _email(self, customer_id: str | None, order_id: str | None) -> str | None:
        customer = self.customer(customer_id)
        on_order = self.current_order(order_id).order.email if order_id else None
        return on_order or (customer.email if customer else None)

    def _is_open_to_caller(self, action: Action) -> bool:
        caller = self.caller
        is_staff_matter = action.facts.staff_only or (
            action.override is not None and action.confirmed_at is None
        )
        if is_staff_matter and caller.role is not Role.STAFF:
            return False
        if action.order_id is None:
            return caller.covers_everyone or caller.customer_id == action.customer_id
        return self._shop_order(action.order_id) is not None


@dataclass(frozen=True)
class ActionTransactions:
    """Opens an `ActionTransaction` for a caller."""

    database: Database
    config: LiveConfig
    outbox: Outbox
    alerts: Alerts
    clock: Clock

    @contextmanager
    def open(self, caller: Caller, *, write: bool = True) -> Iterator[ActionTransaction]:
        with self.database.write() if write else self.database.read() as connection:
            if write:
                # The shop's records must not change between a decision's checks and its commit.
                shop_queries.lock_records(connection, shared=True)
            yield self.within(connection, caller)

    def within(self, connection: Connection, caller: Caller) -> ActionTransaction:
        """For a transaction that is open already."""
        notifier = ActionNotifier(connection, self.config.current(), self.outbox, self.alerts)
        return ActionTransaction(connection, caller, self.clock(), notifier)
