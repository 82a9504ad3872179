"""Says what runs each kind of background job."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from shopclerk.agent.memory.jobs import DISTIL, SUMMARISE, summarise, update_profile
from shopclerk.agent.staff_assistant import StaffAssistant
from shopclerk.db.database import Database
from shopclerk.llm.provider import Provider
from shopclerk.services.background.runner import JobRunner
from shopclerk.services.container import Services
from shopclerk.services.conversations.replies import MAIL_UNSEEN
from shopclerk.services.hand_offs.overdue import tell_overdue
from shopclerk.services.hand_offs.timeouts import BRIEF
from shopclerk.services.notifications.outbox import DELIVER
from shopclerk.settings import Settings


def sweep(database: Database, services: Services) -> None:
    """The tasks of every minute. Each runs, whichever of the others fail."""
    tasks: list[Callable[[], object]] = [
        services.hand_offs.end_idle,
        services.turns.forget_attempts,
        services.inbox.index_messages,
        services.overviews.recount,
        services.action_review.catch_up,
    ]
    if services.outbox.sends_anything:
        alerts, config, clock = services.alerts, services.config, services.clock
        tasks.append(partial(tell_overdue, database, alerts, config, clock))
    failures = []
    for task in tasks:
        try:
            task()
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0] if len(failures) == 1 else ExceptionGroup("the sweep's tasks", failures)


def build_jobs(
    database: Database,
    services: Services,
    assistant: StaffAssistant,
    provider: Provider | None,
    settings: Settings,
) -> JobRunner:
    jobs, outbox = JobRunner(database, services.clock, services.meter), services.outbox

    # A process that cannot send, such as one that an MCP client started, leaves that to others.
    if outbox.sends_anything:
        jobs.register(DELIVER, lambda job: asyncio.to_thread(outbox.deliver, job), at_once=2)
    jobs.register(
        MAIL_UNSEEN, lambda job: asyncio.to_thread(services.staff_replies.mail_unseen, job)
    )
    jobs.register(BRIEF, assistant.brief, at_once=2)
    jobs.register(DISTIL, partial(update_profile, services.profiles, provider), at_once=2)
    if provider:
        jobs.register(SUMMARISE, partial(summarise, services.conversations, provider))
    jobs.repeat(
        "sweep",
        lambda _job: asyncio.to_thread(sweep, database, services),
        every=timedelta(minutes=1),
    )
    if days := settings.retention_days:
        remove_idle = partial(services.conversations.remove_idle, days)
        jobs.repeat(
            "retention", lambda _job: asyncio.to_thread(remove_idle), every=timedelta(hours=1)
        )
    return jobs
