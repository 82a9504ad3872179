"""The demo's further customers, and what they have bought."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from shopclerk.models.shop import (
    Checkpoint,
    Customer,
    Item,
    Order,
    OrderStatus,
    Payment,
    PaymentMethod,
    Product,
    Shipment,
)
from shopclerk.services.demo.script import script

FIRST_CUSTOMER = 20001
FIRST_ORDER = 46001
DAYS_TO_SHIP = 1
DAYS_TO_DELIVER = 5
AGES = {
    OrderStatus.DELIVERED: (0.3, 34),
    OrderStatus.CANCELLED: (1, 29),
    OrderStatus.REFUNDED: (12, 34),
}
"""In days, by how the order ends."""


@dataclass(frozen=True)
class DemoShopper:
    customer: Customer
    language: str


@dataclass(frozen=True)
class DemoPurchase:
    shopper: DemoShopper
    order: Order
    placed_at: datetime
    end: OrderStatus | None
    """None for one that no scripted conversation may use."""


class DemoCustomers:
    def __init__(self, products: Sequence[Product], random: Random, now: datetime) -> None:
        self._random = random
        self._now = now
        self.shoppers: list[DemoShopper] = []
        self.purchases: list[DemoPurchase] = []
        for language, speakers in script().languages.items():
            for name in speakers.customers:
                self._welcome(name, language)

        items = {
            variant.id: Item(variant_id=variant.id, name=product.name, price=variant.price)
            for product in products
            for variant in product.variants
        }
        for wish, shopper in zip(script().returns, self.shoppers, strict=False):
            self._buy(shopper, items[wish.variant_id], None, days_ago=9)
        returnable = [item for name, item in items.items() if name not in script().never_bought]
        for end, count in script().orders.items():
            for _ in range(count):
                shopper, item = random.choice(self.shoppers), random.choice(returnable)
                self._buy(shopper, item, end, days_ago=random.uniform(*AGES[end]))

    def _welcome(self, name: str, language: str) -> None:
        number, address = FIRST_CUSTOMER + len(self.shoppers), script().languages[language].address
        customer = Customer(
            id=f"U{number}",
            name=name,
            email=f"customer{number}@example.com",
            address=address.but(line1=address.line1.format(number=self._random.randint(2, 190))),
            payment_methods=(PaymentMethod(id=f"card_{number % 10_000:04}", kind="credit_card"),),
        )
        self.shoppers.append(DemoShopper(customer, language))

    def _buy(
        self, shopper: DemoShopper, item: Item, end: OrderStatus | None, days_ago: float
    ) -> None:
        customer, placed_at = shopper.customer, self._now - timedelta(days=days_ago)
        paid = Payment(kind="payment", amount=item.price, method_id=customer.payment_methods[0].id)
        order = Order(
            id=str(FIRST_ORDER + len(self.purchases)),
            customer_id=customer.id,
            currency="USD",
            status=OrderStatus.PENDING,
            placed_at=placed_at,
            address=customer.address,
            items=(item,),
            payments=(paid,),
        )
        if end is not OrderStatus.CANCELLED and days_ago > DAYS_TO_SHIP:
            order = self._shipped(order, placed_at + timedelta(days=DAYS_TO_SHIP))
            if days_ago > DAYS_TO_DELIVER:
                arrival = placed_at + timedelta(days=DAYS_TO_DELIVER)
                order = order.but(status=OrderStatus.DELIVERED, delivered_at=arrival)
        if end in (OrderStatus.CANCELLED, OrderStatus.REFUNDED):
            order = order.but(status=end, payments=(paid, paid.but(kind="refund")))
        self.purchases.append(DemoPurchase(shopper, order, placed_at, end))

    def _shipped(self, order: Order, when: datetime) -> Order:
        shipment = Shipment(
            tracking_number=f"JP{self._random.randrange(10**9, 10**10)}",
            carrier=self._random.choice(script().carriers),
            checkpoints=(Checkpoint(time=when, location="Portland, OR", description="Picked up"),),
        )
        return order.but(status=OrderStatus.SHIPPED, shipped_at=when, shipments=(shipment,))
