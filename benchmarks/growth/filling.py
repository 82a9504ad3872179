"""Fills a database with copies of the pattern, each with its own ids, surname and day."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import product
from random import Random
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from benchmarks.growth.pattern import NUMBER, SURNAME, Rows
from shopclerk.db.database import Database
from shopclerk.db.tables import messages, metadata
from shopclerk.models.intent import Intent
from shopclerk.models.metrics import LATENCY_BOUNDS, Measure, MetricSeries
from shopclerk.models.value import utc_now
from shopclerk.services.background import metric_queries

DAYS = 365
COPIES_AT_ONCE = 250
SYLLABLES = ["an", "be", "cor", "da", "el", "fin", "ga", "hol", "is", "jo", "ka", "lin", "mar"]
DATE = re.compile(r"(20\d\d-\d\d-\d\d)(?=[ T\"])")


class Copy(NamedTuple):
    place: int
    days_ago: int
    rows: Rows


def number_of(place: int) -> str:
    return str(1_000_000 + place)


def surname_of(place: int) -> str:
    """One of 2,197."""
    return "".join(Random(place).choices(SYLLABLES, k=3)).title()


def add_copies(database: Database, copies: Sequence[Copy]) -> None:
    # Rows are rewritten as one text, which is far quicker than a value at a time.
    texts = {id(copy.rows): copy.rows for copy in copies}
    parts = {key: DATE.split(json.dumps(rows)) for key, rows in texts.items()}
    for first in range(0, len(copies), COPIES_AT_ONCE):
        with database.write() as connection:
            batch: Rows = {table.name: [] for table in metadata.sorted_tables}
            last_id = connection.scalar(select(func.max(messages.c.id))) or 0
            for copy in copies[first : first + COPIES_AT_ONCE]:
                before = last_id + len(batch["messages"])
                for name, rows in _rewritten(parts[id(copy.rows)], copy).items():
                    batch[name] += rows
                    if rows and "message_id" in rows[0]:
                        for row in rows:
                            row["message_id"] += before
            for name, rows in batch.items():
                if rows:
                    _insert(connection, name, rows)


def add_tallies(database: Database) -> None:
    """A year of them. Their number depends on the days, and not on the traffic."""
    modes = ("builtin", "model")
    labels: dict[Measure, Iterable[tuple[str, ...]]] = {
        Measure.TURNS: product(Intent, modes, ("answered", "asked", "proposed", "refused")),
        Measure.TURNS_WITHIN: product(modes, (str(float(each)) for each in LATENCY_BOUNDS)),
        Measure.TURN_MICROSECONDS: product(modes),
        Measure.MODEL_TOKENS: product(["flash"], ("reply", "distil"), ("in", "out", "cached")),
    }
    series = [MetricSeries(measure, each) for measure, all_of in labels.items() for each in all_of]
    days = [utc_now().date() - timedelta(days=back) for back in range(DAYS)]
    with database.write() as connection:
        metric_queries.add(connection, dict.fromkeys(product(days, series), 10))


def _rewritten(parts: list[str], copy: Copy) -> Rows:
    """Every other part is a date."""
    earlier = {d: str(date.fromisoformat(d) - timedelta(copy.days_ago)) for d in set(parts[1::2])}
    text, surname = "".join(earlier.get(part, part) for part in parts), surname_of(copy.place)
    text = text.replace(SURNAME, surname).replace(SURNAME.lower(), surname.lower())
    return json.loads(text.replace(NUMBER, number_of(copy.place)))


def _insert(connection: Connection, name: str, rows: list[dict[str, Any]]) -> None:
    counted = metadata.tables[name].autoincrement_column
    names = [each for each in rows[0] if counted is None or each != counted.name]
    into = f"{name} ({', '.join(map(json.dumps, names))})"
    values = [tuple(map(row.get, names)) for row in rows]
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA cache_size = -500000")
        connection.exec_driver_sql(
            f"INSERT INTO {into} VALUES ({','.join('?' * len(names))})", values
        )
        return
    with connection.connection.cursor().copy(f"COPY {into} FROM STDIN") as stream:
        for row in values:
            stream.write_row(row)
