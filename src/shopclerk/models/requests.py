"""The changes that can be asked for. Each is named after the tool that asks.

Other code reads a request's `facts`, and never asks which kind it is. What a kind checks and plans
is in `services/actions/kinds`.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, ClassVar, Literal, NamedTuple, get_args

from pydantic import AfterValidator, Field, GetPydanticSchema, StringConstraints
from pydantic_core.core_schema import literal_schema

from shopclerk.models.fields import Id, Line, OrderId
from shopclerk.models.intent import Intent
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


class Effect(Enum):
    """What the ledger makes of a confirmed action. Several kinds may have the same effect."""

    NONE = auto()
    """Nothing beyond the address and the movements of its plan."""
    CANCEL_ORDER = auto()
    REFUND_GOODS = auto()
    REPLACE_GOODS = auto()
    MOVE_PAYMENT = auto()
    """The money goes to another payment method, so its refunds give nothing back."""
    SET_DEFAULT_ADDRESS = auto()


@dataclass(frozen=True, kw_only=True)
class KindFacts:
    """What holds for every request of one kind. There are no defaults, so none is overlooked."""

    about: Literal["order", "account", "either"]
    intent: Intent
    effect: Effect
    staff_only: bool
    moves_money: bool
    """Two actions that do never overlap on an order, since the second is priced on the first."""
    sends_goods_back: bool
    waivable_rules: tuple[Rule, ...]
    """Those that can stand in its way, and that the desk offers to set aside."""


class StatusChange(NamedTuple):
    """A new status for an order, with the parcel that it went out in."""

    status: OrderStatus
    tracking_number: str | None
    carrier: str | None


class WrittenEmail(NamedTuple):
    subject: str
    body: str


class BaseRequest(Value):
    facts: ClassVar[KindFacts]

    @property
    def status_change(self) -> StatusChange | None:
        """How far it says that the order has got."""
        return None

    @property
    def written_email(self) -> WrittenEmail | None:
        """What the customer is sent in place of the usual news of an action."""
        return None


_CHANGE_RULES = (Rule.CHANGE_WHEN, Rule.LOCK_AFTER_ITEM_CHANGE)
_RETURN_RULES = (
    Rule.RETURN_WINDOW_DAYS,
    Rule.NON_RETURNABLE,
    Rule.ONE_RETURN_PER_ORDER,
    Rule.DELIVERED_FIRST,
    Rule.REFUND_DESTINATION,
)


class Swap(Value):
    from_variant_id: Kept[Id] = Field(description="The variant that is on the order.")
    to_variant_id: Personal[Id] = Field(description="Another variant of the same product.")


class CancelOrder(BaseRequest):
    facts = KindFacts(
        about="order",
        intent=Intent.CANCEL_ORDER,
        effect=Effect.CANCEL_ORDER,
        staff_only=False,
        moves_money=True,
        sends_goods_back=False,
        waivable_rules=(Rule.CANCEL_WHEN, Rule.LOCK_AFTER_ITEM_CHANGE, Rule.DISABLED_ACTIONS),
    )
    kind: Literal["cancel_order"] = "cancel_order"
    order_id: Kept[OrderId]
    reason: Personal[Prose] = ""


class RequestRefund(BaseRequest):
    facts = KindFacts(
        about="order",
        intent=Intent.RETURN_OR_REFUND,
        effect=Effect.REFUND_GOODS,
        staff_only=False,
        moves_money=True,
        sends_goods_back=True,
        waivable_rules=(*_RETURN_RULES, Rule.RETURN_FEE, Rule.DISABLED_ACTIONS),
    )
    kind: Literal["request_refund"] = "request_refund"
    order_id: Kept[OrderId]
    variant_ids: Kept[tuple[Id, ...]] = Field(default=(), max_length=MAX_UNITS)
    """Once for each unit. Empty means all that can be returned."""
    payment_method_id: Personal[Id | None] = None
    reason: Personal[Prose] = ""


class SwapItems(BaseRequest):
    """The fields of an exchange after delivery, and of a change before it."""

    kind: str
    order_id: Kept[OrderId]
    swaps: tuple[Swap, ...] = Field(min_length=1, max_length=MAX_UNITS)
    payment_method_id: Personal[Id | None] = None


class ExchangeItems(SwapItems):
    facts = KindFacts(
        about="order",
        intent=Intent.RETURN_OR_REFUND,
        effect=Effect.REPLACE_GOODS,
        staff_only=False,
        moves_money=True,
        sends_goods_back=True,
        waivable_rules=(*_RETURN_RULES, Rule.DISABLED_ACTIONS),
    )
    kind: Literal["exchange_items"] = "exchange_items"


class ChangeOrderItems(SwapItems):
    facts = KindFacts(
        about="order",
        intent=Intent.CHANGE_ORDER,
        effect=Effect.REPLACE_GOODS,
        staff_only=False,
        moves_money=True,
        sends_goods_back=False,
        waivable_rules=(*_CHANGE_RULES, Rule.REFUND_DESTINATION, Rule.DISABLED_ACTIONS),
    )
    kind: Literal["change_order_items"] = "change_order_items"


class ChangeOrderAddress(BaseRequest):
    facts = KindFacts(
        about="order",
        intent=Intent.CHANGE_ORDER,
        effect=Effect.NONE,
        staff_only=False,
        moves_money=False,
        sends_goods_back=False,
        waivable_rules=(*_CHANGE_RULES, Rule.DISABLED_ACTIONS),
    )
    kind: Literal["change_order_address"] = "change_order_address"
    order_id: Kept[OrderId]
    address: Personal[Address]


class ChangeOrderPayment(BaseRequest):
    facts = KindFacts(
        about="order",
        intent=Intent.CHANGE_ORDER,
        effect=Effect.MOVE_PAYMENT,
        staff_only=False,
        moves_money=True,
        sends_goods_back=False,
        waivable_rules=(*_CHANGE_RULES, Rule.DISABLED_ACTIONS),
    )
    kind: Literal["change_order_payment"] = "change_order_payment"
    order_id: Kept[OrderId]
    payment_method_id: Kept[Id]


class ChangeDefaultAddress(BaseRequest):
    facts = KindFacts(
        about="account",
        intent=Intent.CHANGE_ORDER,
        effect=Effect.SET_DEFAULT_ADDRESS,
        staff_only=False,
        moves_money=False,
        sends_goods_back=False,
        waivable_rules=(Rule.DISABLED_ACTIONS,),
    )
    kind: Literal["change_default_address"] = "change_default_address"
    order_id: None = None
    address: Personal[Address]


class UpdateOrderStatus(BaseRequest):
    facts = KindFacts(
        about="order",
        intent=Intent.CHANGE_ORDER,
        effect=Effect.NONE,
        staff_only=True,
        moves_money=False,
        sends_goods_back=False,
        waivable_rules=(),
    )
    kind: Literal["update_order_status"] = "update_order_status"
    order_id: Kept[OrderId]
    status: OrderStatus
    tracking_number: Kept[Id | None] = None
    carrier: Kept[Line | None] = None

    @property
    def status_change(self) -> StatusChange:
        return StatusChange(self.status, self.tracking_number, self.carrier)


class SendNotification(BaseRequest):
    facts = KindFacts(
        about="either",
        intent=Intent.CHANGE_ORDER,
        effect=Effect.NONE,
        staff_only=True,
        moves_money=False,
        sends_goods_back=False,
        waivable_rules=(),
    )
    kind: Literal["send_notification"] = "send_notification"
    order_id: Kept[OrderId | None] = None
    subject: Personal[Line] = Field(min_length=1)
    message: Personal[MailText] = Field(min_length=1)

    @property
    def written_email(self) -> WrittenEmail:
        return WrittenEmail(self.subject, self.message)


Request = Annotated[
    CancelOrder
    | RequestRefund
    | ExchangeItems
    | ChangeOrderItems
    | ChangeOrderAddress
    | ChangeOrderPayment
    | ChangeDefaultAddress
    | UpdateOrderStatus
    | SendNotification,
    Field(discriminator="kind"),
]
REQUEST_TYPES: dict[str, type[Request]] = {
    each.model_fields["kind"].default: each for each in get_args(get_args(Request)[0])
}
"""By kind, in the order in which the desk offers them."""

_CUSTOMER_KINDS = [kind for kind, each in REQUEST_TYPES.items() if not each.facts.staff_only]
CustomerKind = Annotated[str, GetPydanticSchema(lambda *_: literal_schema(_CUSTOMER_KINDS))]
"""The name of a kind that customers may ask for."""
