"""Takes in the shop's own customers, products and orders. No decision is undone by it."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from sqlalchemy import Connection

from shopclerk.models.action import Action
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, describe_problems
from shopclerk.models.shop import Customer, Order, ShopFile
from shopclerk.models.value import Value
from shopclerk.services.reconciliation import after_import
from shopclerk.store import actions, shop
from shopclerk.store.database import Database

BATCH_SIZE = 500
MAX_PROBLEMS_SHOWN = 20

T = TypeVar("T")
R = TypeVar("R", Customer, Order)


class Imported(Value):
    customers: int
    products: int
    orders: int
    outdated_orders: int
    """Left as they were, because the stored order has a later `updated_at`."""


def read_shop_file(file: Path) -> ShopFile:
    try:
        # Numbers become decimals directly, so no amount ever passes through a float.
        return ShopFile.model_validate(json.loads(file.read_bytes(), parse_float=Decimal))
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}.") from None
    except ValidationError as error:
        problems = describe_problems(error.errors())
        shown = "".join(f"\n  {problem}" for problem in problems[:MAX_PROBLEMS_SHOWN])
        raise BadInput(f"{file} has {len(problems)} error(s), so nothing changed:{shown}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not a shop file in JSON and UTF-8: {error}") from None


class Imports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, caller: Caller, shop_file: ShopFile) -> Imported:
        """Inserts or updates by id, in short transactions so that chat goes on meanwhile."""
        caller.require(Role.SHOP, Role.STAFF)
        for customers in _batches(shop_file.customers):
            with self._database.write() as connection:
                _save_customers(connection, customers)
        for products in _batches(shop_file.products):
            with self._database.write() as connection:
                shop.save_products(connection, products)
        saved = 0
        for orders in _batches(shop_file.orders):
            with self._database.write() as connection:
                saved += _save_orders(connection, orders)
        return Imported(
            customers=len(shop_file.customers),
            products=len(shop_file.products),
            orders=saved,
            outdated_orders=len(shop_file.orders) - saved,
        )


def _save_customers(connection: Connection, batch: Sequence[Customer]) -> None:
    stored = shop.customers_by_id(connection, (customer.id for customer in batch))
    merged = {new.id: _merged(stored.get(new.id), new) for new in batch}
    shop.save_customers(connection, list(merged.values()))
    for action in actions.ledger_of_customers(connection, *stored):
        _tell_ledger(connection, action, merged[str(action.customer_id)])


def _save_orders(connection: Connection, batch: Sequence[Order]) -> int:
    stored = shop.orders_by_id(connection, (order.id for order in batch))
    merged = {
        new.id: _merged(stored.get(new.id), new)
        for new in batch
        if not _is_older(new, stored.get(new.id))
    }
    shop.save_orders(connection, list(merged.values()))
    for action in actions.on_orders(connection, merged.keys() & stored.keys()):
        _tell_ledger(connection, action, merged[str(action.order_id)])
    return len(merged)


def _is_older(new: Order, old: Order | None) -> bool:
    return bool(old and old.updated_at and new.updated_at and new.updated_at < old.updated_at)


def _merged(old: R | None, new: R) -> R:
    """A field that an update leaves out keeps its value."""
    return old.but(**{name: getattr(new, name) for name in new.model_fields_set}) if old else new


def _tell_ledger(connection: Connection, action: Action, record: Order | Customer) -> None:
    if action.counts and after_import(action, record) != action:
        actions.lock_subject(connection, action.customer_id, action.order_id)
        actions.save(connection, after_import(actions.get(connection, action.id) or action, record))


def _batches(records: Sequence[T]) -> Iterator[Sequence[T]]:
    for first in range(0, len(records), BATCH_SIZE):
        yield records[first : first + BATCH_SIZE]
