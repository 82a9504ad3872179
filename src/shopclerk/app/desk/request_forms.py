"""The forms with which staff ask for an action, and the requests that they turn into."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError
from starlette.datastructures import FormData

from shopclerk.models.errors import BadInput
from shopclerk.models.requests import MAX_UNITS, Override, Request
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Address

_CHANGING = (Rule.CHANGE_WHEN, Rule.LOCK_AFTER_ITEM_CHANGE)
_RETURNING = (
    Rule.RETURN_WINDOW_DAYS,
    Rule.NON_RETURNABLE,
    Rule.ONE_RETURN_PER_ORDER,
    Rule.DELIVERED_FIRST,
    Rule.REFUND_DESTINATION,
)
# Each kind of request, with the rules that can stand in its way and that staff may set aside.
WAIVABLE = {
    "cancel_order": (Rule.CANCEL_WHEN, Rule.LOCK_AFTER_ITEM_CHANGE, Rule.DISABLED_ACTIONS),
    "request_refund": (*_RETURNING, Rule.RETURN_FEE, Rule.DISABLED_ACTIONS),
    "exchange_items": (*_RETURNING, Rule.DISABLED_ACTIONS),
    "change_order_items": (*_CHANGING, Rule.REFUND_DESTINATION, Rule.DISABLED_ACTIONS),
    "change_order_address": (*_CHANGING, Rule.DISABLED_ACTIONS),
    "change_order_payment": (*_CHANGING, Rule.DISABLED_ACTIONS),
    "change_default_address": (Rule.DISABLED_ACTIONS,),
    "update_order_status": (),
    "send_notification": (),
}

_REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
_QUANTITY: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, le=MAX_UNITS)])


def request_in(form: FormData) -> Request:
    """The form's fields are named after the request's, apart from addresses and units."""
    fields: dict[str, Any] = {name: value for name, value in form.items() if value}
    fields["address"] = {part: form.get(part, "") for part in Address.model_fields}
    fields["variant_ids"] = chosen = list(units_in(form))
    fields["swaps"] = [
        {"from_variant_id": id_, "to_variant_id": form.get(f"swap:{id_}")} for id_ in chosen
    ]
    kind = form.get("kind")
    if kind in ("request_refund", "exchange_items", "change_order_items") and not chosen:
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
