"""Reading conversations back, following them live, and rating replies."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Request, Response
from pydantic import Field
from sse_starlette import EventSourceResponse, ServerSentEvent

from shopclerk.app.chat.markup import message_html
from shopclerk.app.dependencies import Limit, TheCaller, TheCredentials, TheServices
from shopclerk.app.streams import event_stream
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Message, Rating
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import Id
from shopclerk.models.hand_offs import HandOffStatus
from shopclerk.models.intent import Intent
from shopclerk.models.value import Moment, Value
from shopclerk.services.container import Services

router = APIRouter(prefix="/chat", tags=["chat"])

MESSAGES_AT_ONCE = 200
MessageId = Annotated[int, Field(ge=0, le=2**31 - 1)]


class ShownMessage(Message):
    html: str | None


class SessionEntry(Value):
    conversation_id: str
    title: str
    updated_at: Moment


class HandOffState(Value):
    hand_off: HandOffStatus | None = Field(description="`waiting`, `claimed` or null.")


class Session(SessionEntry, HandOffState):
    summary: str
    escalated: bool
    messages: list[ShownMessage]


class SessionList(Value):
    conversations: list[SessionEntry]


class RatingBody(Value):
    rating: Rating | None


class SeenBody(Value):
    message_id: MessageId = Field(description="The latest that the customer has been shown.")


class SessionDeleted(Value):
    code: int = 200
    message: str = "success"


@router.get("/sessions")
def list_sessions(caller: TheCaller, services: TheServices, limit: Limit = 30) -> SessionList:
    """The caller's conversations, the latest first."""
    latest = services.conversations.latest(caller, limit)
    return SessionList(
        conversations=[SessionEntry(conversation_id=c.id, **dict(c)) for c in latest]
    )


@router.get("/session/{conversation_id}")
def read_session(
    conversation_id: Id, caller: TheCaller, services: TheServices, limit: Limit = 200
) -> Session:
    """A conversation with its latest messages. Proposals in them are as they stand now."""
    state = _hand_off_state(services, caller, conversation_id)
    conversation = services.conversations.get(caller, conversation_id)
    messages = services.conversations.messages(caller, conversation_id, limit)
    return Session(
        **dict(conversation),
        conversation_id=conversation.id,
        hand_off=state.hand_off,
        escalated=state.hand_off is not None,
        messages=_shown(services, caller, messages),
    )


@router.delete("/session/{conversation_id}")
def delete_session(conversation_id: Id, caller: TheCaller, services: TheServices) -> SessionDeleted:
    services.conversations.delete(caller, conversation_id)
    return SessionDeleted()


@router.put("/session/{conversation_id}/messages/{message_id}/rating")
def rate(
    conversation_id: Id,
    message_id: Annotated[MessageId, Path()],
    body: RatingBody,
    caller: TheCaller,
    services: TheServices,
) -> RatingBody:
    """A thumb up or down on a reply. Null takes it back."""
    rated = services.conversations.rate(caller, conversation_id, message_id, body.rating)
    return RatingBody(rating=rated.rating)


@router.put("/session/{conversation_id}/seen", status_code=204)
def mark_seen(
    conversation_id: Id, body: SeenBody, caller: TheCaller, services: TheServices
) -> None:
    """Says that staff's replies have been shown, so that they are not e-mailed as well."""
    services.hand_offs.mark_seen(caller, conversation_id, body.message_id)


@router.get("/session/{conversation_id}/events", response_class=EventSourceResponse)
async def session_events(
    conversation_id: Id,
    caller: TheCaller,
    services: TheServices,
    credentials: TheCredentials,
    request: Request,
    response: Response,
    after: Annotated[MessageId | None, Query(description="Default: the latest message.")] = None,
    last_event_id: Annotated[MessageId | None, Header()] = None,
) -> EventSourceResponse:
    """Sends `message` for each new one, such as staff's reply, and `hand_off` on each change."""
    conversations = services.conversations

    def news(seen: int) -> tuple[HandOffState, list[ShownMessage]]:
        credentials.check_again()
        # In this order, since each change of a hand-off comes with a message that wakes the stream.
        found = conversations.messages(caller, conversation_id, MESSAGES_AT_ONCE, seen)
        return _hand_off_state(services, caller, conversation_id), _shown(services, caller, found)

    latest = await asyncio.to_thread(conversations.messages, caller, conversation_id, 1)
    start = next(
        (at for at in (last_event_id, after) if at is not None), latest[0].id if latest else 0
    )

    async def events(seen: int) -> AsyncIterator[ServerSentEvent]:
        # A client that reconnects may have missed the end of a hand-off, but not without a message.
        told = HandOffState(hand_off=None)
        with suppress(NotFound):
            while True:
                state, messages = await asyncio.to_thread(news, seen)
                for message in messages:
                    seen = message.id
                    yield ServerSentEvent(message.model_dump_json(), event="message", id=str(seen))
                if state != told or any(map(_ends_a_hand_off, messages)):
                    told = state
                    yield ServerSentEvent(state.model_dump_json(), event="hand_off")
                await services.message_poller.wait(conversation_id, seen)

    return event_stream(events(start), request, response)


def _ends_a_hand_off(message: Message) -> bool:
    workings = message.workings
    return workings is not None and workings.intent is Intent.HUMAN and not workings.used_tools


def _hand_off_state(services: Services, caller: Caller, conversation_id: str) -> HandOffState:
    hand_off = services.hand_offs.latest(caller, conversation_id)
    return HandOffState(hand_off=hand_off.status if hand_off and hand_off.is_open else None)


def _shown(services: Services, caller: Caller, messages: Sequence[Message]) -> list[ShownMessage]:
    shown = []
    for message in messages:
        if (workings := message.workings) and workings.pending_action:
            with suppress(NotFound):
                now = services.proposals.get(caller, workings.pending_action.action_id)
                message = message.but(workings=workings.but(pending_action=now))
        shown.append(ShownMessage(html=message_html(message), **dict(message)))
    return shown
