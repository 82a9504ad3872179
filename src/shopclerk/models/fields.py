"""The types of the shop file's fields, which take a value as a shop may write it."""

from collections.abc import Callable
from datetime import date
from operator import not_
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    WrapValidator,
)

from shopclerk.models.emails import normal_email
from shopclerk.models.value import Moment

_ONE_LINE = r"^[^\x00-\x1f]*$"


def blank_is_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _on_one_line(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _without_hash(value: Any) -> Any:
    return value.strip().removeprefix("#") if isinstance(value, str) else value


def as_keyword(value: Any) -> Any:
    """`Out for delivery` and `out-for-delivery` both mean `out_for_delivery`."""
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


def _day_or_time(value: Any, parse: Callable[[Any], Any]) -> Any:
    try:
        return parse(blank_is_none(value))
    except ValidationError:
        raise ValueError("write it like 2027-01-31, or like 2027-01-31T14:00:00Z") from None


def as_customer_id(value: Any) -> Any:
    """Platforms number a guest 0, and Shopify also writes an id as an address that ends in it."""
    if not isinstance(value, (str, int)):
        return value
    id_ = str(value).strip().removeprefix("gid://shopify/Customer/")
    return id_ if id_.strip("0") else None


def folded(number: str) -> str:
    """The form in which order and tracking numbers are compared."""
    return number.strip().removeprefix("#").casefold()


Line = Annotated[
    str, StringConstraints(max_length=300, pattern=_ONE_LINE), BeforeValidator(_on_one_line)
]
Id = Annotated[str, StringConstraints(min_length=1, max_length=128, pattern=_ONE_LINE)]
OrderId = Annotated[Id, BeforeValidator(_without_hash)]
Email = Annotated[
    str,
    StringConstraints(max_length=254, pattern=r"^[^@\s\x00<>,;]+@[^@\s\x00<>,;]+$"),
    AfterValidator(normal_email),
]
OptionalId = Annotated[Id | None, BeforeValidator(blank_is_none)]
CustomerId = Annotated[Id | None, BeforeValidator(as_customer_id)]
OptionalEmail = Annotated[Email | None, BeforeValidator(blank_is_none)]
OptionalMoment = Annotated[Moment | None, BeforeValidator(blank_is_none)]
OptionalLine = Annotated[Line, BeforeValidator(lambda value: "" if value is None else value)]
Arrival = Annotated[date | Moment | None, WrapValidator(_day_or_time)]
AsOf = Annotated[
    Moment | None,
    Field(
        exclude_if=lambda moment: moment is None,
        description="When the shop last sent this. Given only if that is long ago.",
    ),
]
AddressPart = Annotated[OptionalLine, Field(exclude_if=not_)]
