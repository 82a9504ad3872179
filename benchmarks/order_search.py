"""Measures the desk's order search as the shop grows.

python benchmarks/order_search.py [--sizes 10000 100000 1000000] [--database-url URL]

A database named by its URL must be empty, and is left full.
"""

import argparse
import random
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from shopclerk.models.caller import Caller
from shopclerk.models.shop import Customer, Item, Order, OrderStatus, Shipment
from shopclerk.services.order_search import OrderSearch
from shopclerk.store import shop
from shopclerk.store.database import Database

STAFF = Caller.staff("benchmark")
BATCH = 2000
ORDERS_EACH = 4
PAGE = 26
RUNS = 15
SYLLABLES = ["an", "be", "cor", "da", "el", "fin", "ga", "hol", "is", "jo", "ka", "lin", "mar"]
FIRST_DAY = datetime(2020, 1, 1, tzinfo=UTC)


def name_of(number: int) -> str:
    """One of 169 given names and one of 2,197 surnames."""
    choices = random.Random(number).choices
    return f"{''.join(choices(SYLLABLES, k=2))} {''.join(choices(SYLLABLES, k=3))}".title()


def orders_from(start: int, stop: int) -> Iterator[Order]:
    pattern = Order(
        id="0",
        currency="USD",
        status=OrderStatus.SHIPPED,
        items=(Item(variant_id="mug", name="Mug", price="12.00"),),
    )
    for number in range(start, stop):
        yield pattern.but(
            id=f"N{number}",
            customer_id=f"C{number // ORDERS_EACH}",
            placed_at=FIRST_DAY + timedelta(minutes=number),
            shipments=(Shipment(tracking_number=f"1Z{number}"),),
        )


def grow(database: Database, size: int, to: int) -> None:
    for start in range(size, to, BATCH):
        stop = min(start + BATCH, to)
        customers = [
            Customer(id=f"C{number}", name=name_of(number), email=f"c{number}@example.com")
            for number in range(start // ORDERS_EACH, (stop - 1) // ORDERS_EACH + 1)
        ]
        with database.write() as connection:
            shop.save_customers(connection, customers)
            shop.save_orders(connection, list(orders_from(start, stop)))
    with database.write() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE")  # As autovacuum would have by now.


def measure(search: OrderSearch, text: str) -> tuple[float, float]:
    """The medians of the time that passes and of this process's CPU time, in milliseconds."""
    passed, used = [], []
    for _ in range(RUNS):
        wall, cpu = time.perf_counter(), time.process_time()
        search.people(STAFF, text)
        assert search.orders(STAFF, text, PAGE, 0)
        passed.append(time.perf_counter() - wall)
        used.append(time.process_time() - cpu)
    return median(passed) * 1000, median(used) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--database-url")
    options = parser.parse_args()
    searches = {
        "newest": "",
        "number": "#N777",
        "tracking number": "1z777",
        "e-mail address": "c77@example.com",
        "full name": name_of(77),
        "one letter": "a",
    }
    with (
        TemporaryDirectory() as home,
        closing(Database(options.database_url or Path(home) / "shop.db")) as database,
    ):
        database.migrate()
        size = 0
        for wanted in sorted(options.sizes):
            grow(database, size, wanted)
            size = wanted
            print(f"{size:,} orders")
            for label, text in searches.items():
                passed, used = measure(OrderSearch(database), text)
                print(f"  {label:<16}{passed:7.1f} ms{used:7.1f} ms of CPU", flush=True)


if __name__ == "__main__":
    main()
