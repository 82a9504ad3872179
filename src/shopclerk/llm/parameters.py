"""What a request holds besides its messages and tools, and what to try when a server refuses it.

Servers disagree on these, and their rules change with each model. So no model is named here: the
server's own refusal says what to change.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

TOKEN_LIMIT = 1024
THINKING_TOKEN_LIMIT = 8192
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
"""Where servers put a model's reasoning in an answer, which they may want back."""

# The parameters that a request can do without, and the words by which a refusal names each.
DISPENSABLE = {
    "temperature": "temperature",
    "max_tokens": "max_tokens|max_new_tokens|max_output_tokens|in the completion",
    "max_completion_tokens": "max_completion_tokens|max_output_tokens|in the completion",
    "response_format": r"response.format|json.object|json.mode|text\.format|response.mime.type",
    "stream_options": "stream_options|include_usage",
    "thinking": "thinking",
}


@dataclass(frozen=True)
class Parameters:
    """How one model is asked."""

    body: Mapping[str, Any]
    """Fields of the request, by their names in Chat Completions."""
    api: Literal["chat/completions", "responses"] = "chat/completions"
    stream: bool | None = None
    """Set when the server allows only one of the two."""
    reasoning: Literal["as given", "always", "never"] = "as given"
    """When the model's earlier messages are sent back with their reasoning."""

    @property
    def token_limit(self) -> int | None:
        return next((self.body[name] for name in LIMIT_NAMES if name in self.body), None)

    def with_token_limit(self, limit: int) -> Self:
        return self._with(**{name: limit for name in LIMIT_NAMES if name in self.body})

    def alternatives(self, refusal: str, *, streamed: bool) -> Iterator[Self]:
        """What the words of a refusal suggest, the likeliest first."""

        def names(pattern: str) -> bool:
            return re.search(rf"\b(?:{pattern})\b", refusal, re.IGNORECASE) is not None

        if names("|".join(name for name in REASONING_FIELDS if name != "reasoning")):
            is_demanded = names("back|missing|required")
            yield replace(self, reasoning="always" if is_demanded else "never")
            return
        for old, new in (LIMIT_NAMES, LIMIT_NAMES[::-1]):
            if old in self.body and names(old):
                yield self._without(old)._with(**{new: self.body[old]})
        for name, pattern in DISPENSABLE.items():
            if name in self.body and names(pattern):
                yield self._without(name)
        if names("enable_thinking"):
            yield self._with(enable_thinking=False)
        if names("reasoning.effort") and names("none"):
            yield self._with(reasoning_effort="none")
        # A model that cannot stop reasoning takes tools only through the Responses API.
        if names("v1/responses|responses api") or (
            names("reasoning.effort") and "reasoning_effort" in self.body
        ):
            yield replace(self._without("reasoning_effort"), api="responses")
        if names("stream|streaming"):
            yield replace(self, stream=not streamed)
        if names("reasoning") and names("messages"):
            yield replace(self, reasoning="never")

    def changes_from(self, first: "Parameters") -> list[str]:
        """The differences, in words for the operator."""
        changes = [f"no {name}" for name in first.body if name not in self.body]
        changes += (f"{k} = {v}" for k, v in self.body.items() if first.body.get(k) != v)
        if self.api != first.api:
            changes.append("the Responses API")
        if self.stream != first.stream:
            changes.append("only streams" if self.stream else "no streams")
        if self.reasoning != first.reasoning:
            changes.append(f"reasoning {self.reasoning} sent back")
        return changes

    def _with(self, **fields: Any) -> Self:
        return replace(self, body={**self.body, **fields})

    def _without(self, name: str) -> Self:
        return replace(self, body={k: v for k, v in self.body.items() if k != name})
