"""Conversations as staff find and read them, and the news of a hand-off that they are sent."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from shopclerk.db.database import Database, lock
from shopclerk.models.caller import ANALYST, Caller, Role
from shopclerk.models.conversations import Conversation
from shopclerk.models.errors import NotFound
from shopclerk.models.hand_offs import Briefing, HandOff, HandOffStatus, Note
from shopclerk.models.inbox import InboxEntry, InboxFilter, InboxPage, InboxThread, InboxView
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.models.value import Clock
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.conversations.conversations import find_conversation, lock_conversation
from shopclerk.services.hand_offs import inbox_queries
from shopclerk.services.hand_offs.briefing import brief, display_name
from shopclerk.services.hand_offs.forwarding import address_of
from shopclerk.services.hand_offs.idempotency import StaffSubmission
from shopclerk.services.hand_offs.overdue import alert_overdue
from shopclerk.services.notifications.alerts import Alerts
from shopclerk.services.orders import shop_queries
from shopclerk.services.orders.known_numbers import known_numbers
from shopclerk.services.tickets import ticket_queries, word_index
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator

MESSAGES_SHOWN = 200
INDEXED_AT_ONCE = 50
INDEXED_AFTER = timedelta(seconds=30)
"""By then, every message with a lower id has been committed."""


class Inbox:
    def __init__(
        self, database: Database, alerts: Alerts, config: LiveConfig, clock: Clock
    ) -> None:
        self._database = database
        self._alerts = alerts
        self._config = config
        self._clock = clock

    def page(self, caller: Caller, wanted: InboxFilter, limit: int, offset: int) -> InboxPage:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            found = inbox_queries.find(connection, wanted, caller.short_name, limit + 1, offset)
            entries = self._entries(connection, found[:limit])
        return InboxPage(conversations=entries, has_more=len(found) > limit)

    def counts(self, caller: Caller) -> dict[InboxView, int]:
        """Of the views that hold open hand-offs."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            views = (InboxView.OPEN, InboxView.WAITING, InboxView.MINE)
            return {
                view: inbox_queries.count(connection, view, caller.short_name) for view in views
            }

    def index_messages(self) -> None:
        """Lets a search find the new messages later on. No turn waits for this."""
        until = self._clock() - INDEXED_AFTER
        after: int | None = 0
        while after is not None:
            with self._database.write() as connection:
                lock(connection, "message_words")
                after = word_index.index_messages(connection, after, until, INDEXED_AT_ONCE)

    def alert_overdue(self) -> None:
        if self._alerts.can_send:
            alert_overdue(self._database, self._alerts, self._config.current(), self._clock())

    def thread(
        self, caller: Caller, conversation_id: str, limit: int = MESSAGES_SHOWN
    ) -> InboxThread:
        """With the latest messages, oldest first."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            conversation = find_conversation(connection, caller, conversation_id)
            if conversation.owner.startswith(ANALYST):
                raise NotFound("conversation", conversation_id)
            (entry,) = self._entries(connection, [conversation])
            messages = conversation_queries.latest_messages(connection, conversation_id, limit)
            translator = Translator(self._config.current().shop.but(languages=("en",)))
            briefing = brief(
                connection, conversation, messages, entry.hand_off, entry.ticket, translator
            )
            notes = inbox_queries.notes_on(connection, conversation_id)
            email = address_of(connection, conversation)
        return InboxThread(
            **dict(entry), briefing=briefing, email=email, messages=messages, notes=notes
        )

    def add_note(
        self, caller: Caller, conversation_id: str, text: str, key: str | None = None
    ) -> Note:
        """It claims nothing, and neither the customer nor a model is shown it."""
        caller.require(Role.STAFF)
        text = mask_secrets(text, known_numbers(self._database, caller, self._clock()))
        with self._database.write() as connection:
            lock_conversation(connection, caller, conversation_id)
            notes, now = inbox_queries.notes_on(connection, conversation_id), self._clock()
            submission = StaffSubmission(caller, f"note in {conversation_id}", text, key)
            first = submission.stored_among(connection, notes, now)
            return first or inbox_queries.add_note(
                connection, conversation_id, caller.short_name, text, now
            )

    def hand_off(self, hand_off_id: str) -> HandOff | None:
        with self._database.read() as connection:
            return hand_off_queries.get(connection, hand_off_id)

    def send_briefing(self, alert_id: str, hand_off_id: str, briefing: Briefing) -> None:
        """Keeps the briefing, and sends it to staff."""
        with self._database.write() as connection:
            conversation = conversation_queries.get_locked(connection, briefing.conversation_id)
            hand_off = hand_off_queries.get(connection, hand_off_id)
            if conversation is None or hand_off is None:
                return
            hand_off = hand_off.but(briefing=briefing)
            hand_off_queries.save(connection, hand_off)
            cause = hand_off.cause.replace("_", " ")
            self._alerts.notify(
                connection,
                alert_id,
                "hand_off.opened",
                hand_off.ticket_id or hand_off.conversation_id,
                f"A customer needs a person ({cause}, {hand_off.cause.priority} priority): "
                f"{hand_off.ticket_id or hand_off.conversation_id}",
                details=f"{briefing.summary}\nConversation: {hand_off.conversation_id}",
                data=hand_off.model_dump(mode="json") | {"summary": briefing.summary},
                stays=False,
                mails=not hand_off.by_staff,
                caused_at=max(hand_off.since, conversation.updated_at),
            )

    def _entries(self, connection: Connection, found: Sequence[Conversation]) -> list[InboxEntry]:
        ids = [conversation.id for conversation in found]
        latest = hand_off_queries.latest_of(connection, ids)
        last_messages = inbox_queries.last_messages(connection, ids)
        raised = ticket_queries.latest_in(connection, ids)
        linked = ticket_queries.by_id(
            connection, filter(None, (h.ticket_id for h in latest.values() if h.is_open))
        )
        owners = {each.id: Caller.behind(each.owner, each.id).customer_id for each in found}
        customers = shop_queries.customers_by_id(connection, filter(None, owners.values()))

        def entry(conversation: Conversation) -> InboxEntry:
            hand_off, customer_id = latest.get(conversation.id), owners[conversation.id]
            ticket = linked.get(str(hand_off and hand_off.ticket_id)) or raised.get(conversation.id)
            return InboxEntry(
                **dict(conversation),
                conversation_id=conversation.id,
                customer_id=customer_id,
                who=display_name(customer_id, customers.get(str(customer_id)), ticket),
                language=conversation.dialogue.language,
                last_message=last_messages.get(conversation.id),
                hand_off=hand_off,
                ticket=ticket,
                overdue=hand_off is not None and self._is_overdue(hand_off),
            )

        return [entry(conversation) for conversation in found]

    def _is_overdue(self, hand_off: HandOff) -> bool:
        config = self._config.current()
        due = config.due(hand_off.since, config.staff.reply_time)
        return hand_off.status is HandOffStatus.WAITING and due <= self._clock()
