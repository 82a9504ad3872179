"""LangChain's tool-calling agent, held to a budget and a deadline. Both agents run on it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, ToolCall
from langchain_core.outputs import ChatGenerationChunk, GenerationChunk
from langchain_core.tools import StructuredTool
from langgraph.runtime import get_runtime

from shopclerk.agent.model.prompting import as_json, tool_schema
from shopclerk.agent.tool_use import ToolCalls
from shopclerk.llm.answers import is_json_object, without_reasoning
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.errors import BadInput, ShopclerkError
from shopclerk.models.value import new_id
from shopclerk.tools.definition import AnyTool

MAX_TOOL_CALLS = 20
MALFORMED = "malformed_arguments"


@dataclass(eq=False)
class ModelRun(AsyncCallbackHandler):
    """One turn's state. Each agent fills in what is particular to its turns."""

    work: ToolCalls
    calls_left: int
    streams: bool = False
    may_pause_model: bool = True
    """Whether a failure counts towards the pause that takes the model from everyone."""
    draft: AIMessageChunk = field(default_factory=lambda: AIMessageChunk(content=""))
    tool_running: asyncio.Lock = field(default_factory=asyncio.Lock)
    running: asyncio.Future[str] | None = None

    def opening(self) -> list[tuple[str, str]]:
        """The messages after the system prompt. It runs in a thread."""
        raise NotImplementedError

    @property
    def is_over(self) -> bool:
        """The model is not asked again."""
        return False

    def refusal(self, tool: AnyTool) -> ShopclerkError | None:
        """Why the tool may not run just now."""
        return None

    def spend_call(self) -> None:
        if not self.calls_left:
            raise ModelFailed(Fault.CALL_LIMIT)
        self.calls_left -= 1

    def begin_call(self) -> None:
        self.draft = AIMessageChunk(content="")

    def use(self, tool: AnyTool, arguments: dict[str, Any]) -> str:
        if MALFORMED in arguments:
            unreadable = BadInput("The arguments were not valid JSON. Call it again.")
            self.work.note(tool.name, {}, unreadable)
        elif refusal := self.refusal(tool):
            self.work.note(tool.name, arguments, refusal)
        else:
            with suppress(ShopclerkError):
                self.work.use(tool, arguments)
        return as_json(self.work.steps[-1].result)

    async def on_llm_new_token(
        self, token: Any, *, chunk: GenerationChunk | ChatGenerationChunk | None = None, **_: Any
    ) -> None:
        if isinstance(chunk, ChatGenerationChunk) and isinstance(chunk.message, AIMessageChunk):
            self.draft += chunk.message


class ToolLoop:
    def __init__(self, provider: Provider, tools: Sequence[AnyTool], system_prompt: str) -> None:
        self._provider = provider
        self._graph = create_agent(
            provider.chat_models.completions,
            tools=[_for_model(tool) for tool in tools],
            system_prompt=system_prompt,
            middleware=[CallLimits(provider)],
            context_schema=ModelRun,
        )

    async def converse(self, run: ModelRun) -> str:
        """The model's last words, which nothing has checked yet."""
        try:
            async with self._provider.deadline(counts=run.may_pause_model):
                opening: Any = {"messages": await asyncio.to_thread(run.opening)}
                state = await self._graph.ainvoke(opening, {"callbacks": [run]}, context=run)
                return without_reasoning(state["messages"][-1].text)
        finally:
            # The deadline cannot stop a tool's thread, and whoever takes over must see its result.
            if run.running:
                await run.running


class CallLimits(AgentMiddleware[Any, ModelRun]):
    def __init__(self, provider: Provider) -> None:
        self._provider = provider

    async def awrap_model_call(
        self,
        request: ModelRequest[ModelRun],
        handler: Callable[[ModelRequest[ModelRun]], Awaitable[ModelResponse[Any]]],
    ) -> AIMessage:
        run = request.runtime.context
        if run.is_over:
            return AIMessage("")

        async def send(chat: BaseChatModel, keywords: dict[str, Any]) -> AIMessage:
            run.begin_call()
            response = await handler(request.override(model=chat, model_settings=keywords))
            answer = response.result[-1]
            assert isinstance(answer, AIMessage)
            return answer

        answer = await self._provider.complete(
            send, self._provider.reply_model, run.spend_call, stream=run.streams
        )
        return _with_readable_calls(answer, run.draft)


def _with_readable_calls(answer: AIMessage, streamed: AIMessageChunk) -> AIMessage:
    """Keeps a call whose arguments are not JSON, so that its tool can ask for another try.

    LangChain would end the run on one, or guess at the rest of a cut-off one in a stream.
    """
    broken = {c["id"] for c in streamed.tool_call_chunks if not is_json_object(c["args"] or "{}")}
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
    return AIMessage(answer.content, tool_calls=calls, additional_kwargs=answer.additional_kwargs)


def _for_model(tool: AnyTool) -> StructuredTool:
    async def use_in_turn(**arguments: Any) -> str:
        run = get_runtime(ModelRun).context
        async with run.tool_running:
            run.running = asyncio.ensure_future(asyncio.to_thread(run.use, tool, arguments))
            return await asyncio.shield(run.running)

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool_schema(tool),
        coroutine=use_in_turn,
    )
