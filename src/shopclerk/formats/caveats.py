"""Tells the shop what was assumed about its file, and which features the file cannot support."""

from collections import Counter

from shopclerk.formats.stages import Context
from shopclerk.models.imports import Sale
from shopclerk.models.shop import OrderStatus

IF_ALL = {
    "no_tracking": "No tracking numbers: customers cannot track a parcel. Webhooks can bring them.",
    "no_delivery": (
        "No delivery dates: the return window counts from shipping plus {transit} days "
        "(transit_days in shop.toml)."
    ),
    "no_customer_id": "No customer ids: a customer's token must carry their verified email.",
    "no_email": "No e-mail addresses: guests cannot prove an order, and no mail is sent about one.",
    "no_items": "No items: orders can be looked up and cancelled, but not returned.",
    "no_address": "No addresses: customers are not told where an order will go.",
    "any": (
        "No catalogue: exchanges and item changes go to staff, unless a shop file gives products "
        "whose variant ids are these SKUs."
    ),
}
IF_SOME = {
    "guessed_currency": "{count} in no stated currency: {currency} is assumed (see --currency).",
    "guessed_status": "{count} with no status: taken as pending.",
    "no_owner": "{count} with neither customer id nor e-mail address: only staff can see them.",
    "undated": "{count} shipped at an unknown time: staff approve their returns.",
    "unpaid": "{count} with no payment on record: cancelling one refunds nothing.",
    "drafts": "{count} in draft: left out.",
}


def traits_of(sale: Sale) -> list[str]:
    order = sale.order
    is_dated = order.delivered_at or (order.shipped_at and not order.reports_delivery)
    is_over = order.status is OrderStatus.DELIVERED or order.may_have_arrived
    traits = {
        "any": True,
        "no_tracking": not any(shipment.tracking_number for shipment in order.shipments),
        "no_delivery": not order.reports_delivery,
        "no_customer_id": not order.customer_id,
        "no_email": not order.email,
        "no_items": not order.items,
        "no_address": not order.address,
        "no_owner": not (order.customer_id or order.email),
        "guessed_currency": "currency" in sale.guessed,
        "guessed_status": "status" in sale.guessed,
        "undated": is_over and not is_dated,
        "unpaid": not order.payments and order.status is not OrderStatus.CANCELLED,
    }
    return [trait for trait, holds in traits.items() if holds]


def caveats_of(tally: Counter[str], currency: str, context: Context) -> list[str]:
    """`tally` counts the orders that have each trait."""
    notes = [
        note.format(count=f"{tally[trait]:,} order(s)", currency=currency)
        for trait, note in IF_SOME.items()
        if tally[trait]
    ]
    return notes + [
        note.format(transit=context.transit.days)
        for trait, note in IF_ALL.items()
        if tally[trait] == tally["any"] > 0
    ]
