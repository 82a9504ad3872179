"""Times turns and the desk's pages as orders and messages grow.

python -m benchmarks.growth.shop FOLDER [--sizes N ...] [--database-url URL] [--each-page]

Each size is a home in FOLDER, and in PostgreSQL a schema. They are filled once, and used again.
"""

import argparse
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import make_url

from benchmarks.growth import pattern
from benchmarks.growth.filling import DAYS, Copy, add_copies, add_tallies
from benchmarks.growth.homes import filled, local_models, serving
from benchmarks.growth.report import milliseconds, print_table
from benchmarks.growth.visits import Visit, Visitor
from shopclerk.db.copying import row_counts
from shopclerk.db.database import Database
from shopclerk.models.datasets import LIVE
from shopclerk.services.reports.overview import RECOUNTED_AT_ONCE
from shopclerk.wiring import Application
from tests.support.shops import Running
from tests.support.small_shop import STAFF

WAITING_ONE_IN = 50


@cache
def lived_pattern() -> pattern.Pattern:
    with TemporaryDirectory() as home:
        return pattern.live_through(Path(home), local_models())


def fill(application: Application, size: int) -> None:
    began, count = time.monotonic(), size // pattern.SIZE
    waiting, settled = lived_pattern()
    pattern.open_shop(application)
    copies = [
        Copy(place, DAYS - place * DAYS // count, settled if place % WAITING_ONE_IN else waiting)
        for place in range(count)
    ]
    add_copies(application.database, copies)
    add_tallies(application.database)
    with application.database.write() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE")  # As autovacuum would have by now.
        print(f"Filled in {time.monotonic() - began:.0f} s: {row_counts(connection)}", flush=True)
    for _ in range(0, DAYS, RECOUNTED_AT_ONCE):
        application.services.overviews.recount()
    copying = milliseconds(lambda: application.services.datasets.open(STAFF, LIVE))
    print(f"The analyst's copy of it took {copying / 1000:.1f} s", flush=True)


def in_own_schema(database_url: str, schema: str) -> str:
    with closing(Database(database_url)) as database, database.write() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    url = make_url(database_url).update_query_dict({"options": f"-csearch_path={schema}"})
    return url.render_as_string(hide_password=False)


@contextmanager
def shop_of(size: int, folder: Path, database_url: str | None) -> Iterator[tuple[Running, int]]:
    home = folder / f"{'postgresql' if database_url else 'sqlite'}-{size}"
    database_url = database_url and in_own_schema(database_url, f"growth_{size}")
    with (
        filled(home, partial(fill, size=size), database_url) as application,
        serving(application) as served,
    ):
        yield served


def medians(by_size: Sequence[Mapping[str, Visit]], runs: int) -> dict[str, list[float]]:
    """The sizes take turns, so that whatever else the machine does falls on all alike."""
    figures = {}
    for labels in zip(*by_size, strict=True):
        visits = [visits[label] for visits, label in zip(by_size, labels, strict=True)]
        _warm_up, *times = ([milliseconds(visit()) for visit in visits] for _ in range(runs + 1))
        figures[labels[0]] = list(map(median, zip(*times, strict=True)))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--database-url")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--each-page", action="store_true", help="not only each part's slowest")
    options = parser.parse_args()
    columns = [f"{size:,}" for size in options.sizes]
    with ExitStack() as stack:
        shops = (shop_of(size, options.folder, options.database_url) for size in options.sizes)
        visitors = [Visitor(shop) for shop, _ in map(stack.enter_context, shops)]
        print_table("Turn, ms", columns, medians([v.turns() for v in visitors], options.runs))
        pages, rows = [visitor.pages() for visitor in visitors], {}
        for part in pages[0]:
            each = medians([of_size[part] for of_size in pages], options.runs)
            slowest = {part: list(map(max, zip(*each.values(), strict=True)))}
            rows |= each if options.each_page else slowest
        rows |= medians([visitor.chores() for visitor in visitors], options.runs)
        print_table("Page, ms", columns, rows)


if __name__ == "__main__":
    main()
