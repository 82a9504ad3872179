"""Conversations: whose they are, what was said, and whose turn it is."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from hashlib import sha256

from sqlalchemy import Connection

from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Conversation, Message, Workings
from shopclerk.models.errors import Busy, NotFound
from shopclerk.models.value import Clock, new_id
from shopclerk.services.leases import renewing
from shopclerk.store import conversations, jobs
from shopclerk.store.database import Database

LEASE = timedelta(seconds=10)
LEASE_POLL_SECONDS = 0.05
TITLE_LENGTH = 80
REMOVED_AT_ONCE = 200


class Conversations:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def start(self, caller: Caller, name: str | None = None) -> Conversation:
        """With a name, the caller's conversation of that name, whether or not it is new."""
        named = name and f"conv_{sha256(repr((caller.owner, name)).encode()).hexdigest()[:24]}"
        now = self._clock()
        new = Conversation(
            id=named or new_id("conv"), owner=caller.owner, started_at=now, updated_at=now
        )
        with self._database.write() as connection:
            conversations.add(connection, new)
            return _find(connection, caller, new.id)

    def get(self, caller: Caller, conversation_id: str) -> Conversation:
        with self._database.read() as connection:
            return _find(connection, caller, conversation_id)

    def latest(self, caller: Caller, limit: int) -> list[Conversation]:
        with self._database.read() as connection:
            return conversations.latest(connection, caller.owner, limit)

    def messages(
        self, caller: Caller, conversation_id: str, limit: int, after: int = 0
    ) -> list[Message]:
        with self._database.read() as connection:
            _find(connection, caller, conversation_id)
            return conversations.latest_messages(connection, conversation_id, limit, after)

    def delete(self, caller: Caller, conversation_id: str) -> None:
        with self._database.write() as connection:
            _find(connection, caller, conversation_id)
            conversations.remove(connection, conversation_id)

    @asynccontextmanager
    async def floor(
        self, caller: Caller, conversation_id: str, patience: float
    ) -> AsyncIterator[None]:
        """Waits until no other turn of the conversation is running, in any process."""
        holder = new_id("turn")
        give_up = asyncio.get_running_loop().time() + patience + LEASE.total_seconds()
        while not await asyncio.to_thread(self._lease, caller, conversation_id, holder):
            if asyncio.get_running_loop().time() > give_up:
                raise Busy("An earlier message in this conversation is still being answered.")
            await asyncio.sleep(LEASE_POLL_SECONDS)
        try:
            async with renewing(lambda: self._lease(caller, conversation_id, holder), LEASE):
                yield
        finally:
            await asyncio.to_thread(self._release, conversation_id, holder)

    def store_turn(
        self,
        conversation: Conversation,
        said: str,
        reply: str,
        workings: Workings,
        message_jobs: Sequence[str],
        conversation_jobs: Sequence[str],
    ) -> int:
        """The jobs are given by kind, to be run on the customer's message or on the whole."""
        now = self._clock()
        title = conversation.title or " ".join(said.split())[:TITLE_LENGTH]
        with self._database.write() as connection:
            if not conversations.save(connection, conversation.but(title=title, updated_at=now)):
                raise NotFound("conversation", conversation.id)
            message_id = conversations.add_message(connection, conversation.id, "user", said, now)
            reply_id = conversations.add_message(
                connection, conversation.id, "assistant", reply, now, workings
            )
            for kind in message_jobs:
                jobs.add(connection, kind, str(message_id), now)
            for kind in conversation_jobs:
                jobs.add(connection, kind, conversation.id, now)
        return reply_id

    def unsummarised(
        self, conversation_id: str, limit: int
    ) -> tuple[Conversation, list[Message]] | None:
        with self._database.read() as connection:
            conversation = conversations.get(connection, conversation_id)
            if conversation is None:
                return None
            after = conversation.summarised_through
            return conversation, conversations.latest_messages(
                connection, conversation_id, limit, after
            )

    def keep_summary(self, before: Conversation, summary: str, through: int) -> None:
        with self._database.write() as connection:
            conversations.save_summary(connection, before, summary, through)

    def remove_idle(self, days: int) -> None:
        """In short transactions, so that chat goes on meanwhile."""
        cutoff, removed = self._clock() - timedelta(days=days), REMOVED_AT_ONCE
        while removed == REMOVED_AT_ONCE:
            with self._database.write() as connection:
                removed = conversations.remove_some_before(connection, cutoff, REMOVED_AT_ONCE)

    def _lease(self, caller: Caller, conversation_id: str, holder: str) -> bool:
        now = self._clock()
        with self._database.write() as connection:
            _find(connection, caller, conversation_id)
            return conversations.lease(connection, conversation_id, holder, now, now + LEASE)

    def _release(self, conversation_id: str, holder: str) -> None:
        with self._database.write() as connection:
            conversations.release(connection, conversation_id, holder)


def _find(connection: Connection, caller: Caller, conversation_id: str) -> Conversation:
    conversation = conversations.get(connection, conversation_id)
    if conversation is None or not caller.may_read(conversation.owner):
        raise NotFound("conversation", conversation_id)
    return conversation
