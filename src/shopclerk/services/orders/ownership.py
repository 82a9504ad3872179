"""The one definition of whose an order is, and the queries that go through it.

Most turns run several of these, so each is built once and only its values change.
"""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, bindparam, func, or_, select, true

from shopclerk.db.tables import customers, erased_orders, guest_codes, orders, parcels
from shopclerk.models.caller import Caller, Role
from shopclerk.models.fields import folded
from shopclerk.models.shop import Order

Condition = ColumnElement[bool]


class OrderScope(NamedTuple):
    """The orders that someone may see, as an SQL condition and its values."""

    condition: Condition
    values: Mapping[str, object] = {}


# The shop may still have a refund to finish on an order whose owner has been erased.
HAS_OWNER = or_(
    orders.c.customer_id.is_not(None),
    orders.c.email.is_not(None),
    select(erased_orders).where(erased_orders.c.order_id == orders.c.id).exists(),
)
PROVED = orders.c.id.in_(
    select(guest_codes.c.order_id).where(
        guest_codes.c.guest_id == bindparam("guest"), guest_codes.c.proved_until > bindparam("now")
    )
)
HOLDERS_OF_EMAIL = select(customers.c.id).where(customers.c.email == bindparam("email"))
WITH_EMAIL = or_(orders.c.email == bindparam("email"), orders.c.customer_id.in_(HOLDERS_OF_EMAIL))


def open_to(caller: Caller, now: datetime) -> OrderScope:
    if caller.covers_everyone:
        return OrderScope(true() if caller.role is Role.STAFF else HAS_OWNER)
    if caller.customer_id:
        return of_customer(caller.customer_id, caller.email)
    return OrderScope(PROVED, {"guest": caller.guest_id, "now": now})


def of_customer(customer_id: str, verified_email: str | None) -> OrderScope:
    return OrderScope(
        _theirs(bool(verified_email)), {"customer": customer_id, "email": verified_email}
    )


def with_email(email: str) -> OrderScope:
    """Orders that carry the address, or whose customer does."""
    return OrderScope(WITH_EMAIL, {"email": email})


def order(connection: Connection, scope: OrderScope, order_id: str) -> Order | None:
    """Letter case is ignored, unless it is all that tells two orders apart."""
    values = {"exact": order_id, "folded": folded(order_id), **scope.values}
    return connection.scalar(_by_number(scope.condition), values)


def order_of_parcel(connection: Connection, scope: OrderScope, number: str) -> Order | None:
    values = {"folded": folded(number), **scope.values}
    return connection.scalar(_by_parcel(scope.condition), values)


def latest_orders(connection: Connection, scope: OrderScope, limit: int) -> list[Order]:
    return list(connection.scalars(_latest(scope.condition), {"limit": limit, **scope.values}))


@cache
def _theirs(has_verified_email: bool) -> Condition:
    """Theirs by id, and what was ordered to their address by nobody in particular.

    Someone whose id no record has yet gets what the address would prove for a guest.
    """
    account = customers.alias()
    own_email = select(account.c.email).where(account.c.id == bindparam("customer"))
    # Spelt so that no planner takes the index of customer ids, under which most may be null.
    has_no_customer = func.coalesce(orders.c.customer_id, "") == ""
    theirs = [
        orders.c.customer_id == bindparam("customer"),
        and_(orders.c.email == own_email.scalar_subquery(), has_no_customer),
    ]
    if has_verified_email:
        is_stranger = ~own_email.exists()
        theirs.append(and_(orders.c.email == bindparam("email"), or_(has_no_customer, is_stranger)))
        theirs.append(orders.c.customer_id.in_(HOLDERS_OF_EMAIL.where(is_stranger)))
    return or_(*theirs)


@cache
def _by_number(condition: Condition) -> Select[Order]:
    is_exact = orders.c.id == bindparam("exact")
    is_named = or_(orders.c.folded_id == bindparam("folded"), is_exact)
    return select(orders.c.shop_order).where(condition, is_named).order_by(is_exact.desc())


@cache
def _by_parcel(condition: Condition) -> Select[Order]:
    is_named = parcels.c.folded_number == bindparam("folded")
    return select(orders.c.shop_order).join(parcels).where(condition, is_named)


@cache
def _latest(condition: Condition) -> Select[Order]:
    newest_first = (orders.c.placed_at.desc().nulls_last(), orders.c.id.desc())
    query = select(orders.c.shop_order).where(condition).order_by(*newest_first)
    return query.limit(bindparam("limit"))
