"""One order in a Shopify or WooCommerce shop, which reports each change by a webhook."""

from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from shopclerk.models.caller import Caller
from shopclerk.models.value import utc_now
from tests.support.platforms import fulfilment, shopify_order, signed, woocommerce_order

CY = Caller.customer("77", "cy@example.com")
PRICES = {"shirt": Decimal(40), "hat": Decimal(40), "coat": Decimal(100)}


@dataclass
class Refund:
    id: int
    amount: Decimal
    lines: tuple[str, ...]
    status: str
    note: str


@dataclass
class LiveShop:
    """With `sends = False`, the messages wait in `unsent`."""

    shop: object
    platform: str
    is_delivered: bool = True
    is_paid: bool = True
    sends: bool = True
    prices: dict = field(default_factory=PRICES.copy)
    refunds: list = field(default_factory=list)
    unsent: list = field(default_factory=list)
    time: object = field(default_factory=lambda: utc_now() - timedelta(days=8))

    def __post_init__(self):
        self.left_at = self.time.isoformat()
        self.report()

    def ask(self, tool, *items):
        chosen = {"variant_ids": items} if items else {}
        return self.shop.do(tool, CY, order_id="1001", **chosen)

    def returned(self, *items):
        return self.shop.decide("receive", self.ask("request_refund", *items))

    def told(self, proposal):
        """What the customer reads about a request."""
        return self.shop.action(proposal, CY).outcome

    def order(self):
        return self.shop.order("1001")

    def refund(self, amount, *lines, status="success", note="", alone=False):
        """`alone` sends Shopify's `refunds/create`, and not the whole order."""
        refund = Refund(len(self.refunds) + 1, Decimal(amount), lines, status, note)
        self.refunds.append(refund)
        if alone:
            self._send(self._shopify_refund(refund), "refunds/create")
        else:
            self.report()
        return refund

    def change(self, refund, status):
        """WooCommerce knows no failure. Such a refund is deleted there."""
        refund.status = status
        self.report()

    def report(self, **changes):
        vars(self).update(changes)
        self.time += timedelta(minutes=1)
        self._send(self.as_shopify_order() if self.platform == "shopify" else self._woocommerce())

    def deliver(self, message):
        return self.shop.services.platform_webhooks.receive(self.platform, *message)

    def _send(self, payload, topic=None):
        message = signed(self.platform, payload, topic)
        self.deliver(message) if self.sends else self.unsent.append(message)

    def as_shopify_order(self):
        parcel = fulfilment(
            shipment_status="delivered", created_at=self.left_at, updated_at=self.left_at
        )
        return shopify_order(
            financial_status="paid" if self.is_paid else "authorized",
            total_price=str(sum(self.prices.values())),
            line_items=[
                {"id": name, "name": name.title(), "sku": name, "price": str(price)}
                for name, price in self.prices.items()
            ],
            fulfillments=[parcel] if self.is_delivered else [],
            refunds=list(map(self._shopify_refund, self.refunds)),
            updated_at=self.time.isoformat(),
        )

    def _shopify_refund(self, refund):
        return {
            "id": refund.id,
            "order_id": shopify_order()["id"],
            "note": refund.note,
            "refund_line_items": [{"line_item_id": name, "quantity": 1} for name in refund.lines],
            "transactions": [{"status": refund.status, "amount": str(refund.amount)}],
        }

    def _woocommerce(self):
        stage = "processing" if self.is_paid else "on-hold"
        return woocommerce_order(
            number="1001",
            currency="USD",
            status="completed" if self.is_delivered else stage,
            total=str(sum(self.prices.values())),
            line_items=[
                {"id": name, "name": name.title(), "sku": name, "total": str(price)}
                for name, price in self.prices.items()
            ],
            refunds=[
                {"id": each.id, "total": str(-each.amount), "reason": each.note}
                for each in reversed(self.refunds)
                if each.status != "failure"
            ],
            date_modified_gmt=self.time.isoformat(),
            date_paid_gmt=self.left_at if self.is_paid else None,
            date_completed_gmt=self.left_at if self.is_delivered else None,
        )
