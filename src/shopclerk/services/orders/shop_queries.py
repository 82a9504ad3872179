"""The shop's own customers, products and orders."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from statistics import multimode
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    cast,
    delete,
    insert,
    or_,
    select,
    update,
)

from shopclerk.db import key_values
from shopclerk.db.columns import JsonText, many
from shopclerk.db.database import lock, upsert
from shopclerk.db.tables import customers, orders, parcels, products, variants
from shopclerk.models.emails import normal_email
from shopclerk.models.fields import folded
from shopclerk.models.imports import DumpedOrder
from shopclerk.models.shop import Customer, Order, Product
from shopclerk.services.background import receipt_queries
from shopclerk.services.orders import name_index

CURRENCY_SAMPLE = 200
LAST_PUSH = "last_push"


def lock_records(connection: Connection, *, shared: bool = False) -> None:
    """Whoever writes the shop's records takes this alone. Decisions, which read them, share it."""
    lock(connection, "imports", shared=shared)


def order(connection: Connection, order_id: str) -> Order | None:
    query = select(orders.c.shop_order).where(orders.c.id == order_id)
    found: Order | None = connection.scalar(query)
    return found


def orders_numbered(connection: Connection, numbers: Collection[str]) -> list[Order]:
    """Those that have one of these as their id, their shown number or their platform's id."""
    return list(connection.scalars(select(orders.c.shop_order).where(numbered(numbers))))


def dumped_orders_numbered(
    connection: Connection, numbers: Collection[str]
) -> list[tuple[set[str], str]]:
    """The same orders unparsed: each one's folded numbers, and its JSON."""
    query = select(
        orders.c.id, orders.c.folded_id, orders.c.platform_id, cast(orders.c.shop_order, Text)
    )
    return [
        ({folded(id_), shown, folded(platform_id or id_)}, dumped)
        for id_, shown, platform_id, dumped in connection.execute(query.where(numbered(numbers)))
    ]


def numbered(numbers: Collection[str]) -> ColumnElement[bool]:
    given = many(numbers)
    return or_(
        orders.c.id.in_(given),
        orders.c.folded_id.in_(many(map(folded, numbers))),
        orders.c.platform_id.in_(given),
    )


def heard_at(connection: Connection, order_ids: Iterable[str]) -> dict[str, datetime]:
    """When each order was last known to be current. The demo's never age."""
    pushed = key_values.get(connection, LAST_PUSH)
    since = [datetime.fromisoformat(pushed)] if pushed else []
    query = select(orders.c.id, orders.c.heard_at).where(orders.c.id.in_(order_ids))
    return {id_: max([at, *since]) for id_, at in connection.execute(query) if at}


def note_push(connection: Connection, now: datetime) -> None:
    """A shop that sends its changes as they happen vouches for the orders that it leaves out."""
    key_values.put(connection, LAST_PUSH, now.isoformat())


def note_unchanged(connection: Connection, order_ids: Collection[str], at: datetime) -> None:
    stale = update(orders).where(orders.c.id.in_(many(order_ids)), orders.c.heard_at < at)
    connection.execute(stale.values(heard_at=at))


def is_new_delivery(connection: Connection, delivery_id: str, now: datetime) -> bool:
    """Notes a platform's webhook."""
    if receipt_queries.taken_at(connection, delivery_id, now):
        return False
    receipt_queries.add(connection, delivery_id, now)
    return True


def usual_currency(connection: Connection) -> str | None:
    sample = select(orders.c.currency).order_by(orders.c.id).limit(CURRENCY_SAMPLE)
    return next(iter(multimode(connection.scalars(sample))), None)


def customers_by_id(connection: Connection, customer_ids: Iterable[str]) -> dict[str, Customer]:
    query = select(customers.c.customer).where(customers.c.id.in_(many(customer_ids)))
    return {each.id: each for each in connection.scalars(query)}


def customer(connection: Connection, customer_id: str | None) -> Customer | None:
    query = select(customers.c.customer).where(customers.c.id == customer_id)
    found: Customer | None = connection.scalar(query)
    return found


