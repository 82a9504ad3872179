"""Which of the stored records are one person's, for their export and their erasure.

What a shopper wrote belongs to the credential that wrote it. An address leads to a person only if
the shop vouched for it or a code proved it, and never if it was merely typed.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sqlalchemy import Connection

from shopclerk.db.fingerprints import Fingerprints
from shopclerk.models.actions import Action
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversations import Conversation
from shopclerk.models.shop import Customer, Order
from shopclerk.models.tickets import Ticket
from shopclerk.services.auth import identity_queries
from shopclerk.services.auth.identity_queries import Proof
from shopclerk.services.conversations import conversation_queries
from shopclerk.services.orders import ownership, shop_queries
from shopclerk.services.privacy import erasure_queries
from shopclerk.services.profiles import fact_queries

EVERYTHING = 2**31 - 1
SHOPPERS = ("customer:", "guest:")
BUYER_OF = "order:"
"""With an order's id after it, staff name a buyer who has neither an id nor an address."""

OwnedTicket = tuple[str, Ticket]
"""A ticket with its owner."""


@dataclass(frozen=True)
class Person:
    """A customer, with every id and verified address that is theirs."""

    id: str
    account: Customer | None
    ids: frozenset[str]
    """With the addresses under which a key spoke for them while they had no account."""
    emails: frozenset[str]
    former_emails: frozenset[str]
    """From earlier tokens. They may be another's by now, so they open no order."""
    sharers: dict[str, set[str]]
    """The other accounts that have or had one of their present addresses, by address."""

    @classmethod
    def of(cls, connection: Connection, caller: Caller) -> Self:
        id_ = caller.require_customer()
        if caller.holds_key and caller.email:
            holders = identity_queries.holders_of(connection, caller.email)
            id_ = holders.pop() if len(holders) == 1 else id_
        account = shop_queries.customer(connection, id_)
        emails = set(filter(None, [caller.email, account.email if account else None]))
        if caller.holds_key:
            emails |= identity_queries.emails_of(connection, id_)
        others = {e: identity_queries.holders_of(connection, e, ever=True) - {id_} for e in emails}
        aliases = {e for e in emails if not (others[e] or shop_queries.customer(connection, e))}
        return cls(
            id=id_,
            account=account,
            ids=frozenset({id_, *aliases}),
            emails=frozenset(emails),
            former_emails=frozenset(
                identity_queries.emails_of(connection, id_, ever=True) - emails
            ),
            sharers={email: ids for email, ids in others.items() if ids},
        )

    @property
    def owners(self) -> set[str]:
        return {Caller.customer(id_).owner for id_ in self.ids}

    @property
    def unshared_emails(self) -> frozenset[str]:
        return self.emails.difference(self.sharers)


