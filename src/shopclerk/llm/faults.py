"""The ways in which a model call fails, and when to stop calling for a while."""

from collections.abc import Callable
from datetime import datetime, timedelta
from enum import StrEnum

from shopclerk.models.errors import Unavailable
from shopclerk.models.value import Clock

FAILURES_BEFORE_PAUSE = 5
PAUSE = timedelta(seconds=30)


class Fault(StrEnum):
    """Each value is what the operator is told."""

    KEY = "the API key was refused"
    BALANCE = "the account has no balance"
    MODEL_NAME = "the server does not know the model's name"
    REQUEST = "the server refused the request"
    OVERLOADED = "the server is overloaded or failing"
    UNREACHABLE = "the server cannot be reached"
    GARBLED = "the server's answer could not be read"
    DEADLINE = "no answer came before the deadline"
    CUT_OFF = "the answer was cut off or withdrawn"
    EMPTY = "the answer was empty"
    CALL_LIMIT = "the turn used up its model calls"
    BUDGET = "the day's model budget is spent"
    UNBACKED = "the reply said something that nothing backs"

    @classmethod
    def of(cls, error: Exception) -> "Fault":
        from openai import APIConnectionError, APIStatusError

        if isinstance(error, APIConnectionError):
            return cls.UNREACHABLE
        if not isinstance(error, APIStatusError):
            return cls.GARBLED
        status, text = error.status_code, error.message.lower()
        if status in (401, 403):
            return cls.KEY
        if status == 402 or "insufficient_quota" in text:
            return cls.BALANCE
        if status in (408, 429) or status >= 500:
            return cls.OVERLOADED
        is_unknown = any(words in text for words in ("exist", "not found", "unknown", "supported"))
        return cls.MODEL_NAME if "model" in text and is_unknown else cls.REQUEST

    @property
    def may_pass(self) -> bool:
        """Whether trying again at once could help."""
        return self in (Fault.OVERLOADED, Fault.UNREACHABLE, Fault.GARBLED, Fault.EMPTY)

    @property
    def is_the_servers(self) -> bool:
        """A customer can provoke the others, so they must not switch the model off for all."""
        return self not in (Fault.CUT_OFF, Fault.EMPTY, Fault.CALL_LIMIT, Fault.UNBACKED)


class ModelFailed(Unavailable):
    def __init__(self, fault: Fault, detail: str = "") -> None:
        super().__init__(f"{fault} ({detail})" if detail else str(fault))
        self.fault = fault


class BudgetSpent(ModelFailed):
    def __init__(self) -> None:
        super().__init__(Fault.BUDGET, "SHOPCLERK_DAILY_MODEL_CALLS or _TOKENS")


class CircuitBreaker:
    """After several failures in a row, lets one call through for each pause until one succeeds.

    While the budget is spent, it lets none through.
    """

    def __init__(self, clock: Clock, is_budget_spent: Callable[[], bool]) -> None:
        self._clock = clock
        self._is_budget_spent = is_budget_spent
        self._failures = 0
        self._paused_until: datetime | None = None
        self._fault: Fault | None = None

    @property
    def fault(self) -> Fault | None:
        return Fault.BUDGET if self._is_budget_spent() else self._fault

    @property
    def is_paused(self) -> bool:
        return self._is_resting or self._is_budget_spent()

    @property
    def _is_resting(self) -> bool:
        return self._paused_until is not None and self._clock() < self._paused_until

    def admit(self) -> None:
        if self._fault and self._is_resting:
            raise ModelFailed(self._fault, "calls are paused")
        if self._paused_until:
            self._paused_until = self._clock() + PAUSE

    def succeeded(self) -> None:
        self._failures, self._paused_until, self._fault = 0, None, None

    def failed(self, fault: Fault) -> None:
        if fault.is_the_servers:
            self._failures, self._fault = self._failures + 1, fault
            if self._failures >= FAILURES_BEFORE_PAUSE:
                self._paused_until = self._clock() + PAUSE
