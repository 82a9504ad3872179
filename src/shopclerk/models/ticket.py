"""Something that staff have to look into, with its history."""

from enum import StrEnum
from typing import Literal

from shopclerk.models.value import Moment, Value

TicketTopic = Literal["complaint", "request"]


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
    topic: TicketTopic = "complaint"
    preferred_carrier: str | None = None
    status: TicketStatus = TicketStatus.OPEN
    created_at: Moment
    timeline: tuple[TicketEvent, ...]


class Matter(Value):
    """What someone raises with staff."""

    subject: str
    description: str
    topic: TicketTopic
    conversation_id: str | None
    email: str | None = None
    """Where a guest can be reached."""
