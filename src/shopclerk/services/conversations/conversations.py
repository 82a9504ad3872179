"""Conversations: whose they are, and what was said."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import ANALYST, Caller, Role
from shopclerk.models.conversations import Conversation, ConversationOutcome, Message, Rating
from shopclerk.models.errors import NotFound
from shopclerk.models.hand_offs import HandOff
from shopclerk.models.value import Clock, new_id, sha256_of
from shopclerk.services.auth import identity_queries
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.conversations.questions import question_behind
from shopclerk.services.notifications import outbox_queries
from shopclerk.services.tickets import ticket_queries

TITLE_LENGTH = 80
REMOVED_AT_ONCE = 200


class RecentHistory(NamedTuple):
    conversation: Conversation
    history: list[Message]
    """The latest of the messages that the summary does not cover."""
    hand_off: HandOff | None


class Conversations:
    def __init__(self, database: Database, clock: Clock, after_removal: Callable[[], None]) -> None:
        """`after_removal` drops the copies of shoppers' conversations that are kept elsewhere."""
        self._database = database
        self._after_removal = after_removal
        self._clock = clock

    def start(self, caller: Caller, name: str | None = None) -> Conversation:
        """With a name, the caller's conversation of that name, whether or not it is new."""
        named = name and f"conv_{sha256_of(repr((caller.owner, name)))[:24]}"
        now = self._clock()
        new = Conversation(
            id=named or new_id("conv"), owner=caller.owner, started_at=now, updated_at=now
        )
        with self._database.write(durable=False) as connection:
            conversation_queries.add(connection, new)
            identity_queries.note_verified_email(connection, caller)
            return find_conversation(connection, caller, named) if named else new

    def get(self, caller: Caller, conversation_id: str) -> Conversation:
        with self._database.read() as connection:
            return find_conversation(connection, caller, conversation_id)

    def latest(self, caller: Caller, limit: int) -> list[Conversation]:
        with self._database.read() as connection:
            return conversation_queries.latest(connection, caller.owner, limit)

    def messages(
        self, caller: Caller, conversation_id: str, limit: int, after: int = 0
    ) -> list[Message]:
        with self._database.read() as connection:
            find_conversation(connection, caller, conversation_id)
            return conversation_queries.latest_messages(connection, conversation_id, limit, after)

    def recall(self, caller: Caller, conversation_id: str, limit: int) -> RecentHistory:
        with self._database.read() as connection:
            conversation = find_conversation(connection, caller, conversation_id)
            after = conversation.summarised_through
            history = conversation_queries.latest_messages(
                connection, conversation_id, limit, after
            )
            return RecentHistory(
                conversation, history, hand_off_queries.latest(connection, conversation_id)
            )

    def delete(self, caller: Caller, conversation_id: str) -> None:
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            if conversation.owner != caller.name:
                caller.require_right_to_erase()
            ticket_queries.withdraw(connection, conversation_id, by_staff=caller.role is Role.STAFF)
            conversation_queries.remove(connection, conversation_id)
            outbox_queries.remove_about(connection, [conversation_id])
        if not conversation.owner.startswith(ANALYST):
            self._after_removal()
        self._database.forget_old_pages()

    def rate(
        self, caller: Caller, conversation_id: str, message_id: int, rating: Rating | None
    ) -> Message:
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            message = conversation_queries.rate(connection, conversation_id, message_id, rating)
            if message is None:
                raise NotFound("reply", str(message_id))
            outcome = {
                "up": ConversationOutcome.SOLVED,
                "down": ConversationOutcome.UNSOLVED,
                None: None,
            }[rating]
            conversation_queries.save(connection, conversation.ending(outcome))
            if rating == "down" and (question := question_behind(connection, message)):
                conversation_queries.mark_unanswered(connection, conversation_id, question.id)
            return message

    def keep_summary(self, before: Conversation, summary: str, through: int) -> None:
        with self._database.write() as connection:
            conversation_queries.save_summary(connection, before, summary, through)

    def remove_idle(self, days: int) -> None:
        """In short transactions, so that chat goes on meanwhile."""
        cutoff, removed = self._clock() - timedelta(days=days), REMOVED_AT_ONCE
        while removed == REMOVED_AT_ONCE:
            with self._database.write() as connection:
                removed = conversation_queries.remove_some_before(
                    connection, cutoff, REMOVED_AT_ONCE
                )
            if removed:
                self._after_removal()
                self._database.forget_old_pages()


def find_conversation(connection: Connection, caller: Caller, conversation_id: str) -> Conversation:
    return _theirs(conversation_queries.get(connection, conversation_id), caller, conversation_id)


def lock_conversation(connection: Connection, caller: Caller, conversation_id: str) -> Conversation:
    return _theirs(
        conversation_queries.get_locked(connection, conversation_id), caller, conversation_id
    )


def title_from(text: str) -> str:
    return " ".join(text.split())[:TITLE_LENGTH]


def _theirs(
    conversation: Conversation | None, caller: Caller, conversation_id: str
) -> Conversation:
    if conversation is None or not caller.may_read(conversation.owner):
        raise NotFound("conversation", conversation_id)
    return conversation
