"""How a stored model says which of its fields are personal, and the erasure that follows it.

    class Customer(Record):
        id: Kept[Id]
        name: Personal[Line] = ""

A field that holds other models needs no mark, since their own fields have one. A test fails for
stored text that has neither.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any, TypeVar

from pydantic.fields import FieldInfo

from shopclerk.models.value import ERASED, Value


class PrivacyMark(Enum):
    PERSONAL = "personal"
    KEPT = "kept"


T = TypeVar("T")
V = TypeVar("V", bound=Value)

Personal = Annotated[T, PrivacyMark.PERSONAL]
"""It may describe a customer, or somebody typed it freely. Erasure removes it."""
Kept = Annotated[T, PrivacyMark.KEPT]
"""Part of the money records, such as an id, a currency or a product's name. Erasure leaves it."""


@dataclass(frozen=True)
class Eraser:
    """Copies a value without its personal fields."""

    pseudonyms: Mapping[str, str] = field(default_factory=dict)
    """What replaces a kept text that is personal after all, such as an address used as an id."""
    spared: Collection[str] = ()
    """Typed texts that have turned out to be the shop's own ids."""

    def erased(self, value: V) -> V:
        """A field that loses nothing stays unset, so a partial record says no more than before."""
        fields = type(value).model_fields
        after = {name: self._field(fields[name], each) for name, each in value}
        return value.but(
            **{name: new for name, new in after.items() if new != getattr(value, name)}
        )

    def _field(self, declared: FieldInfo, value: Any) -> Any:
        if PrivacyMark.PERSONAL not in declared.metadata:
            return self._within(value)
        if isinstance(value, str) and value in self.spared:
            return value
        return _placeholder(value) if declared.is_required() else declared.get_default()

    def _within(self, value: Any) -> Any:
        match value:
            case Value():
                return self.erased(value)
            case tuple() | list():
                return type(value)(map(self._within, value))
            case dict():
                return {key: self._within(each) for key, each in value.items()}
            case str():
                return self.pseudonyms.get(value, value)
            case _:
                return value


def _placeholder(value: Any) -> Any:
    """What stands in a field that cannot be left out."""
    if not isinstance(value, Value):
        return value and ERASED
    required = (name for name, each in type(value).model_fields.items() if each.is_required())
    return type(value)(**{name: _placeholder(getattr(value, name)) for name in required})
