"""Chatting: one message, and its answer whole or as a stream."""

import asyncio
import json
import math
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Request
from pydantic import Field, computed_field
from sse_starlette import EventSourceResponse, ServerSentEvent

from shopclerk.app.chat.markup import reply_html
from shopclerk.app.dependencies import TheApplication, TheCredentials
from shopclerk.app.streams import event_stream
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Answer, IdempotentRequest, IncomingMessage, Step
from shopclerk.models.fields import OptionalId
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.models.value import sha256_of

router = APIRouter(prefix="/chat", tags=["chat"])


class ChatRequest(IncomingMessage):
    user_id: OptionalId = None
    conversation_id: OptionalId = Field(default=None, description="Leave it out to start one.")


class ChatAnswer(Answer):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def html(self) -> str:
        return reply_html(self.reply, self)


IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=255,
        description="A retry with the same key gets the first answer, and makes no second turn.",
    ),
]


def _open(
    credentials: TheCredentials, body: ChatRequest, key: str | None
) -> tuple[Caller, str, IdempotentRequest | None]:
    caller = credentials.limited_caller(body.user_id)
    conversations = credentials.application.services.conversations
    if body.conversation_id is None:
        # Named after the key, so that a retry waits for the first try in the same conversation.
        found = conversations.start(caller, key and f"request {key}")
    else:
        found = conversations.get(caller.in_chat(body.conversation_id), body.conversation_id)
    # A retry may name the conversation that its first try started.
    asked = body.but(message=mask_secrets(body.message), conversation_id=found.id, user_id=None)
    attempt = IdempotentRequest(key=key, digest=sha256_of(asked.model_dump_json())) if key else None
    return caller, found.id, attempt


@router.post("")
async def chat(
    body: ChatRequest,
    credentials: TheCredentials,
    application: TheApplication,
    idempotency_key: IdempotencyKey = None,
) -> ChatAnswer:
    """Answers one message."""
    caller, conversation_id, attempt = await asyncio.to_thread(
        _open, credentials, body, idempotency_key
    )
    answer = await application.agent.respond(caller, conversation_id, body, attempt=attempt)
    return ChatAnswer(**dict(answer))


@router.post("/stream", response_class=EventSourceResponse)
async def chat_stream(
    body: ChatRequest,
    credentials: TheCredentials,
    application: TheApplication,
    request: Request,
    idempotency_key: IdempotencyKey = None,
) -> EventSourceResponse:
    """Sends `step` and `delta` events, and last `done` with the stored answer, or `error`."""
    caller, conversation_id, attempt = await asyncio.to_thread(
        _open, credentials, body, idempotency_key
    )
    loop = asyncio.get_running_loop()
    heard: asyncio.Queue[Step | str | None] = asyncio.Queue()

    def listener(event: Step | str | None) -> None:
        loop.call_soon_threadsafe(heard.put_nowait, event)

    # A task of its own, so that the turn is finished and stored even if the client leaves.
    turn = asyncio.create_task(
        application.agent.respond(caller, conversation_id, body, listener, attempt)
    )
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
        yield ServerSentEvent(ChatAnswer(**dict(turn.result())).model_dump_json(), event="done")

    # Before the answer, so that a client that is cut off can find the turn again.
    credentials.response.headers["X-Conversation-ID"] = conversation_id
    return event_stream(events(), request, credentials.response, grace=math.inf)
