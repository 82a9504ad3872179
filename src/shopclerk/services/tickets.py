"""Support tickets: what customers have raised, and what staff have to look into."""

from sqlalchemy import Connection

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.profile import FactKey, Profile
from shopclerk.models.shop import Order
from shopclerk.models.ticket import Matter, Ticket, TicketEvent, TicketStatus
from shopclerk.models.value import Clock, new_reference
from shopclerk.services.orders import find_standing
from shopclerk.services.outbox import Outbox
from shopclerk.services.profiles import stated_profile
from shopclerk.store import shop, tickets
from shopclerk.store.database import Database, lock

RECENT = 20


class Tickets:
    def __init__(self, database: Database, outbox: Outbox, clock: Clock) -> None:
        self._database = database
        self._outbox = outbox
        self._clock = clock

    def of(self, caller: Caller) -> list[Ticket]:
        """Newest first."""
        if caller.holds_key:
            caller.require_customer()
        with self._database.read() as connection:
            return tickets.latest(connection, _owner(caller), None, RECENT)

    def latest(self, caller: Caller, status: TicketStatus | None, limit: int) -> list[Ticket]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return tickets.latest(connection, None, status, limit)

    def create(self, caller: Caller, matter: Matter, order_id: str | None) -> Ticket:
        with self._database.write() as connection:
            order = None
            if order_id:
                order = find_standing(connection, caller, order_id, self._clock()).order
            elif caller.holds_key:
                caller.require_customer()
            elif caller.role is Role.GUEST and not matter.email:
                raise BadInput("Ask the guest for an e-mail address, so that staff can reply.")
            return self.file(connection, caller, matter, order)

    def file(
        self, connection: Connection, caller: Caller, matter: Matter, order: Order | None
    ) -> Ticket:
        """Raising a matter again adds to its unresolved ticket, and makes no second one."""
        now = self._clock()
        customer_id = caller.customer_id or (order.customer_id if order else None)
        owner = _owner(caller.but(customer_id=customer_id) if caller.holds_key else caller)
        order_id = order.id if order else None
        lock(connection, f"tickets:{owner}")
        event = TicketEvent(time=now, author=caller.name, text=matter.description)
        for earlier in tickets.latest(connection, owner, None, RECENT):
            same_talk = earlier.conversation_id == matter.conversation_id
            same_matter = earlier.order_id == order_id if order_id else same_talk
            if same_matter and earlier.status is not TicketStatus.RESOLVED:
                ticket = earlier.but(timeline=(*earlier.timeline, event))
                break
        else:
            customer = shop.customer(connection, customer_id)
            known = (order and order.email) or (customer and customer.email) or caller.email
            profile = stated_profile(connection, customer_id) if customer_id else Profile()
            ticket = Ticket(
                id=new_reference("T"),
                customer_id=customer_id,
                email=known or matter.email,
                order_id=order_id,
                conversation_id=matter.conversation_id,
                subject=matter.subject,
                topic=matter.topic,
                preferred_carrier=profile.get(FactKey.CARRIER),
                created_at=now,
                timeline=(event,),
            )
        tickets.save(connection, owner, ticket)
        entries = len(ticket.timeline)
        kind = "ticket.opened" if entries == 1 else "ticket.updated"
        self._outbox.webhook(
            connection, f"{ticket.id}-{entries}", ticket.id, kind, ticket.model_dump(mode="json")
        )
        return ticket


def _owner(caller: Caller) -> str:
    """Guests whom one key relays share its conversations, but not each other's tickets."""
    return f"guest:{caller.guest_id}" if caller.role is Role.GUEST else caller.owner
