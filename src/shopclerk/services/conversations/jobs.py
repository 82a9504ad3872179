"""The background jobs that remove old idempotency keys and old conversations."""

from datetime import timedelta

from shopclerk.services.background.runner import JobRunner
from shopclerk.services.conversations.conversations import Conversations
from shopclerk.services.conversations.turns import Turns


def register(
    runner: JobRunner, conversations: Conversations, turns: Turns, retention_days: int | None
) -> None:
    runner.repeat("expire_idempotency_keys", turns.expire_idempotency_keys)
    if days := retention_days:
        runner.repeat("retention", lambda: conversations.remove_idle(days), timedelta(hours=1))
