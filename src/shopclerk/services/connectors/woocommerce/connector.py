"""WooCommerce's webhooks about orders, in the shapes of its REST API, versions 2 and 3."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from html import unescape
from typing import Any

from pydantic import Field

from shopclerk.models.imports import ImportedOrder
from shopclerk.models.money import ZERO, total
from shopclerk.models.value import Moment
from shopclerk.services.connectors.payloads import (
    LenientEmail,
    MovementNote,
    Payload,
    Sum,
    Text,
    fragment,
    without_blanks,
)
from shopclerk.services.imports import statuses, times
from shopclerk.services.imports.totals import OrderTotals, TotalsLine

SECRET_SETTING = "woocommerce_secret"
SIGNATURE_HEADER = "x-wc-webhook-signature"
DELETES_REFUNDS = True
TOPICS = ("order.created", "order.updated", "order.restored")
TRACKING_LISTS = ("_wc_shipment_tracking_items", "_aftership_tracking_items")
TRACKING_PAIRS = {
    "_tracking_number": "_tracking_provider",
    "tracking_number": "tracking_provider",
    "_aftership_tracking_number": "_aftership_tracking_provider",
    "ywot_tracking_code": "ywot_carrier_name",
}


class _Address(Payload):
    first_name: Text = ""
    last_name: Text = ""
    email: LenientEmail = None
    line1: Text = Field(default="", alias="address_1")
    line2: Text = Field(default="", alias="address_2")
    city: Text = ""
    region: Text = Field(default="", alias="state")
    postal_code: Text = Field(default="", alias="postcode")
    country: Text = ""

    def parts(self) -> dict[str, str]:
        return self.model_dump(exclude={"first_name", "last_name", "email"}) if self.line1 else {}


class _Line(Payload):
    id: str | None = None
    name: Text = ""
    sku: str | None = None
    quantity: float = 1
    subtotal: Sum | None = None
    total: Sum = ZERO
    total_tax: Sum | None = None


class _Refund(Payload):
    id: str | None = None
    total: Sum = ZERO
    reason: MovementNote = None


class _Meta(Payload):
    key: str = ""
    value: Any = None


class _Deleted(Payload):
    id: str


class _Order(Payload):
    id: str
    number: str = ""
    status: str
    currency: str
    customer_id: str = ""
    billing: _Address = _Address()
    shipping: _Address = _Address()
    payment_method: str = ""
    line_items: tuple[_Line, ...] = ()
    fee_lines: tuple[_Line, ...] = ()
    refunds: tuple[_Refund, ...] = ()
    meta_data: tuple[_Meta, ...] = ()
    discount_total: Sum = ZERO
    shipping_total: Sum = ZERO
    shipping_tax: Sum = ZERO
    total_tax: Sum = ZERO
    total: Sum | None = None
    date_created_gmt: Moment | None = None
    date_modified_gmt: Moment | None = None
    date_paid_gmt: Moment | None = None
    date_completed_gmt: Moment | None = None
    date_created: datetime | None = None
    date_modified: datetime | None = None
    date_paid: datetime | None = None
    date_completed: datetime | None = None

    def time(self, name: str, context: statuses.ImportContext) -> datetime | None:
        local = getattr(self, f"date_{name}")
        in_zone = local and local.replace(tzinfo=local.tzinfo or context.zone)
        found: datetime | None = getattr(self, f"date_{name}_gmt") or in_zone
        return found


def is_ping(body: bytes) -> bool:
    return re.fullmatch(rb"webhook_id=\d+", body) is not None


def delivery_id(headers: Mapping[str, str], body: bytes) -> str | None:
    """Its own id is the same for all that a webhook sends in one second, so the body tells."""
    return sha256(body).hexdigest()


def is_creation(headers: Mapping[str, str]) -> bool:
    return headers.get("x-wc-webhook-topic", "").lower() == "order.created"


def read(
    headers: Mapping[str, str], body: bytes, context: statuses.ImportContext
) -> ImportedOrder | None:
    """`None` for a topic that says nothing of use, and for a draft."""
    topic = headers.get("x-wc-webhook-topic", "order.updated").lower()
    if topic == "order.deleted":
        return fragment(
            _Deleted.model_validate_json(body).id, {"status": "cancelled"}, ("currency",)
        )
    if topic not in TOPICS:
        return None
    order = _Order.model_validate_json(body)
    said = context.stage(order.status)
    if said == "draft":
        return None
    resolved, parcels = _totals(order).resolved(), list(_parcels(order, context))
    refunds = [(refund.id, abs(refund.total)) for refund in reversed(order.refunds)]
    refunded = total(amount for _, amount in refunds)
    is_paid = order.time("paid", context) or statuses.is_paid_by(said or "", order.payment_method)
    paid = resolved.total if is_paid or refunded else ZERO
    if said == "refunded" and not refunded:
        refunds = [(None, paid)]

    sent = [sent_at for _, sent_at in parcels if sent_at]
    shipped_at = max(sent, default=order.time("completed", context))
    stage = statuses.with_refunds(said or ("confirmed" if paid else "pending"), paid, refunded)
    name = f"{order.billing.first_name} {order.billing.last_name}".strip()
    address = order.shipping.parts() or order.billing.parts()
    known = {
        "id": order.number or order.id,
        "platform_id": order.id,
        "customer_id": order.customer_id.strip("0") and order.customer_id,
        "customer_name": name,
        "email": order.billing.email,
        "currency": order.currency,
        "status": context.status(stage, shipped_at or order.time("modified", context)),
        "address": address,
        "grand_total": resolved.total,
        "shipments": [shipment for shipment, _ in parcels],
        "placed_at": order.time("created", context),
        "updated_at": order.time("modified", context),
        "shipped_at": shipped_at,
        "reports_delivery": False,
    }
    # Anyone can type any billing address, so it does not become the account's own.
    buyer = {"id": order.customer_id, "name": name, "address": address}
    notes = {refund.id: refund.reason for refund in order.refunds}
    rows = [
        row | {"movement_id": notes.get(row.get("id"))} for row in statuses.payments(paid, refunds)
    ]
    fields = resolved.fields | without_blanks(known) | {"payments": rows}
    guessed = ["paid"] if said else ["paid", "status"]
    if paid and said in ("unpaid", "pending", "cancelled"):
        guessed.append("payments")  # An order is put on hold to add to it, and keeps its date paid.
    return ImportedOrder.model_validate(
        {
            "order": fields,
            "buyer": without_blanks(buyer) if known["customer_id"] else None,
            "guessed": guessed,
        }
    )


def _totals(order: _Order) -> OrderTotals:
    return OrderTotals(
        order.currency,
        lines=[_line(line) for line in order.line_items if line.quantity > 0],
        discount=order.discount_total,
        tax=order.total_tax,
        shipping=order.shipping_total,
        shipping_tax=order.shipping_tax,
        fees=total(fee.total for fee in order.fee_lines),
        fee_tax=total(fee.total_tax or ZERO for fee in order.fee_lines),
        total=order.total,
    )


def _line(line: _Line) -> TotalsLine:
    """Goods that are sold by weight or length count as one unit."""
    listed, is_whole = max(line.subtotal or ZERO, line.total), line.quantity % 1 == 0
    name = unescape(line.name)
    return TotalsLine(
        name=name if is_whole else f"{line.quantity:g} × {name}",
        quantity=int(line.quantity) if is_whole else 1,
        listed=listed,
        discount=listed - line.total,
        tax=line.total_tax,
        sku=line.sku,
        id=line.id,
    )


def _parcels(
    order: _Order, context: statuses.ImportContext
) -> Iterator[tuple[dict[str, Any], datetime | None]]:
    """Each with when it left. WooCommerce has no field for them, so plugins use its meta data."""
    meta = {entry.key: entry.value for entry in order.meta_data}
    entries = [e for name in TRACKING_LISTS if isinstance(meta.get(name), list) for e in meta[name]]
    entries += [
        {"tracking_number": meta.get(number), "tracking_provider": meta.get(carrier)}
        for number, carrier in TRACKING_PAIRS.items()
    ]
    numbered = {e.get("tracking_number"): e for e in reversed(entries) if _is_parcel(e)}
    for number, entry in reversed(numbered.items()):
        names = ("tracking_provider", "custom_tracking_provider", "slug")
        carrier = next(
            (entry[n] for n in names if entry.get(n) and isinstance(entry[n], str)), None
        )
        sent_at = None
        with suppress(ValueError):
            sent_at = times.read_time(str(entry.get("date_shipped")), None, context.zone)
        yield {"tracking_number": number, "carrier": carrier}, sent_at


def _is_parcel(entry: object) -> bool:
    number = entry.get("tracking_number") if isinstance(entry, dict) else None
    return isinstance(number, str | int) and bool(number)
