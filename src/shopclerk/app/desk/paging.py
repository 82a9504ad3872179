"""Long lists, a page at a time. Nothing is counted, so a list's length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Query

T = TypeVar("T")

PAGE_SIZE = 25

PageNumber = Annotated[int, Query(ge=1, le=100_000)]
Search = Annotated[str, Query(max_length=300, pattern=r"^[^\x00]*$")]


@dataclass(frozen=True)
class Paged(Generic[T]):
    """One page of a long list."""

    rows: Sequence[T]
    number: int
    has_more: bool


def paged(fetch: Callable[[int, int], Sequence[T]], number: int, size: int = PAGE_SIZE) -> Paged[T]:
    """`fetch` takes a limit and an offset."""
    rows = fetch(size + 1, (number - 1) * size)
    return Paged(rows[:size], number, len(rows) > size)
