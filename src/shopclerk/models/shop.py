"""Customers, products and orders, in the shapes of the shop file."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from enum import StrEnum
from functools import cache, lru_cache, partial
from hashlib import sha256
from operator import eq
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    model_validator,
)

from shopclerk.models.fields import (
    AddressPart,
    Arrival,
    AsOf,
    CustomerId,
    Id,
    Line,
    OptionalEmail,
    OptionalId,
    OptionalLine,
    OptionalMoment,
    OrderId,
    as_keyword,
    blank_is_none,
)
from shopclerk.models.money import ZERO, Currency, Money, total
from shopclerk.models.personal import Kept, Personal
from shopclerk.models.value import Moment, Value
from shopclerk.text.characters import HAS_HAN

SUMMED = "running-total"
"""The id of a refund that is known only by how much an order's total of refunds has grown."""


def _if_a_web_address(url: object) -> str | None:
    """Any other link is left out, since it is no reason to refuse an order."""
    return url if isinstance(url, str) and re.fullmatch(r"https?://[!-~]{1,2000}", url) else None


WebAddress = Annotated[str | None, BeforeValidator(_if_a_web_address)]
Description = Annotated[str, BeforeValidator(lambda text: text or ""), Field(max_length=20_000)]


def _unless_set(default: Any, description: str) -> Any:
    """A field that few records need, and that the others are written without."""
    return Field(default, exclude_if=partial(eq, default), description=description)


@cache
def _fields_of(model: type[Value]) -> frozenset[str]:
    return frozenset(model.model_fields)


@lru_cache(maxsize=1024)
def _spelt_like(name: str, fields: frozenset[str]) -> list[str]:
    return get_close_matches(name.lower(), fields, n=1, cutoff=0.9)


class ShopRecord(Value):
    """Shops send fields of their own, which are ignored, but a misspelt one must not be."""

    @model_validator(mode="before")
    @classmethod
    def _no_near_misses(cls, record: Any) -> Any:
        fields = _fields_of(cls)
        if isinstance(record, dict) and not fields.issuperset(record):
            for name in record.keys() - fields:
                for meant in _spelt_like(str(name), fields.difference(record)):
                    raise ValueError(f"{name} is not a field; did you mean {meant}?")
        return record


class Address(Value):
    line1: Line = Field(min_length=1, description="Street and number.")
    line2: AddressPart = ""
    city: AddressPart = ""
    region: AddressPart = ""
    postal_code: AddressPart = ""
    country: AddressPart = ""

    def __str__(self) -> str:
        """On one line, in the order that is usual where such an address is."""
        if HAS_HAN.match(self.line1):
            street = f"{self.region}{self.city}{self.line1}"
            return " ".join(filter(None, [self.country, street, self.line2, self.postal_code]))
        if self.region:
            area = [self.city, f"{self.region} {self.postal_code}"]
        elif self.postal_code.isdigit():
            area = [f"{self.postal_code} {self.city}"]
        else:
            area = [f"{self.city} {self.postal_code}"]
        parts = (part.strip() for part in (self.line1, self.line2, *area, self.country))
        return ", ".join(filter(None, parts))


class PaymentMethod(Value):
    id: Kept[Id]
    kind: Kept[Annotated[Id, BeforeValidator(as_keyword)]] = Field(
        examples=["credit_card", "gift_card"]
    )
    balance: Money | None = Field(default=None, description="What is left on a gift card.")

    @property
    def is_gift_card(self) -> bool:
        return self.kind == "gift_card"


class Customer(ShopRecord):
    id: Kept[Id]
    name: Personal[OptionalLine] = ""
    email: Personal[OptionalEmail] = None
    address: Personal[Address | None] = None
    payment_methods: tuple[PaymentMethod, ...] = ()

    @property
    def balances(self) -> dict[str, Decimal]:
        return {m.id: m.balance for m in self.payment_methods if m.balance is not None}


class Variant(Value):
    id: Kept[Id]
    options: Kept[dict[str, Line]] = {}
    price: Money
    available: bool = True

    def __str__(self) -> str:
        """A value such as "42" or "yes" says nothing without its option's name."""
        described = (
            f"{name} {value}" if value.isdigit() or value in ("yes", "no", "none") else value
            for name, value in self.options.items()
        )
        return ", ".join(described) or self.id


