"""The background job that sends e-mails and webhooks."""

import asyncio

from shopclerk.services.background.runner import JobRunner
from shopclerk.services.notifications.outbox import DELIVER, Outbox


def register(runner: JobRunner, outbox: Outbox) -> None:
    # A process that cannot send, such as one that an MCP client started, leaves that to others.
    if outbox.sends_anything:
        runner.register(DELIVER, lambda job: asyncio.to_thread(outbox.deliver, job), at_once=2)
