"""Chatting, and reading conversations back."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import Field, computed_field
from sse_starlette import EventSourceResponse, ServerSentEvent

from shopclerk.app.dependencies import Limit, TheCaller, TheClerk, TheCredentials, TheServices
from shopclerk.app.errors import explain
from shopclerk.app.markup import to_html
from shopclerk.models.caller import Caller
from shopclerk.models.conversation import (
    Answer,
    Message,
    Rating,
    Speaker,
    Step,
    Utterance,
    Workings,
)
from shopclerk.models.errors import NotFound, ShopclerkError
from shopclerk.models.shop import Id, OptionalId
from shopclerk.models.value import Moment, Value
from shopclerk.services.bundle import Services

router = APIRouter(prefix="/chat", tags=["chat"])

EVENTS_POLL_SECONDS = 1
MessageId = Annotated[int, Field(ge=0, le=2**31 - 1)]


class ChatRequest(Utterance):
    user_id: OptionalId = None
    conversation_id: OptionalId = Field(default=None, description="Leave it out to start one.")


class ChatAnswer(Answer):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def html(self) -> str:
        return to_html(self.reply)


class ShownMessage(Value):
    id: int
    role: Speaker
    author: str | None
    rating: Rating | None
    text: str
    html: str | None
    created_at: Moment
    workings: Workings | None


class SessionEntry(Value):
    conversation_id: str
    title: str
    updated_at: Moment


class Session(SessionEntry):
    summary: str
    messages: list[ShownMessage]


class Sessions(Value):
    conversations: list[SessionEntry]


class Deleted(Value):
    code: int = 200
    message: str = "success"


def _open(credentials: TheCredentials, body: ChatRequest) -> tuple[Caller, str]:
    caller = credentials.limited_caller(body.user_id)
    conversations = credentials.clerk.services.conversations
    if body.conversation_id is None:
        return caller, conversations.start(caller).id
    return caller, conversations.get(caller.in_chat(body.conversation_id), body.conversation_id).id


@router.post("")
async def chat(body: ChatRequest, credentials: TheCredentials, clerk: TheClerk) -> ChatAnswer:
    """Answers one message."""
    caller, conversation_id = await asyncio.to_thread(_open, credentials, body)
    return ChatAnswer(**dict(await clerk.agent.respond(caller, conversation_id, body)))


@router.post("/stream", response_class=EventSourceResponse)
async def chat_stream(
    body: ChatRequest, credentials: TheCredentials, clerk: TheClerk, request: Request
) -> EventSourceResponse:
    """Sends `step` and `delta` events, and last `done` with the stored answer, or `error`."""
    caller, conversation_id = await asyncio.to_thread(_open, credentials, body)
    loop = asyncio.get_running_loop()
    heard: asyncio.Queue[Step | str | None] = asyncio.Queue()

    def listener(event: Step | str | None) -> None:
        loop.call_soon_threadsafe(heard.put_nowait, event)

    # A task of its own, so that the turn is finished and stored even if the client leaves.
    turn = asyncio.create_task(clerk.agent.respond(caller, conversation_id, body, listener))
    request.app.state.turns.add(turn)
    turn.add_done_callback(request.app.state.turns.discard)
    turn.add_done_callback(lambda _: listener(None))

    async def events() -> AsyncIterator[ServerSentEvent]:
        while (event := await heard.get()) is not None:
            if isinstance(event, Step):
                yield ServerSentEvent(event.model_dump_json(), event="step")
            else:
                yield ServerSentEvent(
                    json.dumps({"text": event}, ensure_ascii=False), event="delta"
                )
        try:
            yield ServerSentEvent(ChatAnswer(**dict(turn.result())).model_dump_json(), event="done")
        except ShopclerkError as error:
            yield ServerSentEvent(bytes(explain(request, error).body).decode(), event="error")

    # Before the answer, so that a client that is cut off can find the turn again.
    credentials.response.headers["X-Conversation-ID"] = conversation_id
    return _stream(events(), credentials.response)


@router.get("/sessions")
def list_sessions(caller: TheCaller, services: TheServices, limit: Limit = 30) -> Sessions:
    """The caller's conversations, the latest first."""
    latest = services.conversations.latest(caller, limit)
    return Sessions(conversations=[SessionEntry(conversation_id=c.id, **dict(c)) for c in latest])


@router.get("/session/{conversation_id}")
def read_session(
    conversation_id: Id, caller: TheCaller, services: TheServices, limit: Limit = 200
) -> Session:
    """A conversation with its latest messages. Proposals in them are as they stand now."""
    conversation = services.conversations.get(caller, conversation_id)
    messages = _shown(
        services, caller, services.conversations.messages(caller, conversation_id, limit)
    )
    return Session(conversation_id=conversation.id, messages=messages, **dict(conversation))


@router.delete("/session/{conversation_id}")
def delete_session(conversation_id: Id, caller: TheCaller, services: TheServices) -> Deleted:
    services.conversations.delete(caller, conversation_id)
    return Deleted()


@router.get("/session/{conversation_id}/events", response_class=EventSourceResponse)
async def session_events(
    conversation_id: Id,
    caller: TheCaller,
    services: TheServices,
    response: Response,
    after: Annotated[MessageId | None, Query(description="Default: the latest message.")] = None,
    last_event_id: Annotated[MessageId | None, Header()] = None,
) -> EventSourceResponse:
    """Sends a `message` event for each new message, such as the news that staff have approved."""

    def messages_after(seen: int, limit: int) -> list[ShownMessage]:
        found = services.conversations.messages(caller, conversation_id, limit, seen)
        return _shown(services, caller, found)

    latest = await asyncio.to_thread(messages_after, 0, 1)
    start = next(
        (at for at in (last_event_id, after) if at is not None), latest[0].id if latest else 0
    )

    async def events(seen: int) -> AsyncIterator[ServerSentEvent]:
        with suppress(NotFound):
            while True:
                for message in await asyncio.to_thread(messages_after, seen, 200):
                    seen = message.id
                    yield ServerSentEvent(message.model_dump_json(), event="message", id=str(seen))
                await asyncio.sleep(EVENTS_POLL_SECONDS)

    return _stream(events(start), response)


def _stream(events: AsyncIterator[ServerSentEvent], prepared: Response) -> EventSourceResponse:
    """FastAPI copies no cookie onto a response that a route makes itself."""
    return EventSourceResponse(events, headers=prepared.headers, sep="\n")


def _shown(services: Services, caller: Caller, messages: list[Message]) -> list[ShownMessage]:
    shown = []
    for message in messages:
        if (workings := message.workings) and workings.pending_action:
            with suppress(NotFound):
                now = services.proposals.get(caller, workings.pending_action.action_id)
                message = message.but(workings=workings.but(pending_action=now))
        html = None if message.role == "user" else to_html(message.text)
        shown.append(ShownMessage(html=html, **dict(message)))
    return shown
