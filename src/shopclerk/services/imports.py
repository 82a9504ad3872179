"""Takes in the shop's own customers, products and orders. The ledger is never touched."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, describe_problems
from shopclerk.models.shop import Order, ShopFile
from shopclerk.models.value import Value
from shopclerk.store import shop
from shopclerk.store.database import Database

BATCH_SIZE = 500
MAX_PROBLEMS_SHOWN = 20

T = TypeVar("T")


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
                shop.save_customers(connection, customers)
        for products in _batches(shop_file.products):
            with self._database.write() as connection:
                shop.save_products(connection, products)
        saved = sum(self._save_orders(orders) for orders in _batches(shop_file.orders))
        return Imported(
            customers=len(shop_file.customers),
            products=len(shop_file.products),
            orders=saved,
            outdated_orders=len(shop_file.orders) - saved,
        )

    def _save_orders(self, orders: Sequence[Order]) -> int:
        with self._database.write() as connection:
            stored = shop.update_times(connection, [order.id for order in orders])
            current = [
                order
                for order in orders
                if not (order.updated_at and (known := stored.get(order.id)))
                or order.updated_at >= known
            ]
            shop.save_orders(connection, current)
        return len(current)


def _batches(records: Sequence[T]) -> Iterator[Sequence[T]]:
    for first in range(0, len(records), BATCH_SIZE):
        yield records[first : first + BATCH_SIZE]
