"""LangChain's chat models, set up for an endpoint. Importing this takes seconds."""

from collections.abc import AsyncIterator
from typing import Any

import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessageChunk
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_deepseek import ChatDeepSeek
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from shopclerk.llm.answers import RETURNED
from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.message_parts import MessageParts
from shopclerk.llm.parameters import LIMIT_NAMES, Parameters

CLIENTS = ("client", "async_client", "root_client", "root_async_client")


class ChatModels:
    """A chat model for each of the two APIs that a server may speak, on one connection pool."""

    def __init__(self, endpoint: Endpoint) -> None:
        options: dict[str, Any] = {
            "model": endpoint.model,
            "base_url": endpoint.base_url,
            "api_key": endpoint.api_key,
            "max_retries": 0,
            "stream_usage": False,
            "stream_chunk_timeout": None,
        }
        self.completions = _ChatCompatible(**options, use_responses_api=False)
        self._responses = ChatOpenAI(
            **options,
            **{name: getattr(self.completions, name) for name in CLIENTS},
            use_responses_api=True,
            # Or OpenAI would keep the customers' conversations.
            store=False,
            include=["reasoning.encrypted_content"],
        )

    def prepare(
        self, name: str, parameters: Parameters, *, stream: bool
    ) -> tuple[BaseChatOpenAI, dict[str, Any]]:
        """The chat model to call, and the keywords to call it with."""
        body, keywords = dict(parameters.body), {"model": name, "stream": stream}
        if parameters.api == "responses":
            keywords |= {key: body[key] for key in ("temperature", *LIMIT_NAMES) if key in body}
            if "response_format" in body:
                keywords["text"] = {"format": body["response_format"]}
            return self._responses, keywords
        if not stream:
            body.pop("stream_options", None)
        # As a keyword, `response_format` would take LangChain's path for schemas.
        return self.completions, keywords | {"extra_body": body, RETURNED: parameters.reasoning}

    async def close(self) -> None:
        await self.completions.root_async_client.close()
        self.completions.root_client.close()


class _ChatCompatible(ChatDeepSeek):
    """Chat Completions on any server. It gives the server its own fields back.

    A model that thinks refuses a tool's result unless its reasoning comes back with the call.
    """

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        when = kwargs.pop(RETURNED, "as given")
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload["messages"], strict=True):
            if when != "never" and (returned := message.additional_kwargs.get(RETURNED)):
                sent.update(returned["message"])
                for call in sent.get("tool_calls", ()):
                    call.update(returned["calls"].get(call["id"], {}))
            if when == "always" and sent["role"] == "assistant":
                sent.setdefault("reasoning_content", sent.get("reasoning", ""))
        return payload

    def _create_chat_result(
        self,
        response: dict[str, Any] | openai.BaseModel,
        generation_info: dict[str, Any] | None = None,
    ) -> ChatResult:
        if isinstance(response, openai.BaseModel):
            response = response.model_dump(warnings=False)
        parts = MessageParts()
        if isinstance(response, dict) and response.get("choices"):
            choice = response["choices"][0]
            parts.add(choice["message"], is_whole=True)
            message = choice["message"]
            message["role"] = "assistant"
            if not (message.get("content") or message.get("tool_calls")):
                message["content"] = parts.misplaced_json()
            message["tool_calls"] = [
                {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
                for call in parts.calls()
            ]
            # Only a stream needs a reason to show that it is whole.
            choice["finish_reason"] = choice.get("finish_reason") or "stop"
        result = super()._create_chat_result(response, generation_info)
        result.generations[0].message.additional_kwargs[RETURNED] = parts.returned_fields()
        return result

    def _convert_chunk_to_generation_chunk(
        self,
        chunk: dict[str, Any],
        default_chunk_class: type,
        base_generation_info: dict[str, Any] | None,
    ) -> ChatGenerationChunk | None:
        """Leaves all but the text and the usage for `_astream` to read."""
        choice = (chunk.get("choices") or [{}])[0]
        text = {"delta": {"content": (choice.get("delta") or {}).get("content")}}
        converted = super()._convert_chunk_to_generation_chunk(
            chunk | {"choices": [text]}, AIMessageChunk, None
        )
        assert converted
        converted.generation_info = choice
        return converted

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        """The text as it comes, and then one chunk with all the rest.

        Some servers repeat the usage and the finish reason, which LangChain would add up.
        """
        parts, usage, reason = MessageParts(), None, None
        async for chunk in super()._astream(*args, **kwargs):
            assert isinstance(chunk.message, AIMessageChunk)
            choice = chunk.generation_info or {}
            parts.add(choice.get("delta") or {})
            usage = chunk.message.usage_metadata or usage
            reason = choice.get("finish_reason") or reason
            if chunk.message.content:
                yield ChatGenerationChunk(message=AIMessageChunk(content=chunk.message.content))
        calls = [
            tool_call_chunk(name=call.name, args=call.arguments, id=call.id, index=place)
            for place, call in enumerate(parts.calls())
        ]
        rest = AIMessageChunk(
            content="",
            tool_call_chunks=calls,
            usage_metadata=usage,
            additional_kwargs={RETURNED: parts.returned_fields()},
        )
        yield ChatGenerationChunk(message=rest, generation_info={"finish_reason": reason})
