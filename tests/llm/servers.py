"""A model server that keeps to one provider's rules, as its documents and its users report them.

Its model looks up the order that it is asked about, and then says that the order has shipped.
"""

import json
from collections import deque

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

KEY = "AIzaSy-a-key-of-no-known-shape"
REPLY = "Order 45231 has shipped."
VERDICT = '{"unsupported": [], "facts": []}'
LOOK_UP = {"name": "query_order_status", "arguments": '{"order_id": "45231"}'}


def error(message, status=400, headers=None, **fields):
    return JSONResponse({"error": {"message": message, **fields}}, status, headers)


def events(items):
    text = "".join(f"data: {json.dumps(item)}\n\n" for item in items)
    return Response(text + "data: [DONE]\n\n", media_type="text/event-stream")


def is_for_json(body):
    first = (body.get("messages") or body["input"])[0]
    return "tools" not in body and first["role"] == "system"


def calls_in(body):
    return [call for message in body["messages"] for call in message.get("tool_calls", ())]


class Server:
    """Takes any request. A subclass adds a provider's rules."""

    def __init__(self):
        self.requests = []
        self.refused = []
        self.next_responses = deque()
        """Sent first, to requests with tools."""
        self.json_text = VERDICT
        self.app = Starlette(routes=[Route("/v1/{api:path}", self._handle, methods=["POST"])])

    def refusal(self, body):
        return None

    def message(self, body):
        if "tools" not in body:
            return {"content": self.json_text if is_for_json(body) else "OK"}
        if body["messages"][-1]["role"] == "tool":
            return {"content": REPLY}
        return {
            "content": None,
            "tool_calls": [{"id": "c1", "type": "function", "function": LOOK_UP}],
        }

    def finish(self, body, message):
        return "tool_calls" if message.get("tool_calls") else "stop"

    def usage(self, body):
        read = len(json.dumps(body["messages"]).split())
        return {"prompt_tokens": read, "completion_tokens": 10, "total_tokens": read + 10}

    def deltas(self, message):
        for name, value in message.items():
            if isinstance(value, str):
                yield from ({name: value[at : at + 4]} for at in range(0, len(value), 4))
        for index, call in enumerate(message.get("tool_calls", ())):
            name, arguments = call["function"].values()
            yield {"tool_calls": [call | {"index": index, "function": {"name": name}}]}
            for piece in (arguments[:5], arguments[5:]):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}

    def chunks(self, body, message):
        for delta in self.deltas(message):
            yield {"choices": [{"delta": delta}]}
        yield {"choices": [{"delta": {}, "finish_reason": self.finish(body, message)}]}
        if "stream_options" in body:
            yield {"choices": [], "usage": self.usage(body)}

    def other_api(self, api, body):
        return JSONResponse({"detail": "Not Found"}, 404)

    async def _handle(self, request):
        body = await request.json()
        self.requests.append(body)
        if (api := request.path_params["api"]) != "chat/completions":
            return self.other_api(api, body)
        if "tools" in body and self.next_responses:
            return self.next_responses.popleft()
        if "stream_options" in body and not body.get("stream"):
            return error("The 'stream_options' parameter is only allowed when 'stream' is enabled.")
        if refusal := self.refusal(body):
            self.refused.append(body)
            return refusal
        message = self.message(body)
        if body.get("stream"):
            return events(self.chunks(body, message))
        choice = {"message": {"role": "assistant", **message}}
        choice["finish_reason"] = self.finish(body, message)
        return JSONResponse({"choices": [choice], "usage": self.usage(body)})


class O4Mini(Server):
    def refusal(self, body):
        if "max_tokens" in body:
            return error(
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
                param="max_tokens",
            )
        if "temperature" in body:
            return error(
                "Unsupported value: 'temperature' does not support 0.3 with this model. "
                "Only the default (1) value is supported.",
                param="temperature",
            )
        return None


class Gpt56(O4Mini):
    def refusal(self, body):
        if "tools" in body and body.get("reasoning_effort") != "none":
            return error(
                "Function tools with reasoning_effort are not supported for this model in "
                "/v1/chat/completions. To use function tools, use /v1/responses or set "
                "reasoning_effort to 'none'.",
                param="reasoning_effort",
            )
        return super().refusal(body)


