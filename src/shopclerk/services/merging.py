"""Which stored order a record is about, and what that order then looks like.

A shop file is the shop's word. An export or a webhook may be older than what is stored, with
nothing on it that says so. From such a one, only what moves an order forward is taken.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, TypeVar

from shopclerk.models.fields import folded
from shopclerk.models.imports import SUMMED, Sale
from shopclerk.models.money import total
from shopclerk.models.shop import Customer, Item, Order, OrderStatus, Payment, Shipment, sum_of
from shopclerk.services.ledger import CLOSED, FULFILMENT, HAS_LEFT, ON_ITS_WAY_BACK
from shopclerk.services.lots import units

HOW_FAR = {status: place for place, status in enumerate(FULFILMENT)}
HOW_FAR |= dict.fromkeys(ON_ITS_WAY_BACK, HOW_FAR[OrderStatus.DELIVERED])
HOW_FAR |= dict.fromkeys(CLOSED, len(FULFILMENT))
BILL = ("items", "discount", "tax", "shipping", "tax_on_shipping", "fees", "has_prices")

R = TypeVar("R", Customer, Order)


@dataclass(frozen=True)
class Source:
    heard_at: datetime
    is_shop_file: bool = False
    latest_time: datetime | None = None
    """The last event that a file mentions. It may have been exported right after."""
    overwrite: bool = False


class Directory:
    """The stored orders that a batch may be about."""

    def __init__(self, orders: Iterable[Order]) -> None:
        self._by_id: dict[str, Order] = {}
        self._by_number: dict[str, str] = {}
        self._by_platform_id: dict[str | None, str] = {}
        for order in orders:
            self.put(order)

    def put(self, order: Order) -> None:
        self._by_id[order.id] = order
        self._by_number[folded(order.shown_number or order.id)] = order.id
        if order.platform_id:
            self._by_platform_id[order.platform_id] = order.id

    def find(self, new: Order, source: Source) -> Order | None:
        if source.is_shop_file and new.id in self._by_id:
            return self._by_id[new.id]
        found = self._get(self._by_platform_id.get(new.platform_id)) or self._get(new.id)
        if found or source.is_shop_file:
            return found
        if found := self._get(self._by_number.get(folded(new.id))):
            return found
        # One of the two may come from a file that has the platform's id and no shown number.
        if new.platform_id:
            found = self._get(new.platform_id)
            found = None if found is None or found.platform_id else found
        else:
            found = self._get(self._by_platform_id.get(new.id))
        return found if found and new.email and found.email == new.email else None

    def _get(self, order_id: str | None) -> Order | None:
        return self._by_id.get(order_id or "")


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


def merged(old: Order, sale: Sale, source: Source) -> Order | None:
    """`None` if the record is older than the stored order and adds nothing to it."""
    if sale.is_fragment and _is_one_of_several_parcels(sale.order, old):
        sale = sale.but(order=sale.order.but(status=OrderStatus.SHIPPED, delivered_at=None))
    new, is_later = sale.order, source.overwrite
    if old.updated_at and new.updated_at and not source.overwrite:
        if new.updated_at < old.updated_at:
            return None
        is_later = new.updated_at > old.updated_at
    if all(getattr(old, name) == getattr(new, name) for name in new.model_fields_set):
        return old
    identity = {"id": old.id}
    if folded(new.id) not in (folded(old.id), old.platform_id, new.platform_id):
        identity["shown_number"] = new.id
    if source.is_shop_file:
        flags = {"items": "has_prices", "payments": "knows_payments"}
        known = {flags[name]: getattr(new, flags[name]) for name in new.model_fields_set & {*flags}}
        return with_fields_of(old, new).but(**identity, **known)

    stated = {name: getattr(new, name) for name in new.model_fields_set - set(sale.guessed)}
    stated = {name: value for name, value in stated.items() if value or is_later or value == 0}
    if old.items and (sale.lacks_items or (old.has_prices and not new.has_prices)):
        stated = {name: value for name, value in stated.items() if name not in BILL}
    status = _status(old, sale, is_later)
    charges, refunds = _charges(old, sale, is_later), _refunds(old, sale, source.overwrite)
    is_behind = None in (status, charges, refunds)
    if not (is_later or new.updated_at or old.updated_at is None):
        is_behind |= source.latest_time is not None and source.latest_time < old.updated_at
    only_adds = sale.is_fragment or (is_behind and not is_later)
    if status is None and old.status in CLOSED:
        charges = None

    fields = {
        name: value for name, value in stated.items() if not (only_adds and getattr(old, name))
    }
    fields |= identity | _lists(old, new, fields, only_adds=only_adds)
    payments = (
        *(_rows(old, "payment") if charges is None else charges),
        *(_rows(old, "refund") if refunds is None else refunds),
    )
    order = old.but(**fields | {"status": status or old.status, "payments": old.payments})
    if Counter(payments) != Counter(old.payments):
        order = order.but(payments=payments)
        if order.net_paid <= 0 < len(payments) and order.status not in CLOSED:
            order = order.but(status=OrderStatus.REFUNDED)
    if not is_behind or is_later or order.payments != old.payments:
        order = order.but(knows_payments=_knows_payments(old, order, sale))
    return None if is_behind and order == old else order


def _knows_payments(old: Order, order: Order, sale: Sale) -> bool:
    """`order` is the stored one with the record merged in."""
    new = sale.order
    if sale.lacks_refunds:
        return old.knows_payments and bool(_rows(order, "refund"))
    if new.knows_payments and "payments" in new.model_fields_set:
        return old.knows_payments or order.payments != old.payments or not old.payments
    has_moved_on = not new.knows_payments and order.status is not old.status
    return old.knows_payments and not (has_moved_on and not _rows(order, "payment"))


def _is_one_of_several_parcels(parcel: Order, order: Order) -> bool:
    """Its arrival is then not the order's."""
    return 0 < units(parcel.items).total() < units(order.items).total()


