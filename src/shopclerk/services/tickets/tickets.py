"""Support tickets: what customers have raised, and what staff have to look into."""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.profiles import FactKey, Profile
from shopclerk.models.shop import Order
from shopclerk.models.tickets import (
    NewTicket,
    Ticket,
    TicketChange,
    TicketEvent,
    TicketFilter,
    TicketStatus,
    TicketTopic,
)
from shopclerk.models.value import Clock, comparable, new_reference
from shopclerk.services.auth import identity_queries
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.services.orders import shop_queries
from shopclerk.services.orders.lookup import find_current_order
from shopclerk.services.tickets import ticket_queries
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator

RECENT = 20
REPEAT_WITHIN = timedelta(minutes=10)


class Tickets:
    def __init__(
        self,
        database: Database,
        outbox: Outbox,
        stated_profile: Callable[[Connection, str], Profile],
        config: LiveConfig,
        clock: Clock,
    ) -> None:
        self._database = database
        self._outbox = outbox
        self._stated_profile = stated_profile
        self._config = config
        self._clock = clock

    def of(self, caller: Caller) -> list[Ticket]:
        """Newest first."""
        if caller.holds_key:
            caller.require_customer()
        with self._database.read() as connection:
            return ticket_queries.latest(connection, _owner(caller), RECENT)

    def get(self, caller: Caller, ticket_id: str) -> Ticket:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return _find(connection, ticket_id)[1]

    def find(self, caller: Caller, wanted: TicketFilter, limit: int, offset: int) -> list[Ticket]:
        """Newest first."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return ticket_queries.find(connection, wanted, limit, offset)

    def count(self, caller: Caller, wanted: TicketFilter) -> int:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return ticket_queries.count(connection, wanted)

    def create(self, caller: Caller, new_ticket: NewTicket, order_id: str | None) -> Ticket:
        with self._database.write() as connection:
            order = None
            if order_id:
                order = find_current_order(connection, caller, order_id, self._clock()).order
            elif caller.holds_key:
                caller.require_customer()
            ticket = self.file(connection, caller, new_ticket, order)
            if caller.role is Role.GUEST and not (ticket.email or order):
                raise BadInput("Ask the guest for an e-mail address, so that staff can reply.")
            return ticket

    def file(
        self,
        connection: Connection,
        caller: Caller,
        new_ticket: NewTicket,
        order: Order | None,
        into: str | None = None,
    ) -> Ticket:
        """Raising a matter again adds to its unresolved ticket, or to the one named by `into`."""
        customer_id = caller.customer_id or (order.customer_id if order else None)
        owner = _owner(caller.but(customer_id=customer_id) if caller.holds_key else caller)
        ticket_queries.lock_owner(connection, owner)
        identity_queries.note_verified_email(connection, caller)
        customer = shop_queries.customer(connection, customer_id)
        known = (order and order.email) or (customer and customer.email) or caller.email
        profile = self._stated_profile(connection, customer_id) if customer_id else Profile()
        now = self._clock()
        # Chat that a staff key relays is still the shopper's.
        author = caller.name if caller.role is Role.STAFF else _owner(caller)
        new = Ticket(
            id=new_reference("T"),
            customer_id=customer_id,
            order_id=order.id if order else None,
            preferred_carrier=profile.get(FactKey.CARRIER),
            created_at=now,
            timeline=(TicketEvent(time=now, author=author, text=new_ticket.description),),
            **dict(new_ticket.but(email=known or new_ticket.email)),
        )
        if into:
            owner, named = _find_locked(connection, into)
            return self._join(connection, owner, named, new)
        unresolved = (
            each
            for each in ticket_queries.latest(connection, owner, RECENT)
            if each.status is not TicketStatus.RESOLVED
        )
        earlier = next(
            (each for each in unresolved if _is_same_matter(each, new, new_ticket)), None
        )
        if earlier:
            return self._join(connection, owner, earlier, new)
        return self._save(connection, owner, new)

    def change(
        self, connection: Connection, caller: Caller, ticket_id: str, change: TicketChange
    ) -> Ticket:
        """The timeline shows the note, or failing that a change of status."""
        owner, ticket = _find_locked(connection, ticket_id)
        changed = ticket.but(**change.model_dump(exclude={"note"}, exclude_none=True))
        changed = changed.but(assignee=changed.assignee or None)
        text = change.note
        if not text and changed.status is not ticket.status:
            text = Translator(self._config.current().shop, ticket.language).say(
                f"ticket.became_{changed.status}"
            )
        if text:
            event = TicketEvent(time=self._clock(), author=caller.name, text=text)
            changed = changed.but(timeline=(*ticket.timeline, event))
        return ticket if changed == ticket else self._save(connection, owner, changed)

    def set_email(self, connection: Connection, ticket_id: str, email: str) -> Ticket:
        owner, ticket = _find_locked(connection, ticket_id)
        return self._save(connection, owner, ticket.but(email=email))

    def _join(self, connection: Connection, owner: str, earlier: Ticket, new: Ticket) -> Ticket:
        joined = _joined(earlier, new)
        return earlier if joined == earlier else self._save(connection, owner, joined)

    def _save(self, connection: Connection, owner: str, ticket: Ticket) -> Ticket:
        ticket = ticket_queries.erased_if_due(connection, ticket.but(revision=ticket.revision + 1))
        ticket_queries.save(connection, owner, ticket)
        kind = "ticket.opened" if ticket.revision == 1 else "ticket.updated"
        data = ticket.model_dump(mode="json")
        self._outbox.webhook(connection, f"{ticket.id}-{ticket.revision}", ticket.id, kind, data)
        return ticket


def _find(connection: Connection, ticket_id: str) -> tuple[str, Ticket]:
    found = ticket_queries.get(connection, ticket_id.removeprefix("#").upper())
    if found is None:
        raise NotFound("ticket", ticket_id)
    return found


def _find_locked(connection: Connection, ticket_id: str) -> tuple[str, Ticket]:
    ticket_queries.lock_owner(connection, _find(connection, ticket_id)[0])
    return _find(connection, ticket_id)


def _owner(caller: Caller) -> str:
    """Guests whom one key relays share its conversations, but not each other's tickets."""
    return f"guest:{caller.guest_id}" if caller.role is Role.GUEST else caller.owner


