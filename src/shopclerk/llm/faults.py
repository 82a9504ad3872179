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
    FILTERED = "the provider's content filter stopped the call"
    TOO_LONG = "the request does not fit the model's context"
    OVERLOADED = "the server is overloaded or failing"
    UNREACHABLE = "the server cannot be reached"
    GARBLED = "the server's answer could not be read"
    DEADLINE = "no answer came before the deadline"
    CUT_OFF = "the answer was cut off or withdrawn"
    OUT_OF_TOKENS = "the model ran out of tokens before it had answered"
    EMPTY = "the answer was empty"
    NOT_JSON = "the answer was not the JSON that was asked for"
    CALL_LIMIT = "the turn used up its model calls"
    BUDGET = "the day's model budget is spent"
    UNBACKED = "the reply said something that nothing backs"

    @property
    def may_pass(self) -> bool:
        """Whether trying again at once could help."""
        of_the_answer = (Fault.GARBLED, Fault.EMPTY, Fault.NOT_JSON)
        return self in (Fault.OVERLOADED, Fault.UNREACHABLE, *of_the_answer)

    @property
    def may_pause(self) -> bool:
        """A customer can provoke the others, so they must not switch the model off for all.

        That includes any refused request, since a content filter may word its refusal in any way.
        """
        of_the_account = (Fault.KEY, Fault.BALANCE, Fault.MODEL_NAME)
        of_the_server = (Fault.OVERLOADED, Fault.UNREACHABLE, Fault.GARBLED, Fault.DEADLINE)
        return self in (*of_the_account, *of_the_server)

    @property
    def needs_attention(self) -> bool:
        """Whether the operator may have something to mend. The others are safeguards at work."""
        return self not in (Fault.FILTERED, Fault.CALL_LIMIT, Fault.UNBACKED)


class ModelFailed(Unavailable):
    def __init__(self, fault: Fault, detail: str = "") -> None:
        super().__init__(f"{fault} ({detail})" if detail else str(fault))
        self.fault = fault
        self.detail = detail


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
        self._fault = fault if fault.needs_attention else None
        if fault.may_pause:
            self._failures += 1
            if self._failures >= FAILURES_BEFORE_PAUSE:
                self._paused_until = self._clock() + PAUSE
        else:
            # The server did answer, so one customer's refused call cannot prolong a pause.
            self._failures, self._paused_until = 0, None
