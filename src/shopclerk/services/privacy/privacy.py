"""A customer's right to see everything that is held about them, and to have it erased."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.db.fingerprints import Fingerprints
from shopclerk.models.actions import UNDER_WAY, Action, RecordEntry, Stage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversations import Conversation
from shopclerk.models.errors import Busy, NotFound
from shopclerk.models.inbox import Transcript
from shopclerk.models.notifications import Delivery
from shopclerk.models.personal import Eraser
from shopclerk.models.profiles import Profile
from shopclerk.models.proposals import Proposal
from shopclerk.models.queues import Queue, queue_of
from shopclerk.models.shop import Customer, Order
from shopclerk.models.tickets import Ticket
from shopclerk.models.value import Clock, Value
from shopclerk.services.actions.descriptions import as_proposal
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.hand_offs import inbox_queries
from shopclerk.services.imports import tombstone_queries
from shopclerk.services.orders import action_queries, shop_queries
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK, CurrentOrder, current_customer
from shopclerk.services.privacy import erasure_queries
from shopclerk.services.privacy.customer_data import EVERYTHING, CustomerData
from shopclerk.services.privacy.erasure import Erasure
from shopclerk.services.profiles.profiles import Profiles, stated_profile
from shopclerk.settings import LiveConfig

WAITS_FOR = {Queue.APPROVE: "approval", Queue.RECEIVE: "the goods"}


class CustomerExport(Value):
    """Everything that is held about one customer."""

    customer_id: str
    customer: Customer | None
    emails: list[str] = Field(description="The addresses that the shop has verified.")
    profile: Profile
    orders: list[Order]
    actions: list[Proposal]
    record: list[RecordEntry]
    tickets: list[Ticket]
    conversations: list[Transcript]
    outbox: list[Delivery]


class ErasureReport(Value):
    """What an erasure removed, and what it left."""

    conversations: int
    tickets: int
    orders_kept: int
    still_open: list[str] = Field(description="Refunds and returns that staff have yet to finish.")
    other_accounts: list[str] = Field(
        description="For keys only: accounts that have used the same address, and were not erased."
    )


@dataclass(frozen=True)
class ErasureReview:
    """What staff see of a person before they erase them."""

    customer_id: str
    account: Customer | None
    name: str
    order_ids: list[str]
    conversations: list[Conversation]
    tickets: list[Ticket]
    still_open: list[str]
    other_accounts: list[str]
    unproved_tickets: list[str]

    @property
    def warning(self) -> str:
        sentences = []
        if self.still_open:
            sentences.append(
                f"Still open: {'; '.join(self.still_open)}. Staff can finish that afterwards, "
                "but the customer's address will be gone."
            )
        if self.other_accounts:
            sentences.append(
                "Other accounts have used the same e-mail address, and are not erased: "
                f"{', '.join(self.other_accounts)}."
            )
        if self.unproved_tickets:
            sentences.append(
                "A guest typed this e-mail address without proving it, so these tickets stay: "
                f"{', '.join(self.unproved_tickets)}. If one is the customer's, delete its "
                "conversation."
            )
        return " ".join(sentences)


class Privacy:
    """Exports and erases customers."""

    def __init__(
        self,
        database: Database,
        profiles: Profiles,
        config: LiveConfig,
        clock: Clock,
        forget_wordings: Callable[[Collection[str]], None],
        after_erasure: Callable[[], None],
    ) -> None:
        """The two callbacks reach the copies of customers' words in documents and data sets."""
        self._database = database
        self._profiles = profiles
        self._config = config
        self._clock = clock
        self._forget_wordings = forget_wordings
        self._after_erasure = after_erasure

    def review(self, caller: Caller) -> ErasureReview:
        """Its lists have the latest first."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            held = _require_known(CustomerData(connection, caller), caller)
            account = _account_now(connection, held)
            names = (
                account.name if account else "",
                *(order.customer_name for order in held.orders),
            )
            return ErasureReview(
                customer_id=held.person.id,
                account=account,
                name=next(filter(None, names), ""),
                order_ids=[order.id for order in held.orders],
                conversations=sorted(held.conversations, key=lambda c: c.updated_at, reverse=True),
                tickets=[ticket for _, ticket in reversed(held.tickets)],
                still_open=_still_open(held),
                other_accounts=held.other_accounts,
                unproved_tickets=[ticket.id for ticket in held.unproved_tickets],
            )

    def export(self, caller: Caller) -> CustomerExport:
        """Staff's private notes are in it only when staff ask, who can then pass them on."""
        with self._database.read() as connection:
            held = _require_known(CustomerData(connection, caller), caller)
            person = held.person
            own = [action for action in held.actions if not held.is_anothers_request(action)]
            others = [a for a in held.actions if a not in own and a.confirmed_at]
            shown = [*own, *map(_without_its_words, others)]
            tickets = [ticket for _, ticket in held.tickets]
            records: list[Action | Ticket | Conversation] = [*own, *tickets, *held.conversations]
            current_orders = {
                order.id: CurrentOrder.of(order, held.actions) for order in held.orders
            }
            config = self._config.current()
            export = CustomerExport(
                customer_id=person.id,
                customer=_account_now(connection, held),
                emails=sorted(person.emails),
                profile=Profile(),
                orders=[current.order for current in current_orders.values()],
                actions=[as_proposal(_with_its_money(a, current_orders), config) for a in shown],
                record=[
                    entry
                    for action in shown
                    for entry in action_queries.entries(connection, action.id, None, EVERYTHING, 0)
                ],
                tickets=tickets,
                conversations=[_transcript(connection, caller, c) for c in held.conversations],
                outbox=erasure_queries.deliveries_about(connection, [each.id for each in records]),
            )
            aliases = sorted(person.ids - {person.id})
            earlier = [fact for id_ in aliases for fact in stated_profile(connection, id_).facts]
        profile = self._profiles.get(caller.but(customer_id=person.id))
        return export.but(profile=profile.but(facts=(*profile.facts, *earlier)))

    def erase(self, caller: Caller) -> ErasureReport:
        """Keeps the money records: ids, items, amounts, and the record of actions."""
        caller.require_right_to_erase()
        # The documents go first: once the messages are gone, a second try could not find them.
        self._forget_wordings(self._words_to_erase(caller))
        with self._database.write() as connection:
            # It rewrites orders and actions, so it keeps out imports and decisions alike.
            shop_queries.lock_records(connection)
            Erasure(connection, CustomerData(connection, caller), self._clock()).lock_out_writers()
            held = _require_erasable(CustomerData(connection, caller))
            work = Erasure(connection, held, self._clock())
            erased = ErasureReport(
                conversations=len(work.conversations),
                tickets=len(work.tickets),
                orders_kept=len(held.orders),
                still_open=_still_open(held),
                other_accounts=held.other_accounts if caller.holds_key else [],
            )
            work.carry_out()
        self._after_erasure()
        self._database.forget_old_pages()
        return erased

    def _words_to_erase(self, caller: Caller) -> set[str]:
        """Refuses what cannot be erased. A repeat of an erasure is no mistyped id."""
        with self._database.read() as connection:
            held = _require_erasable(CustomerData(connection, caller))
            fingerprint = Fingerprints.for_reading(connection).of(held.person.id)
            if not tombstone_queries.of_buyers(connection, [fingerprint]):
                _require_known(held, caller)
            return {
                message.text
                for chat in (*held.conversations, *held.doubtful_conversations)
                for message in conversation_queries.latest_messages(connection, chat.id, EVERYTHING)
                if message.role == "user"
            }


