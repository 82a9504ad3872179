"""Calls to the model, with the retries, deadlines and checks that its servers make necessary."""

import asyncio
import math
from asyncio import sleep
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from loguru import logger
from pydantic import BaseModel, ValidationError

from shopclerk.llm.answers import failure_in, json_in, needs_more_tokens
from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.faults import BudgetSpent, CircuitBreaker, Fault, ModelFailed
from shopclerk.llm.parameters import THINKING_TOKEN_LIMIT, Parameters
from shopclerk.llm.server_errors import ServerError, read_error
from shopclerk.llm.usage import ModelCall, UsageMeter
from shopclerk.models.value import Clock

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage
    from langchain_openai.chat_models.base import BaseChatOpenAI

    from shopclerk.llm.chat_models import ChatModels

Shape = TypeVar("Shape", bound=BaseModel)
SendRequest = Callable[["BaseChatOpenAI", dict[str, Any]], Awaitable["AIMessage"]]
"""Calls that chat model with those keywords."""

BACKOFF_SECONDS = (0.25, 1.0)
LONGEST_HOLD_SECONDS = 300
MAX_ADJUSTMENTS = 8

_ends_at = ContextVar("ends_at", default=math.inf)


@dataclass
class Model:
    """A model in one of its two uses, with the parameters that its server has accepted."""

    name: str
    first: Parameters
    parameters: Parameters = field(init=False)

    def __post_init__(self) -> None:
        self.parameters = self.first

    @property
    def adjustments(self) -> list[str]:
        return self.parameters.changes_from(self.first)

    def remember(self, parameters: Parameters) -> None:
        if parameters != self.parameters:
            self.parameters = parameters
            logger.info("{} is now asked with: {}", self.name, ", ".join(self.adjustments))


class _NeedsMoreTokens(ModelFailed):
    def __init__(self, limit: int) -> None:
        super().__init__(Fault.OUT_OF_TOKENS, f"the limit was {limit:,}")


