"""The meter's counts, a row for each day, measure and set of labels."""

import json
from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import Connection, func, select, update

from shopclerk.db.database import add_up, insert_if_new
from shopclerk.db.tables import hand_offs, tallies
from shopclerk.models.hand_offs import HandOffStatus
from shopclerk.models.metrics import Backlog, Measure, MetricSeries, Tallies


def add(connection: Connection, counts: Tallies) -> None:
    # In one order for all, so that two processes cannot each hold a row that the other needs.
    rows = [
        {"name": series.measure, "labels": json.dumps(series.labels), "day": day, "amount": amount}
        for (day, series), amount in sorted(counts.items())
    ]
    add_up(connection, tallies.c.amount, rows)


def add_one_within(connection: Connection, measure: Measure, day: date, limit: int) -> int | None:
    """Adds one to a measure with no labels, and gives the sum. `None` if it was at the limit."""
    insert_if_new(connection, tallies, name=measure, labels=json.dumps(()), day=day, amount=0)
    has_room = update(tallies).where(
        tallies.c.name == measure, tallies.c.day == day, tallies.c.amount < limit
    )
    one_more = has_room.values(amount=tallies.c.amount + 1)
    total: int | None = connection.scalar(one_more.returning(tallies.c.amount))
    return total


def totals(
    connection: Connection, measures: Collection[Measure], since: date = date.min
) -> dict[MetricSeries, int]:
    series = (tallies.c.name, tallies.c.labels)
    query = select(*series, func.sum(tallies.c.amount)).where(
        tallies.c.name.in_(measures), tallies.c.day >= since
    )
    return {
        MetricSeries(Measure(name), tuple(json.loads(labels))): int(amount)
        for name, labels, amount in connection.execute(query.group_by(*series).order_by(*series))
    }


def by_day(connection: Connection, measure: Measure, since: date) -> Tallies:
    query = select(tallies).where(tallies.c.name == measure, tallies.c.day >= since)
    return {
        (row.day, MetricSeries(measure, tuple(json.loads(row.labels)))): row.amount
        for row in connection.execute(query)
    }


def waiting_hand_offs(connection: Connection, now: datetime) -> Backlog:
    query = select(func.count(), func.min(hand_offs.c.since))
    size, since = connection.execute(query.where(hand_offs.c.status == HandOffStatus.WAITING)).one()
    return Backlog.of(size, since, now)
