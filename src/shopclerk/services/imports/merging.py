"""What a stored order looks like once a record from the shop has been merged into it.

A shop file is the shop's word. An export or a webhook may be older than what is stored, with
nothing on it that says so. From such a one, only what moves an order forward is taken.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any, TypeVar

from shopclerk.models.fields import folded
from shopclerk.models.imports import ImportedOrder
from shopclerk.models.shop import (
    SUMMED,
    Customer,
    Item,
    Order,
    OrderStatus,
    Shipment,
    rows_of,
    sum_of,
)
from shopclerk.services.imports.payment_merging import (
    merged_charges,
    merged_refunds,
    with_refunded_items,
)
from shopclerk.services.orders.ledger import CLOSED, FULFILMENT, HAS_LEFT, ON_ITS_WAY_BACK
from shopclerk.services.orders.line_values import units
from shopclerk.services.orders.order_time_queries import OrderTimes

HOW_FAR = {status: place for place, status in enumerate(FULFILMENT)}
HOW_FAR |= dict.fromkeys(ON_ITS_WAY_BACK, HOW_FAR[OrderStatus.DELIVERED])
HOW_FAR |= dict.fromkeys(CLOSED, len(FULFILMENT))
ITEMS_AND_AMOUNTS = (
    "items",
    "discount",
    "tax",
    "shipping",
    "tax_on_shipping",
    "fees",
    "has_prices",
)

R = TypeVar("R", Customer, Order)


@dataclass(frozen=True)
class RecordSource:
    """The file, push or webhook that a batch of records came from."""

    heard_at: datetime
    is_shop_file: bool = False
    latest_time: datetime | None = None
    """The last event that a file mentions. It may have been exported right after."""
    overwrite: bool = False
    is_webhook: bool = False
    deletes_refunds: bool = False
    """The webhook's platform can delete a refund, and leaves the order's time as it was."""
    is_creation: bool = False
    """The webhook is about a new order, so whatever is stored of that is at least as recent."""


class RecordAge(Enum):
    """How a record compares in time with the stored order."""

    OUTDATED = auto()
    """Both say when they were changed, and it was earlier."""
    EARLIER = auto()
    """It seems to be from before."""
    UNKNOWN = auto()
    LATER = auto()


def with_fields_of(old: R | None, new: R) -> R:
    """A field that an update leaves out keeps its value."""
    return old.but(**{name: getattr(new, name) for name in new.model_fields_set}) if old else new


def with_buyer(old: Customer | None, buyer: Customer) -> Customer:
    """An order's name and address may be a gift's, so they only fill gaps in the account."""
    if old is None:
        return buyer
    return old.but(
        name=old.name or buyer.name,
        email=buyer.email or old.email,
        address=old.address or buyer.address,
    )


def merged(
    old: Order, imported: ImportedOrder, source: RecordSource, times: OrderTimes
) -> Order | None:
    """`None` if the record is older than the stored order and adds nothing to it."""
    if imported.is_fragment and _is_one_of_several_parcels(imported.order, old):
        imported = imported.but(
            order=imported.order.but(status=OrderStatus.SHIPPED, delivered_at=None)
        )
    new, age = imported.order, _age(old, imported, source, times)
    if age is RecordAge.OUTDATED:
        return None
    is_deletion = source.is_webhook and imported.is_fragment and new.status is OrderStatus.CANCELLED
    if is_deletion and HOW_FAR[old.status] >= HOW_FAR[OrderStatus.SHIPPED]:
        return old
    if all(getattr(old, name) == getattr(new, name) for name in new.model_fields_set):
        return old
    identity = {"id": old.id}
    if folded(new.id) not in (folded(old.id), old.platform_id, new.platform_id):
        identity["shown_number"] = new.id
    if source.is_shop_file:
        flags = {"items": "has_prices", "payments": "knows_payments"}
        known = {flags[name]: getattr(new, flags[name]) for name in new.model_fields_set & {*flags}}
        return with_refunded_items(old, with_fields_of(old, new).but(**identity, **known))

    is_later = age is RecordAge.LATER
    # A parcel has messages of its own, which may have overtaken one about the order.
    can_go_back = is_later and (source.overwrite or not _has_moved_since(old, new.updated_at))
    status = _status(old, imported, can_go_back)
    paid = merged_charges(old, imported, is_later=is_later, overwrite=source.overwrite)
    refunded = merged_refunds(
        old,
        imported,
        is_later=is_later,
        can_delete=_can_delete_refunds(old, new, source, age),
        is_after_exports=imported.is_fragment and _is_after(new.updated_at, times.heard_at),
    )
    is_behind = age is RecordAge.EARLIER or None in (status, paid, refunded)
    only_adds = imported.is_fragment or (is_behind and not is_later)
    knows_refunds = sum_of(new.payments, "refund") >= sum_of(old.payments, "refund") > 0
    if status is None and old.status in CLOSED and not knows_refunds:
        paid = None

    stated = _stated(old, imported, source, can_go_back)
    fields = {name: v for name, v in stated.items() if not (only_adds and getattr(old, name))}
    fields |= identity | _lists(old, new, fields, only_adds=only_adds or status is None)
    order = old.but(**fields | {"status": status or old.status, "payments": old.payments})
    payments = (
        *(rows_of(old.payments, "payment") if paid is None else paid),
        *(rows_of(old.payments, "refund") if refunded is None else refunded),
    )
    if Counter(payments) != Counter(old.payments):
        order = with_refunded_items(old, order.but(payments=payments))
    order = order.but(status=_status_by_money(old, new, order))
    if not is_behind or is_later or order.payments != old.payments:
        order = order.but(knows_payments=_knows_payments(old, order, imported))
    return None if is_behind and order == old else order


def _age(old: Order, imported: ImportedOrder, source: RecordSource, times: OrderTimes) -> RecordAge:
    new = imported.order
    if source.overwrite:
        return RecordAge.LATER
    if "updated_at" in imported.guessed:
        return RecordAge.UNKNOWN
    if old.updated_at and new.updated_at and new.updated_at < old.updated_at:
        return RecordAge.OUTDATED
    time = new.updated_at or source.latest_time
    if _is_after(old.updated_at, time):
        return RecordAge.EARLIER
    is_older_file = _is_after(times.known_until, time) or (
        time is not None
        and time == times.known_until
        and _is_after(times.heard_at, source.heard_at)
    )
    if is_older_file and not _is_ahead(old, imported):
        return RecordAge.EARLIER
    if _is_after(new.updated_at, old.updated_at):
        return RecordAge.LATER
    return RecordAge.EARLIER if source.is_creation else RecordAge.UNKNOWN


def _is_after(time: datetime | None, other: datetime | None) -> bool:
    return time is not None and other is not None and time > other


def _is_ahead(old: Order, imported: ImportedOrder) -> bool:
    """A later export may cover an earlier period, and so mention no later time."""
    return "status" not in imported.guessed and HOW_FAR[imported.order.status] > HOW_FAR[old.status]


def _has_moved_since(order: Order, time: datetime | None) -> bool:
    return any(at and time and at >= time for at in (order.shipped_at, order.delivered_at))


def _can_delete_refunds(old: Order, new: Order, source: RecordSource, age: RecordAge) -> bool:
    """Overwriting corrects the sums that files gave. It may be from before a reported refund."""
    if source.overwrite and not _is_after(new.updated_at, old.updated_at):
        return all(row.id == SUMMED for row in rows_of(old.payments, "refund"))
    if source.deletes_refunds:
        return age is not RecordAge.EARLIER
    return age is RecordAge.LATER and not source.is_webhook


def _stated(
    old: Order, imported: ImportedOrder, source: RecordSource, can_go_back: bool
) -> dict[str, Any]:
    """The record's fields, less those in which it knows less than the stored order."""
    new = imported.order
    stated = {name: getattr(new, name) for name in new.model_fields_set - set(imported.guessed)}
    stated = {name: value for name, value in stated.items() if value or can_go_back or value == 0}
    if old.items and (imported.lacks_items or (old.has_prices and not new.has_prices)):
        stated = {name: value for name, value in stated.items() if name not in ITEMS_AND_AMOUNTS}
    if source.is_webhook and old.delivered_at and new.delivered_at:
        # Shopify gives only the time at which a delivered parcel's record was last touched.
        stated["delivered_at"] = min(old.delivered_at, new.delivered_at)
    return stated


