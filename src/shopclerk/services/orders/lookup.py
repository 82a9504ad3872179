"""Looking up orders and parcels, scoped to the caller."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.actions import PaidLine
from shopclerk.models.caller import Caller
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import folded
from shopclerk.models.shop import Order, Parcel
from shopclerk.models.value import Clock
from shopclerk.services.orders import action_queries, ownership, shop_queries
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.settings import LiveConfig


class OrderReference(NamedTuple):
    order_id: str
    tracking_number: str | None


def find_current_order(
    connection: Connection, caller: Caller, order_id: str, now: datetime
) -> CurrentOrder:
    shop_order = find_shop_order(connection, caller, order_id, now)
    return CurrentOrder.of(shop_order, action_queries.on_orders(connection, [shop_order.id]))


class Orders:
    def __init__(self, database: Database, config: LiveConfig, clock: Clock) -> None:
        self._database = database
        self._config = config
        self._clock = clock

    def get(self, caller: Caller, order_id: str) -> Order:
        with self._database.read() as connection:
            return find_current_order(connection, caller, order_id, self._clock()).order

    def held_lines(self, caller: Caller, order_id: str) -> tuple[PaidLine, ...]:
        """The units that can still be returned or swapped, as far as quantities go."""
        with self._database.read() as connection:
            return find_current_order(connection, caller, order_id, self._clock()).held_lines

    def parcel(self, caller: Caller, tracking_number: str) -> Parcel:
        with self._database.read() as connection:
            scope = ownership.open_to(caller, self._clock())
            found = ownership.order_of_parcel(connection, scope, tracking_number)
            if found:
                order = CurrentOrder.of(
                    found, action_queries.on_orders(connection, [found.id])
                ).order
                for shipment in order.shipments:
                    if folded(shipment.tracking_number or "") == folded(tracking_number):
                        ages = stale_since(connection, self._config, self._clock(), [order.id])
                        return Parcel(
                            **dict(shipment),
                            order_id=order.id,
                            order_status=order.status,
                            as_of=ages.get(order.id),
                        )
        raise NotFound("parcel", tracking_number)

    def recognise(self, caller: Caller, numbers: Iterable[str]) -> list[OrderReference]:
        """Which of the numbers in a message are the caller's orders or parcels."""
        references = []
        with self._database.read() as connection:
            scope = ownership.open_to(caller, self._clock())
            for number in numbers:
                if order := ownership.order(connection, scope, number):
                    references.append(OrderReference(order.id, None))
                elif order := ownership.order_of_parcel(connection, scope, number):
                    references.append(OrderReference(order.id, number))
        return list(dict.fromkeys(references))


def stale_since(
    connection: Connection, config: LiveConfig, now: datetime, order_ids: list[str]
) -> dict[str, datetime]:
    """When the shop last sent each of those orders that it has not sent for too long."""
    limit = timedelta(hours=config.current().orders.stale_after_hours)
    heard = shop_queries.heard_at(connection, order_ids) if limit else {}
    return {order_id: at for order_id, at in heard.items() if now - at > limit}


def find_shop_order(connection: Connection, caller: Caller, order_id: str, now: datetime) -> Order:
    shop_order = ownership.order(connection, ownership.open_to(caller, now), order_id)
    if shop_order is None:
        raise NotFound("order", order_id)
    return shop_order
