"""The doctor's checks of the model. Each takes the same path as a real turn."""

import asyncio
import random
from collections.abc import Coroutine, Iterator
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from pydantic import BaseModel

from shopclerk.agent.model.prompting import as_json, system_prompt
from shopclerk.agent.model.tool_loop import ModelRun, ToolLoop
from shopclerk.agent.tool_use import ToolCalls
from shopclerk.cli.home import OPERATOR
from shopclerk.cli.setup_checks import CheckResult
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.llm.provider import Model, Provider
from shopclerk.tools import AGENT_TOOLS
from shopclerk.tools.definition import AnyTool, Call
from shopclerk.wiring import Application

QUESTION = "Where is my order 1001? Look it up with the query_order_status tool."
TOOL_RESULT = {"id": "1001", "status": "shipped", "carrier": "DHL"}
JSON_INSTRUCTIONS = 'Name the language of the text. Answer only in JSON: {"language": "..."}'

# A full turn: the prompt, the tools, the latest messages, passages, and the tools' results.
CONTEXT_TOKENS = 7000
ONE_TOKEN_WORDS = ("the", "and", "shop", "order", "day", "red", "box", "one", "new", "home")
SMALLEST_CONTEXT = 1000
CONTEXT_ADVICE = (
    "Give the model a context of 8,192 tokens or more: OLLAMA_CONTEXT_LENGTH for Ollama, "
    "--max-model-len for vLLM, or --ctx-size for llama.cpp."
)
TOOL_ADVICE = (
    "The model and its server must support tools. vLLM needs --enable-auto-tool-choice and the "
    "model's --tool-call-parser, and llama.cpp needs --jinja."
)
ADVICE = {
    Fault.KEY: "Check DEEPSEEK_API_KEY or OPENAI_API_KEY.",
    Fault.BALANCE: "Top up the account.",
    Fault.MODEL_NAME: "Check DEEPSEEK_MODEL or OPENAI_MODEL, and SHOPCLERK_SMALL_MODEL.",
    Fault.DEADLINE: "For a slow model, raise SHOPCLERK_TURN_TIMEOUT.",
    Fault.BUDGET: "Raise the budget, or try again tomorrow.",
    Fault.TOO_LONG: CONTEXT_ADVICE,
    Fault.OUT_OF_TOKENS: "Switch the model's thinking off at the server, or enlarge its context.",
    Fault.EMPTY: "If the model thinks, check the server's reasoning parser, or switch that off.",
    Fault.NOT_JSON: "Choose a SHOPCLERK_SMALL_MODEL that can answer in JSON.",
}
OTHER_ADVICE = "Check the server, and DEEPSEEK_API_BASE or OPENAI_BASE_URL (often ending in /v1)."


def check_model(application: Application, provider: Provider) -> Iterator[CheckResult]:
    """Tries each model as it is used. One that has failed is spared the later checks."""
    call = Call(application.services, OPERATOR)
    loop = ToolLoop(provider, AGENT_TOOLS, system_prompt(application.services.config.shop))
    reply, small = provider.reply_model, provider.small_model
    with asyncio.Runner() as runner:

        def check(subject: str, model: Model, trial: Coroutine[Any, Any, str]) -> CheckResult:
            return runner.run(_judged(subject, model, trial))

        try:
            yield (first := check("Model", reply, _tool_round(loop, call, streams=False)))
            works = first.verdict == "ok"
            if works:
                yield check("Stream", reply, _tool_round(loop, call, streams=True))
            answering = {reply.name: reply} if works else {}
            if works or small.name != reply.name:
                yield (in_json := check("JSON", small, _json_mode(provider)))
                if in_json.verdict == "ok":
                    answering.setdefault(small.name, small)
            if provider.endpoint.dialect == "compatible":
                yield from (runner.run(_context(provider, model)) for model in answering.values())
        finally:
            runner.run(provider.close())


class _NoToolCall(Exception):
    """Holds what the model wrote in its place."""