def customer_ids_for(connection: Connection, id_or_email: str) -> list[str]:
    if customer(connection, id_or_email):
        return [id_or_email]
    query = select(customers.c.id).where(customers.c.email == normal_email(id_or_email))
    return list(connection.scalars(query))


def all_customers(connection: Connection, limit: int) -> list[Customer]:
    query = select(customers.c.customer).order_by(customers.c.id).limit(limit)
    return list(connection.scalars(query))


def product(connection: Connection, product_id: str) -> Product | None:
    query = select(products.c.product).where(products.c.id == product_id)
    found: Product | None = connection.scalar(query)
    return found


def products_of(connection: Connection, variant_ids: Iterable[str]) -> dict[str, Product]:
    query = (
        select(variants.c.id, products.c.product)
        .join_from(variants, products)
        .where(variants.c.id.in_(set(variant_ids)))
    )
    return {row.id: row.product for row in connection.execute(query)}


def product_names(connection: Connection) -> dict[str, str]:
    rows = connection.execute(select(products.c.id, products.c.name).order_by(products.c.id))
    return {row.id: row.name for row in rows}


def save_customers(connection: Connection, batch: Sequence[Customer]) -> None:
    rows = [{"id": each.id, "email": each.email, "customer": each} for each in batch]
    upsert(connection, customers, rows)
    name_index.index(connection, "customer", {each.id: each.name for each in batch})


def save_products(connection: Connection, batch: Sequence[Product]) -> None:
    rows = [{"id": each.id, "name": each.name, "product": each} for each in batch]
    upsert(connection, products, rows)
    connection.execute(delete(variants).where(variants.c.product_id.in_(each.id for each in batch)))
    links = [{"id": v.id, "product_id": each.id} for each in batch for v in each.variants]
    upsert(connection, variants, links)


def save_orders(
    connection: Connection, batch: Sequence[Order], heard_at: datetime | None = None
) -> None:
    dumped = [DumpedOrder.of(each.model_dump(mode="json")) for each in batch]
    upsert(connection, orders, [_order_row(each, heard_at) for each in dumped])
    _index_parcels(connection, [each.fields for each in dumped])
    name_index.index(connection, "order", _guests_names(dumped))


def add_orders(connection: Connection, batch: Sequence[DumpedOrder], heard_at: datetime) -> None:
    """For those that are known to be new, which a database takes faster."""
    if batch:
        connection.execute(insert(orders), [_order_row(each, heard_at) for each in batch])
        _index_parcels(connection, [each.fields for each in batch])
        name_index.add(connection, "order", _guests_names(batch))


def _order_row(order: DumpedOrder, heard_at: datetime | None) -> dict[str, Any]:
    fields = order.fields
    return {
        "id": fields["id"],
        "folded_id": folded(fields.get("shown_number") or fields["id"]),
        "platform_id": fields.get("platform_id"),
        "customer_id": fields.get("customer_id"),
        "email": fields.get("email"),
        "placed_at": fields.get("placed_at") and datetime.fromisoformat(fields["placed_at"]),
        "currency": fields["currency"],
        "shop_order": JsonText(order.text),
    } | ({"heard_at": heard_at} if heard_at else {})


def _guests_names(batch: Sequence[DumpedOrder]) -> dict[str, str | None]:
    return {o["id"]: None if o.get("customer_id") else o.get("customer_name") for o, _ in batch}


def index_parcels(connection: Connection, batch: Sequence[Order]) -> None:
    """An entry may outlive its shipment, so whoever follows one looks at the order again."""
    _index_parcels(connection, [each.model_dump(include={"id", "shipments"}) for each in batch])


def _index_parcels(connection: Connection, batch: Sequence[Mapping[str, Any]]) -> None:
    links = {
        (folded(number), each["id"])
        for each in batch
        for shipment in each.get("shipments", ())
        if (number := shipment.get("tracking_number"))
    }
    upsert(connection, parcels, [{"folded_number": n, "order_id": id_} for n, id_ in links])
