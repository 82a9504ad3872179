"""Wakes those who wait for a conversation's next message, whichever process stores it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from shopclerk.db.database import Database
from shopclerk.models.errors import Unavailable
from shopclerk.services.conversations import conversation_queries

POLL_SECONDS = 0.3


@dataclass(frozen=True, eq=False)
class _Waiter:
    conversation_id: str
    seen: int
    woken: asyncio.Event


class MessagePoller:
    """One query serves all the open streams of a process, and none runs while there are none."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiters: set[_Waiter] = set()
        self._polling: asyncio.Task[None] | None = None

    async def wait(self, conversation_id: str, seen: int) -> None:
        """Returns once there is a message after `seen`, or the conversation is gone."""
        waiter = _Waiter(conversation_id, seen, asyncio.Event())
        self._waiters.add(waiter)
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            await waiter.woken.wait()
        finally:
            self._waiters.remove(waiter)
            if not self._waiters:
                self._polling.cancel()
                self._polling = None

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            waiters = list(self._waiters)
            with suppress(Unavailable):
                latest = await asyncio.to_thread(self._latest, {w.conversation_id for w in waiters})
                for waiter in waiters:
                    if latest.get(waiter.conversation_id, waiter.seen + 1) > waiter.seen:
                        waiter.woken.set()

    def _latest(self, conversation_ids: set[str]) -> dict[str, int]:
        with self._database.read() as connection:
            return conversation_queries.last_message_ids(connection, conversation_ids)
