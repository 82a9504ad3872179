"""The customer's side: calling staff, and being told truly what to expect."""

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.conversations import Conversation, ConversationOutcome
from shopclerk.models.hand_offs import (
    AlreadyHandled,
    HandOff,
    HandOffCause,
    HandOffRequest,
    HandOffResult,
    HandOffStatus,
)
from shopclerk.models.intent import Intent
from shopclerk.models.tickets import NewTicket, Ticket
from shopclerk.models.value import Clock, new_id
from shopclerk.services.background import job_queries
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.conversations.conversations import (
    find_conversation,
    lock_conversation,
    title_from,
)
from shopclerk.services.hand_offs import inbox_queries
from shopclerk.services.hand_offs.timeouts import BRIEF, end_if_idle, is_idle
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.services.orders import ownership
from shopclerk.services.tickets import ticket_queries
from shopclerk.services.tickets.tickets import Tickets
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator


class HandOffs:
    def __init__(
        self, database: Database, tickets: Tickets, outbox: Outbox, config: LiveConfig, clock: Clock
    ) -> None:
        self._database = database
        self._tickets = tickets
        self._outbox = outbox
        self._config = config
        self._clock = clock

    def latest(self, caller: Caller, conversation_id: str) -> HandOff | None:
        """As it stands now. It may have ended."""
        with self._database.read() as connection:
            find_conversation(connection, caller, conversation_id)
            hand_off = hand_off_queries.latest(connection, conversation_id)
        config = self._config.current()
        if hand_off is None or not is_idle(hand_off, config, self._clock()):
            return hand_off
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            return end_if_idle(connection, conversation, config, self._clock())

    def request(
        self,
        caller: Caller,
        conversation_id: str,
        request: HandOffRequest,
        *,
        outside_chat: bool = False,
    ) -> HandOffResult:
        """A second call adds to the first."""
        now, config = self._clock(), self._config.current()
        translator = Translator(config.shop, request.language)
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            earlier = end_if_idle(connection, conversation, config, now)
            if earlier and not earlier.is_open and request.cause is HandOffCause.REFERRED:
                raise AlreadyHandled
            if outside_chat:
                conversation, request = self._record_reason(
                    connection, caller, conversation, request, translator
                )
            waiting = earlier if earlier and earlier.is_open else None
            ticket = self._file_ticket(
                connection, caller, conversation, request, waiting, translator
            )
            conversation_queries.save(
                connection, conversation.but(outcome=ConversationOutcome.HANDED_OFF, updated_at=now)
            )
            self._save_hand_off(connection, caller, conversation_id, waiting, request, ticket)
        return HandOffResult(
            conversation_id=conversation_id,
            ticket_id=ticket.id,
            is_new=waiting is None,
            notice=self._notice(
                caller,
                request,
                ticket,
                translator,
                is_new=waiting is None,
                in_chat=not outside_chat,
            ),
        )

    def leave_email(self, caller: Caller, conversation_id: str, email: str) -> bool:
        """False when staff are not there, or keep the address that they have."""
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            hand_off = hand_off_queries.latest(connection, conversation_id)
            if not (hand_off and hand_off.is_open):
                return False
            if hand_off.ticket_id is None:
                language = conversation.dialogue.language
                translator = Translator(self._config.current().shop, language)
                request = HandOffRequest(
                    cause=HandOffCause.REFERRED,
                    reason=conversation.title,
                    email=email,
                    language=language,
                )
                ticket = self._file_ticket(
                    connection, caller, conversation, request, None, translator
                )
                hand_off_queries.save(connection, hand_off.but(ticket_id=ticket.id))
                return ticket.email == email
            ticket = ticket_queries.by_id(connection, [hand_off.ticket_id])[hand_off.ticket_id]
            if ticket.email and (ticket.customer_id or ticket.order_id):
                return False
            self._tickets.set_email(connection, ticket.id, email)
            return True

    def mark_seen(self, caller: Caller, conversation_id: str, message_id: int) -> None:
        """Takes the customer's page's word that it has shown the messages up to that one.

        Staff's replies among them are then not e-mailed. Staff who look on change nothing.
        """
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            if caller.role is Role.STAFF and caller.owner != conversation.owner:
                return
            # No page has seen a message that is yet to be written.
            last = conversation_queries.last_message_ids(connection, [conversation_id])[
                conversation_id
            ]
            seen = max(min(message_id, last), conversation.seen_through)
            conversation_queries.save(connection, conversation.but(seen_through=seen))

    def end_idle(self) -> None:
        """For the conversations that nobody is looking at."""
        config = self._config.current()
        cutoff = self._clock() - config.staff.idle_time
        with self._database.read() as connection:
            idle = hand_off_queries.unchanged_since(connection, HandOffStatus.CLAIMED, cutoff)
        for hand_off in idle:
            with self._database.write() as connection:
                if conversation := conversation_queries.get_locked(
                    connection, hand_off.conversation_id
                ):
                    end_if_idle(connection, conversation, config, self._clock())

    def hours(self, translator: Translator) -> str:
        now, config = self._clock(), self._config.current()
        opens = config.staff.next_open(now, config.shop.timezone)
        if opens is None:
            return translator.say("hand_off.hours_unknown")
        if opens == now:
            return translator.say("hand_off.open")
        return translator.say("hand_off.closed", time=translator.appointment(opens))

    def how_staff_answer(self, translator: Translator, email: str | None) -> str:
        if email is None:
            return translator.say("hand_off.ask_email")
        key = "hand_off.by_mail" if self._outbox.sends_mail else "ticket.reach"
        return translator.say(key, email=email)

    def _record_reason(
        self,
        connection: Connection,
        caller: Caller,
        conversation: Conversation,
        request: HandOffRequest,
        translator: Translator,
    ) -> tuple[Conversation, HandOffRequest]:
        """Keeps a reason from outside chat: a customer's as their message, staff's as a note."""
        now = self._clock()
        if caller.role is Role.STAFF:
            inbox_queries.add_note(
                connection, conversation.id, caller.short_name, request.reason, now
            )
            request = request.but(reason=translator.say("cause.referred"))
        else:
            conversation_queries.add_message(
                connection, conversation.id, "user", request.reason, now
            )
        return conversation.but(title=title_from(request.reason), intent=Intent.HUMAN), request

    def _file_ticket(
        self,
        connection: Connection,
        caller: Caller,
        conversation: Conversation,
        request: HandOffRequest,
        waiting: HandOff | None,
        translator: Translator,
    ) -> Ticket:
        """An order that is not the caller's is left out, and does not stand in the way."""
        now, in_focus = self._clock(), conversation.dialogue.order_id
        order = ownership.order(
            connection, ownership.open_to(caller, now), request.order_id or in_focus or ""
        )
        new_ticket = NewTicket(
            subject=translator.say(f"cause.{request.cause}"),
            description=request.reason,
            topic=request.topic,
            priority=request.cause.priority,
            is_complaint=request.cause.priority.is_grave,
            is_described=False,
            conversation_id=conversation.id,
            language=request.language,
            email=request.email,
        )
        return self._tickets.file(
            connection, caller, new_ticket, order, waiting.ticket_id if waiting else None
        )

    def _save_hand_off(
        self,
        connection: Connection,
        caller: Caller,
        conversation_id: str,
        waiting: HandOff | None,
        request: HandOffRequest,
        ticket: Ticket,
    ) -> None:
        """Staff are told of a new hand-off, and again only if it becomes more urgent."""
        now = self._clock()
        hand_off = waiting or HandOff(
            id=new_id("hand"),
            conversation_id=conversation_id,
            status=HandOffStatus.WAITING,
            cause=request.cause,
            by_staff=caller.role is Role.STAFF,
            created_at=now,
            since=now,
        )
        if waiting is None or request.cause.priority.rank > waiting.cause.priority.rank:
            hand_off = hand_off.but(cause=request.cause, reason=request.reason)
            job_queries.add(connection, BRIEF, f"{hand_off.id}-{request.cause}", now)
        hand_off_queries.save(
            connection, hand_off.but(ticket_id=ticket.id, order_id=ticket.order_id)
        )

    def _notice(
        self,
        caller: Caller,
        request: HandOffRequest,
        ticket: Ticket,
        translator: Translator,
        *,
        is_new: bool,
        in_chat: bool,
    ) -> str:
        opens_orders = caller.role is not Role.GUEST or self._outbox.sends_mail
        sentences = [
            (
                translator.maybe(f"hand_off.lead_{request.cause}"),
                is_new or request.cause is HandOffCause.SAFETY,
            ),
            (translator.say("hand_off.called", ticket=ticket.id), is_new),
            (translator.say("hand_off.added"), not is_new),
            (self.hours(translator), True),
            (translator.say("hand_off.meanwhile"), in_chat and is_new and opens_orders),
            (
                self.how_staff_answer(translator, ticket.email),
                in_chat and (is_new or request.email or not ticket.email),
            ),
            (translator.say("ticket.reach", email=ticket.email), not in_chat and ticket.email),
        ]
        return translator.sentences(sentence for sentence, applies in sentences if applies)
