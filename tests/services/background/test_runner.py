import asyncio
from contextlib import closing

import pytest

from shopclerk.db.database import Database
from shopclerk.services.background import job_queries
from shopclerk.services.background.metrics import Meter
from shopclerk.services.background.runner import LEASE, JobRunner
from shopclerk.services.hand_offs.requests import HandOffs
from shopclerk.services.reports.overview import Overviews
from shopclerk.settings import LiveConfig, ShopConfig


@pytest.fixture
def queue(database_url, tmp_path, clock):
    with closing(Database(database_url or tmp_path / "jobs.db")) as database:
        database.migrate()
        with database.write() as connection:
            for subject in ("a", "b", "c", "a"):
                job_queries.add(connection, "note", subject, clock())
        yield database


def runner(database, clock, handler):
    made = JobRunner(database, clock, Meter(database, LiveConfig(ShopConfig()), clock))
    made.register("note", handler)
    return made


def test_each_job_goes_to_one_of_several_runners(queue, clock):
    done = []

    async def note(job):
        done.append(job.subject)

    async def race():
        await asyncio.gather(*(runner(queue, clock, note).run_due() for _ in range(4)))

    asyncio.run(race())

    assert sorted(done) == ["a", "b", "c"]


def test_job_that_a_crash_left_is_retried_once_its_lease_lapses(queue, clock):
    done = []

    async def die(job):
        raise SystemExit

    async def note(job):
        done.append(job.subject)

    with pytest.raises(SystemExit):
        asyncio.run(runner(queue, clock, die).run_due())
    asyncio.run(runner(queue, clock, note).run_due())
    assert len(done) == 2

    clock.advance(seconds=31)
    asyncio.run(runner(queue, clock, note).run_due())
    assert sorted(done) == ["a", "b", "c"]


def test_runner_outlives_any_failure_of_its_queue(queue, clock, monkeypatch):
    done, failures = [], [RuntimeError("unforeseen")]
    take, all_done = job_queries.take, asyncio.Event()

    def fail_once(*arguments):
        if failures:
            raise failures.pop()
        return take(*arguments)

    async def note(job):
        done.append(job.subject)
        if len(done) == 3:
            all_done.set()

    async def run():
        async with runner(queue, clock, note).running():
            await asyncio.wait_for(all_done.wait(), 60)

    monkeypatch.setattr(job_queries, "take", fail_once)
    asyncio.run(run())

    assert (sorted(done), failures) == (["a", "b", "c"], [])


def test_job_that_was_put_off_since_it_was_read_is_not_taken(queue, clock):
    later = clock() + LEASE
    with queue.write() as connection:
        read = job_queries.next_due(connection, "note", clock())
        job_queries.put_off(connection, read, later)

        assert job_queries.take(connection, read, clock(), later) is None


def test_each_periodic_task_runs_although_another_keeps_failing(open_shop, clock, monkeypatch):
    ran = []

    def fail(_self):
        raise RuntimeError("unforeseen")

    monkeypatch.setattr(HandOffs, "end_idle", fail)
    monkeypatch.setattr(Overviews, "recount", lambda _self: ran.append(clock()))
    application = open_shop().application

    for minute in range(1, 11):
        asyncio.run(application.jobs.run_due())
        assert len(ran) >= minute
        clock.advance(minutes=1)