class Product(Value):
    id: Id
    name: Line
    description: Description = _unless_set("", "What the shop says of it, in plain text.")
    variants: tuple[Variant, ...] = ()

    def variant(self, variant_id: str) -> Variant | None:
        return next((variant for variant in self.variants if variant.id == variant_id), None)


class OrderStatus(StrEnum):
    PENDING = "pending"
    CONFIRMED = "confirmed"
    SHIPPED = "shipped"
    OUT_FOR_DELIVERY = "out_for_delivery"
    DELIVERED = "delivered"
    CANCELLED = "cancelled"
    RETURN_REQUESTED = "return_requested"
    EXCHANGE_REQUESTED = "exchange_requested"
    REFUNDED = "refunded"

    @classmethod
    def _missing_(cls, value: object) -> "OrderStatus | None":
        keyword = as_keyword(value)
        keyword = "cancelled" if keyword == "canceled" else keyword
        return next((status for status in cls if status == keyword), None)


class Item(ShopRecord):
    id: Kept[OptionalId] = None
    variant_id: Kept[Id]
    name: Kept[Line]
    quantity: int = Field(default=1, ge=1, le=100_000)
    price: Money = Field(description="Of one unit, before the order's discount and tax.")
    line_paid: Money | None = _unless_set(None, "For all its units, after discounts and with tax.")
    refunded_units: NonNegativeInt = _unless_set(0, "How many the shop has refunded itself.")

    @model_validator(mode="before")
    @classmethod
    def _name_the_variant(cls, item: Any) -> Any:
        """An item outside the catalogue gets a variant id that is the same on every import."""
        if isinstance(item, dict) and not blank_is_none(item.get("variant_id")):
            price = str(item.get("price")).strip()
            price = price.rstrip("0").rstrip(".") if "." in price else price
            digest = sha256(f"{item.get('name')}@{price}".encode(errors="replace")).hexdigest()
            return item | {"variant_id": f"item-{digest[:10]}"}
        return item


class RefundedItem(Value):
    """Units that a refund is for. Any one of `id`, `variant_id` and `name` says which."""

    id: Kept[OptionalId] = _unless_set(None, "The id of the order's item.")
    variant_id: Kept[OptionalId] = None
    name: Kept[OptionalLine] = _unless_set("", "The item's name.")
    quantity: int = Field(default=1, ge=1, le=100_000)


class Payment(ShopRecord):
    id: Kept[OptionalId] = None
    kind: Annotated[Literal["payment", "refund"], BeforeValidator(as_keyword)]
    amount: Money
    method_id: Kept[OptionalId] = None
    movement_id: Kept[OptionalId] = _unless_set(None, "The movement that this carries out.")
    refunded_items: tuple[RefundedItem, ...] = _unless_set((), "What a refund is for.")
    is_pending: bool = _unless_set(False, "The payment provider has yet to complete the refund.")
    amount_failed: Money = _unless_set(ZERO, "What did not go through. It is no part of `amount`.")

    @model_validator(mode="before")
    @classmethod
    def _read_the_status(cls, row: Any) -> Any:
        """A shop file may call a row `pending` or `failed`. A pending payment is not paid."""
        status = as_keyword(row.get("status")) if isinstance(row, dict) else None
        if status == "pending" and as_keyword(row.get("kind")) == "refund":
            return row | {"is_pending": True}
        if status in ("pending", "failed") and "amount" in row:
            return row | {"amount": 0, "amount_failed": row["amount"]}
        return row

    @property
    def net(self) -> Decimal:
        return self.amount if self.kind == "payment" else -self.amount

    @property
    def is_anonymous(self) -> bool:
        """Nothing but its amount tells it from another."""
        return self.id in (None, SUMMED)


def sum_of(payments: Iterable[Payment], kind: str) -> Decimal:
    return total(payment.amount for payment in payments if payment.kind == kind)


def rows_of(payments: Iterable[Payment], kind: str) -> list[Payment]:
    return [payment for payment in payments if payment.kind == kind]


class Checkpoint(Value):
    time: Moment
    location: OptionalLine = ""
    description: OptionalLine = ""


class ShippedItem(Value):
    """Units that travel in a parcel."""

    variant_id: Kept[Id]
    quantity: int = Field(default=1, ge=1, le=100_000)


class Shipment(Value):
    tracking_number: Kept[OptionalId] = None
    carrier: Kept[Line | None] = None
    tracking_url: Personal[WebAddress] = _unless_set(None, "Where to follow the parcel.")
    items: tuple[ShippedItem, ...] = _unless_set((), "With none, it holds the whole order.")
    estimated_delivery: Arrival = None
    checkpoints: Personal[tuple[Checkpoint, ...]] = ()