def _require_known(held: CustomerData, caller: Caller) -> CustomerData:
    """A mistyped id must not pass for a customer about whom nothing is held. A token has none."""
    if caller.holds_key and held.is_empty:
        raise NotFound("customer", held.person.id)
    return held


def _require_erasable(held: CustomerData) -> CustomerData:
    asked = (*held.actions, *held.requests_on_orders_of_others)
    if any(action.stage in UNDER_WAY and action.plan.address for action in asked):
        raise Busy("The shop has yet to carry out a change of address. Erase after that.")
    return held


def _account_now(connection: Connection, held: CustomerData) -> Customer | None:
    account = held.person.account
    return account and current_customer(
        account, action_queries.ledger_of_customers(connection, account.id)
    )


def _still_open(held: CustomerData) -> list[str]:
    """What waits here, and then what only the shop's own records show."""
    waiting = [a for a in held.actions if a.stage is not Stage.PROPOSED and queue_of(a)]
    ours = {action.order_id for action in waiting}
    matters = list(map(_open_matter, waiting))
    for order in (each for each in held.orders if each.id not in ours):
        if order.status in ON_ITS_WAY_BACK:
            matters.append(f"{order.status.replace('_', ' ')} on order {order.id}")
        if pending := order.pending_refunds:
            matters.append(f"a refund of {pending} {order.currency} is pending on order {order.id}")
        if owed := order.overpaid and CurrentOrder.of(order, held.actions).overpaid:
            matters.append(f"a refund of {owed} {order.currency} is owed on order {order.id}")
    return matters


def _open_matter(action: Action) -> str:
    plan, queue = action.plan, queue_of(action)
    refund = f" with a refund of {plan.refund} {plan.currency}" if plan.refund else ""
    waits_for = WAITS_FOR.get(queue or Queue.CARRY_OUT, "the shop")
    label = action.label
    if action.cancels_order:
        label = f"a cancellation on order {action.order_id}"
    elif action.sends_goods_back:
        label = (
            f"{'an exchange' if action.replaces_goods else 'a return'} on order {action.order_id}"
        )
    return f"{label}{refund} waits for {waits_for}"


def _with_its_money(action: Action, current_orders: Mapping[str, CurrentOrder]) -> Action:
    current = current_orders.get(action.order_id or "")
    return current.payable(action).but(request=action.request) if current else action


def _without_its_words(action: Action) -> Action:
    return action.but(request=Eraser().erased(action.request))


def _transcript(connection: Connection, caller: Caller, conversation: Conversation) -> Transcript:
    return Transcript(
        **dict(conversation),
        messages=conversation_queries.latest_messages(connection, conversation.id, EVERYTHING),
        notes=inbox_queries.notes_on(connection, conversation.id)
        if caller.role is Role.STAFF
        else (),
        hand_off=hand_off_queries.latest(connection, conversation.id),
    )
