"""What one turn works with, and the reply that it comes to."""

from dataclasses import dataclass, replace
from typing import Literal

from shopclerk.agent.memory.dialogue import facts_stated
from shopclerk.agent.tool_use import ToolCalls
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.actions import Stage
from shopclerk.models.caller import Role
from shopclerk.models.conversations import (
    Conversation,
    Dialogue,
    Message,
    Mode,
    PendingQuestion,
    Task,
)
from shopclerk.models.hand_offs import HandOff, HandOffCause, HandOffResult, HandOffStatus
from shopclerk.models.intent import Intent, Route
from shopclerk.models.knowledge import Passage
from shopclerk.models.profiles import FactKey, Profile, Statement
from shopclerk.models.proposals import Eligibility, Proposal
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import Address
from shopclerk.models.tickets import Ticket
from shopclerk.tools.knowledge import Passages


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
    refusal: Rule | None = None
    understood: bool = True
    fell_back: bool = False
    later: tuple[str, ...] = ()
    """The customer's other requests, in their own words, which come up once this one is settled."""

    @property
    def question(self) -> PendingQuestion | None:
        return self.task.question if self.task else None

    def along_with(self, remark: str) -> "Reply":
        """The remark comes last, unless the reply ends in a question or a preview."""
        is_asking = self.proposal or self.question
        parts = (remark, self.text) if is_asking else (self.text, remark)
        return replace(self, text="\n\n".join(parts))

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(self.question.options) if self.question else ()

    @property
    def form(self) -> Literal["address"] | None:
        return self.question.form if self.question else None


SILENCE = Reply("", mode=Mode.HUMAN)


@dataclass(kw_only=True)
class Turn(ToolCalls):
    """A customer's message, with its conversation and the tool calls made for it so far."""

    text: ParsedMessage
    address: Address | None
    route: Route
    cause: HandOffCause | None = None
    """What in the message itself calls for a person."""
    conversation: Conversation
    dialogue: Dialogue
    hand_off: HandOff | None = None
    """The conversation's latest before this turn, which may have ended."""
    last_proposal: Proposal | None
    """The one that `dialogue` names, as it stands now."""
    profile: Profile
    stated: tuple[Statement, ...] = ()
    """What the job after this turn is sure to remember of the message."""
    history: list[Message]
    """The messages that the summary does not cover."""
    is_secret: bool = False
    """The message is a one-time code, so it is not stored."""

    @property
    def is_guest(self) -> bool:
        return self.call.caller.role is Role.GUEST

    @property
    def awaits_staff(self) -> bool:
        return self.hand_off is not None and self.hand_off.status is HandOffStatus.WAITING

    @property
    def has_handed_off(self) -> bool:
        return any(isinstance(result, HandOffResult) for result in self.results)

    @property
    def has_filed(self) -> bool:
        return any(isinstance(result, Ticket) for result in self.results)

    @property
    def searches(self) -> list[Passages]:
        return [result for result in self.results if isinstance(result, Passages)]

    @property
    def passages(self) -> tuple[Passage, ...]:
        return tuple(dict.fromkeys(each for found in self.searches for each in found.passages))

    @property
    def last_intent(self) -> Intent | None:
        workings = self.history[-1].workings if self.history else None
        return workings.intent if workings else None

    @property
    def was_not_helped(self) -> bool:
        """By the reply before this turn."""
        is_rated_down = bool(self.history) and self.history[-1].rating == "down"
        return bool(self.dialogue.misses or self.dialogue.refusal or is_rated_down)

    def intent_of(self, reply: Reply) -> Intent:
        return reply.intent or self.route.topic.intent

    def is_missed_by(self, reply: Reply) -> bool:
        only_searched = bool(self.results) and len(self.searches) == len(self.results)
        found_nothing = only_searched and not reply.sources
        complains = self.cause is HandOffCause.NOT_HELPED and bool(self.history)
        return not reply.understood or found_nothing or complains

    def refusal_in(self, reply: Reply) -> Rule | None:
        if reply.proposal:
            return None
        rules = (each.rule for each in self.results if isinstance(each, Refused | Eligibility))
        return reply.refusal or next(filter(None, rules), None)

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
        stated = facts_stated(last.text, self.history[: self.history.index(last)])
        return list(dict.fromkeys([*stored, *(each.key for each in stated)]))

    @property
    def is_awaiting_an_answer(self) -> bool:
        """An earlier reply's preview or question is still open."""
        return bool(self.open_proposal or self.dialogue.question)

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
