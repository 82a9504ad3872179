"""The staff's side: replying, handing back, resolving, and working on tickets."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import ANALYST, Caller, Role
from shopclerk.models.conversations import Conversation, ConversationOutcome, Message
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.hand_offs import HandOff, HandOffCause, HandOffStatus
from shopclerk.models.masking.cards import mask_cards
from shopclerk.models.notifications import Job
from shopclerk.models.tickets import Ticket, TicketChange, TicketStatus
from shopclerk.models.value import Clock, new_id
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.conversations.conversations import lock_conversation
from shopclerk.services.conversations.replies import post_reply
from shopclerk.services.hand_offs.forwarding import address_of, tickets_of
from shopclerk.services.hand_offs.idempotency import StaffSubmission
from shopclerk.services.hand_offs.timeouts import hand_back
from shopclerk.services.notifications import outbox_queries
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.services.orders.known_numbers import known_numbers
from shopclerk.services.tickets.tickets import Tickets
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator

MESSAGES_READ = 200


class StaffReplies:
    def __init__(
        self, database: Database, tickets: Tickets, outbox: Outbox, config: LiveConfig, clock: Clock
    ) -> None:
        self._database = database
        self._tickets = tickets
        self._outbox = outbox
        self._config = config
        self._clock = clock

    def reply(
        self, caller: Caller, conversation_id: str, text: str, key: str | None = None
    ) -> Message:
        """Claims the conversation. It does not wait for a turn that is running.

        A repeat gives the first try's message, and changes nothing.
        """
        caller.require(Role.STAFF)
        text = mask_cards(text, known_numbers(self._database, caller, self._clock()))
        now, author = self._clock(), caller.short_name
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            said = conversation_queries.latest_messages(connection, conversation_id, MESSAGES_READ)
            submission = StaffSubmission(caller, f"reply in {conversation_id}", text, key)
            if first := submission.stored_among(connection, said, now):
                return first
            hand_off = self._claimable(connection, conversation)
            ticket = next(tickets_of(connection, conversation_id), None)
            is_unresolved = ticket is not None and ticket.status is not TicketStatus.RESOLVED
            if ticket and is_unresolved:
                self._take_up(connection, caller, ticket, text)
            claimed = hand_off.but(
                status=HandOffStatus.CLAIMED,
                claimed_by=author,
                ticket_id=ticket.id if ticket and is_unresolved else None,
                answered_at=hand_off.answered_at or now,
                since=now,
            )
            hand_off_queries.save(connection, claimed)
            at_rest = conversation.dialogue.at_rest()
            conversation_queries.save(
                connection,
                conversation.but(
                    dialogue=at_rest, outcome=ConversationOutcome.HANDED_OFF, updated_at=now
                ),
            )
            delay = timedelta(seconds=self._config.current().staff.mail_after_seconds)
            message_id = post_reply(
                connection, conversation_id, text, now, author=author, mail_at=now + delay
            )
        return Message(id=message_id, role="staff", text=text, author=author, created_at=now)

    def release(self, caller: Caller, conversation_id: str) -> HandOff | None:
        """Hands back to the agent, and leaves the ticket unresolved. A repeat does nothing."""
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            return self._end(connection, conversation, HandOffStatus.RELEASED)

    def resolve(self, caller: Caller, conversation_id: str) -> HandOff | None:
        """Resolves its ticket too, unless another conversation still waits on that."""
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            conversation = lock_conversation(connection, caller, conversation_id)
            ticket = next(tickets_of(connection, conversation_id), None)
            hand_off = self._end(connection, conversation, HandOffStatus.RESOLVED)
            if ticket and not any(
                h.is_open for h in hand_off_queries.of_tickets(connection, [ticket.id])
            ):
                resolved = TicketChange(status=TicketStatus.RESOLVED)
                self._tickets.change(connection, caller, ticket.id, resolved)
        if ticket and ticket.conversation_was_deleted:
            self._database.forget_old_pages()
        return hand_off

    def update_ticket(
        self, caller: Caller, ticket_id: str, change: TicketChange, key: str | None = None
    ) -> Ticket:
        """Resolving it ends the hand-offs that are about it. Nothing is e-mailed."""
        ticket_id = self._tickets.get(caller, ticket_id).id
        with self._database.write() as connection:
            if change.status is TicketStatus.RESOLVED:
                for hand_off in hand_off_queries.of_tickets(connection, [ticket_id]):
                    if hand_off.is_open:
                        conversation = lock_conversation(
                            connection, caller, hand_off.conversation_id
                        )
                        self._end(connection, conversation, HandOffStatus.RESOLVED)
            if change.note:
                submission = StaffSubmission(caller, f"note on {ticket_id}", change.note, key)
                ticket = self._lock_ticket(connection, caller, ticket_id)
                if submission.repeats(connection, ticket.timeline[-1], self._clock()):
                    change = change.but(note="")
            ticket = self._tickets.change(connection, caller, ticket_id, change)
        if ticket.conversation_was_deleted:
            self._database.forget_old_pages()
        return ticket

    def answer_ticket(
        self, caller: Caller, ticket_id: str, text: str, key: str | None = None
    ) -> Ticket:
        """By e-mail and on the timeline. It claims no conversation."""
        ticket = self._tickets.get(caller, ticket_id)
        if ticket.email is None:
            raise BadInput("The ticket has no e-mail address. Add a note, or reply in the chat.")
        text = mask_cards(text, known_numbers(self._database, caller, self._clock()))
        with self._database.write() as connection:
            ticket = self._lock_ticket(connection, caller, ticket.id)
            # The same words may first have been added to the timeline alone.
            mailed = (
                ticket.timeline[-1] if outbox_queries.get(connection, _mail_id(ticket)) else None
            )
            submission = StaffSubmission(caller, f"answer to {ticket.id}", text, key)
            if submission.repeats(connection, mailed, self._clock()):
                return ticket
            ticket = self._take_up(connection, caller, ticket, text)
            translator = Translator(self._config.current().shop, ticket.language)
            self._mail(connection, _mail_id(ticket), ticket.id, str(ticket.email), translator, text)
            return ticket

    def mail_unseen(self, job: Job) -> None:
        """The job's handler. Replies that follow each other closely go in one letter."""
        conversation_id, _, message_id = job.subject.rpartition(":")
        with self._database.write() as connection:
            conversation = conversation_queries.get_locked(connection, conversation_id)
            if conversation is None or conversation.seen_through >= int(message_id):
                return
            if not (recipient := address_of(connection, conversation)):
                return
            since = conversation_queries.latest_messages(
                connection, conversation_id, MESSAGES_READ, conversation.seen_through
            )
            if unseen := [message for message in since if message.role == "staff"]:
                translator = Translator(self._config.current().shop, conversation.dialogue.language)
                text = "\n\n".join(message.text for message in unseen)
                mail_id = f"{conversation_id}-{unseen[-1].id}-mail"
                self._mail(
                    connection,
                    mail_id,
                    conversation_id,
                    recipient,
                    translator,
                    text,
                    unseen[-1].created_at,
                )
                conversation_queries.save(connection, conversation.but(seen_through=unseen[-1].id))

    def _claimable(self, connection: Connection, conversation: Conversation) -> HandOff:
        """The open hand-off, or one that lapsed and is taken up again, or a new one."""
        if conversation.owner.startswith(ANALYST):
            raise NotFound("conversation", conversation.id)
        now = self._clock()
        hand_off = hand_off_queries.latest(connection, conversation.id)
        if hand_off and (hand_off.is_open or hand_off.status is HandOffStatus.LAPSED):
            return hand_off
        return HandOff(
            id=new_id("hand"),
            conversation_id=conversation.id,
            status=HandOffStatus.WAITING,
            cause=HandOffCause.STEPPED_IN,
            order_id=conversation.dialogue.order_id,
            created_at=now,
            since=now,
        )

    def _lock_ticket(self, connection: Connection, caller: Caller, ticket_id: str) -> Ticket:
        """The ticket, which an empty change locks until the transaction ends."""
        return self._tickets.change(connection, caller, ticket_id, TicketChange())

    def _take_up(self, connection: Connection, caller: Caller, ticket: Ticket, text: str) -> Ticket:
        change = TicketChange(
            status=TicketStatus.IN_PROGRESS if ticket.status is TicketStatus.OPEN else None,
            assignee=ticket.assignee or caller.short_name,
            note=text,
        )
        return self._tickets.change(connection, caller, ticket.id, change)

    def _end(
        self, connection: Connection, conversation: Conversation, status: HandOffStatus
    ) -> HandOff | None:
        hand_off = hand_off_queries.latest(connection, conversation.id)
        if hand_off is None or not hand_off.is_open:
            return hand_off
        return hand_back(
            connection, conversation, hand_off, status, self._config.current(), self._clock()
        )

    def _mail(
        self,
        connection: Connection,
        mail_id: str,
        about: str,
        recipient: str,
        translator: Translator,
        text: str,
        written_at: datetime | None = None,
    ) -> None:
        body = f"{text}\n\n{translator.say('mail.signature')}"
        subject = translator.say("mail.reply_subject")
        self._outbox.mail(
            connection, mail_id, about, recipient, subject, body, caused_at=written_at
        )


def _mail_id(ticket: Ticket) -> str:
    return f"{ticket.id}-{ticket.revision}-mail"
