"""Calls to the model, with the retries, deadlines and checks that its servers make necessary."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from loguru import logger
from pydantic import BaseModel, ValidationError

from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.faults import BudgetSpent, CircuitBreaker, Fault, ModelFailed
from shopclerk.llm.usage import ModelCall, UsageMeter
from shopclerk.models.value import Clock

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage
    from langchain_openai.chat_models.base import BaseChatOpenAI

Shape = TypeVar("Shape", bound=BaseModel)
SendRequest = Callable[[], Awaitable["AIMessage"]]

REPLY_TEMPERATURE = 0.3
JSON_TEMPERATURE = 0.1
BACKOFF_SECONDS = (0.25, 1.0)
FINISHED = ("stop", "tool_calls")
THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)


class Provider:
    """The client of the language model's server."""

    def __init__(
        self, endpoint: Endpoint, timeout: float, clock: Clock, meter: UsageMeter | None = None
    ) -> None:
        self.endpoint = endpoint
        self.breaker = CircuitBreaker(clock, self._is_budget_spent)
        self._timeout = timeout
        self._meter = meter

    @cached_property
    def reply_model(self) -> "BaseChatOpenAI":
        from shopclerk.llm.chat_models import chat_model

        return chat_model(
            self.endpoint, self.endpoint.model, REPLY_TEMPERATURE, faces_customer=True
        )

    @cached_property
    def _small_model(self) -> "BaseChatOpenAI":
        from shopclerk.llm.chat_models import chat_model

        name = self.endpoint.small_model
        return chat_model(self.endpoint, name, JSON_TEMPERATURE, faces_customer=False)

    @asynccontextmanager
    async def deadline(self, *, counts: bool = True) -> AsyncIterator[None]:
        """Spans one piece of work. Keep-alives defeat the HTTP client's own timeout.

        Background work does not count towards a pause, which would take the model from customers.
        """
        if self._is_budget_spent():
            raise BudgetSpent
        if counts:
            self.breaker.admit()
        try:
            try:
                async with asyncio.timeout(self._timeout):
                    yield
            except TimeoutError:
                raise ModelFailed(Fault.DEADLINE) from None
        except BudgetSpent:
            raise  # The model is not at fault.
        except ModelFailed as failure:
            self._count_error()
            if counts:
                self.breaker.failed(failure.fault)
            raise
        if counts:
            self.breaker.succeeded()

    async def complete(
        self, attempt: SendRequest, model: str, before_each: Callable[[], None] = lambda: None
    ) -> "AIMessage":
        """Makes one call, again if it may help, and gives only a whole answer.

        `before_each` can stop an attempt by raising, before it costs any of the budget.
        """
        waits = iter(BACKOFF_SECONDS)
        while True:
            before_each()
            try:
                return await self._counted(attempt, model)
            except ModelFailed as failure:
                if not failure.fault.may_pass or (wait := next(waits, None)) is None:
                    raise
                logger.warning("The model call failed and is tried again: {}", failure)
                await asyncio.sleep(wait)

    async def _counted(self, attempt: SendRequest, model: str) -> "AIMessage":
        meter, budget = self._meter, self.endpoint.daily_budget
        if meter and not await asyncio.to_thread(meter.reserve_call, budget):
            raise BudgetSpent
        call = ModelCall(model)
        try:
            answer = await _checked(attempt, call)
            call.result = "ok"
            return answer
        except ModelFailed as failure:
            call.result = failure.fault.name.lower()
            raise
        finally:
            if meter:
                meter.model_call(call)

    def _is_budget_spent(self) -> bool:
        meter = self._meter
        return meter is not None and meter.used_today().reaches(self.endpoint.daily_budget)

    def _count_error(self) -> None:
        if self._meter:
            self._meter.error("model")

    async def ask_for_json(self, instructions: str, text: str, shape: type[Shape]) -> Shape:
        """JSON mode has no schema, so the answer is checked here. The prompt must say "json"."""
        model = await asyncio.to_thread(lambda: self._small_model)
        messages = [("system", instructions), ("user", text)]
        # As a keyword, `response_format` would take LangChain's path for schemas.
        body = {**(model.extra_body or {}), "response_format": {"type": "json_object"}}
        async with self.deadline(counts=False):
            answer = await self.complete(
                partial(model.ainvoke, messages, extra_body=body), model.model_name
            )
        fenced = without_reasoning(answer.text).strip().removeprefix("```json").strip("`")
        try:
            return shape.model_validate_json(fenced)
        except ValidationError:
            self._count_error()
            raise ModelFailed(Fault.GARBLED, "not the JSON that was asked for") from None

    async def probe(self) -> None:
        """Makes one small call to each model, which costs a few tokens and proves the most."""
        for model in (self.reply_model, self._small_model):
            async with self.deadline(counts=False):
                attempt = partial(model.ainvoke, "Reply with the word OK.")
                await self.complete(attempt, model.model_name)

    async def close(self) -> None:
        for name in ("reply_model", "_small_model"):
            if model := self.__dict__.pop(name, None):
                await model.root_async_client.close()
                model.root_client.close()


def without_reasoning(text: str) -> str:
    """Some servers put the model's reasoning at the start of the text."""
    return THOUGHTS.sub("", text)


async def _checked(attempt: SendRequest, call: ModelCall) -> "AIMessage":
    try:
        answer = await attempt()
    except Exception as error:
        # The server's own words stay out of the message, since some quote the key.
        status = getattr(error, "status_code", None)
        detail = f"HTTP {status}" if status else type(error).__name__
        raise ModelFailed(Fault.of(error), detail) from error
    if usage := answer.usage_metadata:
        call.tokens_in, call.tokens_out = usage["input_tokens"], usage["output_tokens"]
        call.tokens_cached = usage.get("input_token_details", {}).get("cache_read", 0)
    reason = answer.response_metadata.get("finish_reason")
    if reason not in FINISHED:
        raise ModelFailed(Fault.CUT_OFF, str(reason))
    if not (
        without_reasoning(answer.text).strip() or answer.tool_calls or answer.invalid_tool_calls
    ):
        raise ModelFailed(Fault.EMPTY)
    return answer
