"""The counts behind the Overview. None of them reads through the messages."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import JSON, Connection, and_, bindparam, func, select, type_coerce

from shopclerk.models.caller import ANALYST
from shopclerk.models.hand_off import OPEN, Cause
from shopclerk.store.tables import conversations, hand_offs, messages

_is_a_shoppers = and_(conversations.c.title != "", ~conversations.c.owner.startswith(ANALYST))


class Count(NamedTuple):
    intent: str | None
    outcome: str | None
    conversations: int
    active: int


class CallForStaff(NamedTuple):
    called_at: datetime
    answered_at: datetime | None
    is_open: bool


def conversations_between(
    connection: Connection, midnights: Sequence[datetime], active_since: datetime
) -> Iterator[list[Count]]:
    """A list for each day. SQLite knows no time zones, so each day is asked for by its bounds."""
    kind, started = (conversations.c.intent, conversations.c.outcome), conversations.c.started_at
    query = (
        select(*kind, func.count(), func.count().filter(conversations.c.updated_at > active_since))
        .where(started >= bindparam("start"), started < bindparam("end"), _is_a_shoppers)
        .group_by(*kind)
    )
    for start, end in pairwise(midnights):
        yield list(map(Count._make, connection.execute(query, {"start": start, "end": end}).all()))


def thumbs(connection: Connection, rating: str, since: datetime) -> int:
    query = select(func.count()).where(messages.c.rating == rating, messages.c.created_at >= since)
    return connection.execute(query).scalar_one()


def calls_for_staff(connection: Connection, since: datetime) -> list[CallForStaff]:
    """Takes three fields from each hand-off, which is far quicker than reading it whole."""
    fields = type_coerce(hand_offs.c.hand_off, JSON)
    query = select(
        fields["created_at"].as_string(),
        fields["answered_at"].as_string(),
        hand_offs.c.status.in_(OPEN),
    ).where(hand_offs.c.since >= since, fields["cause"].as_string() != Cause.STEPPED_IN.value)
    parse = datetime.fromisoformat
    calls = (
        CallForStaff(parse(called), answered and parse(answered), is_open)
        for called, answered, is_open in connection.execute(query).all()
    )
    return [call for call in calls if call.called_at >= since]