def _is_same_matter(earlier: Ticket, new: Ticket, new_ticket: NewTicket) -> bool:
    if earlier.order_id and new.order_id:
        return earlier.order_id == new.order_id
    if new.conversation_id and earlier.conversation_id == new.conversation_id:
        return True
    is_alike = earlier.order_id == new.order_id and earlier.topic is new.topic
    return new_ticket.is_described and (
        is_alike or comparable(earlier.subject) == comparable(new.subject)
    )


def _repeats(earlier: Ticket, new: Ticket) -> bool:
    """As a turn does that was cut off and sent again. Its first try may have told more."""
    if new.conversation_id is None or new.conversation_id != earlier.conversation_id:
        return False
    last, event = earlier.timeline[-1], new.timeline[0]
    is_soon_after = event.author == last.author and event.time - last.time < REPEAT_WITHIN
    return is_soon_after and f"\n{last.text}".endswith(f"\n{event.text}")


def _joined(earlier: Ticket, new: Ticket) -> Ticket:
    """Staff answer in the conversation in which the matter came up last."""
    is_repeat = _repeats(earlier, new)
    return earlier.but(
        customer_id=earlier.customer_id or new.customer_id,
        email=earlier.email or new.email,
        order_id=earlier.order_id or new.order_id,
        conversation_id=new.conversation_id or earlier.conversation_id,
        topic=new.topic if earlier.topic is TicketTopic.OTHER else earlier.topic,
        priority=max(earlier.priority, new.priority, key=lambda priority: priority.rank),
        is_complaint=earlier.is_complaint or new.is_complaint,
        timeline=earlier.timeline if is_repeat else (*earlier.timeline, *new.timeline),
    )
