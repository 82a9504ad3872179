"""Turns: one at a time in each conversation, each stored whole, and once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import (
    Answer,
    Conversation,
    IdempotentRequest,
    Mode,
    ReplyDetails,
    TurnRecord,
)
from shopclerk.models.errors import BadInput, Busy, Unavailable
from shopclerk.models.hand_offs import HandOff, HandOffStatus
from shopclerk.models.intent import Intent
from shopclerk.models.value import Clock, new_id
from shopclerk.services.background import job_queries
from shopclerk.services.background.leases import renewing
from shopclerk.services.conversations import (
    conversation_queries,
    hand_off_queries,
    idempotency_queries,
)
from shopclerk.services.conversations.conversations import (
    find_conversation,
    lock_conversation,
    title_from,
)
from shopclerk.services.conversations.replies import post_reply

LEASE = timedelta(seconds=10)
LEASE_POLL_SECONDS = 0.05
RETRIES_WITHIN = timedelta(hours=24)


@dataclass
class ConversationLease:
    """One turn's right to answer in a conversation. Storing the turn gives it up."""

    conversation_id: str
    holder: str
    is_held: bool = True


class Turns:
    """Leases a conversation for a turn, and stores the turn once."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    @asynccontextmanager
    async def lease(
        self, caller: Caller, conversation_id: str, turn_timeout: float
    ) -> AsyncIterator[ConversationLease]:
        """Waits until no other turn of the conversation is running, in any process."""
        lease = ConversationLease(conversation_id, new_id("turn"))
        give_up = asyncio.get_running_loop().time() + turn_timeout + LEASE.total_seconds()
        while not await asyncio.to_thread(self._lease, caller, lease):
            if asyncio.get_running_loop().time() > give_up:
                raise Busy("An earlier message in this conversation is still being answered.")
            await asyncio.sleep(LEASE_POLL_SECONDS)
        try:
            async with renewing(lambda: self._renew(lease), LEASE):
                yield lease
        finally:
            if lease.is_held:
                await asyncio.to_thread(self._release, lease)

    def store(
        self,
        caller: Caller,
        lease: ConversationLease,
        turn: TurnRecord,
        attempt: IdempotentRequest | None = None,
    ) -> Answer:
        """If staff hold the conversation, or have written meanwhile, the reply is dropped."""
        now, conversation_id = self._clock(), lease.conversation_id
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            if not conversation_queries.release(connection, conversation_id, lease.holder):
                raise Busy("This message took so long that another was answered. Send it again.")
            hand_off = hand_off_queries.latest(connection, conversation_id)
            is_overtaken = hand_off is not None and _overtook(connection, hand_off, turn)
            said = conversation_queries.add_message(
                connection, conversation_id, "user", turn.said, now
            )
            reply_id = None
            if turn.reply and (turn.reports_a_change or not is_overtaken):
                reply_id = post_reply(connection, conversation_id, turn.reply, now, turn.workings)
            after = _after(conversation, turn).but(updated_at=now)
            if is_overtaken:
                signed_off = after.dialogue.has_signed_off
                after = after.but(dialogue=after.dialogue.at_rest().but(has_signed_off=signed_off))
            conversation_queries.save(connection, after)
            if turn.is_unanswered:
                conversation_queries.mark_unanswered(connection, conversation_id, said)
            for kind in turn.message_jobs:
                job_queries.add(connection, kind, str(said), now)
            for kind in turn.conversation_jobs:
                job_queries.add(connection, kind, conversation_id, now)
            answer = _answer(conversation_id, turn, reply_id, hand_off)
            if attempt:
                idempotency_queries.add(connection, caller.owner, attempt, answer, now)
        lease.is_held = False
        return answer

    def earlier_answer(self, caller: Caller, attempt: IdempotentRequest) -> Answer | None:
        """The first answer, if the request has been here before."""
        with self._database.read() as connection:
            found = idempotency_queries.get(connection, caller.owner, attempt.key)
        if found and found[0] != attempt.digest:
            raise BadInput("That Idempotency-Key has been used for a different request.")
        return found[1] if found else None

    def expire_idempotency_keys(self) -> None:
        with self._database.write() as connection:
            idempotency_queries.remove_before(connection, self._clock() - RETRIES_WITHIN)

    def _lease(self, caller: Caller, lease: ConversationLease) -> bool:
        now, conversation_id = self._clock(), lease.conversation_id
        with self._database.write(durable=False) as connection:
            find_conversation(connection, caller, conversation_id)
            return conversation_queries.lease(
                connection, conversation_id, lease.holder, now, now + LEASE
            )

    def _renew(self, lease: ConversationLease) -> None:
        until = self._clock() + LEASE
        with self._database.write(durable=False) as connection:
            conversation_queries.renew(connection, lease.conversation_id, lease.holder, until)

    def _release(self, lease: ConversationLease) -> None:
        """If this fails, the lease lapses by itself."""
        with suppress(Unavailable), self._database.write(durable=False) as connection:
            conversation_queries.release(connection, lease.conversation_id, lease.holder)


def _overtook(connection: Connection, hand_off: HandOff, turn: TurnRecord) -> bool:
    return hand_off.status is HandOffStatus.CLAIMED or conversation_queries.has_staff_message(
        connection, hand_off.conversation_id, after=turn.follows
    )


def _answer(
    conversation_id: str, turn: TurnRecord, reply_id: int | None, hand_off: HandOff | None
) -> Answer:
    silence = ReplyDetails(intent=turn.workings.intent, mode=Mode.HUMAN)
    return Answer(
        **dict(turn.workings if reply_id else silence),
        message="fallback" if reply_id and turn.fell_back else "success",
        reply=turn.reply if reply_id else "",
        message_id=reply_id,
        conversation_id=conversation_id,
        language=turn.dialogue.language or "en",
        escalated=hand_off is not None and hand_off.is_open,
    )


def _after(conversation: Conversation, turn: TurnRecord) -> Conversation:
    intent = conversation.intent
    if intent in (None, Intent.UNCLEAR, Intent.OUT_OF_SCOPE, Intent.SMALL_TALK):
        is_news = intent is None or turn.workings.intent is not Intent.SMALL_TALK
        intent = turn.workings.intent if is_news else intent
    title = conversation.title or title_from(turn.said)
    return conversation.but(title=title, intent=intent, dialogue=turn.dialogue).ending(turn.outcome)
