"""Finding orders and customers by whatever staff have to hand."""

from typing import NamedTuple

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.shop import Customer, Order
from shopclerk.services.orders import action_queries, name_index, search_queries, shop_queries
from shopclerk.services.orders.ledger import CurrentOrder

MAX_CUSTOMERS = 50
MAX_NAMED_ORDERS = 500


class OrderMatch(NamedTuple):
    order: Order
    customer: Customer | None


class CustomerMatches(NamedTuple):
    customers: list[Customer]
    is_cut_short: bool
    """Too many names match for all of their orders to be found."""


class OrderSearch:
    def __init__(self, database: Database) -> None:
        self._database = database

    def orders(self, caller: Caller, text: str, limit: int, offset: int) -> list[OrderMatch]:
        """By number, tracking number, e-mail address or buyer. With no text, the newest."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            if text := text.strip():
                owners = [text, *_customer_ids(connection, text)]
                named = name_index.find(connection, "order", text, MAX_NAMED_ORDERS)
                found = search_queries.matching(connection, text, owners, named, limit, offset)
            else:
                found = search_queries.newest(connection, limit, offset)
            history = action_queries.on_orders(connection, (order.id for order in found))
            customers = shop_queries.customers_by_id(
                connection, {o.customer_id or "" for o in found}
            )
        return [
            OrderMatch(
                CurrentOrder.of(order, history).order, customers.get(order.customer_id or "")
            )
            for order in found
        ]

    def people(self, caller: Caller, text: str) -> CustomerMatches:
        """The customers with this id, e-mail address or name."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            ids = _customer_ids(connection, text.strip())
            found = shop_queries.customers_by_id(connection, ids)
            named = name_index.find(connection, "order", text, MAX_NAMED_ORDERS)
        is_cut_short = len(ids) == MAX_CUSTOMERS or len(named) == MAX_NAMED_ORDERS
        return CustomerMatches([found[id_] for id_ in ids], is_cut_short)


def _customer_ids(connection: Connection, text: str) -> list[str]:
    spellings = dict.fromkeys([text, text.upper(), text.lower()])
    exact = [id_ for each in spellings for id_ in shop_queries.customer_ids_for(connection, each)]
    named = name_index.find(connection, "customer", text, MAX_CUSTOMERS)
    return list(dict.fromkeys([*exact, *named]))[:MAX_CUSTOMERS]
