"""Runs background jobs, each at least once, whichever process gets to it first."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime, timedelta

from loguru import logger

from shopclerk.db.database import Database
from shopclerk.llm.usage import spent_on
from shopclerk.models.errors import ShopclerkError, Unavailable
from shopclerk.models.notifications import Job
from shopclerk.models.value import Clock
from shopclerk.services.background import job_queries
from shopclerk.services.background.leases import renewing
from shopclerk.services.background.metrics import Meter

Handler = Callable[[Job], Awaitable[object]]

MINUTE = timedelta(minutes=1)
LEASE = timedelta(seconds=30)
FIRST_RETRY = timedelta(seconds=2)
LONGEST_RETRY = timedelta(hours=12)
POLL_SECONDS = 1
# Between rounds, so that a busy server's many wakes cost few queries.
REST_SECONDS = 0.1
GRACE_SECONDS = 5


class JobRunner:
    """The worker that takes due jobs from the queue.

    Each kind of job has its own lane, so a slow model never holds up a one-time code.
    """

    def __init__(self, database: Database, clock: Clock, meter: Meter) -> None:
        self._database = database
        self._clock = clock
        self._meter = meter
        self._handlers: dict[str, Handler] = {}
        self._periods: dict[str, timedelta] = {}
        self._lanes: list[str] = []
        self._alarm = asyncio.Event()

    def register(self, kind: str, handler: Handler, *, at_once: int = 1) -> None:
        """A handler that raises is tried again, after a wait that doubles."""
        self._handlers[kind] = handler
        self._lanes += [kind] * at_once

    def repeat(self, kind: str, task: Callable[[], object], every: timedelta = MINUTE) -> None:
        """A job that is due now, and a period after each start. All processes share its row.

        However often it fails, it waits no longer than its period for the next try.
        """
        self.register(kind, lambda _job: asyncio.to_thread(task))
        self._periods[kind] = every
        with self._database.write() as connection:
            job_queries.add(connection, kind, "", self._clock())

    async def wake(self) -> None:
        self._alarm.set()

    async def run_due(self) -> None:
        """Runs whatever is due, until nothing is."""
        for kind in self._handlers:
            while await self._run_next(kind):
                pass

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stop, self._alarm = asyncio.Event(), asyncio.Event()
        dispatcher = asyncio.create_task(self._dispatch(stop))
        try:
            yield
        finally:
            stop.set()
            await self.wake()
            with suppress(TimeoutError):
                await asyncio.wait_for(dispatcher, GRACE_SECONDS)

    async def _dispatch(self, stop: asyncio.Event) -> None:
        """One query finds the kinds that have work. Their idle lanes then start."""
        workers: dict[int, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                self._alarm.clear()
                is_last_round = stop.is_set()
                with _outliving_faults():
                    due = await asyncio.to_thread(self._due_kinds)
                    for lane, kind in enumerate(self._lanes):
                        if kind in due and (lane not in workers or workers[lane].done()):
                            workers[lane] = group.create_task(self._work(kind))
                if is_last_round:
                    return
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), REST_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._alarm.wait(), POLL_SECONDS)

    async def _work(self, kind: str) -> None:
        with _outliving_faults():
            while await self._run_next(kind):
                pass

    async def _run_next(self, kind: str) -> bool:
        job = await asyncio.to_thread(self._take, kind)
        began = self._clock()
        if job is None:
            return False
        with logger.contextualize(request_id=f"job:{job.kind}:{job.subject}"), spent_on(job.kind):
            try:
                async with renewing(lambda: self._put_off(job, LEASE), LEASE):
                    await self._handlers[job.kind](job)
            except Exception as error:
                self._meter.error("job")
                longest = self._periods.get(kind, LONGEST_RETRY)
                wait = min(FIRST_RETRY * 2 ** min(job.attempts - 1, 20), longest)
                trace = None if isinstance(error, ShopclerkError) else error
                logger.opt(exception=trace).error("Failed, next try in {}: {}", wait, error)
                await asyncio.to_thread(self._put_off, job, wait)
            else:
                await asyncio.to_thread(self._finish, job, began)
        return True

    def _due_kinds(self) -> set[str]:
        with self._database.read() as connection:
            return job_queries.due_kinds(connection, self._clock())

    def _take(self, kind: str) -> Job | None:
        while True:
            with self._database.read() as connection:
                due = job_queries.next_due(connection, kind, self._clock())
            if due is None:
                return None
            with self._database.write() as connection:
                now = self._clock()
                if taken := job_queries.take(connection, due, now, now + LEASE):
                    return taken

    def _put_off(self, job: Job, wait: timedelta) -> None:
        with self._database.write() as connection:
            job_queries.put_off(connection, job, self._clock() + wait)

    def _finish(self, job: Job, began: datetime) -> None:
        with self._database.write() as connection:
            job_queries.remove(connection, job)
            if period := self._periods.get(job.kind):
                job_queries.add(connection, job.kind, job.subject, began + period)


@contextmanager
def _outliving_faults() -> Iterator[None]:
    """Whatever goes wrong with the queue, the next round tries again."""
    try:
        yield
    except Unavailable as error:
        logger.warning("Jobs are waiting: {}", error)
    except Exception:
        logger.exception("Jobs are waiting")