class Order(ShopRecord):
    id: Kept[OrderId]
    platform_id: Kept[OptionalId] = None
    shown_number: Kept[OrderId | None] = _unless_set(None, "What the customer sees, if not the id.")
    customer_id: Kept[CustomerId] = None
    customer_name: Personal[OptionalLine] = _unless_set(
        "", "For a buyer who has no customer record."
    )
    email: Personal[OptionalEmail] = None
    currency: Kept[Currency]
    status: OrderStatus
    address: Personal[Address | None] = None
    items: tuple[Item, ...] = ()
    discount: Money = ZERO
    tax: Money = ZERO
    shipping: Money = ZERO
    tax_on_shipping: Money = _unless_set(ZERO, "The part of the tax that was added to shipping.")
    fees: Money = _unless_set(ZERO, "Gift wrapping, duties and the like, with their tax.")
    has_prices: bool = _unless_set(True, "False if the items' prices are unknown, and not 0.")
    knows_payments: bool = _unless_set(True, "False if what was paid is unknown, and not 0.")
    grand_total: Money | None = _unless_set(None, "What the order came to, paid or not.")
    payments: tuple[Payment, ...] = ()
    shipments: tuple[Shipment, ...] = ()
    placed_at: OptionalMoment = None
    updated_at: OptionalMoment = None
    shipped_at: OptionalMoment = None
    delivered_at: OptionalMoment = None
    reports_delivery: bool = _unless_set(True, "False if the shop never says when it arrived.")

    @property
    def subtotal(self) -> Decimal:
        return total(item.price * item.quantity for item in self.items)

    @property
    def shipping_charge(self) -> Decimal:
        return self.shipping + self.tax_on_shipping

    @property
    def may_have_arrived(self) -> bool:
        """It has shipped, and no word of its delivery will ever come."""
        return self.status is OrderStatus.SHIPPED and not self.reports_delivery

    @property
    def unsent_items(self) -> list[Item]:
        """What is in none of its parcels, if every parcel says what it holds."""
        if not all(shipment.items for shipment in self.shipments):
            return []
        sent: Counter[str] = Counter()
        for shipped in (each for shipment in self.shipments for each in shipment.items):
            sent[shipped.variant_id] += shipped.quantity
        unsent = []
        for item in self.items if sent else ():
            taken = min(sent[item.variant_id], item.quantity)
            sent[item.variant_id] -= taken
            if left := max(item.quantity - taken - item.refunded_units, 0):
                unsent.append(item.but(quantity=left))
        return unsent

    @property
    def net_paid(self) -> Decimal:
        return total(payment.net for payment in self.payments)

    @property
    def pending_refunds(self) -> Decimal:
        return total(payment.amount for payment in self.payments if payment.is_pending)

    @property
    def overpaid(self) -> Decimal:
        """How much more was charged than the order comes to, as after an item is taken off."""
        due = self.grand_total
        if due is None:
            due = self.subtotal - self.discount + self.tax + self.shipping + self.fees
        is_known = self.grand_total is not None or (self.items and self.has_prices)
        return max(sum_of(self.payments, "payment") - due, ZERO) if is_known else ZERO

    def units_named_by(self, refund: Payment) -> Counter[str]:
        """By variant id. Sources know an item by different things, so each is tried in turn."""
        named: Counter[str] = Counter()
        for line in refund.refunded_items:
            for key in ("id", "variant_id", "name"):
                wanted = getattr(line, key)
                found = {i.variant_id for i in self.items if wanted and getattr(i, key) == wanted}
                if len(found) == 1:
                    named[found.pop()] += line.quantity
                    break
        return named


class Parcel(Shipment):
    order_id: str
    order_status: OrderStatus
    as_of: AsOf = None


class ShopFile(Value):
    model_config = ConfigDict(extra="forbid")

    customers: tuple[Customer, ...] = ()
    products: tuple[Product, ...] = ()
    orders: tuple[Order, ...] = ()

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        ids = {
            "customer": [customer.id for customer in self.customers],
            "product": [product.id for product in self.products],
            "variant": [variant.id for product in self.products for variant in product.variants],
            "order": [order.id for order in self.orders],
        }
        for kind, found in ids.items():
            for repeated, count in Counter(found).most_common(1):
                if count > 1:
                    raise ValueError(f"{kind} {repeated} appears {count} times")
        return self
