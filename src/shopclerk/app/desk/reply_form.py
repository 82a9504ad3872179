"""The box in which staff write a reply or a note."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Form, Request

from shopclerk.models.conversations import MessageText
from shopclerk.models.fields import OptionalId


class ReplyForm(NamedTuple):
    text: str
    key: str | None
    """The same when a request that was cut off is sent again."""


def _written(
    request: Request,
    text: Annotated[MessageText, Form()],
    draft_id: Annotated[OptionalId, Form()] = None,
    kind: Annotated[str, Form()] = "",
) -> ReplyForm:
    """A draft that is changed after a failure, or sent by another button, is a new request."""
    return ReplyForm(text, draft_id and repr((draft_id, request.url.path, kind, text)))


TheWritten = Annotated[ReplyForm, Depends(_written)]