def _status_by_money(old: Order, new: Order, order: Order) -> OrderStatus:
    """`order` is the stored one with the record merged in, and may know more of the money."""
    left, refunded = order.net_paid + order.pending_refunds, sum_of(order.payments, "refund")
    if order.status not in CLOSED and order.payments != old.payments and left <= 0 < refunded:
        return OrderStatus.REFUNDED
    has_more_left = order.net_paid > old.net_paid and old.status is OrderStatus.REFUNDED
    was_paid_more = 0 < sum_of(new.payments, "payment") < sum_of(order.payments, "payment")
    if order.status is OrderStatus.REFUNDED and left > 0 and (has_more_left or was_paid_more):
        if old.status not in CLOSED:
            return old.status
        if order.delivered_at:
            return OrderStatus.DELIVERED
        return OrderStatus.SHIPPED if order.shipped_at else OrderStatus.CONFIRMED
    return order.status


def _knows_payments(old: Order, order: Order, imported: ImportedOrder) -> bool:
    """`order` is the stored one with the record merged in."""
    new = imported.order
    was_paid = sum_of(old.payments, "payment")
    if "paid" in imported.guessed and 0 < was_paid < sum_of(order.payments, "payment"):
        return False  # Something was added to a paid order, and may or may not have been paid.
    if imported.lacks_refunds:
        return old.knows_payments and bool(rows_of(order.payments, "refund"))
    if new.knows_payments and "payments" in new.model_fields_set:
        return old.knows_payments or order.payments != old.payments or not old.payments
    has_moved_on = not new.knows_payments and order.status is not old.status
    return old.knows_payments and not (has_moved_on and not rows_of(order.payments, "payment"))


