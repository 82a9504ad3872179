"""The changes that can be asked for. Each is named after the tool that asks."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from shopclerk.models.fields import Id, Line, OrderId
from shopclerk.models.masking.cards import mask_cards
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.models.personal import Kept, Personal
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Address, OrderStatus
from shopclerk.models.value import Value

MAX_UNITS = 1000
_Text = Annotated[str, StringConstraints(max_length=8000, pattern=r"^[^\x00]*$")]
Prose = Annotated[_Text, AfterValidator(mask_secrets)]
MailText = Annotated[_Text, AfterValidator(mask_cards)]
"""From staff to a customer, who may have to be sent a password."""


class Swap(Value):
    from_variant_id: Kept[Id] = Field(description="The variant that is on the order.")
    to_variant_id: Personal[Id] = Field(description="Another variant of the same product.")


class CancelOrder(Value):
    kind: Literal["cancel_order"] = "cancel_order"
    order_id: Kept[OrderId]
    reason: Personal[Prose] = ""


class RequestRefund(Value):
    kind: Literal["request_refund"] = "request_refund"
    order_id: Kept[OrderId]
    variant_ids: Kept[tuple[Id, ...]] = Field(default=(), max_length=MAX_UNITS)
    """Once for each unit. Empty means all that can be returned."""
    payment_method_id: Personal[Id | None] = None
    reason: Personal[Prose] = ""


class SwapItems(Value):
    """An exchange after delivery, or a change before it."""

    kind: Literal["exchange_items", "change_order_items"]
    order_id: Kept[OrderId]
    swaps: tuple[Swap, ...] = Field(min_length=1, max_length=MAX_UNITS)
    payment_method_id: Personal[Id | None] = None


class ChangeOrderAddress(Value):
    kind: Literal["change_order_address"] = "change_order_address"
    order_id: Kept[OrderId]
    address: Personal[Address]


class ChangeOrderPayment(Value):
    kind: Literal["change_order_payment"] = "change_order_payment"
    order_id: Kept[OrderId]
    payment_method_id: Kept[Id]


class ChangeDefaultAddress(Value):
    kind: Literal["change_default_address"] = "change_default_address"
    order_id: None = None
    address: Personal[Address]


class UpdateOrderStatus(Value):
    kind: Literal["update_order_status"] = "update_order_status"
    order_id: Kept[OrderId]
    status: OrderStatus
    tracking_number: Kept[Id | None] = None
    carrier: Kept[Line | None] = None


class SendNotification(Value):
    kind: Literal["send_notification"] = "send_notification"
    order_id: Kept[OrderId | None] = None
    subject: Personal[Line] = Field(min_length=1)
    message: Personal[MailText] = Field(min_length=1)


Request = Annotated[
    CancelOrder
    | RequestRefund
    | SwapItems
    | ChangeOrderAddress
    | ChangeOrderPayment
    | ChangeDefaultAddress
    | UpdateOrderStatus
    | SendNotification,
    Field(discriminator="kind"),
]
STAFF_REQUESTS = (UpdateOrderStatus, SendNotification)
RETURNS = ("request_refund", "exchange_items")
"""The kinds that send goods back."""


class Override(Value):
    """Rules that staff set aside for one action, and why."""

    rules: tuple[Rule, ...] = Field(min_length=1)
    reason: Personal[Prose] = Field(min_length=1)

    @field_validator("rules")
    @classmethod
    def _only_policy(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        if fixed := [rule for rule in rules if not rule.can_be_overridden]:
            raise ValueError(f"{', '.join(fixed)} cannot be overridden")
        return rules
