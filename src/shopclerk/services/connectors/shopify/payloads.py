"""The parts of Shopify's orders, fulfilments and refunds that are read."""

from collections.abc import Callable
from decimal import Decimal
from operator import attrgetter
from typing import Any

from pydantic import Field

from shopclerk.models.money import ZERO, total
from shopclerk.models.value import Moment
from shopclerk.services.connectors.payloads import LenientEmail, MovementNote, Payload, Sum, Text


class _Address(Payload):
    name: Text = ""
    line1: Text = Field(default="", alias="address1")
    line2: Text = Field(default="", alias="address2")
    city: Text = ""
    province: Text = ""
    province_code: Text = ""
    postal_code: Text = Field(default="", alias="zip")
    country: Text = ""
    country_code: Text = ""

    def parts(self) -> dict[str, str]:
        """With codes, as Shopify's export has them."""
        region, country = self.province_code or self.province, self.country_code or self.country
        parts = self.model_dump(include={"line1", "line2", "city", "postal_code"})
        return parts | {"region": region, "country": country} if self.line1 else {}


class _Customer(Payload):
    id: str = ""
    email: LenientEmail = None
    first_name: Text = ""
    last_name: Text = ""


class _Share(Payload):
    """A tax or a discount on one line."""

    price: Sum = ZERO
    amount: Sum = ZERO


class _Charge(Payload):
    price: Sum = ZERO
    tax_lines: tuple[_Share, ...] = ()
    discount_allocations: tuple[_Share, ...] = ()
    total_discount: Sum = ZERO

    @property
    def tax(self) -> Decimal:
        return total(share.price for share in self.tax_lines)

    @property
    def discount(self) -> Decimal:
        return total(share.amount for share in self.discount_allocations) or self.total_discount


class _Line(_Charge):
    id: str | None = None
    name: Text = ""
    title: Text = ""
    sku: str | None = None
    quantity: int = 1


class ShopifyFulfilment(Payload):
    order_id: str = ""
    status: str = "success"
    shipment_status: str = ""
    created_at: Moment | None = None
    updated_at: Moment | None = None
    tracking_company: Text | None = None
    tracking_number: str | None = None
    tracking_numbers: tuple[str, ...] = ()
    line_items: tuple[_Line, ...] = ()

    @property
    def is_off(self) -> bool:
        return self.status in ("cancelled", "error", "failure")

    @property
    def shipments(self) -> list[dict[str, Any]]:
        numbers = filter(None, self.tracking_numbers or [self.tracking_number])
        return [{"tracking_number": each, "carrier": self.tracking_company} for each in numbers]


class ShopifyTransaction(Payload):
    kind: str = "refund"
    status: str = "success"
    amount: Sum
    currency: str | None = None


class _RefundedLine(Payload):
    line_item_id: str | None = None
    line_item: _Line = _Line()
    quantity: int = 0

    def named(self) -> dict[str, Any]:
        line = self.line_item
        names = {"id": self.line_item_id or line.id, "variant_id": line.sku}
        return names | {"name": line.name or line.title, "quantity": self.quantity}


class ShopifyRefund(Payload):
    id: str | None = None
    order_id: str = ""
    note: MovementNote = None
    created_at: Moment | None = None
    transactions: tuple[ShopifyTransaction, ...] = ()
    refund_line_items: tuple[_RefundedLine, ...] = ()

    def row(self, worth: Callable[[ShopifyTransaction], Decimal]) -> dict[str, Any]:
        """A try that failed counts once, and not at all if another of its amount went through."""
        tries = [each for each in self.transactions if each.kind == "refund"]
        live = [each for each in tries if each.status in ("success", "pending")]
        failed = {worth(each) for each in tries} - {worth(each) for each in live}
        return {
            "kind": "refund",
            "id": self.id,
            "amount": total(map(worth, live)),
            "amount_failed": total(failed),
            "is_pending": any(each.status == "pending" for each in live),
            "movement_id": self.note,
            "refunded_items": [
                line.named() for line in self.refund_line_items if line.quantity > 0
            ],
        }

    @property
    def has_failed(self) -> bool:
        row = self.row(attrgetter("amount"))
        return bool(row["amount_failed"] and not row["amount"])


class _Money(Payload):
    amount: Sum = ZERO


class _MoneySet(Payload):
    shop_money: _Money = _Money()
    presentment_money: _Money = _Money()


class ShopifyOrder(Payload):
    id: str
    test: bool = False
    name: str = ""
    order_number: str = ""
    email: LenientEmail = None
    contact_email: LenientEmail = None
    customer: _Customer = _Customer()
    shipping_address: _Address = _Address()
    billing_address: _Address = _Address()
    currency: str
    financial_status: str = ""
    fulfillment_status: str = ""
    line_items: tuple[_Line, ...] = ()
    shipping_lines: tuple[_Charge, ...] = ()
    total_shipping_price_set: _MoneySet = _MoneySet()
    total_discounts: Sum = ZERO
    total_tax: Sum = ZERO
    total_price: Sum | None = None
    total_price_set: _MoneySet = _MoneySet()
    current_total_price: Sum | None = None
    total_outstanding: Sum | None = None
    fulfillments: tuple[ShopifyFulfilment, ...] = ()
    refunds: tuple[ShopifyRefund, ...] = ()
    created_at: Moment | None = None
    updated_at: Moment | None = None
    cancelled_at: Moment | None = None
