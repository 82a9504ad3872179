"""The shop's own customers, products and orders."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from statistics import multimode

from sqlalchemy import ColumnElement, Connection, and_, delete, false, or_, select, true

from shopclerk.models.caller import Caller, Role
from shopclerk.models.shop import Customer, Order, Product, folded
from shopclerk.store.database import upsert
from shopclerk.store.tables import customers, guest_codes, orders, parcels, products, variants

CURRENCY_SAMPLE = 200


def open_to(caller: Caller, now: datetime) -> ColumnElement[bool]:
    """The one definition of whose an order is. Every query for orders goes through it."""
    if caller.covers_everyone:
        has_owner = or_(orders.c.customer_id.is_not(None), orders.c.email.is_not(None))
        return true() if caller.role is Role.STAFF else has_owner
    if caller.customer_id:
        unclaimed = and_(orders.c.customer_id.is_(None), orders.c.email == caller.email)
        return or_(
            orders.c.customer_id == caller.customer_id, unclaimed if caller.email else false()
        )
    proved = select(guest_codes.c.order_id).where(
        guest_codes.c.guest_id == caller.guest_id, guest_codes.c.proved_until > now
    )
    return orders.c.id.in_(proved)


def with_email(email: str) -> ColumnElement[bool]:
    """Orders that carry the address, or whose customer does."""
    theirs = select(customers.c.id).where(customers.c.email == email)
    return or_(orders.c.email == email, orders.c.customer_id.in_(theirs))


def order(connection: Connection, scope: ColumnElement[bool], order_id: str) -> Order | None:
    """Letter case is ignored, unless it is all that tells two orders apart."""
    found: Order | None = connection.scalar(
        select(orders.c.shop_order)
        .where(scope, orders.c.folded_id == folded(order_id))
        .order_by((orders.c.id == order_id).desc())
    )
    return found


def order_of_parcel(
    connection: Connection, scope: ColumnElement[bool], number: str
) -> Order | None:
    found: Order | None = connection.scalar(
        select(orders.c.shop_order)
        .join(parcels)
        .where(scope, parcels.c.folded_number == folded(number))
    )
    return found


def latest_orders(connection: Connection, scope: ColumnElement[bool], limit: int) -> list[Order]:
    newest_first = (orders.c.placed_at.desc().nulls_last(), orders.c.id.desc())
    query = select(orders.c.shop_order).where(scope).order_by(*newest_first).limit(limit)
    return list(connection.scalars(query))


def orders_by_id(connection: Connection, order_ids: Iterable[str]) -> dict[str, Order]:
    query = select(orders.c.shop_order).where(orders.c.id.in_(order_ids))
    return {each.id: each for each in connection.scalars(query)}


def usual_currency(connection: Connection) -> str | None:
    sample = select(orders.c.currency).order_by(orders.c.id).limit(CURRENCY_SAMPLE)
    return next(iter(multimode(connection.scalars(sample))), None)


def customers_by_id(connection: Connection, customer_ids: Iterable[str]) -> dict[str, Customer]:
    query = select(customers.c.customer).where(customers.c.id.in_(customer_ids))
    return {each.id: each for each in connection.scalars(query)}


def customer(connection: Connection, customer_id: str | None) -> Customer | None:
    query = select(customers.c.customer).where(customers.c.id == customer_id)
    found: Customer | None = connection.scalar(query)
    return found


def customer_ids_for(connection: Connection, id_or_email: str) -> list[str]:
    if customer(connection, id_or_email):
        return [id_or_email]
    query = select(customers.c.id).where(customers.c.email == id_or_email.lower())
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


def save_products(connection: Connection, batch: Sequence[Product]) -> None:
    rows = [{"id": each.id, "name": each.name, "product": each} for each in batch]
    upsert(connection, products, rows)
    connection.execute(delete(variants).where(variants.c.product_id.in_(each.id for each in batch)))
    links = [{"id": v.id, "product_id": each.id} for each in batch for v in each.variants]
    upsert(connection, variants, links)


def save_orders(connection: Connection, batch: Sequence[Order]) -> None:
    rows = [
        {
            "id": each.id,
            "folded_id": folded(each.id),
            "customer_id": each.customer_id,
            "email": each.email,
            "placed_at": each.placed_at,
            "currency": each.currency,
            "shop_order": each,
        }
        for each in batch
    ]
    upsert(connection, orders, rows)
    index_parcels(connection, batch)


def index_parcels(connection: Connection, batch: Sequence[Order]) -> None:
    """An entry may outlive its shipment, so whoever follows one looks at the order again."""
    links = {
        (folded(shipment.tracking_number), each.id)
        for each in batch
        for shipment in each.shipments
        if shipment.tracking_number
    }
    upsert(connection, parcels, [{"folded_number": n, "order_id": id_} for n, id_ in links])
