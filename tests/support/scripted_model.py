"""An HTTP server that answers from a script, and refuses what DeepSeek's API refuses."""

import asyncio
import json
from collections import deque
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

KEY = "sk-scripted-0123456789"
MODELS = ("deepseek-flash", "deepseek-v4-pro")


@dataclass
class Say:
    """`calls` are (name, arguments) pairs. Arguments given as a string are sent as they are."""

    text: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    reasoning: str | None = None
    gate: object = None
    """A threading.Event that the end of the answer waits for."""


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


@dataclass
class Fail:
    status: int
    message: str = "It failed."


@dataclass
class Blank:
    """A 200 that holds only keep-alives, and that may never end."""

    endless: bool = False


class ScriptedModel:
    def __init__(self, deepseek=True):
        self.deepseek = deepseek
        self.replies = deque()
        self.json_replies = deque()
        self.verdicts = deque()
        self.requests = []
        self.json_requests = []
        self.verify_requests = []
        self.violations = []
        self.url = None
        self.app = Starlette(
            routes=[
                Route("/chat/completions", self._complete, methods=["POST"]),
                Route("/models", self._models),
            ]
        )

    def will(self, *replies):
        self.replies.extend(Say(each) if isinstance(each, str) else each for each in replies)

    def will_find_unsupported(self, *sentences):
        """The next verifying call's answer. With none scripted, that call passes the reply."""
        self.verdicts.append(_verdict(*sentences))

    def will_distil(self, *facts):
        found = [dict(zip(("key", "value", "quote"), fact, strict=True)) for fact in facts]
        self.json_replies.append(Say(json.dumps({"facts": found})))

    async def _models(self, request):
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return _error(401, "Authentication Fails")
        return JSONResponse({"object": "list", "data": [{"id": name} for name in MODELS]})

    async def _complete(self, request):
        body = await request.json()
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return _error(401, "Authentication Fails")
        if self.deepseek and body["model"] not in MODELS:
            return _error(400, "Model Not Exist")
        if problem := next(self._problems(body), None):
            self.violations.append(problem)
            return _error(400, problem)
        if "response_format" in body and '{"unsupported"' in body["messages"][0]["content"]:
            self.verify_requests.append(body)
            reply = self.verdicts.popleft() if self.verdicts else _verdict()
        elif "response_format" in body:
            self.json_requests.append(body)
            reply = self.json_replies.popleft() if self.json_replies else Say('{"facts": []}')
        else:
            self.requests.append(body)
            if not self.replies:
                self.violations.append("a call that the script did not expect")
                return _error(400, "The script has ended.")
            reply = self.replies.popleft()

        if isinstance(reply, Fail):
            return _error(reply.status, reply.message)
        kind = "text/event-stream" if body.get("stream") else "application/json"
        if isinstance(reply, Blank):
            return StreamingResponse(
                _keep_alives(reply.endless, body.get("stream")), media_type=kind
            )
        if body.get("stream"):
            return StreamingResponse(_chunks(reply), media_type=kind)
        await _passed(reply.gate)
        choice = {"index": 0, "message": _message(reply), "finish_reason": _finish(reply)}
        return Response(json.dumps(_envelope([choice])), media_type=kind)

    def _problems(self, body):
        messages = body["messages"]
        expected = set()
        for message in messages:
            if message["role"] == "tool":
                if message["tool_call_id"] not in expected:
                    yield "a tool result with no call"
                expected.discard(message["tool_call_id"])
                continue
            if expected:
                yield "a tool call with no result"
            expected = {each["id"] for each in message.get("tool_calls", ())}
            for each in message.get("tool_calls", ()):
                if not each["function"]["arguments"].endswith("}"):
                    yield "tool arguments that are not JSON"
        if expected:
            yield "a tool call with no result"
        if "max_completion_tokens" in body or any(m["role"] == "developer" for m in messages):
            yield "a field that only OpenAI knows"
        if not self.deepseek:
            if "thinking" in body or "safety_check" in body:
                yield "a field that only DeepSeek knows"
            return
        thinks = body.get("thinking") != {"type": "disabled"}
        if body.get("tool_choice", "auto") not in ("auto", "none") and (
            thinks or "safety_check" in body
        ):
            yield "a forced tool_choice"
        if thinks and any(
            m["role"] == "assistant" and "reasoning_content" not in m for m in messages
        ):
            yield "reasoning_content was not sent back"
        shape = body.get("response_format", {"type": "text"})["type"]
        if shape not in ("text", "json_object"):
            yield "an unknown response_format"
        if shape == "json_object" and "json" not in json.dumps(messages).lower():
            yield "JSON mode without the word json"


def _verdict(*sentences):
    return Say(json.dumps({"unsupported": sentences}))


def _error(status, message):
    return JSONResponse({"error": {"message": message, "type": "invalid_request_error"}}, status)


def _finish(reply):
    return reply.finish or ("tool_calls" if reply.calls else "stop")


def _envelope(choices):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    usage["prompt_cache_hit_tokens"] = 64
    return {"id": "chat-1", "created": 1, "model": "scripted", "choices": choices, "usage": usage}


def _message(reply):
    message = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.calls:
        message["tool_calls"] = [
            {
                "index": place,
                "id": f"call_{id(reply)}_{place}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": each if isinstance(each, str) else json.dumps(each),
                },
            }
            for place, (name, each) in enumerate(reply.calls)
        ]
    return message


async def _passed(gate):
    while gate and not gate.is_set():  # noqa: ASYNC110 (another thread sets it)
        await asyncio.sleep(0.01)


async def _chunks(reply):
    def event(delta, finish=None):
        envelope = _envelope([{"index": 0, "delta": delta, "finish_reason": finish}])
        return f"data: {json.dumps(envelope if finish else envelope | {'usage': None})}\n\n"

    yield ": keep-alive\n\n"
    for start in range(0, len(reply.text), 5):
        yield event({"role": "assistant", "content": reply.text[start : start + 5]})
    yield event(_message(reply) | {"content": ""})
    await _passed(reply.gate)
    if reply.finish != "never":
        yield event({}, _finish(reply))
        yield "data: [DONE]\n\n"


async def _keep_alives(endless, streaming):
    for _ in range(3000 if endless else 2):
        yield ": keep-alive\n\n" if streaming else "\n"
        await asyncio.sleep(0.02)
