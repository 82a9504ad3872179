"""A conversation's time with the shop's staff, from the call for them to its end."""

from enum import StrEnum

from pydantic import Field, computed_field

from shopclerk.models.errors import ShopclerkError
from shopclerk.models.tickets import Priority, TicketTopic
from shopclerk.models.value import Moment, Value


class HandOffCause(StrEnum):
    """Why a person is needed, the gravest first."""

    priority: Priority

    def __new__(cls, value: str, priority: Priority) -> "HandOffCause":
        cause = str.__new__(cls, value)
        cause._value_ = value
        cause.priority = priority
        return cause

    SAFETY = "safety", Priority.URGENT
    LEGAL = "legal", Priority.HIGH
    CHARGEBACK = "chargeback", Priority.HIGH
    ANGER = "anger", Priority.HIGH
    EXCEPTION = "exception", Priority.NORMAL
    NOT_HELPED = "not_helped", Priority.NORMAL
    ASKED = "asked", Priority.NORMAL
    REFERRED = "referred", Priority.NORMAL
    """A model judged that it is a matter for staff."""
    STEPPED_IN = "stepped_in", Priority.NORMAL
    """Staff replied without having been called."""


class HandOffStatus(StrEnum):
    WAITING = "waiting"
    """The agent goes on answering meanwhile."""
    CLAIMED = "claimed"
    """Staff have replied, and the agent is silent."""
    RELEASED = "released"
    RESOLVED = "resolved"
    LAPSED = "lapsed"
    """Staff had the last word, and then the idle time passed."""


OPEN = (HandOffStatus.WAITING, HandOffStatus.CLAIMED)


class Briefing(Value):
    """What staff need to know to take over."""

    conversation_id: str
    who: str
    wants: str
    tried: tuple[str, ...] = ()
    order: str | None = None
    profile: tuple[str, ...] = ()
    by_model: bool = False
    """A model wrote `wants`. All else always comes from the record."""
    through: int = 0
    """The id of the customer's last message that it covers."""

    @computed_field(description="All of it as text.")  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        lines = {
            "Who": self.who,
            "Wants": self.wants,
            "Tried": "; ".join(self.tried),
            "Order": self.order,
            "Profile": "; ".join(self.profile),
        }
        return "\n".join(f"{label}: {value}" for label, value in lines.items() if value)


class HandOff(Value):
    id: str
    conversation_id: str
    status: HandOffStatus
    cause: HandOffCause
    reason: str = ""
    ticket_id: str | None = None
    order_id: str | None = None
    by_staff: bool = False
    """Staff made the call themselves, so they are not e-mailed."""
    claimed_by: str | None = None
    briefing: Briefing | None = None
    created_at: Moment
    answered_at: Moment | None = None
    """Of staff's first reply."""
    since: Moment
    """When it began to wait, when staff last wrote, or when it ended."""

    @property
    def is_open(self) -> bool:
        return self.status in OPEN


class HandOffRequest(Value):
    """A call for a person."""

    cause: HandOffCause
    reason: str
    topic: TicketTopic = TicketTopic.OTHER
    order_id: str | None = None
    email: str | None = None
    language: str | None = None


class HandOffResult(Value):
    """What came of a call for a person."""

    conversation_id: str
    ticket_id: str
    is_new: bool = Field(description="False when staff had been called already.")
    notice: str = Field(description="What to tell the customer. Code writes it.")


class AlreadyHandled(ShopclerkError):
    code = "already_handled"

    def __init__(self) -> None:
        super().__init__(
            "Staff have dealt with the earlier request and handed back. Answer the new message "
            "yourself. If you cannot, ask whether the customer wants a person again."
        )


class Note(Value):
    """For staff's eyes only."""

    id: int
    author: str
    text: str
    created_at: Moment


class Alert(Value):
    """Something that staff are told of once. Its text holds ids, and nothing personal."""

    id: str
    kind: str
    about: str
    """The id of the ticket, action or order."""
    text: str
    created_at: Moment
    dismissed_at: Moment | None = None
