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


class Delivery(Value):
    id: str
    about: str
    """The id of the action, ticket or order."""
    channel: Literal["email", "webhook"]
    recipient: str
    subject: str
    body: str
    secret: bool = False
    """The body is never listed, and is erased once it has left."""
    status: DeliveryStatus
    error: str = ""
    created_at: Moment
