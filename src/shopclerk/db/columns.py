"""Column types that hand back the same values on every database."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import JSON, BindParameter, DateTime, Dialect, TypeDecorator, bindparam

T = TypeVar("T")


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class JsonText(str):
    """A value that is JSON text already."""


class Stored(TypeDecorator[T], Generic[T]):
    """A typed value, kept as JSON."""

    impl = JSON
    cache_ok = True

    def __init__(self, kind: type[T]) -> None:
        super().__init__(none_as_null=True)
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        dump = super().bind_processor(dialect)
        assert dump
        return lambda value: str(value) if isinstance(value, JsonText) else dump(value)

    def process_bind_param(self, value: T | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> T | None:
        return None if value is None else self._adapter.validate_python(value)


def many(texts: Iterable[str]) -> BindParameter[Any]:
    """For `in_`, which would look at each of a long list's values to see whether it is SQL."""
    return bindparam(None, list(texts), expanding=True)
