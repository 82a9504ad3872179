"""Staff's searches among all orders. Each follows an index."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select, union

from shopclerk.db.tables import orders, parcels
from shopclerk.models.emails import normal_email
from shopclerk.models.fields import folded
from shopclerk.models.shop import Order


def newest(connection: Connection, limit: int, offset: int) -> list[Order]:
    """Orders with no date come last. No one index gives that order on both databases."""
    page = select(orders.c.shop_order).order_by(orders.c.placed_at.desc(), orders.c.id.desc())
    is_dated = orders.c.placed_at.is_not(None)
    found = list(connection.scalars(page.where(is_dated).limit(limit).offset(offset)))
    if len(found) < limit:
        dated = connection.execute(select(func.count()).where(is_dated)).scalar_one()
        rest = page.where(~is_dated).limit(limit - len(found)).offset(max(offset - dated, 0))
        found += connection.scalars(rest)
    return found


def matching(
    connection: Connection,
    text: str,
    customer_ids: Sequence[str],
    order_ids: Sequence[str],
    limit: int,
    offset: int,
) -> list[Order]:
    """Those with this number, tracking number or e-mail address, or with any of these ids."""
    spellings = {folded(text), folded(text).replace(" ", "")}
    has_number = orders.c.folded_id.in_(spellings)
    ids = union(
        select(orders.c.id).where(has_number),
        select(parcels.c.order_id).where(parcels.c.folded_number.in_(spellings)),
        select(orders.c.id).where(orders.c.email == normal_email(text)),
        select(orders.c.id).where(orders.c.customer_id.in_(customer_ids)),
        select(orders.c.id).where(orders.c.id.in_([text, *order_ids])),
    )
    query = (
        select(orders.c.shop_order)
        .where(orders.c.id.in_(ids))
        .order_by(has_number.desc(), orders.c.placed_at.desc().nulls_last(), orders.c.id.desc())
    )
    return list(connection.scalars(query.limit(limit).offset(offset)))
