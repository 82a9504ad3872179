"""The desk's Overview: how support went over the last days, in the shop's time zone."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import accumulate
from statistics import median

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput
from shopclerk.models.overview import AgentSpeed, Day, Ending, Overview, Spending, StaffSpeed
from shopclerk.models.tally import Measure, Series
from shopclerk.models.value import Clock
from shopclerk.services.meter import Meter
from shopclerk.store import overview as store
from shopclerk.store import tallies
from shopclerk.store.database import Database

MAX_DAYS = 366
GONE_AFTER = timedelta(minutes=30)
MEASURES = (Measure.MODEL_TOKENS, Measure.TURNS_WITHIN, Measure.TURN_MICROSECONDS)
MOST_REPLIES = 0.95
MOST_FIRST_REPLIES = 0.9


class Overviews:
    def __init__(self, database: Database, meter: Meter, timezone: tzinfo, clock: Clock) -> None:
        self._database = database
        self._meter = meter
        self._timezone = timezone
        self._clock = clock

    def of_last(self, caller: Caller, days: int) -> Overview:
        """Today is the last of the days."""
        caller.require(Role.STAFF)
        if not 1 <= days <= MAX_DAYS:
            raise BadInput(f"Choose from 1 to {MAX_DAYS} days.")
        self._meter.flush()
        now = self._clock().astimezone(self._timezone)
        dates = [now.date() - timedelta(days=back) for back in range(days - 1, -2, -1)]
        midnights = [datetime.combine(day, time(), self._timezone) for day in dates]
        with self._database.read() as connection:
            counts = list(store.conversations_between(connection, midnights, now - GONE_AFTER))
            up, down = (store.thumbs(connection, each, midnights[0]) for each in ("up", "down"))
            calls = store.calls_for_staff(connection, midnights[0])
            daily_tokens = tallies.by_day(connection, Measure.MODEL_TOKENS, dates[0])
            tokens, within, microseconds = (
                _by_labels(tallies.totals(connection, [measure], dates[0])) for measure in MEASURES
            )

        intents: Counter[str | None] = Counter()
        for count in (count for of_a_day in counts for count in of_a_day):
            intents[count.intent] += count.conversations
        daily: Counter[tuple[date, str]] = Counter()
        for (day, series), amount in daily_tokens.items():
            _model, _purpose, kind = series.labels
            daily[day, kind] += amount
        return Overview(
            days=[
                Day(
                    day=day,
                    endings=_endings(of_the_day),
                    tokens_in=daily[day, "in"],
                    tokens_out=daily[day, "out"],
                )
                for day, of_the_day in zip(dates[:-1], counts, strict=True)
            ],
            intents=dict(intents.most_common()),
            thumbs_up=up,
            thumbs_down=down,
            agent=list(_agent_speeds(within, microseconds)),
            staff=_staff_speed(calls),
            spending=_spending(tokens),
        )


def _endings(counts: Iterable[store.Count]) -> dict[Ending, int]:
    """Silence is never taken for success."""
    endings = dict.fromkeys(Ending, 0)
    for count in counts:
        if count.outcome:
            endings[Ending(count.outcome)] += count.conversations
        else:
            endings[Ending.GOING_ON] += count.active
            endings[Ending.LEFT] += count.conversations - count.active
    return endings


def _by_labels(totals: dict[Series, int]) -> Counter[tuple[str, ...]]:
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


def _staff_speed(calls: Sequence[store.CallForStaff]) -> StaffSpeed:
    waits = sorted(call.answered_at - call.called_at for call in calls if call.answered_at)
    waiting = sum(call.is_open for call in calls if not call.answered_at)
    return StaffSpeed(
        answered=len(waits),
        waiting=waiting,
        never_answered=len(calls) - len(waits) - waiting,
        median=timedelta(seconds=median(map(timedelta.total_seconds, waits))) if waits else None,
        most_within=waits[math.ceil(len(waits) * MOST_FIRST_REPLIES) - 1] if waits else None,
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
