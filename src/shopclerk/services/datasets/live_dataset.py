"""The data set `live`: the shop's own conversations and tickets, copied when they have changed."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from shopclerk.analytics.snapshot import Snapshot
from shopclerk.analytics.storage import DatasetStorage
from shopclerk.db import key_values
from shopclerk.db.database import Database
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Mode, ReplyDetails
from shopclerk.models.datasets import LIVE, ColumnRoles, Dataset, DatasetOrigin
from shopclerk.models.emails import EMAIL
from shopclerk.models.intent import Intent
from shopclerk.models.tickets import Ticket, TicketTopic
from shopclerk.models.value import Clock, new_id, sha256_of
from shopclerk.services.datasets import live_queries
from shopclerk.settings import LiveConfig

if TYPE_CHECKING:
    from shopclerk.analytics.building import BuiltSnapshot

FRESH_FOR = timedelta(minutes=1)
QUICK_TO_COPY = 5000
"""Up to so many rows, any change makes the copy stale. Above, only its age does."""
LAST_REMOVAL = "live_last_removal"
WITHDRAWN = "This answer quoted customers, and went when some of their data was removed. Ask again."
TEXT_LENGTH = 2000

COLUMNS = (
    "id", "kind", "created_at", "language", "category", "intent", "outcome", "rating",
    "hand_off_cause", "turns", "status", "priority", "assignee", "subject", "message", "answer",
    "customer",
)  # fmt: skip
TYPES = {"created_at": "TIMESTAMP", "turns": "BIGINT", "customer": "BIGINT"}
ROLES = ColumnRoles(
    message="message",
    subject="subject",
    answer="answer",
    category="category",
    intent="intent",
    time="created_at",
)
NOTES = (
    "Each row is one conversation or one ticket: see the column kind. Only conversations have an "
    "intent, outcome, rating, hand_off_cause and turns. Only tickets have a status, priority and "
    "assignee. Never add the two kinds together, since most tickets come from a conversation. "
    "The column customer numbers the different people, within this copy only. Times are the "
    "shop's.",
)
CATEGORIES = {
    Intent.ORDER_STATUS: TicketTopic.DELIVERY,
    Intent.CANCEL_ORDER: TicketTopic.ORDER,
    Intent.CHANGE_ORDER: TicketTopic.ORDER,
    Intent.RETURN_OR_REFUND: TicketTopic.RETURNS,
    Intent.REFUND_STATUS: TicketTopic.RETURNS,
    Intent.PROFILE: TicketTopic.ACCOUNT,
}
QUOTING_NOTHING = ("list_categories", "list_intents", "count_records")


class LiveDataset:
    def __init__(
        self, database: Database, storage: DatasetStorage, config: LiveConfig, clock: Clock
    ) -> None:
        self._database = database
        self._storage = storage
        self._config = config
        self._clock = clock

    def snapshot(self) -> Snapshot:
        if current := self._if_fresh():
            return current
        # Held from the reading on, so that `forget` comes either before it or after the files.
        with self._storage.locked(LIVE):
            return self._if_fresh() or self._copy()

    def outline(self) -> Dataset:
        """A large copy says well enough what there is to ask about, however old it is."""
        last = self._storage.get(LIVE)
        return (last if last and last.dataset.rows > QUICK_TO_COPY else self.snapshot()).dataset

    def forget(self) -> None:
        """After a removal: drops the copy, its index, and the answers that quoted from it.

        A machine with a home of its own sees the mark, and drops its copy before its next use.
        """
        with self._database.write() as connection:
            key_values.put(connection, LAST_REMOVAL, new_id("removal"))
        self.withdraw_quotes()
        with self._storage.locked(LIVE):
            self._storage.remove(LIVE)

    def last_removal(self) -> str:
        with self._database.read() as connection:
            return _last_removal(connection)

    def withdraw_quotes(self) -> None:
        with self._database.write() as connection:
            for message_id, conversation_id, details in live_queries.analysts_replies_on_live(
                connection
            ):
                if self._may_quote(details):
                    live_queries.blank_reply(connection, message_id, conversation_id, WITHDRAWN)

    @staticmethod
    def _may_quote(details: ReplyDetails) -> bool:
        """A model can repeat any earlier answer. Code quotes only when it selects the text."""
        texts = re.compile(r"\b(?:message|subject|answer)\b", re.IGNORECASE)
        return details.mode is Mode.MODEL or any(
            step.name not in QUOTING_NOTHING
            and (step.name != "query_tickets" or texts.search(str(step.arguments)))
            for step in details.used_tools
        )

    def _if_fresh(self) -> Snapshot | None:
        snapshot = self._storage.get(LIVE)
        if snapshot is None or abs(self._clock() - snapshot.dataset.added_at) > FRESH_FOR:
            return None
        with self._database.read() as connection:
            is_large = snapshot.dataset.rows > QUICK_TO_COPY
            wanted = _last_removal(connection) if is_large else _state(connection)
        return snapshot if snapshot.dataset.state.startswith(wanted) else None

    def _copy(self) -> Snapshot:
        from shopclerk.analytics.building import BuildOptions, build
        from shopclerk.analytics.sources import from_rows

        with self._database.read() as connection:
            state, before = _state(connection), self._storage.get(LIVE)
            if before and not before.dataset.state.startswith(_last_removal(connection)):
                self._storage.remove(LIVE)

            def write(file: Path, scratch: Path) -> "BuiltSnapshot":
                options = BuildOptions(ROLES, types=TYPES, has_kinds=True)
                return build(from_rows(self._rows(connection)), file, scratch, options)

            origin = DatasetOrigin(source=LIVE, state=state, notes=NOTES)
            return self._storage.publish(LIVE, origin, self._clock(), write)

    def _rows(self, connection: Connection) -> Iterator[list[str]]:
        zone = self._config.current().shop.timezone
        yield list(COLUMNS)
        for record in _records(connection):
            yield [self._cell(record.get(column), zone) for column in COLUMNS]

    def _cell(self, value: object, zone: tzinfo) -> str:
        if isinstance(value, datetime):
            return f"{value.astimezone(zone):%F %T}"
        return "" if value is None else EMAIL.sub("[e-mail]", str(value))[:TEXT_LENGTH]


def _last_removal(connection: Connection) -> str:
    return f"{key_values.get(connection, LAST_REMOVAL)}:"


def _state(connection: Connection) -> str:
    return _last_removal(connection) + sha256_of(live_queries.fingerprint(connection))


def _records(connection: Connection) -> Iterator[dict[str, object]]:
    """People get a running number, so that they can be counted and not looked up."""
    numbers: dict[str | None, int] = {}
    owners: dict[str | None, str] = {}
    for row in live_queries.all_conversations(connection):
        owner = owners[row.conversation.id] = row.conversation.owner
        yield _of_conversation(row) | {"customer": numbers.setdefault(owner, len(numbers) + 1)}
    for ticket in live_queries.all_tickets(connection):
        account = ticket.customer_id and Caller.customer(ticket.customer_id).owner
        person = account or owners.get(ticket.conversation_id) or ticket.email or ticket.id
        yield _of_ticket(ticket) | {"customer": numbers.setdefault(person, len(numbers) + 1)}


def _of_conversation(row: live_queries.ConversationRow) -> dict[str, object]:
    conversation = row.conversation
    said = [message.text for message in row.messages if message.role == "user"]
    replies = [message for message in row.messages if message.role != "user"]
    return {
        "id": conversation.id,
        "kind": "conversation",
        "created_at": conversation.started_at,
        "language": conversation.dialogue.language,
        "category": conversation.intent and CATEGORIES.get(conversation.intent, TicketTopic.OTHER),
        "intent": conversation.intent,
        "outcome": conversation.outcome,
        "rating": next((reply.rating for reply in reversed(replies) if reply.rating), None),
        "hand_off_cause": row.cause,
        "turns": len(said),
        "message": "\n".join(said),
        "answer": "\n".join(reply.text for reply in replies),
    }


def _of_ticket(ticket: Ticket) -> dict[str, object]:
    first, *rest = [event.text for event in ticket.timeline] or [""]
    return {
        "id": ticket.id,
        "kind": "ticket",
        "created_at": ticket.created_at,
        "language": ticket.language,
        "category": ticket.topic,
        "status": ticket.status,
        "priority": ticket.priority,
        "assignee": ticket.assignee and ticket.assignee.partition("@")[0],
        "subject": ticket.subject,
        "message": first,
        "answer": "\n".join(rest),
    }
