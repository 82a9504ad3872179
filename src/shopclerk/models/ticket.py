"""Something that staff have to look into, with its history."""

from enum import StrEnum

from shopclerk.models.value import Moment, Value


class TicketStatus(StrEnum):
    OPEN = "open"
    IN_PROGRESS = "in_progress"
    RESOLVED = "resolved"


class TicketEvent(Value):
    time: Moment
    author: str
    text: str


class Ticket(Value):
    id: str
    customer_id: str | None = None
    email: str | None = None
    order_id: str | None = None
    conversation_id: str | None = None
    subject: str
    status: TicketStatus = TicketStatus.OPEN
    created_at: Moment
    timeline: tuple[TicketEvent, ...]
