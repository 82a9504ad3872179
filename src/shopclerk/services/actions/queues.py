"""What waits for staff: actions in their queues."""

from collections import Counter
from collections.abc import Iterable

from shopclerk.models.actions import Action
from shopclerk.models.caller import Caller, Role
from shopclerk.models.fields import folded
from shopclerk.models.queues import Queue
from shopclerk.models.shop import Customer
from shopclerk.services.actions.transaction import ActionTransaction, ActionTransactions
from shopclerk.services.orders import action_queries, shop_queries


class ActionQueues:
    def __init__(self, transactions: ActionTransactions) -> None:
        self._transactions = transactions
        self._database = transactions.database

    def sizes(self, caller: Caller) -> Counter[Queue]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return action_queries.queue_sizes(connection, self._transactions.clock())

    def queue(
        self, caller: Caller, queue: Queue, search: str, limit: int, offset: int
    ) -> list[Action]:
        """Oldest first. The search is for part of an order's number or a return's reference."""
        caller.require(Role.STAFF)
        with self._transactions.open(caller, write=False) as transaction:
            found = action_queries.in_queue(
                transaction.connection, queue, folded(search), transaction.now, limit, offset
            )
            return [_as_it_stands(transaction, action) for action in found]

    def action(self, caller: Caller, action_id: str) -> Action:
        caller.require(Role.STAFF)
        with self._transactions.open(caller, write=False) as transaction:
            return _as_it_stands(transaction, transaction.find(action_id))

    def on_order(self, caller: Caller, order_id: str) -> list[Action]:
        """Newest first."""
        caller.require(Role.STAFF)
        with self._transactions.open(caller, write=False) as transaction:
            found = action_queries.on_orders(transaction.connection, [order_id])
            return [_as_it_stands(transaction, action) for action in reversed(found)]

    def customers_of(self, caller: Caller, found: Iterable[Action]) -> dict[str, Customer]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return shop_queries.customers_by_id(
                connection, {action.customer_id or "" for action in found}
            )


def _as_it_stands(transaction: ActionTransaction, action: Action) -> Action:
    current = transaction.current_order_of(action)
    return (current.payable(action) if current else action).as_of(transaction.now)
