"""The model's turn: LangChain's tool-calling agent, held to a budget, a deadline and the facts."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.messages import AIMessage, AIMessageChunk, ToolCall
from langchain_core.outputs import ChatGenerationChunk, GenerationChunk
from langchain_core.tools import StructuredTool
from langgraph.runtime import get_runtime

from shopclerk.agent.checking import ReplyCheck
from shopclerk.agent.prompting import as_json, opening_messages, system_prompt, tool_schema
from shopclerk.agent.turn import Reply, Turn
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider, spoken
from shopclerk.models.conversation import Mode
from shopclerk.models.errors import BadInput, ShopclerkError
from shopclerk.models.intent import Topic
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.value import new_id
from shopclerk.settings import Shop
from shopclerk.tools import AGENT_TOOLS, PROPOSING
from shopclerk.tools.definition import AnyTool
from shopclerk.tools.look_up import Passages, search_knowledge_base

MAX_TOOL_CALLS = 20
MALFORMED = "malformed_arguments"


@dataclass(eq=False)
class Run(AsyncCallbackHandler):
    """One turn's state. As a callback, it releases each streamed sentence once it is checked."""

    turn: Turn
    calls_left: int
    draft: AIMessageChunk = field(default_factory=lambda: AIMessageChunk(content=""))
    released: int = 0
    tool_running: asyncio.Lock = field(default_factory=asyncio.Lock)
    running: asyncio.Future[str] | None = None
    check: ReplyCheck = field(init=False)

    def begin_call(self) -> None:
        self.draft, self.released, self.check = (
            AIMessageChunk(content=""),
            0,
            ReplyCheck.of(self.turn),
        )

    async def on_llm_new_token(
        self, token: Any, *, chunk: GenerationChunk | ChatGenerationChunk | None = None, **_: Any
    ) -> None:
        if isinstance(chunk, ChatGenerationChunk) and isinstance(chunk.message, AIMessageChunk):
            self.draft += chunk.message
            self.release(self.check.backed_start(spoken(self.draft.text)))

    def release(self, text: str) -> None:
        if self.turn.listener and len(text) > self.released:
            self.turn.listener(text[self.released :])
            self.released = len(text)


class Discipline(AgentMiddleware[Any, Run]):
    def __init__(self, provider: Provider) -> None:
        self._provider = provider

    async def awrap_model_call(
        self,
        request: ModelRequest[Run],
        handler: Callable[[ModelRequest[Run]], Awaitable[ModelResponse[Any]]],
    ) -> AIMessage:
        run = request.runtime.context
        if run.turn.has_proposed:
            return AIMessage("")
        streaming = request.override(model_settings={"stream": run.turn.listener is not None})

        async def attempt() -> AIMessage:
            if not run.calls_left:
                raise ModelFailed(Fault.CALL_LIMIT)
            run.calls_left -= 1
            run.begin_call()
            answer = (await handler(streaming)).result[-1]
            assert isinstance(answer, AIMessage)
            return answer

        return _with_readable_calls(await self._provider.complete(attempt), run.draft)


def _with_readable_calls(answer: AIMessage, streamed: AIMessageChunk) -> AIMessage:
    """Keeps a call whose arguments are not JSON, so that its tool can ask for another try.

    LangChain would end the run on one, or guess at the rest of a cut-off one in a stream.
    """
    broken = {c["id"] for c in streamed.tool_call_chunks if not _is_json_object(c["args"] or "{}")}
    broken |= {call["id"] for call in answer.invalid_tool_calls}
    calls = [
        ToolCall(
            name=call["name"] or "unnamed",
            args={MALFORMED: True} if call["id"] in broken else dict(call["args"] or {}),  # type: ignore[arg-type]
            id=call["id"] or new_id("call"),
        )
        for call in (*answer.tool_calls, *answer.invalid_tool_calls)
    ]
    if len(calls) > MAX_TOOL_CALLS:
        raise ModelFailed(Fault.CALL_LIMIT)
    reasoning = {k: v for k, v in answer.additional_kwargs.items() if k == "reasoning_content"}
    return AIMessage(answer.content, tool_calls=calls, additional_kwargs=reasoning)


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _for_model(tool: AnyTool) -> StructuredTool:
    def use(turn: Turn, arguments: dict[str, Any]) -> str:
        if MALFORMED in arguments:
            turn.note(tool.name, {}, BadInput("The arguments were not valid JSON. Call it again."))
        elif tool in PROPOSING and turn.has_proposed:
            turn.note(tool.name, arguments, Refused(Rule.ONE_AT_A_TIME, "ask_again"))
        else:
            with suppress(ShopclerkError):
                turn.use(tool, arguments)
        return as_json(turn.steps[-1].result)

    async def use_in_turn(**arguments: Any) -> str:
        run = get_runtime(Run).context
        async with run.tool_running:
            run.running = asyncio.ensure_future(asyncio.to_thread(use, run.turn, arguments))
            return await asyncio.shield(run.running)

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool_schema(tool),
        coroutine=use_in_turn,
    )


class ModelLoop:
    def __init__(self, provider: Provider, shop: Shop, max_calls: int) -> None:
        self._provider = provider
        self._max_calls = max_calls
        self._graph = create_agent(
            provider.reply_model,
            tools=[_for_model(tool) for tool in AGENT_TOOLS],
            system_prompt=system_prompt(shop),
            middleware=[Discipline(provider)],
            context_schema=Run,
        )

    async def answer(self, turn: Turn) -> Reply | None:
        """`None` when the model made a proposal, which is for code to put into words."""
        run = Run(turn, self._max_calls)
        try:
            async with self._provider.deadline():
                text = await self._converse(run)
        finally:
            # The deadline cannot stop a tool's thread, and whoever takes over must see its result.
            if run.running:
                await run.running
        if turn.has_proposed:
            return None
        if problem := run.check.problem(text):
            raise ModelFailed(Fault.UNBACKED, problem)
        run.release(text)
        found = (result for result in turn.results if isinstance(result, Passages))
        sources = dict.fromkeys(passage for result in found for passage in result.passages)
        return Reply(text.strip(), mode=Mode.MODEL, sources=tuple(sources))

    async def _converse(self, run: Run) -> str:
        turn, passages = run.turn, Passages(passages=())
        if turn.route.topic is Topic.POLICY:
            query = {"query": turn.text.raw}
            passages = await asyncio.to_thread(turn.use, search_knowledge_base, query)
        opening: Any = {
            "messages": await asyncio.to_thread(opening_messages, turn, passages.passages)
        }
        state = await self._graph.ainvoke(opening, {"callbacks": [run]}, context=run)
        return spoken(state["messages"][-1].text)
