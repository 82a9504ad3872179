"""The meter's reading in Prometheus's format."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from shopclerk.app.dependencies import TheApplication, TheCredentials
from shopclerk.models.caller import Caller
from shopclerk.models.metrics import (
    LATENCY_BOUNDS,
    Backlog,
    ErrorSource,
    Measure,
    MetricSeries,
    MetricsSnapshot,
)

router = APIRouter(tags=["health"])

COUNTERS = {
    Measure.TURNS: "Customers' messages, by what came of them.",
    Measure.TOOL_CALLS: "Tool calls. A refusal is the tool at work, and a failure is not.",
    Measure.MODEL_CALLS: "Requests to the model, retries included.",
    Measure.MODEL_TOKENS: "Tokens as the provider reports them. Cached ones are part of those in.",
    Measure.ERRORS: "Answers of 5xx, failed jobs, model faults and tools that broke.",
}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(credentials: TheCredentials, application: TheApplication) -> Response:
    """For Prometheus. It takes a staff key, except in the demo."""
    caller = Caller.staff("demo") if application.demo else credentials.caller()
    scrape = _Scrape(application.services.meter.read(caller))
    return Response(generate_latest(scrape), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass
class _Scrape(Collector):
    reading: MetricsSnapshot

    def collect(self) -> Iterator[Metric]:
        # Prometheus sees no increase in a series that begins at one.
        no_errors = {MetricSeries(Measure.ERRORS, (source,)): 0 for source in get_args(ErrorSource)}
        amounts: dict[Measure, dict[tuple[str, ...], int]] = defaultdict(dict)
        for (measure, labels), amount in (no_errors | self.reading.totals).items():
            amounts[measure][labels] = amount

        for measure, meaning in COUNTERS.items():
            counter = CounterMetricFamily(f"shopclerk_{measure}", meaning, labels=measure.labels)
            for labels, amount in amounts[measure].items():
                counter.add_metric(labels, amount)
            yield counter
        yield _latency(amounts[Measure.TURNS_WITHIN], amounts[Measure.TURN_MICROSECONDS])
        yield from _backlog("jobs_due", "Jobs that no runner has taken yet.", self.reading.jobs)
        yield from _backlog("hand_offs_waiting", "Calls for staff.", self.reading.hand_offs)


def _latency(
    within: dict[tuple[str, ...], int], microseconds: dict[tuple[str, ...], int]
) -> Metric:
    histogram = HistogramMetricFamily(
        "shopclerk_turn_seconds", "From a customer's message to the whole reply.", labels=["mode"]
    )
    for (mode,), total in microseconds.items():
        counts = accumulate(within.get((mode, str(float(bound))), 0) for bound in LATENCY_BOUNDS)
        buckets = list(zip(map(floatToGoString, LATENCY_BOUNDS), counts, strict=True))
        histogram.add_metric([mode], buckets, total / 1e6)
    return histogram


def _backlog(name: str, meaning: str, backlog: Backlog) -> Iterator[Metric]:
    yield GaugeMetricFamily(f"shopclerk_{name}", meaning, backlog.size)
    yield GaugeMetricFamily(
        f"shopclerk_{name}_oldest_seconds",
        "How long the first of them has waited.",
        backlog.longest_wait.total_seconds(),
    )
