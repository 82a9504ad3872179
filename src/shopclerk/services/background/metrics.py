"""Counts what happens, and holds model calls to the day's budget.

Counting touches memory only, and the counts are stored now and then. Only the start of a model
call is stored at once.
"""

import asyncio
import threading
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import date
from typing import Literal

from loguru import logger

from shopclerk.db.database import Database
from shopclerk.llm.usage import ModelCall, Usage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversations import Mode, Step
from shopclerk.models.errors import Unavailable
from shopclerk.models.intent import Intent
from shopclerk.models.metrics import (
    LATENCY_BOUNDS,
    ErrorSource,
    Measure,
    MetricSeries,
    MetricsSnapshot,
    Tallies,
    TurnOutcome,
)
from shopclerk.models.value import Clock
from shopclerk.services.background import job_queries, metric_queries
from shopclerk.settings import LiveConfig

FLUSH_SECONDS = 5
CRASHED = "internal_error"
OF_THE_MODEL = (Measure.MODEL_CALLS_BEGUN, Measure.MODEL_TOKENS)


class Meter:
    """This process's counters for the metrics and the model's daily budget."""

    def __init__(
        self, database: Database, config: LiveConfig, clock: Clock, tool_names: Collection[str] = ()
    ) -> None:
        self._database = database
        self._config = config
        self._clock = clock
        self._tool_names = tool_names
        self._unstored: Counter[tuple[date, MetricSeries]] = Counter()
        self._stored_of_the_model: Tallies = {}
        self._counting = threading.Lock()
        self._storing = threading.Lock()

    def turn(
        self,
        intent: Intent,
        mode: Mode,
        outcome: TurnOutcome,
        seconds: float,
        steps: Iterable[Step],
    ) -> None:
        self._count(Measure.TURNS, intent, mode, outcome)
        # A message that the agent leaves to staff has no response time.
        if outcome != "silent":
            bound = next(bound for bound in LATENCY_BOUNDS if seconds <= bound)
            self._count(Measure.TURNS_WITHIN, mode, str(float(bound)))
            self._count(Measure.TURN_MICROSECONDS, mode, by=round(seconds * 1e6))
        for step in steps:
            self.tool_call(step.name, "chat", step.result["error"] if step.failed else None)

    def tool_call(
        self, name: str, via: Literal["chat", "mcp", "analyst"], error_code: str | None = None
    ) -> None:
        """A name that is no tool's counts as `other`, since a model can make up any number."""
        has_failed = error_code in (Unavailable.code, CRASHED)
        result = "failed" if has_failed else "refused" if error_code else "ok"
        self._count(Measure.TOOL_CALLS, name if name in self._tool_names else "other", via, result)
        if has_failed:
            self.error("tool")

    def reserve_call(self, budget: Usage) -> bool:
        """Takes one of the day's model calls, which all processes share. False if none is left."""
        if self.used_today().reaches(budget):
            return False
        today, measure = self._today(), Measure.MODEL_CALLS_BEGUN
        with self._database.write(durable=False) as connection:
            begun = metric_queries.add_one_within(connection, measure, today, budget.calls)
        with self._counting:
            self._stored_of_the_model[today, MetricSeries(measure, ())] = begun or budget.calls
        return begun is not None

    def model_call(self, call: ModelCall) -> None:
        self._count(Measure.MODEL_CALLS, call.model, call.purpose, call.result)
        tokens = {"in": call.tokens_in, "out": call.tokens_out, "cached": call.tokens_cached}
        for kind, amount in tokens.items():
            self._count(Measure.MODEL_TOKENS, call.model, call.purpose, kind, by=amount)

    def error(self, source: ErrorSource) -> None:
        """Something broke. A refusal, a wrong request and a missing record are no errors."""
        self._count(Measure.ERRORS, source)

    def used_today(self) -> Usage:
        """By this process until now, and by the others until it last looked. It makes no query."""
        today, calls, tokens = self._today(), 0, 0
        with self._counting:
            counts = [*self._stored_of_the_model.items(), *self._unstored.items()]
        for (day, (measure, labels)), amount in counts:
            if day == today and measure is Measure.MODEL_CALLS_BEGUN:
                calls += amount
            elif day == today and measure is Measure.MODEL_TOKENS and labels[-1] != "cached":
                tokens += amount
        return Usage(calls, tokens)

    def _today(self) -> date:
        return self._clock().astimezone(self._config.current().shop.timezone).date()

    def _count(self, measure: Measure, *labels: str, by: int = 1) -> None:
        today = self._today()
        with self._counting:
            self._unstored[today, MetricSeries(measure, labels)] += by

    def flush(self) -> None:
        """Stores the counts, which only then leave memory, and learns what others have used."""
        with self._storing:
            with self._counting:
                counts = self._unstored.copy()
            stored: Tallies = {}
            try:
                with self._database.write() if counts else self._database.read() as connection:
                    if counts:
                        metric_queries.add(connection, counts)
                    for measure in OF_THE_MODEL:
                        stored |= metric_queries.by_day(connection, measure, self._today())
            except Exception as error:
                logger.warning("The meter keeps its counts for the next try: {}", error)
                return
            with self._counting:
                self._unstored -= counts
                self._stored_of_the_model = stored

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stop = asyncio.Event()

        async def keep_flushing() -> None:
            while not stop.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), FLUSH_SECONDS)
                await asyncio.to_thread(self.flush)

        await asyncio.to_thread(self.flush)
        flusher = asyncio.create_task(keep_flushing())
        try:
            yield
        finally:
            stop.set()
            await flusher
            await asyncio.to_thread(self.flush)

    def read(self, caller: Caller) -> MetricsSnapshot:
        """Every process's counts since the first day, and what is waiting now."""
        caller.require(Role.STAFF)
        self.flush()
        now = self._clock()
        with self._database.read() as connection:
            return MetricsSnapshot(
                totals=metric_queries.totals(connection, list(Measure)),
                jobs=job_queries.backlog(connection, now),
                hand_offs=metric_queries.waiting_hand_offs(connection, now),
            )
