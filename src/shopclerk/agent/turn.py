"""What one turn works with, and the reply that it comes to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pydantic_core import to_jsonable_python

from shopclerk.agent.noticing import notice
from shopclerk.agent.reading import Text
from shopclerk.models.action import Proposal, Stage
from shopclerk.models.conversation import Dialogue, Message, Mode, Step, Task
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.intent import Intent, Route
from shopclerk.models.knowledge import Passage
from shopclerk.models.profile import FactKey, Profile
from shopclerk.models.shop import Address
from shopclerk.models.value import Value
from shopclerk.tools.definition import Call, Tool

R = TypeVar("R", bound=Value)

Listener = Callable[[Step | str], None]
"""Hears each tool call, and each checked sentence. It may be called from any thread."""


@dataclass(frozen=True)
class Reply:
    text: str
    intent: Intent | None = None
    """When it is not the router's, as for the answer to a question of ours."""
    mode: Mode = Mode.BUILTIN
    sources: tuple[Passage, ...] = ()
    proposal: Proposal | None = None
    """The text ends with its preview."""
    needs_clear_yes: bool = False
    settled: Proposal | None = None
    """The text is its outcome, which a retried yes gets again."""
    task: Task | None = None
    understood: bool = True
    fell_back: bool = False

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(self.task.question.options) if self.task and self.task.question else ()

    @property
    def form(self) -> Literal["address"] | None:
        return self.task.question.form if self.task and self.task.question else None


@dataclass
class Turn:
    call: Call
    text: Text
    address: Address | None
    route: Route
    dialogue: Dialogue
    last_proposal: Proposal | None
    """The one that `dialogue` names, as it stands now."""
    profile: Profile
    summary: str
    history: list[Message]
    """The messages that the summary does not cover."""
    listener: Listener | None
    steps: list[Step] = field(default_factory=list)
    results: list[Value | ShopclerkError] = field(default_factory=list)
    is_secret: bool = False
    """The message is a one-time code, so it is not stored."""

    def use(self, tool: Tool[..., R], arguments: Mapping[str, Any] | None = None) -> R:
        """Both responders call tools through here, so that every call becomes a visible step."""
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

    @property
    def open_proposal(self) -> Proposal | None:
        is_open = self.last_proposal and self.last_proposal.status is Stage.PROPOSED
        return self.last_proposal if is_open else None

    @property
    def keys_just_stated(self) -> list[FactKey]:
        """What "forget that" refers to. The last message's job may not have run yet."""
        last = next((message for message in reversed(self.history) if message.role == "user"), None)
        if last is None:
            return []
        stored = (fact.key for fact in self.profile.facts if fact.message_id == last.id)
        return list(dict.fromkeys([*stored, *(each.key for each in notice(last.text))]))

    @property
    def has_proposed(self) -> bool:
        return any(isinstance(result, Proposal) for result in self.results)

    @property
    def new_proposal(self) -> Proposal | None:
        proposals = (result for result in self.results if isinstance(result, Proposal))
        return next((each for each in proposals if each.status is Stage.PROPOSED), None)

    @property
    def order_in_focus(self) -> str | None:
        for step in reversed(self.steps):
            is_order = step.name == "query_order_status"
            if order_id := step.result.get("id" if is_order else "order_id"):
                return str(order_id)
        return self.dialogue.order_id
