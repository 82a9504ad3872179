"""The model's part in a customer's turn: the tool loop, with each sentence held to the facts."""

from typing import Any

from shopclerk.agent.model.prompting import opening_messages, system_prompt
from shopclerk.agent.model.tool_loop import ModelRun, ToolLoop
from shopclerk.agent.reply_check import ReplyCheck
from shopclerk.agent.turn import PromisedStaff, Reply, Turn
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.conversations import Mode
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.rules import Refused, Rule
from shopclerk.settings import Settings, ShopConfig
from shopclerk.tools import AGENT_TOOLS, PROPOSING
from shopclerk.tools.definition import AnyTool
from shopclerk.tools.knowledge import search_knowledge_base
from shopclerk.tools.orders import query_order_status

ONLY_ASKS_ABOUT_AN_ORDER = (Intent.ORDER_STATUS, Intent.REFUND_STATUS)


class CustomerRun(ModelRun):
    """The model's run in a customer's turn. It releases each sentence once that is checked."""

    def __init__(self, turn: Turn, settings: Settings) -> None:
        super().__init__(turn, settings.max_model_calls, streams=turn.listener is not None)
        self._turn = turn
        self._looks_ahead = settings.shortcuts
        self._released = 0
        self._check: ReplyCheck | None = None

    @property
    def check(self) -> ReplyCheck:
        """Made when it is needed, since a call that only asks for tools needs none."""
        self._check = self._check or ReplyCheck.of(self._turn)
        return self._check

    def opening(self) -> list[tuple[str, str]]:
        """What the model would surely ask for is looked up first, which saves it a call."""
        turn = self._turn
        if turn.route.topic is Topic.POLICY:
            turn.use(search_knowledge_base, {"query": turn.text.raw})
        elif self._looks_ahead and turn.route.topic.intent in ONLY_ASKS_ABOUT_AN_ORDER:
            named = turn.call.services.orders.recognise(turn.call.caller, turn.text.numbers)
            for order_id in dict.fromkeys(reference.order_id for reference in named):
                turn.use(query_order_status, {"order_id": order_id})
        turn.looked_ahead = len(turn.steps)
        return opening_messages(turn)

    @property
    def is_over(self) -> bool:
        return self._turn.has_proposed or self._turn.has_handed_off

    def refusal(self, tool: AnyTool) -> ShopclerkError | None:
        if tool in PROPOSING and self._turn.has_proposed:
            return Refused(Rule.ONE_AT_A_TIME, "ask_again")
        return None

    def use(self, tool: AnyTool, arguments: dict[str, Any]) -> str:
        # Calls that came in one batch with the hand-off are dropped, and nobody reads their result.
        return "" if self._turn.has_handed_off else super().use(tool, arguments)

    def begin_call(self) -> None:
        super().begin_call()
        self._released, self._check = 0, None

    def on_draft(self, text: str) -> None:
        self.release(self.check.backed_start(text))

    def release(self, text: str) -> None:
        if self._turn.listener and len(text) > self._released:
            self._turn.listener(text[self._released :])
            self._released = len(text)


class ModelLoop:
    def __init__(self, provider: Provider, config: ShopConfig, settings: Settings) -> None:
        self._provider = provider
        self._settings = settings
        self._build(config)

    def _build(self, config: ShopConfig) -> None:
        """The tools and the prompt are compiled once for each version of the configuration."""
        self._config = config
        self._loop = ToolLoop(self._provider, AGENT_TOOLS, system_prompt(config.shop))

    async def answer(self, turn: Turn) -> Reply | None:
        """`None` after a proposal or a hand-off, which are for code to put into words."""
        if (config := turn.call.services.config) is not self._config:
            self._build(config)
        run = CustomerRun(turn, self._settings)
        text = await self._loop.converse(run)
        if run.is_over:
            return None
        if problem := run.check.problem(text):
            if run.check.promises_staff(text):
                raise PromisedStaff
            raise ModelFailed(Fault.UNBACKED, problem)
        run.release(text)
        return Reply(text.strip(), mode=Mode.MODEL, sources=turn.passages)