class Provider:
    """The client of the language model's server."""

    def __init__(
        self, endpoint: Endpoint, timeout: float, clock: Clock, meter: UsageMeter | None = None
    ) -> None:
        self.endpoint = endpoint
        self.breaker = CircuitBreaker(clock, self._is_budget_spent)
        self.reply_model = Model(endpoint.model, endpoint.reply_parameters())
        self.small_model = Model(endpoint.small_model, endpoint.json_parameters())
        self.small_model_fault: Fault | None = None
        """How the latest call for JSON failed. It pauses nothing."""
        self._timeout = timeout
        self._clock = clock
        self._meter = meter
        self._held_until: dict[str, datetime] = {}

    @cached_property
    def chat_models(self) -> "ChatModels":
        from shopclerk.llm.chat_models import ChatModels

        return ChatModels(self.endpoint)

    @contextmanager
    def shared_deadline(self) -> Iterator[None]:
        """Gives all the work inside it one deadline, which starts now."""
        ends_at = asyncio.get_running_loop().time() + self._timeout
        token = _ends_at.set(min(_ends_at.get(), ends_at))
        try:
            yield
        finally:
            _ends_at.reset(token)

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
                with self.shared_deadline():
                    async with asyncio.timeout_at(_ends_at.get()):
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
        self,
        send: SendRequest,
        model: Model,
        before_each: Callable[[], None] = lambda: None,
        *,
        stream: bool = False,
    ) -> "AIMessage":
        """Makes one call, again if it may help, and gives only a whole answer.

        `before_each` can stop an attempt by raising, before it costs any of the budget.
        """
        waits = iter(BACKOFF_SECONDS)
        while True:
            await self._wait_if_held(model)
            before_each()
            try:
                return await self._adjusting(send, model, stream)
            except ModelFailed as failure:
                if not failure.fault.may_pass:
                    raise
                asked = self._hold(model, failure)
                if (wait := next(waits, None)) is None or max(wait, asked) >= _seconds_left():
                    raise
                logger.warning("The model call failed and is tried again: {}", failure)
                await sleep(wait)

    async def _adjusting(self, send: SendRequest, model: Model, stream: bool) -> "AIMessage":
        """Changes the parameters as the server's refusals suggest, and keeps what then works."""
        tried = [model.parameters]
        while True:
            parameters = tried[-1]
            streamed = stream if parameters.stream is None else parameters.stream
            try:
                answer = await self._counted(send, model.name, parameters, streamed)
            except _NeedsMoreTokens:
                if (roomier := parameters.with_token_limit(THINKING_TOKEN_LIMIT)) in tried:
                    raise
                # At once, since the longer answer may not come before the deadline.
                model.remember(roomier)
                tried.append(roomier)
            except ServerError as error:
                is_refusal = error.fault in (Fault.REQUEST, Fault.TOO_LONG)
                alternatives = parameters.alternatives(error.words, streamed=streamed)
                untried = next((each for each in alternatives if each not in tried), None)
                if not is_refusal or untried is None or len(tried) > MAX_ADJUSTMENTS:
                    raise
                tried.append(untried)
            else:
                if len(tried) > 1:
                    model.remember(parameters)
                return answer

    async def _counted(
        self, send: SendRequest, name: str, parameters: Parameters, stream: bool
    ) -> "AIMessage":
        meter, budget = self._meter, self.endpoint.daily_budget
        if meter and not await asyncio.to_thread(meter.reserve_call, budget):
            raise BudgetSpent
        call = ModelCall(name)
        try:
            try:
                answer = await send(*self.chat_models.prepare(name, parameters, stream=stream))
            except Exception as error:
                # The cause is left out of tracebacks, since it can quote the key or the customer.
                key = self.endpoint.api_key.get_secret_value()
                raise read_error(error, key, self._clock()) from None
            _note_usage(call, answer)
            _check(answer, parameters.token_limit)
            call.result = "ok"
            return answer
        except ModelFailed as failure:
            call.result = failure.fault.name.lower()
            raise
        finally:
            if meter:
                meter.model_call(call)

    def _hold(self, model: Model, failure: ModelFailed) -> float:
        """Keeps every call from the model for as long as `Retry-After` asks. Gives the seconds."""
        if not (isinstance(failure, ServerError) and failure.retry_after):
            return 0
        seconds = min(failure.retry_after, LONGEST_HOLD_SECONDS)
        self._held_until[model.name] = self._clock() + timedelta(seconds=seconds)
        return seconds

    async def _wait_if_held(self, model: Model) -> None:
        now = self._clock()
        if (seconds := (self._held_until.get(model.name, now) - now).total_seconds()) <= 0:
            return
        if seconds >= _seconds_left():
            raise ModelFailed(Fault.OVERLOADED, f"it asked for {seconds:.0f} more seconds of rest")
        await sleep(seconds)

    def _is_budget_spent(self) -> bool:
        meter = self._meter
        return meter is not None and meter.used_today().reaches(self.endpoint.daily_budget)

    def _count_error(self) -> None:
        if self._meter:
            self._meter.error("model")

    async def ask_for_json(self, instructions: str, text: str, shape: type[Shape]) -> Shape:
        """JSON mode has no schema, so the answer is checked here. The prompt must say "json"."""
        await asyncio.to_thread(lambda: self.chat_models)
        messages = [("system", instructions), ("user", text)]
        try:
            async with self.deadline(counts=False):
                answer = await self.complete(
                    lambda chat, keywords: chat.ainvoke(messages, **keywords), self.small_model
                )
                parsed = _parsed(answer.text, shape)
        except BudgetSpent:
            raise
        except ModelFailed as failure:
            if failure.fault.needs_attention:
                self.small_model_fault = failure.fault
            raise
        self.small_model_fault = None
        return parsed

    async def close(self) -> None:
        if chat_models := self.__dict__.pop("chat_models", None):
            await chat_models.close()


def _seconds_left() -> float:
    return _ends_at.get() - asyncio.get_running_loop().time()


def _note_usage(call: ModelCall, answer: "AIMessage") -> None:
    if usage := answer.usage_metadata:
        call.tokens_in, call.tokens_out = usage["input_tokens"], usage["output_tokens"]
        call.tokens_cached = usage.get("input_token_details", {}).get("cache_read", 0)


def _check(answer: "AIMessage", limit: int | None) -> None:
    if failure := failure_in(answer):
        if failure.fault is Fault.OUT_OF_TOKENS and limit and needs_more_tokens(answer, limit):
            raise _NeedsMoreTokens(limit)
        raise failure


def _parsed(text: str, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate_json(json_in(text))
    except ValidationError:
        raise ModelFailed(Fault.NOT_JSON) from None
