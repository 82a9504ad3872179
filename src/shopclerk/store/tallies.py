"""The meter's counts, a row for each day, measure and set of labels."""

import json
from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import Connection, func, select

from shopclerk.models.hand_off import HandOffStatus
from shopclerk.models.tally import Backlog, Measure, Series, Tallies
from shopclerk.store.database import add_up
from shopclerk.store.tables import hand_offs, tallies


def add(connection: Connection, counts: Tallies) -> None:
    # In one order for all, so that two processes cannot each hold a row that the other needs.
    rows = [
        {"name": series.measure, "labels": json.dumps(series.labels), "day": day, "amount": amount}
        for (day, series), amount in sorted(counts.items())
    ]
    add_up(connection, tallies.c.amount, rows)


def totals(
    connection: Connection, measures: Collection[Measure], since: date = date.min
) -> dict[Series, int]:
    series = (tallies.c.name, tallies.c.labels)
    query = select(*series, func.sum(tallies.c.amount)).where(
        tallies.c.name.in_(measures), tallies.c.day >= since
    )
    return {
        Series(Measure(name), tuple(json.loads(labels))): int(amount)
        for name, labels, amount in connection.execute(query.group_by(*series).order_by(*series))
    }


def by_day(connection: Connection, measure: Measure, since: date) -> Tallies:
    query = select(tallies).where(tallies.c.name == measure, tallies.c.day >= since)
    return {
        (row.day, Series(measure, tuple(json.loads(row.labels)))): row.amount
        for row in connection.execute(query)
    }


def waiting_hand_offs(connection: Connection, now: datetime) -> Backlog:
    query = select(func.count(), func.min(hand_offs.c.since))
    size, since = connection.execute(query.where(hand_offs.c.status == HandOffStatus.WAITING)).one()
    return Backlog.of(size, since, now)
