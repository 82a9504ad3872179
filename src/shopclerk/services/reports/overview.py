"""The desk's Overview: how support went over the last days, in the shop's time zone."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import accumulate
from statistics import median

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.metrics import Measure, MetricSeries
from shopclerk.models.reports import (
    AgentSpeed,
    ConversationEnding,
    Day,
    DayCounts,
    Overview,
    Spending,
    StaffSpeed,
)
from shopclerk.models.value import Clock
from shopclerk.services.background import metric_queries
from shopclerk.services.background.metrics import Meter
from shopclerk.services.reports import overview_queries
from shopclerk.settings import LiveConfig

MAX_DAYS = 366
ALWAYS_COUNTED = 2
"""Today and yesterday, which still change. For earlier days, kept counts will do."""
RECOUNTED_AT_ONCE = 7
"""At one call a minute, a year is counted again within the hour."""
NEVER = datetime.min.replace(tzinfo=UTC)
GONE_AFTER = timedelta(minutes=30)
MEASURES = (Measure.MODEL_TOKENS, Measure.TURNS_WITHIN, Measure.TURN_MICROSECONDS)
MOST_REPLIES = 0.95
MOST_FIRST_REPLIES = 0.9


class Overviews:
    def __init__(self, database: Database, meter: Meter, config: LiveConfig, clock: Clock) -> None:
        self._database = database
        self._meter = meter
        self._config = config
        self._clock = clock

    def of_last(self, caller: Caller, days: int) -> Overview:
        """Today is the last of the days."""
        caller.require(Role.STAFF)
        if not 1 <= days <= MAX_DAYS:
            raise BadInput(f"Choose from 1 to {MAX_DAYS} days.")
        self._meter.flush()
        zone = self._config.current().shop.timezone
        dates = self._last(days, zone)
        with self._database.read() as connection:
            by_day = overview_queries.kept(connection, dates[0])
            for day in self._since_the_first(connection, dates, zone):
                if day not in by_day or day in dates[-ALWAYS_COUNTED:]:
                    by_day[day] = self._count(connection, day, zone)
            daily_tokens = metric_queries.by_day(connection, Measure.MODEL_TOKENS, dates[0])
            tokens, within, microseconds = (
                _by_labels(metric_queries.totals(connection, [measure], dates[0]))
                for measure in MEASURES
            )

        counts = [by_day.get(day) or DayCounts() for day in dates]
        intents: Counter[str | None] = Counter()
        for of_the_day in counts:
            intents.update(dict(of_the_day.intents))
        daily: Counter[tuple[date, str]] = Counter()
        for (day, series), amount in daily_tokens.items():
            _model, _purpose, kind = series.labels
            daily[day, kind] += amount
        return Overview(
            days=[
                Day(
                    day=day,
                    endings=of_the_day.endings,
                    tokens_in=daily[day, "in"],
                    tokens_out=daily[day, "out"],
                )
                for day, of_the_day in zip(dates, counts, strict=True)
            ],
            intents=dict(intents.most_common()),
            thumbs_up=sum(each.thumbs_up for each in counts),
            thumbs_down=sum(each.thumbs_down for each in counts),
            agent=list(_agent_speeds(within, microseconds)),
            staff=_staff_speed(counts),
            spending=_spending(tokens),
        )

    def recount(self) -> None:
        """Counts the earlier days that have waited longest for it, and keeps their counts."""
        zone = self._config.current().shop.timezone
        dates = self._last(MAX_DAYS, zone)[:-ALWAYS_COUNTED]
        with self._database.read() as connection:
            counted = overview_queries.counted_at(connection, dates[0])
            days = self._since_the_first(connection, dates, zone)
            stalest = sorted(days, key=lambda day: (counted.get(day, NEVER), dates[-1] - day))
            counts = {
                day: self._count(connection, day, zone) for day in stalest[:RECOUNTED_AT_ONCE]
            }
        if counts:
            with self._database.write() as connection:
                overview_queries.keep(connection, counts, self._clock())

    def _last(self, days: int, zone: tzinfo) -> list[date]:
        today = self._clock().astimezone(zone).date()
        return [today - timedelta(days=back) for back in reversed(range(days))]

    def _since_the_first(
        self, connection: Connection, dates: Sequence[date], zone: tzinfo
    ) -> list[date]:
        first = overview_queries.first_start(connection)
        return [day for day in dates if first and day >= first.astimezone(zone).date()]

    def _count(self, connection: Connection, day: date, zone: tzinfo) -> DayCounts:
        """SQLite knows no time zones, so a day is asked for by its bounds."""
        start = datetime.combine(day, time(), zone)
        end = start + timedelta(days=1)
        counts = overview_queries.conversations_between(
            connection, start, end, self._clock() - GONE_AFTER
        )
        intents: Counter[str | None] = Counter()
        for count in counts:
            intents[count.intent] += count.conversations
        hand_offs = overview_queries.hand_offs_between(connection, start, end)
        calls = [each for each in hand_offs if each.cause is not HandOffCause.STEPPED_IN]
        waits = [(c.answered_at - c.created_at).total_seconds() for c in calls if c.answered_at]
        waiting = sum(call.is_open for call in calls if not call.answered_at)
        return DayCounts(
            endings=_endings(counts),
            intents=tuple(intents.items()),
            thumbs_up=overview_queries.thumbs_between(connection, start, end, "up"),
            thumbs_down=overview_queries.thumbs_between(connection, start, end, "down"),
            waits=tuple(waits),
            waiting=waiting,
            never_answered=len(calls) - len(waits) - waiting,
        )


def _endings(counts: Iterable[overview_queries.OutcomeCount]) -> dict[ConversationEnding, int]:
    """Silence is never taken for success."""
    endings = dict.fromkeys(ConversationEnding, 0)
    for count in counts:
        if count.outcome:
            endings[ConversationEnding(count.outcome)] += count.conversations
        else:
            endings[ConversationEnding.GOING_ON] += count.active
            endings[ConversationEnding.LEFT] += count.conversations - count.active
    return endings


def _by_labels(totals: dict[MetricSeries, int]) -> Counter[tuple[str, ...]]:
    return Counter({series.labels: amount for series, amount in totals.items()})


def _agent_speeds(
    within: Counter[tuple[str, ...]], microseconds: Counter[tuple[str, ...]]
) -> Iterator[AgentSpeed]:
    for mode in sorted({mode for mode, _ in within}):
        buckets = sorted((float(bound), n) for (its, bound), n in within.items() if its == mode)
        bounds, sizes = zip(*buckets, strict=True)
        replies = sum(sizes)
        bound = bounds[bisect_left(list(accumulate(sizes)), replies * MOST_REPLIES)]
        yield AgentSpeed(
            mode=mode,
            replies=replies,
            mean=timedelta(microseconds=microseconds[(mode,)] / replies),
            most_within=timedelta(seconds=bound) if math.isfinite(bound) else None,
        )


def _staff_speed(counts: Sequence[DayCounts]) -> StaffSpeed:
    waits = sorted(wait for of_the_day in counts for wait in of_the_day.waits)
    most = math.ceil(len(waits) * MOST_FIRST_REPLIES)
    return StaffSpeed(
        answered=len(waits),
        waiting=sum(each.waiting for each in counts),
        never_answered=sum(each.never_answered for each in counts),
        median=timedelta(seconds=median(waits)) if waits else None,
        most_within=timedelta(seconds=waits[most - 1]) if waits else None,
    )


def _spending(tokens: Counter[tuple[str, ...]]) -> list[Spending]:
    return [
        Spending(
            model=model,
            purpose=purpose,
            tokens_in=tokens[model, purpose, "in"],
            tokens_out=tokens[model, purpose, "out"],
            tokens_cached=tokens[model, purpose, "cached"],
        )
        for model, purpose, kind in (labels for labels, _ in tokens.most_common())
        if kind == "in"
    ]
