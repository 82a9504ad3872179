"""The forms with which staff ask for an action, and the requests that they turn into."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from starlette.datastructures import FormData

from shopclerk.models.errors import BadInput
from shopclerk.models.requests import MAX_UNITS, REQUEST_TYPES, Effect, Request
from shopclerk.models.shop import Address
from shopclerk.models.shop_rules import Override

_REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
_QUANTITY: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, le=MAX_UNITS)])


def kinds_about(subject: Literal["order", "account"]) -> list[str]:
    """Those that staff can start from the page of an order, or of a customer."""
    return [kind for kind, each in REQUEST_TYPES.items() if each.facts.about in (subject, "either")]


def request_in(form: FormData) -> Request:
    """The form's fields are named after the request's, apart from addresses and units."""
    fields: dict[str, Any] = {name: value for name, value in form.items() if value}
    fields["address"] = {part: form.get(part, "") for part in Address.model_fields}
    fields["variant_ids"] = chosen = list(units_in(form))
    fields["swaps"] = [
        {"from_variant_id": id_, "to_variant_id": form.get(f"swap:{id_}")} for id_ in chosen
    ]
    asked = REQUEST_TYPES.get(str(form.get("kind")))
    if asked and asked.facts.effect in (Effect.REFUND_GOODS, Effect.REPLACE_GOODS) and not chosen:
        raise BadInput("Choose at least one unit.")
    return _REQUEST.validate_python(fields)


def units_in(form: FormData) -> Iterator[str]:
    """A variant's id, once for each unit in its field `units:ID`."""
    total = 0
    for name, value in form.multi_items():
        if name.startswith("units:"):
            try:
                quantity = _QUANTITY.validate_python(value or 0)
                total = _QUANTITY.validate_python(total + quantity)
            except ValidationError:
                raise BadInput(f"Units are whole numbers, {MAX_UNITS} at most in all.") from None
            yield from [name.removeprefix("units:")] * quantity


def override_in(form: FormData) -> Override | None:
    rules, reason = form.getlist("set_aside"), str(form.get("set_aside_because", "")).strip()
    if not rules:
        return None
    if not reason:
        raise BadInput("Say why the rules are set aside. The record of actions keeps it.")
    return Override.model_validate({"rules": rules, "reason": reason})
