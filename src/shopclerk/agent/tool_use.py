"""The tool calls of one turn, each of which becomes a visible step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from shopclerk.models.conversations import Step
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.value import Value
from shopclerk.tools.definition import Call, Tool

R = TypeVar("R", bound=Value)

Listener = Callable[[Step | str], None]
"""Hears each tool call, and each checked sentence. It may be called from any thread."""


@dataclass(kw_only=True)
class ToolCalls:
    call: Call
    listener: Listener | None
    steps: list[Step] = field(default_factory=list)
    results: list[Value | ShopclerkError] = field(default_factory=list)

    def use(self, tool: Tool[..., R], arguments: Mapping[str, Any] | None = None) -> R:
        arguments = arguments or {}
        try:
            result = tool.run(self.call, arguments)
        except ShopclerkError as error:
            self.note(tool.name, arguments, error)
            raise
        self.note(tool.name, arguments, result)
        return result

    def note(self, name: str, arguments: Mapping[str, Any], result: Value | ShopclerkError) -> None:
        if isinstance(result, ShopclerkError):
            shown: dict[str, Any] = self.call.failure(result)
        else:
            shown = result.model_dump(mode="json")
        step = Step(name=name, arguments=to_jsonable_python(arguments), result=shown)
        self.steps.append(step)
        self.results.append(result)
        if self.listener:
            self.listener(step)