def _status(old: Order, sale: Sale, is_later: bool) -> OrderStatus | None:
    """Here and below, `None` means that the record is behind."""
    new = sale.order
    if "status" in sale.guessed:
        return old.status
    if is_later or HOW_FAR[new.status] >= HOW_FAR[old.status]:
        return new.status
    had_left = old.shipped_at or old.delivered_at
    knows_refunds = sale.is_fragment or _sum(new, "refund") >= _sum(old, "refund")
    is_news = old.status is OrderStatus.CANCELLED and not had_left and knows_refunds
    return new.status if is_news and new.status in HAS_LEFT else None


def _charges(old: Order, sale: Sale, is_later: bool) -> Sequence[Payment] | None:
    new, kept = sale.order, _rows(old, "payment")
    was, now = _sum(old, "payment"), _sum(new, "payment")
    is_silent = "payments" not in new.model_fields_set or (new.payments and not now)
    if is_silent or was == now or ("payments" in sale.guessed and was and old.grand_total):
        return kept
    if now < was and not is_later and (not now or now < (new.grand_total or now)):
        return kept if "status" in sale.guessed else None
    if now < _sum(old, "refund"):
        return kept
    return [each.but(method_id=_method(old)) for each in _rows(new, "payment")]


def _refunds(old: Order, sale: Sale, overwrite: bool) -> Sequence[Payment] | None:
    """Rows are only ever added, so that the ledger knows again those that it has seen.

    A file gives the refunds' sum and a webhook each one, so the same refund looks different.
    """
    kept, theirs = _rows(old, "refund"), _rows(sale.order, "refund")
    known = {each.id for each in kept} - {SUMMED, None}
    fresh = [each.but(method_id=_method(old)) for each in theirs if each.id not in known]
    gap = _sum(sale.order, "refund") - _sum(old, "refund")
    if sale.is_fragment and all(each.id != SUMMED for each in theirs):
        summed = total(each.amount for each in kept if each.id == SUMMED)
        return [*kept, *(each for each in fresh if each.amount > summed)]
    if gap < 0 and "refunds" not in sale.guessed:
        return theirs if overwrite else None
    if gap <= 0:
        return kept
    for first in range(len(fresh)):
        if total(each.amount for each in fresh[first:]) == gap:
            return [*kept, *fresh[first:]]
    return [*kept, Payment(id=SUMMED, kind="refund", amount=gap, method_id=_method(old))]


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
        refunded[item.variant_id] += item.refunded_units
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


def _rows(order: Order, kind: str) -> list[Payment]:
    return [each for each in order.payments if each.kind == kind]


def _sum(order: Order, kind: str) -> Decimal:
    return sum_of(order.payments, kind)


def _method(order: Order) -> str | None:
    return next((each.method_id for each in reversed(_rows(order, "payment"))), None)
