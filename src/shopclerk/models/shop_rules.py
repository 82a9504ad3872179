"""The shop's choice of rules, as `shop.toml` sets them, and how staff set them aside."""

from decimal import Decimal
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from shopclerk.models.money import ZERO, Currency, Money
from shopclerk.models.personal import Personal
from shopclerk.models.requests import CustomerKind, Prose
from shopclerk.models.rules import Rule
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


class Rules(Value):
    model_config = ConfigDict(extra="forbid")

    applied_by: Literal["shop", "shopclerk"] = "shop"
    disabled_actions: tuple[CustomerKind, ...] = ()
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


OVERRIDABLE = frozenset({*Rules.model_fields, Rule.DELIVERED_FIRST, Rule.REFUND_DESTINATION})
"""Staff may set policy aside, but nothing that keeps the books straight."""


class Override(Value):
    """Rules that staff set aside for one action, and why."""

    rules: tuple[Rule, ...] = Field(min_length=1)
    reason: Personal[Prose] = Field(min_length=1)

    @field_validator("rules")
    @classmethod
    def _only_policy(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        if fixed := [rule for rule in rules if rule not in OVERRIDABLE]:
            raise ValueError(f"{', '.join(fixed)} cannot be overridden")
        return rules
