"""What the meter counts, and what a scrape reads."""

from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Literal, NamedTuple

from shopclerk.models.value import Value

TurnOutcome = Literal[
    "answered", "asked", "proposed", "refused", "unhelped", "handed_off", "silent", "fallback"
]
ErrorSource = Literal["http", "job", "model", "tool"]

LATENCY_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 8, 13, 20, 30, 60, float("inf"))
"""In seconds. A turn is counted under the first bound that it does not pass."""


class Measure(StrEnum):
    """Each is stored under its value, with its labels' values in this order."""

    labels: tuple[str, ...]

    def __new__(cls, value: str, *labels: str) -> "Measure":
        measure = str.__new__(cls, value)
        measure._value_ = value
        measure.labels = labels
        return measure

    TURNS = "turns", "intent", "mode", "outcome"
    TURNS_WITHIN = "turns_within", "mode", "bound"
    TURN_MICROSECONDS = "turn_microseconds", "mode"
    TOOL_CALLS = "tool_calls", "tool", "via", "result"
    MODEL_CALLS = "model_calls", "model", "purpose", "result"
    MODEL_CALLS_BEGUN = "model_calls_begun"
    """What the day's budget is held against. It is stored before each call, never in memory."""
    MODEL_TOKENS = "model_tokens", "model", "purpose", "kind"
    ERRORS = "errors", "source"


class MetricSeries(NamedTuple):
    measure: Measure
    labels: tuple[str, ...]


Tallies = dict[tuple[date, MetricSeries], int]
"""By the shop's day."""


class Backlog(Value):
    """The background jobs that are due and not yet done."""

    size: int
    longest_wait: timedelta

    @classmethod
    def of(cls, size: int, first_since: datetime | None, now: datetime) -> "Backlog":
        return cls(size=size, longest_wait=now - (first_since or now))


class MetricsSnapshot(Value):
    totals: dict[MetricSeries, int]
    jobs: Backlog
    hand_offs: Backlog
