"""A customer's right to see everything that is held about them, and to have it erased."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection

from shopclerk.models.action import UNDER_WAY, Action, Proposal, RecordEntry, Stage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversation import Conversation
from shopclerk.models.errors import Busy
from shopclerk.models.inbox import Transcript
from shopclerk.models.outbox import Delivery
from shopclerk.models.personal import Eraser
from shopclerk.models.profile import Profile
from shopclerk.models.shop import Address, Customer, Order
from shopclerk.models.ticket import Ticket
from shopclerk.models.value import ERASED, Clock, Value
from shopclerk.services.actions.describing import as_proposal
from shopclerk.services.ledger import Standing, customer_now
from shopclerk.services.profiles import Profiles
from shopclerk.settings import ShopConfig
from shopclerk.store import actions, conversations, erasure, hand_offs, inbox, owned, shop, tickets
from shopclerk.store.database import Database

EVERYTHING = 2**31 - 1


class Export(Value):
    customer_id: str
    customer: Customer | None
    profile: Profile
    orders: list[Order]
    actions: list[Proposal]
    record: list[RecordEntry]
    tickets: list[Ticket]
    conversations: list[Transcript]
    outbox: list[Delivery]


class Erased(Value):
    conversations: int
    tickets: int
    orders_kept: int


@dataclass(frozen=True)
class Holdings:
    customer: Customer | None
    orders: list[Order]
    actions: list[Action]
    tickets: list[tuple[str, Ticket]]
    """Each with its owner."""
    conversations: list[Conversation]

    @property
    def emails(self) -> list[str]:
        found = [order.email for order in self.orders] + [
            ticket.email for _, ticket in self.tickets
        ]
        return list(filter(None, {*found, self.customer.email if self.customer else None}))

    @property
    def subjects(self) -> list[str]:
        """What e-mails and webhooks can be about."""
        tickets = (ticket for _, ticket in self.tickets)
        records: list[Action | Ticket | Conversation] = [
            *self.actions,
            *tickets,
            *self.conversations,
        ]
        return [record.id for record in records]


class Privacy:
    def __init__(
        self,
        database: Database,
        profiles: Profiles,
        config: ShopConfig,
        clock: Clock,
        after_erasure: Callable[[], None],
    ) -> None:
        self._after_erasure = after_erasure
        self._database = database
        self._profiles = profiles
        self._config = config
        self._clock = clock

    def export(self, caller: Caller) -> Export:
        """Staff's private notes are in it only when staff ask, who can then pass them on."""
        profile, is_staff = self._profiles.get(caller), caller.role is Role.STAFF
        with self._database.read() as connection:
            held = self._holdings(connection, caller)
            ledger = actions.ledger_of_customers(connection, caller.require_customer())
            return Export(
                customer_id=caller.require_customer(),
                customer=held.customer and customer_now(held.customer, ledger),
                profile=profile,
                orders=[Standing.of(order, held.actions).order for order in held.orders],
                actions=[as_proposal(action, self._config) for action in held.actions],
                record=[
                    entry
                    for action in held.actions
                    for entry in actions.entries(connection, action.id, None, EVERYTHING, 0)
                ],
                tickets=[ticket for _, ticket in held.tickets],
                conversations=[
                    Transcript(
                        **dict(each),
                        messages=conversations.latest_messages(connection, each.id, EVERYTHING),
                        notes=inbox.notes_on(connection, each.id) if is_staff else (),
                        hand_off=hand_offs.latest(connection, each.id),
                    )
                    for each in held.conversations
                ],
                outbox=erasure.deliveries_about(connection, held.subjects),
            )

    def erase(self, caller: Caller) -> Erased:
        """Keeps the money records: ids, items, amounts, and the record of actions."""
        caller.require_right_to_erase()
        customer_id = caller.require_customer()
        with self._database.write() as connection:
            # It rewrites orders and actions, so it keeps out imports and decisions alike.
            shop.lock_records(connection)
            _lock_out_writers(connection, self._holdings(connection, caller))
            held = self._holdings(connection, caller)
            if any(action.stage in UNDER_WAY and action.plan.address for action in held.actions):
                raise Busy("The shop has yet to carry out a change of address. Erase after that.")
            self._profiles.erase_all_in(connection, customer_id)
            for conversation in held.conversations:
                conversations.remove(connection, conversation.id)
            for owner, ticket in held.tickets:
                tickets.save(connection, owner, ticket.erased(Eraser()))
            for action in held.actions:
                actions.save(connection, _money_only(action))
            shop.save_orders(connection, [_without_person(order) for order in held.orders])
            if held.customer:
                shop.save_customers(
                    connection, [held.customer.but(name="", email=None, address=None)]
                )
            erasure.remove_deliveries(connection, held.subjects, held.emails)
            erasure.remove_guest_codes(connection, held.emails)
        self._after_erasure()
        self._database.forget_old_pages()
        return Erased(
            conversations=len(held.conversations),
            tickets=len(held.tickets),
            orders_kept=len(held.orders),
        )

    def _holdings(self, connection: Connection, caller: Caller) -> Holdings:
        """What they did as a guest counts too, where it led to an action or a ticket of theirs."""
        customer_id = caller.require_customer()
        orders = owned.latest_orders(connection, owned.open_to(caller, self._clock()), EVERYTHING)
        their_actions = erasure.actions_of(connection, customer_id, [order.id for order in orders])
        customer = shop.customer(connection, customer_id)
        verified = [each for each in (caller.email, customer and customer.email) if each]
        their_tickets = tickets.of_customer(connection, customer_id, verified)
        talks = {each.id: each for each in conversations.of_owner(connection, caller.owner)}
        linked = {action.conversation_id for action in their_actions}
        linked |= {ticket.conversation_id for _, ticket in their_tickets}
        called = hand_offs.of_tickets(connection, [ticket.id for _, ticket in their_tickets])
        linked |= {hand_off.conversation_id for hand_off in called}
        for conversation_id in filter(None, linked):
            if talk := conversations.get(connection, conversation_id):
                talks[talk.id] = talk
        return Holdings(customer, orders, their_actions, their_tickets, list(talks.values()))


def _lock_out_writers(connection: Connection, held: Holdings) -> None:
    """In the order in which everyone else takes these locks."""
    for conversation_id in sorted(each.id for each in held.conversations):
        conversations.hold(connection, conversation_id)
    for owner in sorted({owner for owner, _ in held.tickets}):
        tickets.lock_owner(connection, owner)


def _without_person(order: Order) -> Order:
    shipments = tuple(shipment.but(checkpoints=()) for shipment in order.shipments)
    return order.but(customer_name="", email=None, address=None, shipments=shipments)


def _money_only(action: Action) -> Action:
    nowhere = Address(line1=ERASED)
    blanks = {"reason": "", "subject": ERASED, "message": ERASED, "address": nowhere}
    request = action.request.but(**{k: v for k, v in blanks.items() if hasattr(action.request, k)})
    plan = action.plan
    return action.but(
        stage=Stage.EXPIRED if action.stage is Stage.PROPOSED else action.stage,
        request=request,
        plan=plan.but(address=plan.address and nowhere, recipient=plan.recipient and ERASED),
        baseline=action.baseline.but(address=None, address_has_changed=True),
        mailed_to=None,
    )
