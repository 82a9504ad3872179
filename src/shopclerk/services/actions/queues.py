"""What waits for staff: actions in their queues."""

from collections import Counter
from collections.abc import Iterable

from shopclerk.models.actions import Action
from shopclerk.models.caller import Caller, Role
from shopclerk.models.fields import folded
from shopclerk.models.queues import Queue
from shopclerk.models.shop import Customer
from shopclerk.services.actions.transaction import Docket, Dockets
from shopclerk.services.orders import action_queries, shop_queries


class Worklist:
    def __init__(self, dockets: Dockets) -> None:
        self._dockets = dockets
        self._database = dockets.database

    def sizes(self, caller: Caller) -> Counter[Queue]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return action_queries.queue_sizes(connection, self._dockets.clock())

    def queue(
        self, caller: Caller, queue: Queue, search: str, limit: int, offset: int
    ) -> list[Action]:
        """Oldest first. The search is for part of an order's number or a return's reference."""
        caller.require(Role.STAFF)
        with self._dockets.open(caller, write=False) as docket:
            found = action_queries.in_queue(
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
            found = action_queries.on_orders(docket.connection, [order_id])
            return [_as_it_stands(docket, action) for action in reversed(found)]

    def customers_of(self, caller: Caller, found: Iterable[Action]) -> dict[str, Customer]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return shop_queries.customers_by_id(
                connection, {action.customer_id or "" for action in found}
            )


def _as_it_stands(docket: Docket, action: Action) -> Action:
    standing = docket.standing_of(action)
    return (standing.payable(action) if standing else action).as_of(docket.now)
