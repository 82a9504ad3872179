"""What each model call used, and on what it was spent."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol

from shopclerk.models.tally import ErrorSource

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


class UsageMeter(Protocol):
    def model_call(self, call: ModelCall) -> None: ...

    def error(self, source: ErrorSource) -> None: ...
