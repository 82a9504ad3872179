"""Conversations as staff see them."""

from enum import StrEnum

from pydantic import Field

from shopclerk.models.conversations import Conversation, ConversationOutcome, Message
from shopclerk.models.fields import Line
from shopclerk.models.hand_offs import Briefing, HandOff, Note
from shopclerk.models.intent import Intent
from shopclerk.models.tickets import Ticket
from shopclerk.models.value import Moment, Value


class InboxView(StrEnum):
    OPEN = "open"
    """Waiting for staff, or claimed by them."""
    WAITING = "waiting"
    MINE = "mine"
    """Open, and claimed by the caller or assigned to them."""
    ALL = "all"


class InboxFilter(Value):
    view: InboxView = InboxView.OPEN
    search: Line = Field(
        default="", description="Words from a message, a name, an id or an address."
    )
    intent: Intent | None = None
    outcome: ConversationOutcome | None = None


class InboxEntry(Value):
    conversation_id: str
    title: str
    customer_id: str | None
    who: str
    language: str | None
    intent: Intent | None
    outcome: ConversationOutcome | None
    updated_at: Moment
    last_message: Message | None
    hand_off: HandOff | None = Field(description="The latest, which may have ended.")
    ticket: Ticket | None
    overdue: bool


class InboxPage(Value):
    conversations: tuple[InboxEntry, ...]
    has_more: bool


class InboxThread(InboxEntry):
    """One conversation, with all that staff need to take it over."""

    briefing: Briefing
    email: str | None = Field(description="Where a reply goes that the customer does not see.")
    messages: tuple[Message, ...]
    notes: tuple[Note, ...]


class Transcript(Conversation):
    """All that is held of a conversation."""

    messages: list[Message]
    notes: tuple[Note, ...]
    hand_off: HandOff | None
