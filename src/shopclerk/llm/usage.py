"""What each model call used, and on what it was spent."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from shopclerk.models.metrics import ErrorSource

_purpose = ContextVar("purpose", default="reply")


@contextmanager
def spent_on(purpose: str) -> Iterator[None]:
    """Books the model calls made meanwhile, in this task and those that it starts."""
    token = _purpose.set(purpose)
    try:
        yield
    finally:
        _purpose.reset(token)


@dataclass
class ModelCall:
    model: str
    purpose: str = field(default_factory=_purpose.get)
    result: str = "abandoned"
    """Or `ok`, or the name of a fault."""
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    """The part of `tokens_in` that the provider had seen before."""


class Usage(NamedTuple):
    calls: int = 0
    tokens: int = 0
    """In and out together."""

    def reaches(self, budget: "Usage") -> bool:
        return self.calls >= budget.calls or self.tokens >= budget.tokens


class UsageMeter(Protocol):
    def used_today(self) -> Usage: ...

    def reserve_call(self, budget: Usage) -> bool: ...

    def model_call(self, call: ModelCall) -> None: ...

    def error(self, source: ErrorSource) -> None: ...
