"""The shop's rules, as `shop.toml` sets them, and the refusals that follow from them."""

from decimal import Decimal
from enum import StrEnum
from typing import Literal

from pydantic import ConfigDict, Field

from shopclerk.models.errors import ShopclerkError
from shopclerk.models.money import ZERO, Currency, Money
from shopclerk.models.shop import OrderStatus
from shopclerk.models.value import Value

DEFAULT_APPROVAL_LIMITS = {
    currency: Decimal(limit)
    for limit, currencies in {
        60: "KWD",
        75: "BHD OMR",
        150: "JOD",
        200: "USD EUR GBP CHF",
        300: "CAD AUD NZD SGD",
        750: "AED SAR QAR ILS PLN",
        1_000: "BRL MYR RON",
        1_500: "CNY HKD DKK",
        2_000: "SEK NOK",
        3_500: "MXN ZAR",
        4_500: "CZK",
        6_500: "TWD THB",
        12_000: "PHP",
        18_000: "INR",
        30_000: "JPY",
        70_000: "HUF",
        280_000: "KRW",
        3_000_000: "IDR",
        5_000_000: "VND",
    }.items()
    for currency in currencies.split()
}
"""Round sums that are each worth about 200 US dollars."""

CustomerAction = Literal[
    "cancel_order",
    "request_refund",
    "exchange_items",
    "change_order_items",
    "change_order_address",
    "change_order_payment",
    "change_default_address",
]


class Rules(Value):
    model_config = ConfigDict(extra="forbid")

    applied_by: Literal["shop", "shopclerk"] = "shop"
    disabled_actions: tuple[CustomerAction, ...] = ()
    cancel_when: tuple[OrderStatus, ...] = (OrderStatus.PENDING, OrderStatus.CONFIRMED)
    change_when: tuple[OrderStatus, ...] = (OrderStatus.PENDING, OrderStatus.CONFIRMED)
    lock_after_item_change: bool = False
    one_return_per_order: bool = False
    return_window_days: int = Field(default=30, ge=0, le=36_500)
    transit_days: int = Field(default=5, ge=0, le=365)
    """How long after it ships an order counts as delivered, where the shop never says."""
    refund_when: Literal["received", "confirmed"] = "received"
    refund_shipping: Literal["never", "whole_order", "always"] = "whole_order"
    non_returnable: tuple[str, ...] = ()
    return_fee: dict[Currency, Money] = {}
    approval_above: dict[Currency, Money] = {}
    proposal_minutes: float = Field(default=30, gt=0, le=10_080)
    return_instructions: str | dict[str, str] = ""

    def approval_limit(self, currency: str) -> Decimal:
        """Every refund in a currency that has no limit goes to staff."""
        return (self.approval_above or DEFAULT_APPROVAL_LIMITS).get(currency, ZERO)


class Rule(StrEnum):
    """Why an action is refused or held. Each has its sentence in the message catalogues."""

    # The shop's choices, named as in shop.toml.
    DISABLED_ACTIONS = "disabled_actions"
    CANCEL_WHEN = "cancel_when"
    CHANGE_WHEN = "change_when"
    LOCK_AFTER_ITEM_CHANGE = "lock_after_item_change"
    ONE_RETURN_PER_ORDER = "one_return_per_order"
    RETURN_WINDOW_DAYS = "return_window_days"
    NON_RETURNABLE = "non_returnable"
    RETURN_FEE = "return_fee"
    APPROVAL_ABOVE = "approval_above"

    # True in every shop.
    DELIVERED_FIRST = "delivered_first"
    REFUND_DESTINATION = "refund_destination"
    DELIVERY_DATE_UNKNOWN = "delivery_date_unknown"
    PAYMENT_UNKNOWN = "payment_unknown"
    EARLIER_REFUND = "earlier_refund"
    ORDER_CLOSED = "order_closed"
    IN_PROGRESS = "in_progress"
    ITEM_NOT_HELD = "item_not_held"
    NOTHING_TO_RETURN = "nothing_to_return"
    NOTHING_PAID = "nothing_paid"
    NO_CHANGE = "no_change"
    SAME_PRODUCT = "same_product"
    OUT_OF_STOCK = "out_of_stock"
    OWN_PAYMENT_METHOD = "own_payment_method"
    GIFT_CARD_BALANCE = "gift_card_balance"
    STATUS_MOVES_MONEY = "status_moves_money"
    NO_EMAIL_ADDRESS = "no_email_address"
    ONE_AT_A_TIME = "one_at_a_time"

    @property
    def can_be_overridden(self) -> bool:
        """Staff may set policy aside, but nothing that keeps the books straight."""
        lenient = (Rule.DELIVERED_FIRST, Rule.REFUND_DESTINATION)
        return self in Rules.model_fields or self in lenient


class Refused(ShopclerkError):
    """`Wording.explain` turns the rule, and what to do instead, into the customer's sentences."""

    code = "refused"

    def __init__(self, rule: Rule, instead: str = "staff", **details: object) -> None:
        super().__init__(f"Refused by the rule {rule}.")
        self.rule = rule
        self.instead = instead
        self.details = details
