"""Work for later: background jobs, and the e-mails and webhooks that some of them deliver."""

from enum import StrEnum
from typing import Literal

from shopclerk.models.value import Moment, Value


class Job(Value):
    kind: str
    subject: str
    """The id of what the job is about. With the kind, it is the job's own stable id."""
    attempts: int


class DeliveryStatus(StrEnum):
    QUEUED = "queued"
    SENT = "sent"
    UNSENT = "unsent"
    """There is no mail server to send it through."""
    FAILED = "failed"
    HELD = "held"
    """It comes from a backup, and may have gone out since that was made. Staff send it or not."""


class Delivery(Value):
    id: str
    about: str
    """The id of the action, ticket or order."""
    channel: Literal["email", "webhook"]
    recipient: str
    subject: str
    body: str
    secret: bool = False
    """It is listed only if it has failed. The body is erased by then, or once it has left."""
    status: DeliveryStatus
    error: str = ""
    """Why the last try failed. It is empty while another is due or under way."""
    created_at: Moment

    @property
    def can_be_retried(self) -> bool:
        """False if it has left or is leaving, so that a retry never sends it twice."""
        if self.status is DeliveryStatus.QUEUED:
            return bool(self.error)
        return self.status is not DeliveryStatus.SENT and not self.secret
