"""Exports and webhooks in the shapes that Shopify and WooCommerce document.

Each is by default the same sale: two shirts at 20.00 and a lamp at 60.00.
"""

import csv
import hmac
import json
from base64 import b64encode
from io import StringIO

SECRET = "the platform's secret"
SETTINGS = {"shopify_secret": SECRET, "woocommerce_secret": SECRET}

EXPORTED = {
    "Name": "#1001",
    "Email": "Cy@Example.com",
    "Financial Status": "paid",
    "Fulfillment Status": "unfulfilled",
    "Fulfilled at": "",
    "Currency": "USD",
    "Subtotal": "100.00",
    "Shipping": "0.00",
    "Taxes": "0.00",
    "Total": "100.00",
    "Discount Amount": "0.00",
    "Created at": "2026-03-02 10:00:00 -0500",
    "Billing Name": "Cy Young",
    "Shipping Address1": "1 Old Road",
    "Shipping Zip": "'01234",
    "Cancelled at": "",
    "Refunded Amount": "0.00",
    "Outstanding Balance": "0.00",
    "Id": "5500000000001",
    "Tax 1 Name": "",
}
LINE_COLUMNS = ("name", "sku", "quantity", "price", "discount", "taxable")
SHIRTS = ("Shirt - S", "SH-S", 2, "20.00", "0.00", "true")
LAMP = ("Lamp", "LA-W", 1, "60.00", "0.00", "true")


def shopify_export(changes=None, lines=(SHIRTS, LAMP)):
    order, text = EXPORTED | (changes or {}), StringIO()
    names = [f"Lineitem {name}" for name in LINE_COLUMNS]
    writer = csv.DictWriter(text, [*order, *names])
    writer.writeheader()
    for line in lines:
        writer.writerow(order | dict(zip(names, line, strict=True)))
        order = {name: order[name] for name in ("Name", "Email", "Created at")}
    return text.getvalue()


def shopify_order(**changes):
    return {
        "id": 5500000000001,
        "name": "#1001",
        "order_number": 1001,
        "email": "cy@example.com",
        "customer": {"id": 77, "email": "cy@example.com", "first_name": "Cy", "last_name": "Young"},
        "shipping_address": {"address1": "1 Old Road", "address2": None, "zip": "01234"},
        "billing_address": None,
        "currency": "USD",
        "financial_status": "paid",
        "fulfillment_status": None,
        "total_price": "100.00",
        "total_tax": "0.00",
        "total_discounts": "0.00",
        "line_items": [
            {"id": 1, "name": "Shirt - S", "sku": "SH-S", "quantity": 2, "price": "20.00"},
            {"id": 2, "name": "Lamp", "sku": "LA-W", "quantity": 1, "price": "60.00"},
        ],
        "fulfillments": [],
        "refunds": [],
        "created_at": "2026-03-02T10:00:00-05:00",
        "updated_at": "2026-03-02T10:00:05-05:00",
        "cancelled_at": None,
    } | changes


def fulfilment(**changes):
    return {
        "order_id": 5500000000001,
        "status": "success",
        "shipment_status": None,
        "created_at": "2026-03-03T09:00:00-05:00",
        "updated_at": "2026-03-03T09:00:00-05:00",
        "tracking_company": "UPS",
        "tracking_numbers": ["1Z999"],
    } | changes


def shopify_refund(id_, amount, *lines, currency="USD"):
    return {
        "id": id_,
        "order_id": 5500000000001,
        "refund_line_items": [{"line_item_id": line, "quantity": 1} for line in lines],
        "transactions": [
            {"kind": "refund", "status": "failure", "amount": amount, "currency": currency},
            {"kind": "refund", "status": "success", "amount": amount, "currency": currency},
        ],
    }


def woocommerce_order(**changes):
    def line(name, sku, quantity, total):
        return {"name": name, "sku": sku, "quantity": quantity, "subtotal": total, "total": total}

    return {
        "id": 730,
        "number": "730",
        "status": "processing",
        "currency": "EUR",
        "customer_id": 0,
        "billing": {"first_name": "Cy", "email": "cy@example.com", "address_1": "1 Old Road"},
        "shipping": {"address_1": ""},
        "payment_method": "stripe",
        "total": "100.00",
        "line_items": [line("Shirt - S", "SH-S", 2, "40.00"), line("Lamp", "LA-W", 1, "60.00")],
        "refunds": [],
        "meta_data": [],
        "date_created_gmt": "2026-03-02T15:00:00",
        "date_modified_gmt": "2026-03-02T15:00:05",
        "date_paid_gmt": "2026-03-02T15:00:05",
        "date_completed_gmt": None,
    } | changes


def signed(platform, payload, topic=None, delivery=None, secret=SECRET):
    """The headers and the body."""
    body = json.dumps(payload).encode()
    signature = b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
    if platform == "shopify":
        headers = {"x-shopify-hmac-sha256": signature, "x-shopify-topic": topic or "orders/updated"}
        return headers | ({"x-shopify-webhook-id": delivery} if delivery else {}), body
    headers = {"x-wc-webhook-signature": signature, "x-wc-webhook-topic": topic or "order.updated"}
    return headers | {"x-wc-webhook-delivery-id": delivery or "the same"}, body
