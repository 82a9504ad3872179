"""Gathers the features' background jobs, and the agent's, in one runner."""

from functools import partial

from shopclerk.agent.memory.jobs import DISTIL, SUMMARISE, summarise, update_profile
from shopclerk.agent.staff_assistant import StaffAssistant
from shopclerk.db.database import Database
from shopclerk.llm.provider import Provider
from shopclerk.services.actions import jobs as action_jobs
from shopclerk.services.background.runner import JobRunner
from shopclerk.services.container import Services
from shopclerk.services.conversations import jobs as conversation_jobs
from shopclerk.services.hand_offs import jobs as hand_off_jobs
from shopclerk.services.hand_offs.timeouts import BRIEF
from shopclerk.services.notifications import jobs as notification_jobs
from shopclerk.services.reports import jobs as report_jobs
from shopclerk.settings import Settings


def build_jobs(
    database: Database,
    services: Services,
    assistant: StaffAssistant,
    provider: Provider | None,
    settings: Settings,
) -> JobRunner:
    runner, conversations = (
        JobRunner(database, services.clock, services.meter),
        services.conversations,
    )
    notification_jobs.register(runner, services.outbox)
    runner.register(BRIEF, assistant.brief, at_once=2)
    runner.register(DISTIL, partial(update_profile, services.profiles, provider), at_once=2)
    if provider:
        runner.register(SUMMARISE, partial(summarise, conversations, provider))
    hand_off_jobs.register(runner, services.hand_offs, services.staff_replies, services.inbox)
    conversation_jobs.register(runner, conversations, services.turns, settings.retention_days)
    action_jobs.register(runner, services.action_review)
    report_jobs.register(runner, services.overviews)
    return runner
