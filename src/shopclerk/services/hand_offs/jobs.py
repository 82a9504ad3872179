"""The background jobs of the inbox: unseen replies, idle claims, search and overdue work."""

import asyncio

from shopclerk.services.background.runner import JobRunner
from shopclerk.services.conversations.replies import MAIL_UNSEEN
from shopclerk.services.hand_offs.inbox import Inbox
from shopclerk.services.hand_offs.requests import HandOffs
from shopclerk.services.hand_offs.staff_replies import StaffReplies


def register(runner: JobRunner, hand_offs: HandOffs, replies: StaffReplies, inbox: Inbox) -> None:
    runner.register(MAIL_UNSEEN, lambda job: asyncio.to_thread(replies.mail_unseen, job))
    runner.repeat("end_idle_claims", hand_offs.end_idle)
    runner.repeat("index_messages", inbox.index_messages)
    runner.repeat("alert_overdue", inbox.alert_overdue)