class CustomerData:
    """One person's records. Each is read when first asked for, so keep the connection open."""

    def __init__(self, connection: Connection, caller: Caller) -> None:
        self._connection = connection
        self._is_for_staff = caller.role is Role.STAFF
        self._callers_email = caller.email
        self.person = Person.of(connection, caller)

    @property
    def is_empty(self) -> bool:
        logs = (fact_queries.log(self._connection, owner) for owner in self.person.owners)
        written = self.conversations or self.tickets or any(logs)
        return not (self.person.account or self.orders or self.orders_of_others or written)

    @cached_property
    def orders(self) -> list[Order]:
        """Those that are open to them, but for any of an account that has a different address."""
        person = self.person
        if self._is_for_staff and person.id.startswith(BUYER_OF):
            order = shop_queries.order(self._connection, person.id.removeprefix(BUYER_OF))
            if order and not (order.customer_id or order.email):
                return [order]
        scopes = [ownership.of_customer(id_, None) for id_ in sorted(person.ids)]
        sure = (self._callers_email, *sorted(person.unshared_emails))
        scopes += [ownership.of_customer(person.id, email) for email in sure if email]

        def is_theirs(order: Order) -> bool:
            if order.customer_id is None or order.customer_id in person.ids:
                return True
            emails = identity_queries.emails_of(self._connection, order.customer_id)
            return not emails or not emails.isdisjoint(person.emails)

        found = filter(is_theirs, self._orders_in(scopes))
        return sorted(
            found, key=lambda o: o.placed_at.timestamp() if o.placed_at else 0, reverse=True
        )

    @cached_property
    def orders_of_others(self) -> list[Order]:
        """Those that only carry their address, as a gift may."""
        emails = self.person.unshared_emails
        found = self._orders_in(map(ownership.with_email, sorted(emails)))
        return [each for each in found if each.email in emails and each.id not in self._order_ids]

    @property
    def other_accounts(self) -> list[str]:
        """Those that have their address or have ordered with it, and may be the same person's."""
        ids = {order.customer_id for order in (*self.orders, *self.orders_of_others)}
        ids = ids.union(*self.person.sharers.values())
        return sorted(id_ for id_ in ids if id_ and id_ not in self.person.ids)

    @cached_property
    def conversations(self) -> list[Conversation]:
        """Those that they wrote signed in, and as a guest who had proved their address."""
        owners = sorted(self.person.owners)
        signed_in = (
            each for o in owners for each in conversation_queries.of_owner(self._connection, o)
        )
        as_guest = (id_ for id_, made in self._guests_chats.items() if made <= self._proofs)
        return [*signed_in, *self._conversations(as_guest)]

    @cached_property
    def doubtful_conversations(self) -> list[Conversation]:
        """Guests' that show their order and may be somebody else's: erased, but not exported."""
        chats = self._guests_chats.items()
        return self._conversations(id_ for id_, made in chats if not made <= self._proofs)

    @cached_property
    def actions(self) -> list[Action]:
        """All on their orders and their account, whoever asked for them."""
        return erasure_queries.actions_of(self._connection, self.person.ids, self._order_ids)

    @cached_property
    def requests_on_orders_of_others(self) -> list[Action]:
        emails = self.person.emails | self.person.former_emails
        ids = {each.id for each in self._orders_in(map(ownership.with_email, emails))}
        ids |= {proof.order_id for proof in self._proofs}
        found = erasure_queries.actions_of(self._connection, (), ids - self._order_ids)
        return [each for each in found if self._has_asked_for(each) and each not in self.actions]

    @cached_property
    def actions_of_others(self) -> list[Action]:
        """Those on the orders that only carry their address, which was copied into them."""
        ids = [each.id for each in self.orders_of_others]
        return erasure_queries.actions_of(self._connection, (), ids)

    def is_anothers_request(self, action: Action) -> bool:
        """Whether a different shopper asked for it, in words that are that shopper's."""
        if action.proposed_by_staff or self._has_asked_for(action):
            return False
        in_a_chat = (
            conversation_queries.get(self._connection, action.conversation_id or "") is not None
        )
        return in_a_chat or action.proposed_by.startswith(SHOPPERS)

    @cached_property
    def tickets(self) -> list[OwnedTicket]:
        """Those that they raised, and those that staff or the shop raised about them."""

        def is_theirs(owner: str, ticket: Ticket) -> bool:
            if owner in self.person.owners or self._is_their_guest(owner, ticket):
                return True
            is_about_them = ticket.customer_id in self.person.ids
            is_about_them |= ticket.order_id in self._order_ids
            return is_about_them and not owner.startswith(SHOPPERS)

        return [each for each in self._tickets_near if is_theirs(*each)]

    @cached_property
    def doubtful_tickets(self) -> list[OwnedTicket]:
        chats = {each.id for each in self.doubtful_conversations}
        return [
            (owner, ticket)
            for owner, ticket in self._tickets_near
            if (owner, ticket) not in self.tickets
            and (
                ticket.conversation_id in chats
                or (owner, ticket.order_id) in _by_guest_and_order(self._doubtful_proofs)
            )
        ]

    @cached_property
    def tickets_of_others(self) -> list[OwnedTicket]:
        """Other shoppers', into which their details were copied from an order."""
        ids = self._order_ids | {each.id for each in self.orders_of_others}
        return [
            each
            for each in self._tickets_near
            if each[1].order_id in ids and each not in (*self.tickets, *self.doubtful_tickets)
        ]

    @property
    def unproved_tickets(self) -> list[Ticket]:
        """Those on which a guest typed their address. Only staff can judge whose these are."""
        return [
            ticket
            for owner, ticket in self._tickets_near
            if owner.startswith("guest:")
            and ticket.order_id is None
            and ticket.email in self.person.emails
            and (owner, ticket) not in (*self.tickets, *self.doubtful_tickets)
        ]

    @cached_property
    def _order_ids(self) -> set[str]:
        return {order.id for order in self.orders}

    @cached_property
    def _conversation_ids(self) -> set[str]:
        return {each.id for each in self.conversations}

    @cached_property
    def _proofs(self) -> set[Proof]:
        """Of a shared or a former address, only the order tells who proved it."""
        person = self.person
        by_id = {order.id for order in self.orders if order.customer_id in person.ids}
        unsure = self._proofs_of(person.former_emails.union(person.sharers))
        shared = {proof for proof in unsure if proof.order_id in by_id}
        return shared | self._proofs_of(person.unshared_emails)

    @cached_property
    def _doubtful_proofs(self) -> set[Proof]:
        """Those of their orders that neither an address nor a customer id pins on anybody."""
        if self.person.emails:
            orders = [order for order in self.orders if order.customer_id is None]
            emails = set(self.person.sharers)
        else:
            orders = self.orders
            given = {order.email for order in orders if order.email}
            emails = {
                each for each in given if not identity_queries.holders_of(self._connection, each)
            }
        ids = {order.id for order in orders}
        return {proof for proof in self._proofs_of(emails) if proof.order_id in ids}

    @cached_property
    def _guests_chats(self) -> dict[str, set[Proof]]:
        """Each conversation that ran under a proof that may be theirs, with all of its proofs."""
        possible = self._proofs | self._doubtful_proofs
        return {
            id_: made
            for guest_id in sorted({proof.guest_id for proof in possible})
            for id_, made in identity_queries.proofs_by_conversation(
                self._connection, guest_id
            ).items()
            if made & possible
        }

    @cached_property
    def _tickets_near(self) -> list[OwnedTicket]:
        person, proofs = self.person, self._proofs | self._doubtful_proofs
        return erasure_queries.tickets_with_any(
            self._connection,
            owners=person.owners | {Caller.guest(proof.guest_id).owner for proof in proofs},
            customer_ids=person.ids.union(filter(None, (o.customer_id for o in self.orders))),
            emails=person.emails.union(filter(None, (o.email for o in self.orders))),
        )

    def _is_their_guest(self, owner: str, ticket: Ticket) -> bool:
        if ticket.conversation_id in self._guests_chats:
            return ticket.conversation_id in self._conversation_ids
        # The conversation has been deleted, or the ticket was raised outside one.
        chats = {proof.conversation_id for proof in self._proofs} - {None}
        proved = _by_guest_and_order(self._proofs)
        return ticket.conversation_id in chats or (owner, ticket.order_id) in proved

    def _has_asked_for(self, action: Action) -> bool:
        if action.proposed_by in self.person.owners:
            return True
        if action.conversation_id in self._conversation_ids:
            return True
        return (action.proposed_by, action.order_id) in _by_guest_and_order(self._proofs)

    def _proofs_of(self, emails: Iterable[str]) -> set[Proof]:
        fingerprints = Fingerprints.for_reading(self._connection)
        return identity_queries.proofs_of(self._connection, map(fingerprints.of, emails))

    def _orders_in(self, scopes: Iterable[ownership.OrderScope]) -> list[Order]:
        found = (ownership.latest_orders(self._connection, scope, EVERYTHING) for scope in scopes)
        return list({order.id: order for some in found for order in some}.values())

    def _conversations(self, ids: Iterable[str]) -> list[Conversation]:
        return list(filter(None, (conversation_queries.get(self._connection, id_) for id_ in ids)))


def _by_guest_and_order(proofs: Iterable[Proof]) -> set[tuple[str, str]]:
    return {(Caller.guest(proof.guest_id).owner, proof.order_id) for proof in proofs}
