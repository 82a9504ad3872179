"""Tells the shop what was assumed about its file, and which features the file cannot support."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from shopclerk.models.imports import ImportedOrder
from shopclerk.models.shop import OrderStatus
from shopclerk.services.imports.statuses import ImportContext

MAX_EXAMPLES = 3
_ONCE = "with the same {} on each row and no total that explains it: it counts once."
_BY_ITEM = " If it is each item's own, set --column 'HEADING=line_{}'."
ASSUMPTIONS = {
    "currency": "in no stated currency: {currency} is assumed (see --currency).",
    "status": "with no status: taken as pending, unless one is stored.",
    "number_with_points": "with a point in the number: it is kept, though it may mark thousands.",
    "paid_by_status": "with no word on payment: taken as paid in full, going by the status.",
    "marked_paid": (
        "marked as paid, with the whole total outstanding and no date or method of payment: "
        "taken as paid outside the shop's checkout."
    ),
    "paid_is_net": "with a refund: the amount paid is taken as what is left after it.",
    "line_refunded": "with an item cancelled or refunded: its price counts as paid back.",
    "no_total": "with no total: it is worked out from the items, discount, tax and shipping.",
    "total_of_goods": "whose total covers only the items: shipping and other charges are added.",
    "total_above_price": "with a row whose total is above its price: the total is taken.",
    "total_once": "with no prices and the same total on each row: it counts once.",
    "tax_on_top": "with tax and no total: the tax is added to the prices.",
    "tax_rate": "with a rate of tax and no total: the prices are taken to include it.",
    "no_quantity": "with an empty quantity and no total: it counts as 1.",
    "scientific": "with an amount such as 1.2E+02: check that no spreadsheet has rounded it.",
    "summed": "with the same amount on each row: it is added up, as other orders' are.",
    "shipping_once": _ONCE.format("shipping") + _BY_ITEM.format("shipping"),
    "discount_once": _ONCE.format("discount") + _BY_ITEM.format("discount"),
    "tax_once": _ONCE.format("tax") + _BY_ITEM.format("tax"),
    "fees_once": _ONCE.format("fee"),
    "shipping_tax_once": _ONCE.format("tax on shipping"),
    "fee_tax_once": _ONCE.format("tax on fees"),
    "paid_once": _ONCE.format("amount paid"),
    "refunded_once": "with the same refund on each row: it counts once.",
}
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
    "no_owner": "{count} with neither customer id nor e-mail address: only staff can see them.",
    "undated": "{count} shipped at an unknown time: staff approve their returns.",
    "no_prices": "{count} with no amounts: their prices are unknown.",
    "no_payments": "{count} that do not say what was paid: staff decide their refunds.",
    "unpaid": "{count} not paid yet: cancelling one refunds nothing.",
    "drafts": "{count} in draft: left out.",
}


class ImportNotes:
    """Counts the orders that each assumption and each limit applies to."""

    def __init__(self) -> None:
        self._traits: Counter[str] = Counter()
        self._assumed: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def add(self, imported: ImportedOrder, assumed: Iterable[str]) -> None:
        if not imported.is_fragment:
            self._traits.update(_traits_of(imported))
            assumed = [
                *assumed,
                *(name for name in ("currency", "status") if name in imported.guessed),
            ]
        for name in assumed:
            self._assumed[name] += 1
            if self._assumed[name] <= MAX_EXAMPLES:
                self._examples[name].append(imported.order.id)

    def assumptions(self, currency: str) -> list[str]:
        return [
            f"{self._orders(name)} {text.format(currency=currency)}"
            for name, text in ASSUMPTIONS.items()
            if self._assumed[name]
        ]

    def limits(self, drafts: int, context: ImportContext) -> list[str]:
        tally = self._traits + Counter(drafts=drafts)
        notes = [
            note.format(count=f"{tally[trait]:,} order(s)")
            for trait, note in IF_SOME.items()
            if tally[trait]
        ]
        return notes + [
            note.format(transit=context.transit.days)
            for trait, note in IF_ALL.items()
            if tally[trait] == tally["any"] > 0
        ]

    def _orders(self, assumption: str) -> str:
        count, examples = self._assumed[assumption], ", ".join(self._examples[assumption])
        if count > MAX_EXAMPLES:
            return f"{count:,} orders, such as {examples},"
        return f"Order {examples}," if count == 1 else f"Orders {examples},"


def _traits_of(imported: ImportedOrder) -> list[str]:
    order = imported.order
    is_dated = order.delivered_at or (order.shipped_at and not order.reports_delivery)
    is_over = order.status is OrderStatus.DELIVERED or order.may_have_arrived
    is_open = order.status not in (OrderStatus.CANCELLED, OrderStatus.REFUNDED)
    traits = {
        "any": True,
        "no_tracking": not any(shipment.tracking_number for shipment in order.shipments),
        "no_delivery": not order.reports_delivery,
        "no_customer_id": not order.customer_id,
        "no_email": not order.email,
        "no_items": not order.items,
        "no_address": not order.address,
        "no_owner": not (order.customer_id or order.email),
        "undated": is_over and not is_dated,
        "no_prices": not order.has_prices,
        "no_payments": is_open and not order.knows_payments,
        "unpaid": is_open and order.knows_payments and not order.payments,
    }
    return [trait for trait, holds in traits.items() if holds]
