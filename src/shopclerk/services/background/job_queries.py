"""The queue of background jobs. Taking one puts off its due time, and that is the lease."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, delete, func, select, update

from shopclerk.db.database import insert_if_new, upsert
from shopclerk.db.tables import jobs
from shopclerk.models.metrics import Backlog
from shopclerk.models.notifications import Job


def add(connection: Connection, kind: str, subject: str, now: datetime) -> None:
    insert_if_new(connection, jobs, kind=kind, subject=subject, attempts=0, due_at=now)


def restart(connection: Connection, kind: str, subject: str, now: datetime) -> None:
    """Makes a job due now, with all its attempts ahead of it, whether or not it is there."""
    upsert(connection, jobs, [{"kind": kind, "subject": subject, "attempts": 0, "due_at": now}])


def remove_all(connection: Connection, kind: str) -> None:
    connection.execute(delete(jobs).where(jobs.c.kind == kind))


def due_kinds(connection: Connection, now: datetime) -> set[str]:
    return set(connection.scalars(select(jobs.c.kind).where(jobs.c.due_at <= now).distinct()))


def next_due(connection: Connection, kind: str, now: datetime) -> Job | None:
    query = select(jobs).where(jobs.c.due_at <= now, jobs.c.kind == kind)
    row = connection.execute(query.order_by(jobs.c.due_at).limit(1)).mappings().first()
    return None if row is None else Job.model_validate(row)


def backlog(connection: Connection, now: datetime) -> Backlog:
    query = select(func.count(), func.min(jobs.c.due_at)).where(jobs.c.due_at <= now)
    size, since = connection.execute(query).one()
    return Backlog.of(size, since, now)


def _this_attempt(job: Job) -> ColumnElement[bool]:
    """Stops matching once another runner has taken the job."""
    return and_(
        jobs.c.kind == job.kind, jobs.c.subject == job.subject, jobs.c.attempts == job.attempts
    )


def take(connection: Connection, job: Job, now: datetime, until: datetime) -> Job | None:
    """Since it was read, its holder may have renewed it, or finished it and queued its next run."""
    taken = job.but(attempts=job.attempts + 1)
    still_due = update(jobs).where(_this_attempt(job), jobs.c.due_at <= now)
    change = still_due.values(attempts=taken.attempts, due_at=until)
    return taken if connection.execute(change).rowcount else None


def put_off(connection: Connection, job: Job, until: datetime) -> None:
    connection.execute(update(jobs).where(_this_attempt(job)).values(due_at=until))


def remove(connection: Connection, job: Job) -> None:
    connection.execute(delete(jobs).where(_this_attempt(job)))
