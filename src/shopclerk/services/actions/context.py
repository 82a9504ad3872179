"""The facts on which one request is decided."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from shopclerk.models.money import Amount
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import Customer, Order, PaymentMethod, Product
from shopclerk.models.shop_rules import Rules
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.settings import Shop


class NoCatalogueData(Exception):
    """A swap cannot be checked or priced, so staff have to take it."""


@dataclass
class RuleContext:
    """The facts for deciding a request, and a note of each rule that is checked or waived."""

    rules: Rules
    today: date
    shop: Shop
    customer: Customer | None
    email: str | None
    overridden: tuple[Rule, ...] = ()
    checked: list[Rule] = field(default_factory=list)
    waived: list[Rule] = field(default_factory=list)

    def require(self, rule: Rule, holds: bool, instead: str = "staff", **details: object) -> None:
        if not holds and not self.waives(rule):
            raise Refused(rule, instead, **details)
        if rule not in self.checked:
            self.checked.append(rule)

    def waives(self, rule: Rule) -> bool:
        if rule in self.overridden and rule not in self.waived:
            self.waived.append(rule)
        return rule in self.waived

    @property
    def methods(self) -> dict[str | None, PaymentMethod]:
        return {m.id: m for m in self.customer.payment_methods} if self.customer else {}


@dataclass(kw_only=True)
class OrderContext(RuleContext):
    """The same, for a request about an order."""

    current_order: CurrentOrder
    products: dict[str, Product]
    """By variant id, for what is on the order."""
    shop_currency: str | None

    @property
    def order(self) -> Order:
        return self.current_order.order

    @property
    def is_in_shop_currency(self) -> bool:
        """Catalogue prices and gift card balances mean nothing in another currency."""
        return self.shop_currency == self.order.currency

    def require(self, rule: Rule, holds: bool, instead: str = "staff", **details: object) -> None:
        super().require(rule, holds, instead, order=self.order.id, **details)

    def amount(self, value: Decimal) -> Amount:
        return Amount(value, self.order.currency)