def _is_one_of_several_parcels(parcel: Order, order: Order) -> bool:
    """Its arrival is then not the order's."""
    return 0 < units(parcel.items).total() < units(order.items).total()


def _status(old: Order, imported: ImportedOrder, can_go_back: bool) -> OrderStatus | None:
    """`None` means that the record is behind."""
    new = imported.order
    if "status" in imported.guessed:
        return old.status
    if can_go_back or HOW_FAR[new.status] >= HOW_FAR[old.status]:
        return new.status
    had_left = old.shipped_at or old.delivered_at
    knows_refunds = imported.is_fragment or sum_of(new.payments, "refund") >= sum_of(
        old.payments, "refund"
    )
    is_news = old.status is OrderStatus.CANCELLED and not had_left and knows_refunds
    return new.status if is_news and new.status in HAS_LEFT else None


def _lists(old: Order, new: Order, fields: dict[str, Any], *, only_adds: bool) -> dict[str, Any]:
    lists: dict[str, Any] = {}
    if "items" in fields:
        lists["items"] = _known_as_before(old.items, new.items)
        lists |= {"has_prices": new.has_prices, "fees": new.fees}
    elif "grand_total" in fields and not old.items:
        lists["has_prices"] = True
    if new.shipments:
        lists["shipments"] = _shipments(old.shipments, new.shipments, only_adds=only_adds)
    if not new.reports_delivery:
        lists["reports_delivery"] = False
    return lists


def _known_as_before(old: Sequence[Item], new: Sequence[Item]) -> tuple[Item, ...]:
    """The ledger knows an item by its variant, which sources may call by different ids."""
    unchanged = {item.variant_id for item in old} & {item.variant_id for item in new}
    variants: dict[str, set[str]] = defaultdict(set)
    refunded: Counter[str] = Counter()
    for item in old:
        variants[item.name] |= {item.variant_id} - unchanged
        # A source that gives its items no ids cannot say which of them were refunded.
        refunded[item.variant_id] += 0 if all(each.id for each in new) else item.refunded_units
    items = []
    for item in new:
        is_renamed = item.variant_id not in unchanged and len(variants[item.name]) == 1
        variant_id = min(variants[item.name]) if is_renamed else item.variant_id
        gone = min(max(item.refunded_units, refunded[variant_id]), item.quantity)
        refunded[variant_id] -= gone
        items.append(item.but(variant_id=variant_id, refunded_units=gone))
    return tuple(items)


def _shipments(
    old: Sequence[Shipment], new: Sequence[Shipment], *, only_adds: bool
) -> tuple[Shipment, ...]:
    before = {each.tracking_number: each for each in old}
    now = dict(before) if only_adds or not any(each.tracking_number for each in new) else {}
    for each in new:
        details = {name: value for name, value in each if value}
        now[each.tracking_number] = before.get(each.tracking_number, each).but(**details)
    return tuple(now.values())
