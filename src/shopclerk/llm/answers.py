"""Reads a model's answer: whether it is whole, and what it says once its thoughts are left out."""

import json
import re
from typing import TYPE_CHECKING

from shopclerk.llm.faults import Fault, ModelFailed

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

RETURNED = "returned_fields"
"""The key in `additional_kwargs` for the fields that go back to the server with the message."""

FINISHED = ("stop", "tool_calls", "completed", "eos", "eos_token", "end_turn", "stop_sequence")
UNFINISHED = {
    "length": Fault.OUT_OF_TOKENS,
    "content_filter": Fault.FILTERED,
    "refusal": Fault.FILTERED,
    "insufficient_system_resource": Fault.OVERLOADED,
    "error": Fault.OVERLOADED,
}
# The opening tag is missing when the server's template has put it in the prompt.
THOUGHTS = re.compile(
    r"\A(?:.*</(?:think|thinking|thought)>\s*)?(?:\s*<(?:think|thinking|thought)>.*)?", re.DOTALL
)
LONE_OBJECT = re.compile(
    r"[^{}\[\]]*?(?:^|```(?:json)?)[ \t]*(\{.*\})[ \t\r]*(?:$|```)[^{}\[\]]*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def without_reasoning(text: str) -> str:
    """Some servers put the model's reasoning at the start of the text."""
    return THOUGHTS.sub("", text)


def json_in(text: str) -> str:
    """The text's one JSON object, if that is fenced or on lines of its own. Otherwise the text.

    An object inside a sentence is not taken, since the sentence may deny it.
    """
    said = text if is_json_object(text) else without_reasoning(text)
    found = LONE_OBJECT.fullmatch(said)
    return found[1] if found else said


def is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def failure_in(answer: "AIMessage") -> ModelFailed | None:
    """Why the answer cannot be used."""
    metadata = answer.response_metadata
    reason = str(metadata.get("finish_reason")).lower()
    normalized = metadata.get("normalized_finish_reason", "")
    if fault := UNFINISHED.get(reason) or UNFINISHED.get(normalized):
        return ModelFailed(fault, reason)
    has_calls = answer.tool_calls or answer.invalid_tool_calls
    if not (metadata.get("finish_reason") or answer.text or has_calls):
        return ModelFailed(Fault.GARBLED, "a stream with nothing in it")
    if reason not in FINISHED:
        return ModelFailed(Fault.CUT_OFF, reason)
    is_empty = not (has_calls or without_reasoning(answer.text).strip())
    return ModelFailed(Fault.EMPTY) if is_empty else None


def needs_more_tokens(answer: "AIMessage", limit: int) -> bool:
    """Whether our limit cut the answer off, and not the end of the server's context."""
    usage, said = answer.usage_metadata, without_reasoning(answer.text)
    if said != answer.text or not said.strip() or answer.additional_kwargs.get(RETURNED):
        return True
    # Gemini counts its thoughts in the total alone.
    return usage is None or usage["total_tokens"] - usage["input_tokens"] >= limit * 0.9
