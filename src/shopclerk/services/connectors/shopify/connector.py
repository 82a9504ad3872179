"""Shopify's webhooks about orders, fulfilments and refunds, in its REST Admin API's shapes."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from operator import attrgetter
from typing import Any

from shopclerk.models.imports import ImportedOrder
from shopclerk.models.money import ZERO, rounded, total
from shopclerk.services.connectors.payloads import fragment, without_blanks
from shopclerk.services.connectors.shopify.payloads import (
    ShopifyFulfilment,
    ShopifyOrder,
    ShopifyRefund,
    ShopifyTransaction,
)
from shopclerk.services.imports import statuses
from shopclerk.services.imports.totals import OrderTotals, TotalsLine

SECRET_SETTING = "shopify_secret"
SIGNATURE_HEADER = "x-shopify-hmac-sha256"
DELETES_REFUNDS = False
ORDER_EVENTS = ("create", "updated", "paid", "cancelled", "fulfilled", "partially_fulfilled")
PAID = ("paid", "partially_paid", "partially_refunded", "refunded")


def is_ping(body: bytes) -> bool:
    return False


def delivery_id(headers: Mapping[str, str], body: bytes) -> str | None:
    """A retry keeps its ids. One event can be sent under several topics."""
    ids = [headers.get(f"x-shopify-{name}", "") for name in ("webhook-id", "event-id")]
    return ":".join([headers.get("x-shopify-topic", ""), *ids]) if any(ids) else None


def is_creation(headers: Mapping[str, str]) -> bool:
    return headers.get("x-shopify-topic", "").lower() == "orders/create"


def read(
    headers: Mapping[str, str], body: bytes, context: statuses.ImportContext
) -> ImportedOrder | None:
    """`None` for a topic that says nothing of use, and for a test order."""
    subject, _, event = headers.get("x-shopify-topic", "orders/updated").lower().partition("/")
    if subject == "orders" and event in ORDER_EVENTS:
        order = ShopifyOrder.model_validate_json(body)
        return None if order.test else _imported_order(order)
    if subject == "fulfillments":
        fulfilment = ShopifyFulfilment.model_validate_json(body)
        if fulfilment.is_off:
            return None
        lines = (line for line in fulfilment.line_items if line.quantity > 0)
        items = [{"name": each.name, "quantity": each.quantity, "price": 0} for each in lines]
        fields = _progress([fulfilment], is_whole=True) | {"items": items}
        return fragment(fulfilment.order_id, fields, guessed=("currency", "items"))
    if subject == "refunds":
        return _refund(ShopifyRefund.model_validate_json(body))
    return None


def _refund(refund: ShopifyRefund) -> ImportedOrder | None:
    row = refund.row(attrgetter("amount"))
    if not _moves_money(row):
        return None
    currency = next((each.currency for each in refund.transactions), None)
    fields = {"payments": [row], "currency": currency, "updated_at": refund.created_at}
    guessed = ("status", "refunds", "updated_at", *(() if currency else ("currency",)))
    return fragment(refund.order_id, without_blanks(fields), guessed)


def _moves_money(row: dict[str, Any]) -> bool:
    return bool(row["amount"] or row["amount_failed"])


def _imported_order(order: ShopifyOrder) -> ImportedOrder:
    resolved = _totals(order).resolved()
    refunds = list(filter(_moves_money, (r.row(partial(_worth, order)) for r in order.refunds)))
    refunded = total(row["amount"] for row in refunds)
    total_now = _total_now(order, resolved.total, refunded)
    paid = max(_paid(order, resolved.total, total_now, refunded), refunded)
    if order.financial_status == "refunded" and not refunds:
        refunds, refunded = statuses.refund_rows([(None, paid)]), paid
    refunded -= total(row["amount"] for row in refunds if row.get("is_pending"))

    sent = [each for each in order.fulfillments if not each.is_off]
    progress = _progress(sent, is_whole=order.fulfillment_status != "partial") if sent else {}
    if order.fulfillments and not sent:
        progress = {"shipments": [], "shipped_at": None}
    stage = statuses.furthest(
        progress.get("status"),
        "confirmed" if order.financial_status in PAID else None,
        "shipped" if order.fulfillment_status in ("fulfilled", "partial") else None,
        "cancelled" if order.cancelled_at else None,
    )
    customer, address = order.customer, order.shipping_address.parts()
    name = f"{customer.first_name} {customer.last_name}".strip() or order.billing_address.name
    buyer = {"id": customer.id, "name": name, "email": customer.email, "address": address}
    known = {
        "id": order.name or order.order_number or order.id,
        "platform_id": order.id,
        "customer_id": customer.id,
        "customer_name": order.billing_address.name or name,
        "email": order.email or order.contact_email or customer.email,
        "currency": order.currency,
        "status": statuses.with_refunds(stage, paid, refunded),
        "address": address or order.billing_address.parts(),
        "grand_total": total_now,
        "placed_at": order.created_at,
        "updated_at": order.updated_at,
        "reports_delivery": False,
    }
    fields = resolved.fields | progress | without_blanks(known)
    if order.financial_status in PAID and resolved.total and not paid:
        fields["knows_payments"] = False  # It was paid elsewhere, or nobody says how much of it.
    else:
        fields["payments"] = [*statuses.payments(paid, []), *refunds]
    return ImportedOrder.model_validate(
        {
            "order": fields,
            "buyer": without_blanks(buyer) if customer.id.strip("0") else None,
        }
    )


def _totals(order: ShopifyOrder) -> OrderTotals:
    refunded_units: Counter[str | None] = Counter()
    current = (refund for refund in order.refunds if not refund.has_failed)
    for line in (line for refund in current for line in refund.refund_line_items):
        refunded_units[line.line_item_id] += line.quantity
    shipping = total(each.price for each in order.shipping_lines)
    off_shipping = total(each.discount for each in order.shipping_lines)
    return OrderTotals(
        order.currency,
        lines=[
            TotalsLine(
                name=line.name or line.title,
                quantity=line.quantity,
                listed=line.price * line.quantity,
                discount=line.discount,
                tax=line.tax,
                sku=line.sku,
                id=line.id,
                refunded_units=refunded_units[line.id] if line.id else 0,
            )
            for line in order.line_items
            if line.quantity > 0
        ],
        discount=max(order.total_discounts - off_shipping, ZERO),
        tax=order.total_tax,
        shipping=max(
            (shipping or order.total_shipping_price_set.shop_money.amount) - off_shipping, ZERO
        ),
        shipping_tax=total(each.tax for each in order.shipping_lines),
        total=order.total_price,
    )


def _total_now(order: ShopifyOrder, first_total: Decimal, refunded: Decimal) -> Decimal:
    """Taking an item off an order shows as a refund of no money, and leaves its first total."""
    was_cut = any(each.refund_line_items and not each.transactions for each in order.refunds)
    if was_cut and not refunded and order.current_total_price is not None:
        return min(first_total, order.current_total_price)
    return first_total


def _paid(order: ShopifyOrder, charged: Decimal, total_now: Decimal, refunded: Decimal) -> Decimal:
    """An order can be called paid and have a balance, as after an item is added to it."""
    if order.financial_status not in PAID:
        return ZERO
    balance = order.total_outstanding
    if order.financial_status == "partially_paid" and balance is None:
        return ZERO
    if balance is not None and balance >= 0:
        charged = total_now or charged  # What was taken off before the payment was never paid for.
    if not balance or balance <= statuses.ROUNDING or balance == refunded:
        return charged
    return max(charged - balance, ZERO)


def _worth(order: ShopifyOrder, transaction: ShopifyTransaction) -> Decimal:
    """A payout is in the customer's currency, and everything else in the shop's."""
    whole = order.total_price_set
    ours, theirs = whole.shop_money.amount, whole.presentment_money.amount
    if theirs and transaction.currency not in (None, order.currency):
        return rounded(transaction.amount * ours / theirs, order.currency)
    return transaction.amount


def _progress(sent: list[ShopifyFulfilment], *, is_whole: bool) -> dict[str, Any]:
    """An order in several parcels has got as far as its last one."""
    states = {each.shipment_status for each in sent}
    fields = {
        "status": "shipped",
        "shipments": [shipment for each in sent for shipment in each.shipments],
        "shipped_at": max(filter(None, (each.created_at for each in sent)), default=None),
    }
    if is_whole and states == {"delivered"}:
        last = max(filter(None, (each.updated_at for each in sent)), default=None)
        fields |= {"status": "delivered", "delivered_at": last}
    elif is_whole and states <= {"delivered", "out_for_delivery"}:
        fields["status"] = "out_for_delivery"
    return without_blanks(fields)
