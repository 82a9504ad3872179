"""The model's part in a customer's turn: the tool loop, and one rewrite if its reply fails."""

from typing import Any

from loguru import logger

from shopclerk.agent.model.look_ahead import look_ahead
from shopclerk.agent.model.prompting import (
    as_json,
    extra_arguments,
    opening_messages,
    system_prompt,
    without_bookkeeping,
)
from shopclerk.agent.model.tool_loop import ModelRun, ToolLoop
from shopclerk.agent.reply_check import Objection, check_reply
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.errors import NotFound, ShopclerkError
from shopclerk.models.intent import Topic
from shopclerk.models.rules import Refused, Rule
from shopclerk.settings import Settings, ShopConfig
from shopclerk.text.characters import plain
from shopclerk.tools import AGENT_TOOLS, PROPOSING, orders
from shopclerk.tools.actions import check_refund_eligibility
from shopclerk.tools.definition import AnyTool
from shopclerk.tools.knowledge import search_knowledge_base

OPEN_AN_ORDER = (
    orders.query_order_status,
    orders.query_logistics,
    orders.list_orders,
    check_refund_eligibility,
    *PROPOSING,
)
MAX_LATER = 4
MAX_LATER_LENGTH = 500


class CustomerRun(ModelRun):
    """The model's run in a customer's turn. A proposal, a hand-off or a guest's proof ends it."""

    def __init__(self, turn: Turn, understanding: Understanding, settings: Settings) -> None:
        super().__init__(turn, settings.max_model_calls, streams=turn.listener is not None)
        self._turn = turn
        self._understanding = understanding
        self._looks_ahead = settings.shortcuts
        self._withheld: dict[str, Any] | None = None
        self._is_over = False
        self.has_answered = False
        """The model has called a tool or written a reply."""
        self.aside = ""
        """What it gave as `answer` to the tool that ended the run."""
        self.later: tuple[str, ...] = ()
        self.needs_proof = False

    def opening(self) -> list[tuple[str, str]]:
        if not self._turn.steps:
            self._look_ahead()
        return opening_messages(self._turn, self._withheld)

    @property
    def is_over(self) -> bool:
        return self._is_over

    def reopen(self, reply: str, objection: Objection) -> None:
        self._withheld = {"reply": reply, "fault": objection.reason, "in": objection.quotes}
        self._is_over, self.aside = False, ""

    def refusal(self, tool: AnyTool) -> ShopclerkError | None:
        if tool in PROPOSING and self._turn.has_proposed:
            self.later = self.later or (self._turn.text.raw[:MAX_LATER_LENGTH],)
            return Refused(Rule.ONE_AT_A_TIME, "ask_again")
        return None

    def use(self, tool: AnyTool, arguments: dict[str, Any]) -> str:
        turn, self.has_answered = self._turn, True
        extras = {name: arguments.get(name) for name in extra_arguments(tool)}
        had_ended = turn.has_proposed or turn.has_handed_off
        if self.needs_proof or turn.has_handed_off or (had_ended and self._withheld and extras):
            # It came in one batch with the end of the run, or is a rewrite that repeats that end.
            self._end(extras)
            return ""
        super().use(tool, {k: v for k, v in arguments.items() if k not in extras})
        outcome = turn.results[-1]
        if turn.is_guest and tool in OPEN_AN_ORDER and _finds_no_order(outcome) and not had_ended:
            self.needs_proof = self._is_over = True
        elif extras and not isinstance(outcome, ShopclerkError):
            self._end(extras)
        return as_json(without_bookkeeping(turn.steps[-1].result))

    def _end(self, extras: dict[str, Any]) -> None:
        """No tool's schema has validated these, so they may be of any type."""
        self._is_over = True
        answer, later = extras.get("answer"), extras.get("later")
        self.aside = self.aside or (answer.strip() if isinstance(answer, str) else "")
        wishes = (each for each in (later if isinstance(later, list) else [later]) if each)
        kept = (str(each).replace("\x00", "")[:MAX_LATER_LENGTH] for each in wishes)
        self.later = (*self.later, *kept)[:MAX_LATER]

    def _look_ahead(self) -> None:
        turn = self._turn
        if turn.route.topic is Topic.POLICY:
            turn.use(search_knowledge_base, {"query": turn.text.raw})
        if self._looks_ahead:
            look_ahead(turn, self._understanding)


class ModelLoop:
    def __init__(self, provider: Provider, config: ShopConfig) -> None:
        self._provider = provider
        self._build(config)

    def _build(self, config: ShopConfig) -> None:
        """The tools and the prompt are compiled once for each version of the configuration."""
        self._config = config
        self._loop = ToolLoop(self._provider, AGENT_TOOLS, system_prompt(config.shop))

    async def verified_text(self, turn: Turn, run: CustomerRun) -> str:
        """Empty if the model left the whole reply to code. Raises `ModelFailed` if none passes."""
        if (config := turn.call.services.config) is not self._config:
            self._build(config)
        with self._provider.shared_deadline():
            text = await self._write(run)
            if objection := await self._objection(turn, text):
                logger.info("The model's reply is rewritten: {}", objection.reason)
                run.reopen(text, objection)
                text = await self._write(run)
                objection = await self._objection(turn, text)
        if objection:
            raise ModelFailed(Fault.UNBACKED, objection.reason)
        return text

    async def _write(self, run: CustomerRun) -> str:
        last_words = await self._loop.converse(run)
        run.has_answered = True
        if run.needs_proof:
            return ""
        return run.aside if run.is_over else last_words.strip()

    async def _objection(self, turn: Turn, text: str) -> Objection | None:
        if turn.new_proposal and "?" in plain(text):
            return Objection("a question above a preview, where a yes can only mean the preview")
        return await check_reply(self._provider, turn, text) if text else None


def _finds_no_order(outcome: object) -> bool:
    if isinstance(outcome, NotFound):
        return outcome.kind in ("order", "parcel")
    return isinstance(outcome, orders.OrderList) and not outcome.orders