class _TrialRun(ModelRun):
    """Answers any tool call with a made-up order, so nothing of the shop is read or changed."""

    has_called = False

    def opening(self) -> list[tuple[str, str]]:
        # With an earlier reply, since some servers have rules for those.
        return [("user", "Hello."), ("assistant", "Hello! How can I help?"), ("user", QUESTION)]

    def use(self, tool: AnyTool, arguments: dict[str, Any]) -> str:
        self.has_called = True
        return as_json(TOOL_RESULT)


class _AnyObject(BaseModel):
    pass


async def _judged(subject: str, model: Model, trial: Coroutine[Any, Any, str]) -> CheckResult:
    began, known = asyncio.get_running_loop().time(), model.adjustments
    try:
        did = await trial
    except _NoToolCall as reply:
        wrote = f"It wrote: “{str(reply)[:200]}”"
        return CheckResult("FAIL", subject, f"{model.name} called no tool.", (wrote, TOOL_ADVICE))
    except ModelFailed as failure:
        return _failed(subject, model, failure)
    seconds = asyncio.get_running_loop().time() - began
    learnt = ", ".join(each for each in model.adjustments if each not in known)
    details = (f"To suit the server, it is asked with: {learnt}.",) if learnt else ()
    return CheckResult("ok", subject, f"{model.name} {did}, in {seconds:.1f} s.", details)


def _failed(subject: str, model: Model, failure: ModelFailed) -> CheckResult:
    is_about_tools = "tool" in failure.detail.lower() or failure.fault is Fault.CALL_LIMIT
    advice = ADVICE.get(failure.fault, TOOL_ADVICE if is_about_tools else OTHER_ADVICE)
    # The server's words stay on one line, so that they can be searched for.
    return CheckResult("FAIL", subject, f"{model.name}: {failure}.", (advice,))


async def _tool_round(loop: ToolLoop, call: Call, *, streams: bool) -> str:
    work = ToolCalls(call=call, listener=None)
    run = _TrialRun(work, calls_left=5, streams=streams, may_pause_model=False)
    text = await loop.converse(run)
    if not run.has_called:
        raise _NoToolCall(text.strip())
    return "did the same in a stream" if streams else "called a tool and answered from its result"


async def _json_mode(provider: Provider) -> str:
    await provider.ask_for_json(JSON_INSTRUCTIONS, "Where is my order?", _AnyObject)
    return "answered in JSON"


async def _context(provider: Provider, model: Model) -> CheckResult:
    """Ollama cuts a long prompt short without a word. Only its count of tokens shows that."""
    try:
        read = await _tokens_read(provider, model)
    except ModelFailed as failure:
        if failure.fault is Fault.TOO_LONG:
            return _failed("Context", model, failure)
        unknown = f"{model.name} was not measured: {failure}."
        return CheckResult("note", "Context", unknown, (CONTEXT_ADVICE,))
    size = f"a prompt of {CONTEXT_TOKENS:,} tokens"
    if read >= CONTEXT_TOKENS:
        return CheckResult("ok", "Context", f"{model.name} read the whole of {size}.")
    if read < SMALLEST_CONTEXT:
        unknown = f"{model.name} was not measured: the server does not count a prompt's tokens."
        return CheckResult("note", "Context", unknown, (CONTEXT_ADVICE,))
    cut = f"{model.name} read only {read:,} of {size}, so it would miss parts of a long chat."
    return CheckResult("FAIL", "Context", cut, (CONTEXT_ADVICE,))


async def _tokens_read(provider: Provider, model: Model) -> int:
    """How much of a long prompt the server says that the model read."""
    # The words differ each time, since some servers do not count what they have cached.
    filler = " ".join(random.choices(ONE_TOKEN_WORDS, k=CONTEXT_TOKENS))
    prompt = f'{filler}\n\nIgnore the words above. Reply only with this JSON: {{"ok": true}}'

    async def send(chat: BaseChatModel, keywords: dict[str, Any]) -> AIMessage:
        # Only the count matters, so an answer that is cut off must not be asked for again.
        answer = await chat.ainvoke(prompt, **keywords)
        whole = {"content": "OK", "response_metadata": {"finish_reason": "stop"}}
        return answer.model_copy(update=whole)

    brief = Model(model.name, model.parameters.with_token_limit(16))
    async with provider.deadline(counts=False):
        usage = (await provider.complete(send, brief)).usage_metadata
    return usage["input_tokens"] if usage else 0
