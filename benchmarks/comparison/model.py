"""The scripted model. It answers both servers alike, from nothing but the request."""

import asyncio
import json
import re
import time
from collections.abc import Iterable

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from benchmarks.comparison.mix import Message

QUIET_SECONDS = 1.5
FIRST_PASSAGE = re.compile(r'"text": ?("(?:[^"\\]|\\.)*")')
NOTES = {
    "facts": [],
    "unsupported": [],
    "summary": "They asked about an order.",
    "wants": "To talk to someone.",
}
"""One object that fits every request for JSON."""


class Model:
    def __init__(self, messages: Iterable[Message]) -> None:
        self.seconds_a_call = 0.0
        self._requests: list[dict] = []
        self.app = Starlette(routes=[Route("/chat/completions", self._complete, methods=["POST"])])
        self._script = {message.text: message for message in messages}
        self._last_call = 0.0

    async def calls_so_far(self) -> list[dict]:
        """Since this was last asked. It waits until the background calls have stopped."""
        await asyncio.sleep(QUIET_SECONDS)
        while time.monotonic() - self._last_call < QUIET_SECONDS:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        requests, self._requests = self._requests, []
        return requests

    async def _complete(self, request: Request) -> JSONResponse:
        body = await request.json()
        self._requests.append(body)
        self._last_call = time.monotonic()
        await asyncio.sleep(self.seconds_a_call)
        said = {"content": json.dumps(NOTES)} if "response_format" in body else self._say(body)
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": "", **said},
            "finish_reason": "tool_calls" if "tool_calls" in said else "stop",
        }
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        return JSONResponse({"id": "1", "model": "scripted", "choices": [choice], "usage": usage})

    def _say(self, body: dict) -> dict:
        """Calls the message's tool, unless it has done so or has been shown the answer."""
        messages = body["messages"]
        last = max(at for at, each in enumerate(messages) if each["role"] == "user")
        context, _, text = messages[last]["content"].rpartition("\n\n")
        results = [each["content"] for each in messages[last:] if each["role"] == "tool"]
        step, shown = self._script[text], context + "".join(results)
        is_offered = any(each["function"]["name"] == step.tool for each in body["tools"])
        if is_offered and not results and not (step.needs and step.needs in shown):
            function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
            return {"tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
        if step.reply:
            return {"content": step.reply}
        passage = FIRST_PASSAGE.search(shown)
        return {"content": json.loads(passage[1]) if passage else "I cannot find that."}
