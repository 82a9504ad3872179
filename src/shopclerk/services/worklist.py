"""What waits for staff: actions in their queues, and e-mails and webhooks that did not arrive."""

from collections import Counter
from collections.abc import Iterable

from shopclerk.models.action import Action
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import folded
from shopclerk.models.outbox import Delivery, DeliveryStatus
from shopclerk.models.shop import Customer
from shopclerk.models.worklist import Queue
from shopclerk.services.actions.docket import Docket, Dockets
from shopclerk.store import actions, outbox, shop

UNDELIVERED = (DeliveryStatus.FAILED, DeliveryStatus.UNSENT)


class Worklist:
    def __init__(self, dockets: Dockets) -> None:
        self._dockets = dockets
        self._database = dockets.database

    def sizes(self, caller: Caller) -> Counter[Queue]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return actions.queue_sizes(connection, self._dockets.clock())

    def queue(
        self, caller: Caller, queue: Queue, search: str, limit: int, offset: int
    ) -> list[Action]:
        """Oldest first. The search is for part of an order's number or a return's reference."""
        caller.require(Role.STAFF)
        with self._dockets.open(caller, write=False) as docket:
            found = actions.in_queue(
                docket.connection, queue, folded(search), docket.now, limit, offset
            )
            return [_as_it_stands(docket, action) for action in found]

    def action(self, caller: Caller, action_id: str) -> Action:
        caller.require(Role.STAFF)
        with self._dockets.open(caller, write=False) as docket:
            return _as_it_stands(docket, docket.find(action_id))

    def on_order(self, caller: Caller, order_id: str) -> list[Action]:
        """Newest first."""
        caller.require(Role.STAFF)
        with self._dockets.open(caller, write=False) as docket:
            found = actions.on_orders(docket.connection, [order_id])
            return [_as_it_stands(docket, action) for action in reversed(found)]

    def customers_of(self, caller: Caller, found: Iterable[Action]) -> dict[str, Customer]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return shop.customers_by_id(connection, {action.customer_id or "" for action in found})

    def undelivered(self, caller: Caller, limit: int, offset: int) -> list[Delivery]:
        """Newest first."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            # The index is in order for one status at a time.
            found = [
                delivery
                for status in UNDELIVERED
                for delivery in outbox.undismissed(connection, status, offset + limit)
            ]
        return sorted(found, key=lambda each: each.created_at, reverse=True)[offset:][:limit]

    def count_undelivered(self, caller: Caller) -> int:
        """A shop with no mail server can do nothing about unsent e-mails, so they do not count."""
        caller.require(Role.STAFF)
        statuses = UNDELIVERED if self._dockets.outbox.sends_mail else (DeliveryStatus.FAILED,)
        with self._database.read() as connection:
            return outbox.count_undismissed(connection, statuses)

    def dismiss(self, caller: Caller, delivery_id: str) -> None:
        """Takes a delivery off the list, and keeps it in the outbox."""
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            if not outbox.dismiss(connection, delivery_id, self._dockets.clock()):
                raise NotFound("delivery", delivery_id)


def _as_it_stands(docket: Docket, action: Action) -> Action:
    """With only the money that has yet to move, under the ids that the shop should record."""
    plan = action.plan.but(movements=docket.report(action).movements)
    return action.but(plan=plan).as_of(docket.now)
