"""LangChain's chat models, set up for an endpoint. Importing this takes seconds."""

from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_deepseek import ChatDeepSeek
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from shopclerk.llm.endpoint import Endpoint

MAX_TOKENS = 1024


class _ChatCompatible(ChatDeepSeek):
    """Serves any compatible server: it sends `max_tokens`, and it keeps `reasoning_content`."""

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        # A server that thinks refuses a tool result unless its reasoning comes back with the call.
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload["messages"], strict=True):
            if reasoning := message.additional_kwargs.get("reasoning_content"):
                sent["reasoning_content"] = reasoning
        return payload


def chat_model(
    endpoint: Endpoint, name: str, temperature: float, *, faces_customer: bool
) -> BaseChatOpenAI:
    options: dict[str, Any] = {
        "model": name,
        "base_url": endpoint.base_url,
        "api_key": endpoint.api_key,
        "temperature": temperature,
        "max_tokens": MAX_TOKENS,
        "max_retries": 0,
        "stream_usage": True,
        "stream_chunk_timeout": None,
        "use_responses_api": False,
        "extra_body": endpoint.extra_body(faces_customer=faces_customer) or None,
    }
    return ChatOpenAI(**options) if endpoint.dialect == "openai" else _ChatCompatible(**options)
