"""The counts behind the Overview, a day at a time, and those that are kept of earlier days."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from shopclerk.db.database import upsert
from shopclerk.db.tables import conversations, day_counts, hand_offs, messages
from shopclerk.models.hand_offs import HandOff
from shopclerk.models.reports import DayCounts
from shopclerk.services.hand_offs.inbox_queries import SHOPPERS


class OutcomeCount(NamedTuple):
    intent: str | None
    outcome: str | None
    conversations: int
    active: int


def first_start(connection: Connection) -> datetime | None:
    first: datetime | None = connection.scalar(select(func.min(conversations.c.started_at)))
    return first


def conversations_between(
    connection: Connection, start: datetime, end: datetime, active_since: datetime
) -> list[OutcomeCount]:
    kind, started = (conversations.c.intent, conversations.c.outcome), conversations.c.started_at
    query = (
        select(*kind, func.count(), func.count().filter(conversations.c.updated_at > active_since))
        .where(started >= start, started < end, SHOPPERS)
        .group_by(*kind)
    )
    return list(map(OutcomeCount._make, connection.execute(query)))


def thumbs_between(connection: Connection, start: datetime, end: datetime, rating: str) -> int:
    written = messages.c.created_at
    query = select(func.count()).where(messages.c.rating == rating, written >= start, written < end)
    return connection.execute(query).scalar_one()


def hand_offs_between(connection: Connection, start: datetime, end: datetime) -> list[HandOff]:
    called = hand_offs.c.created_at
    return list(
        connection.scalars(select(hand_offs.c.hand_off).where(called >= start, called < end))
    )


def kept(connection: Connection, since: date) -> dict[date, DayCounts]:
    query = select(day_counts.c.day, day_counts.c.counts).where(day_counts.c.day >= since)
    return {row.day: row.counts for row in connection.execute(query)}


def counted_at(connection: Connection, since: date) -> dict[date, datetime]:
    query = select(day_counts.c.day, day_counts.c.counted_at).where(day_counts.c.day >= since)
    return {row.day: row.counted_at for row in connection.execute(query)}


def keep(connection: Connection, counts: Mapping[date, DayCounts], now: datetime) -> None:
    rows = [{"day": day, "counted_at": now, "counts": each} for day, each in counts.items()]
    upsert(connection, day_counts, rows)