class Gpt6(Gpt56):
    """It advises an effort of `none` and refuses that too, which leaves the Responses API."""

    def refusal(self, body):
        if body.get("reasoning_effort") == "none":
            return error(
                "Unsupported value: 'reasoning_effort' does not support 'none' with this model. "
                "Supported values are: 'low', 'medium', 'high', and 'xhigh'.",
                param="reasoning_effort",
            )
        return super().refusal(body)

    def other_api(self, api, body):
        if "temperature" in body:
            return error("Unsupported parameter: 'temperature' is not supported with this model.")
        assert (api, body["store"], "max_output_tokens" in body) == ("responses", False, True)
        thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
        if body["input"][-1].get("type") == "function_call_output":
            if not any(item.get("encrypted_content") == "sealed" for item in body["input"]):
                return error("Item 'fc_1' was provided without its required 'reasoning' item.")
            return self._response(body, [self._text(REPLY)])
        if "tools" not in body:
            return self._response(body, [self._text(VERDICT if "text" in body else "OK")])
        call = {"type": "function_call", "id": "fc_1", "call_id": "c1", **LOOK_UP}
        return self._response(body, [thought, call])

    def _text(self, text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return {"type": "message", "id": "msg_1", "role": "assistant", "content": content}

    def _response(self, body, output):
        read = len(json.dumps(body["input"]).split())
        usage = {"input_tokens": read, "output_tokens": 10, "total_tokens": read + 10}
        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"]}
        response |= {"status": "completed", "output": output, "usage": usage}
        if not body.get("stream"):
            return JSONResponse(response)
        return events([*self._events(output), {"type": "response.completed", "response": response}])

    def _events(self, output):
        for index, item in enumerate(output):
            at = {"output_index": index, "item_id": item["id"]}
            empty = {"arguments": ""} if "arguments" in item else {}
            yield {"type": "response.output_item.added", "item": item | empty, **at}
            if item["type"] == "function_call":
                yield {
                    "type": "response.function_call_arguments.delta",
                    "delta": item["arguments"],
                    **at,
                }
            if item["type"] == "message":
                text = item["content"][0]["text"]
                yield {
                    "type": "response.output_text.delta",
                    "delta": text,
                    "content_index": 0,
                    **at,
                }
            yield {"type": "response.output_item.done", "item": item, **at}


class ResponsesOnly(Gpt6):
    def refusal(self, body):
        words = "This model is only supported in v1/responses and not in v1/chat/completions."
        return error(words, 404, param="model")


class Gemini(Server):
    """Two calls at once, of which the first is signed. In a stream they have no index."""

    SIGNED = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}

    def refusal(self, body):
        if (calls := calls_in(body)) and calls[0].get("extra_content") != self.SIGNED[
            "extra_content"
        ]:
            words = "Function call is missing a thought_signature in functionCall parts."
            return JSONResponse([{"error": {"code": 400, "message": words}}], 400)
        if calls and len({call["id"] for call in calls}) != 2:
            return error("The number of function responses must equal the number of calls.")
        return None

    def message(self, body):
        message = super().message(body)
        if "tool_calls" in message:
            call = {"id": "", "type": "function", "function": LOOK_UP}
            message["tool_calls"] = [call | self.SIGNED, call]
        return message

    def chunks(self, body, message):
        calls = message.get("tool_calls", ())
        for delta in [{"tool_calls": [call]} for call in calls] or self.deltas(message):
            yield {"choices": [{"delta": delta}], "usage": self.usage(body)}
        yield {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": self.usage(body)}


class GeminiSigningLate(Gemini):
    """Every call has the index 0, and the signature follows its call in a chunk of its own."""

    def chunks(self, body, message):
        for call in message.pop("tool_calls", ()):
            unsigned = {"index": 0, "function": call["function"]}
            yield {"choices": [{"delta": {"tool_calls": [unsigned]}}]}
            if "extra_content" in call:
                yield {"choices": [{"delta": {"tool_calls": [self.SIGNED]}}]}
        yield from super().chunks(body, message)


class ThinkingDeepSeek(Server):
    """Behind a gateway, where it is not told to stop thinking."""

    THOUGHT = "I should look this up."

    def refusal(self, body):
        for message in body["messages"]:
            given = message.get("reasoning_content")
            is_lacking = given != self.THOUGHT if "tool_calls" in message else given is None
            if "tools" in body and message["role"] == "assistant" and is_lacking:
                return error("The `reasoning_content` in the thinking mode must be passed back.")
        return None

    def message(self, body):
        return {"reasoning_content": self.THOUGHT} | super().message(body)


class OpenRouter(Server):
    """It streams a block of reasoning in pieces, and gives the finish reason twice."""

    BLOCK = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
    WHOLE = BLOCK | {"text": "Look it up.", "signature": "c2ln"}

    def refusal(self, body):
        if any(
            "tool_calls" in m and m.get("reasoning_details") != [self.WHOLE]
            for m in body["messages"]
        ):
            return error("Provider returned error", metadata={"raw": "Invalid signature in block"})
        return None

    def message(self, body):
        return {"reasoning_details": [self.WHOLE]} | super().message(body)

    def chunks(self, body, message):
        for piece in ({"text": "Look "}, {"text": "it up."}, {"signature": "c2ln"}):
            yield {"choices": [{"delta": {"reasoning_details": [self.BLOCK | piece]}}]}
        yield from super().chunks(body, message)
        yield {"choices": [{"delta": {}, "finish_reason": self.finish(body, message)}]}


class Strict(Server):
    """It gives its reasoning, and takes no field that it does not know, not even that one."""

    def refusal(self, body):
        places = [["body", name] for name in ("stream_options", "response_format") if name in body]
        places += [
            ["body", "messages", 2, "reasoning"] for m in body["messages"] if "reasoning" in m
        ]
        if not places:
            return None
        problem = {"loc": places[0], "msg": "Extra inputs are not permitted", "input": body}
        return JSONResponse({"object": "error", "message": {"detail": [problem]}}, 422)

    def message(self, body):
        return {"reasoning": "Let me think."} | super().message(body)


class NoStreams(Server):
    def refusal(self, body):
        words = "Your organization must be verified to stream this model."
        return error(words, param="stream") if body.get("stream") else None


class OnlyStreams(Server):
    def refusal(self, body):
        words = "This model only support stream mode, please enable the stream parameter."
        return None if body.get("stream") else error(words)


class DashScope(Server):
    def refusal(self, body):
        words = "parameter.enable_thinking must be set to false for non-streaming calls"
        return None if body.get("stream") or body.get("enable_thinking") is False else error(words)


class Qwen(Server):
    """vLLM with no reasoning parser. It thinks for 3,000 tokens, and emits only the closing tag."""

    THOUGHTS = 'Is it lost? Perhaps {"unsupported": ["all of it"]}. No.\n'
    needs = 3000

    def message(self, body):
        if self._is_cut_off(body):
            return {"content": self.THOUGHTS}
        message = super().message(body)
        return message | {"content": f"{self.THOUGHTS}</think>\n\n{message['content'] or ''}"}

    def finish(self, body, message):
        return "length" if self._is_cut_off(body) else super().finish(body, message)

    def usage(self, body):
        read = super().usage(body)["prompt_tokens"]
        written = min(self.needs, body.get("max_tokens", self.needs))
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}

    def _is_cut_off(self, body):
        return body.get("max_tokens", self.needs) < self.needs


class QwenInASmallContext(Qwen):
    def refusal(self, body):
        if body.get("max_tokens", body.get("max_completion_tokens", 0)) > 4000:
            return error(
                "'max_tokens' or 'max_completion_tokens' is too large: 8192. "
                "This model's maximum context length is 8192 tokens."
            )
        return None


class VllmWithoutToolFlags(Server):
    WORDS = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'

    def refusal(self, body):
        flat = {"object": "error", "message": self.WORDS, "type": "BadRequestError", "code": 400}
        return JSONResponse(flat, 400) if "tools" in body else None


class ToolCallsAsText(Server):
    def message(self, body):
        return {"content": f"<tool_call>{json.dumps(LOOK_UP)}</tool_call>"}


class OllamaOnASmallCard(Server):
    def usage(self, body):
        read = min(super().usage(body)["prompt_tokens"], 4096)
        return {"prompt_tokens": read, "completion_tokens": 10, "total_tokens": read + 10}
