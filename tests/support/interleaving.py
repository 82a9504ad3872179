"""Runs one piece of work in the middle of another, at a chosen SQL statement."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor, wait

from sqlalchemy import Engine, event, text

from tests.support.serving import eventually

WAITING = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


def interleave(database, first, second, *, before_step):
    """`first` stands still until `second` has ended or waits for a lock. Needs PostgreSQL.

    A step is a statement or a commit. Gives both results, or None if `first` has fewer steps.
    """
    thread, steps, started = threading.current_thread(), itertools.count(), []

    def is_held_up():
        with database.read() as connection:
            return connection.scalar(WAITING)

    def step(*_):
        if threading.current_thread() is thread and next(steps) == before_step:
            started.append(pool.submit(second))
            eventually(lambda: wait(started, timeout=0.02).done or is_held_up())

    with ThreadPoolExecutor(1) as pool:
        for name in ("before_cursor_execute", "commit"):
            event.listen(Engine, name, step)
        try:
            result = first()
        finally:
            wait(started)
            for name in ("before_cursor_execute", "commit"):
                event.remove(Engine, name, step)
    return (result, started[0].result()) if started else None
