"""Puts an answer's tool calls and reasoning together from the parts in which a server sends them.

LangChain drops the fields that OpenAI does not have, and mixes up calls that come with no index.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from shopclerk.llm.answers import is_json_object
from shopclerk.llm.parameters import REASONING_FIELDS
from shopclerk.models.value import new_id

STANDARD_CALL_FIELDS = ("index", "id", "type", "function")


@dataclass
class ToolCallPart:
    """A tool call, or a part of one."""

    index: int | None
    id: str
    name: str
    arguments: str
    extras: dict[str, Any]
    """The provider's own fields, such as Gemini's thought signature."""

    @classmethod
    def read(cls, part: Mapping[str, Any]) -> "ToolCallPart":
        function = part.get("function") or {}
        arguments = function.get("arguments") or ""
        return cls(
            part.get("index"),
            part.get("id") or "",
            function.get("name") or "",
            arguments if isinstance(arguments, str) else json.dumps(arguments),
            {k: v for k, v in part.items() if v and k not in STANDARD_CALL_FIELDS},
        )

    def is_continued_by(self, part: "ToolCallPart") -> bool:
        if not (part.name and self.name):
            return True
        is_repeated = part.name == self.name and part.id in ("", self.id)
        return is_repeated and not (part.arguments and is_json_object(self.arguments))

    def extend(self, part: "ToolCallPart") -> None:
        self.id, self.name = self.id or part.id, self.name or part.name
        self.arguments += part.arguments
        self.extras |= part.extras


@dataclass
class MessageParts:
    """What has come of one message so far, besides its text."""

    reasoning: dict[str, Any] = field(default_factory=dict)
    _calls: list[ToolCallPart] = field(default_factory=list)

    def add(self, delta: Mapping[str, Any], *, is_whole: bool = False) -> None:
        for name in REASONING_FIELDS:
            if value := delta.get(name):
                self.reasoning[name] = _joined(self.reasoning.get(name), value)
        for part in map(ToolCallPart.read, delta.get("tool_calls") or ()):
            begun = [call for call in self._calls if part.index in (None, call.index)]
            if begun and not is_whole and begun[-1].is_continued_by(part):
                begun[-1].extend(part)
            else:
                self._calls.append(part)

    def calls(self) -> list[ToolCallPart]:
        """Each has an id of its own, which not every server gives."""
        taken = {""}
        for call in self._calls:
            if call.id in taken:
                call.id = new_id("call")
            taken.add(call.id)
        return self._calls

    def misplaced_json(self) -> str:
        """JSON that the server filed as reasoning, since JSON mode let no closing tag through."""
        texts = (each for each in self.reasoning.values() if isinstance(each, str))
        return next(filter(is_json_object, texts), "")

    def returned_fields(self) -> dict[str, Any]:
        """What goes back with the message, and with each of its calls."""
        calls = {call.id: call.extras for call in self.calls() if call.extras}
        return {"message": self.reasoning, "calls": calls} if self.reasoning or calls else {}


def _joined(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, str) and isinstance(later, str):
        return earlier + later
    if not (isinstance(earlier, list) and isinstance(later, list)):
        return later
    blocks = list(earlier)
    for block in later:
        last = blocks[-1]
        if _is_same_block(last, block):
            texts = {k: (last.get(k) or "") + block[k] for k in ("text", "summary") if block.get(k)}
            blocks[-1] = last | {k: v for k, v in block.items() if v} | texts
        else:
            blocks.append(block)
    return blocks


def _is_same_block(last: Any, block: Any) -> bool:
    """OpenRouter streams a block of reasoning in pieces, but an encrypted one whole."""
    if not (isinstance(last, dict) and isinstance(block, dict)) or "data" in block:
        return False
    return all(last.get(key) == block.get(key) for key in ("type", "index"))
