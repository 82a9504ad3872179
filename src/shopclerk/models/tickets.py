"""Something that staff have to look into, with its history."""

from enum import StrEnum

from shopclerk.models.fields import Line
from shopclerk.models.personal import Eraser, Kept, Personal
from shopclerk.models.requests import Prose
from shopclerk.models.value import Moment, Value


class TicketTopic(StrEnum):
    DELIVERY = "delivery"
    PRODUCT = "product"
    RETURNS = "returns"
    PAYMENT = "payment"
    ORDER = "order"
    ACCOUNT = "account"
    OTHER = "other"


class TicketStatus(StrEnum):
    OPEN = "open"
    IN_PROGRESS = "in_progress"
    RESOLVED = "resolved"


class Priority(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    URGENT = "urgent"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)

    @property
    def is_grave(self) -> bool:
        return self.rank >= Priority.HIGH.rank


class TicketEvent(Value):
    """The customer can read it."""

    time: Moment
    author: Kept[str]
    text: Personal[str]

    @property
    def by_staff(self) -> bool:
        return self.author.startswith("staff:")


class Ticket(Value):
    id: Kept[str]
    customer_id: Kept[str | None] = None
    email: Personal[str | None] = None
    order_id: Kept[str | None] = None
    conversation_id: Kept[str | None] = None
    conversation_was_deleted: bool = False
    """The ticket's text is then erased once it is resolved."""
    subject: Personal[str]
    topic: TicketTopic = TicketTopic.OTHER
    priority: Priority = Priority.NORMAL
    is_complaint: bool = True
    """Something went wrong. False for a mere request."""
    assignee: Kept[str | None] = None
    language: Kept[str | None] = None
    preferred_carrier: Personal[str | None] = None
    status: TicketStatus = TicketStatus.OPEN
    created_at: Moment
    revision: int = 0
    """Goes up with each change, which orders the webhooks about it."""
    timeline: tuple[TicketEvent, ...]

    @property
    def last_word_from_staff(self) -> TicketEvent | None:
        """Other entries are the customer's, or what a model made of their words."""
        return next((each for each in reversed(self.timeline) if each.by_staff), None)

    def erased(self, eraser: Eraser) -> "Ticket":
        """Staff can no longer work on it, so it is resolved."""
        return eraser.erased(self).but(status=TicketStatus.RESOLVED)


class NewTicket(Value):
    """What someone raises with staff."""

    subject: str
    description: str
    topic: TicketTopic
    priority: Priority = Priority.NORMAL
    is_complaint: bool = True
    is_described: bool = True
    """False when its subject is a stock one, which cannot tell it from another matter."""
    conversation_id: str | None
    language: str | None = None
    email: str | None = None
    """Where a guest can be reached."""


class TicketChange(Value):
    """What is left out stays as it is."""

    status: TicketStatus | None = None
    priority: Priority | None = None
    topic: TicketTopic | None = None
    assignee: Line | None = None
    """Empty for nobody."""
    note: Prose = ""
    """Added to the timeline."""


class TicketFilter(Value):
    statuses: tuple[TicketStatus, ...] = ()
    priority: Priority | None = None
    assignee: Line | None = None
    customer_id: Line | None = None
    search: Line = ""
