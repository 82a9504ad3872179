"""Takes erased details out of imports and webhooks, before anything is compared or stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from shopclerk.db.fingerprints import Fingerprints
from shopclerk.models.fields import folded
from shopclerk.models.imports import DumpedImport, ImportedOrder
from shopclerk.models.personal import Eraser
from shopclerk.models.shop import Customer, Order, OrderStatus
from shopclerk.services.imports import tombstone_queries
from shopclerk.services.imports.checked_file import as_record
from shopclerk.services.imports.tombstone_queries import ErasedOrder, Tombstone
from shopclerk.services.orders import shop_queries

Fields = Mapping[str, Any]
"""An order's, whether or not it has been parsed."""


def eraser_of(customer_ids: Iterable[str], fingerprints: Fingerprints) -> Eraser:
    """An id stays, unless it is an e-mail address. Its pseudonym is the same every time."""
    return Eraser(
        {
            f"{prefix}{id_}": f"{prefix}erased-{fingerprints.of(id_)[:12]}"
            for id_ in customer_ids
            if "@" in id_
            for prefix in ("", "customer:")
        }
    )


class ErasureFilter:
    """Keeps erased details out of one file or one request.

    An erased order stays erased, and so does one from before the erasure that comes to light.
    Any other order is new business: it keeps its details, and opens its buyer's account again.
    """

    def __init__(self, *, writes: bool) -> None:
        self._writes = writes
        self._withheld: dict[str, Customer] = {}
        """A file's customers come before its orders, among which there may be a new one."""
        self._ordering_again: set[str] = set()

    def customers(self, connection: Connection, batch: Sequence[Customer]) -> Sequence[Customer]:
        if not (batch and tombstone_queries.are_there_any(connection)):
            return batch
        fingerprints = Fingerprints.for_reading(connection)
        ids = {fingerprints.of(each.id): each.id for each in batch}
        erased = {ids[each.fingerprint] for each in tombstone_queries.of_buyers(connection, ids)}
        erased -= self._ordering_again
        erased = {id_ for id_ in erased if not tombstone_queries.has_ordered_again(connection, id_)}
        eraser = eraser_of(erased, fingerprints)
        filtered = [eraser.erased(each) if each.id in erased else each for each in batch]
        self._withheld |= {a.id: a for a, b in zip(batch, filtered, strict=True) if a != b}
        return filtered

    def orders(
        self, connection: Connection, batch: Sequence[ImportedOrder]
    ) -> Sequence[ImportedOrder]:
        if not tombstone_queries.are_there_any(connection):
            return batch
        traces = _Traces(connection, [vars(each.order) for each in batch])
        return [self._filtered(connection, traces, each) for each in batch]

    def dumped_orders(
        self, connection: Connection, batch: Sequence[DumpedImport]
    ) -> Sequence[DumpedImport]:
        """Only the few that an erasure may concern are parsed."""
        if not tombstone_queries.are_there_any(connection):
            return batch
        traces = _Traces(connection, [each.order.fields for each in batch])

        def filtered(dumped: DumpedImport) -> DumpedImport:
            imported = ImportedOrder.model_validate_json(dumped.record)
            return DumpedImport(as_record(self._filtered(connection, traces, imported)))

        return [filtered(each) if traces.concern(each.order.fields) else each for each in batch]

    def _filtered(
        self, connection: Connection, traces: "_Traces", imported: ImportedOrder
    ) -> ImportedOrder:
        order, email = imported.order, traces.fingerprints.of(imported.order.email)
        found = [each for each in traces.near(vars(order)) if _is_about(each, order, email)]
        if tombstone := next((each for each in found if not each.only_email), None):
            if order.platform_id and not tombstone.platform_id:
                self._note(connection, tombstone.but(platform_id=order.platform_id))
            imported = imported.but(order=_numbered_like(tombstone, order))
        elif _is_from_before(connection, traces, order):
            ids = {"order_id": order.id, "platform_id": order.platform_id}
            self._note(connection, ErasedOrder.model_validate(ids | {"email_fingerprint": email}))
        elif any(each.email_fingerprint == email for each in found):
            return imported.but(order=order.but(email=None))
        else:
            return self._as_new_business(imported)
        return traces.eraser_for(order).erased(imported)

    def _as_new_business(self, imported: ImportedOrder) -> ImportedOrder:
        if imported.order.customer_id is None:
            return imported
        self._ordering_again.add(imported.order.customer_id)
        account = self._withheld.pop(imported.order.customer_id, None)
        return imported.but(buyer=account) if account else imported

    def _note(self, connection: Connection, order: ErasedOrder) -> None:
        if self._writes:
            tombstone_queries.add_orders(connection, [order])


class _Traces:
    """The tombstones that a batch of orders may be about."""

    def __init__(self, connection: Connection, batch: Sequence[Fields]) -> None:
        self.fingerprints = Fingerprints.for_reading(connection)
        names = {self.fingerprints.of(name): name for order in batch for name in _buyer(order)}
        erased = tombstone_queries.of_buyers(connection, names)
        self.buyers = {names[each.fingerprint]: each for each in erased}
        """By the id or the address of each erased buyer."""
        self._by_number: dict[str, list[Tombstone]] = defaultdict(list)
        numbers = {number for order in batch for number in _numbers(order)}
        for each in tombstone_queries.of_orders_numbered(connection, numbers):
            for number in {each.order_id, each.stored_number, each.platform_id or each.order_id}:
                self._by_number[folded(number)].append(each)

    def near(self, order: Fields) -> list[Tombstone]:
        return [each for n in _numbers(order) for each in self._by_number.get(folded(n), ())]

    def concern(self, order: Fields) -> bool:
        return bool(self.near(order) or self.buyers.keys() & _buyer(order))

    def eraser_for(self, order: Order) -> Eraser:
        return eraser_of(self.buyers.keys() & {order.customer_id}, self.fingerprints)


def _numbers(order: Fields) -> set[str]:
    return set(filter(None, (order["id"], order.get("platform_id"))))


def _buyer(order: Fields) -> set[str]:
    return set(filter(None, (order.get("customer_id"), order.get("email"))))


def _is_about(tombstone: Tombstone, order: Order, email_fingerprint: str) -> bool:
    """Another platform's order of the same number is another order."""
    if order.platform_id and order.platform_id == tombstone.platform_id:
        return True
    if email_fingerprint and email_fingerprint == tombstone.email_fingerprint:
        return True
    platform_ids = {tombstone.platform_id, order.platform_id or tombstone.stored_platform_id}
    return _has_its_number(tombstone, order) and len(platform_ids - {None}) <= 1


def _has_its_number(tombstone: Tombstone, order: Order) -> bool:
    return folded(order.id) in (folded(tombstone.order_id), tombstone.stored_number)


def _numbered_like(tombstone: Tombstone, order: Order) -> Order:
    """Some files number an order by the platform's id. Only its address tied the two together."""
    if _has_its_number(tombstone, order) or (order.platform_id and tombstone.platform_id):
        return order
    shown = {"shown_number": order.id} if order.platform_id else {}
    return order.but(id=tombstone.order_id, **shown)


def _is_from_before(connection: Connection, traces: _Traces, order: Order) -> bool:
    """Whether it was placed before its buyer was erased.

    One that is later than their erased orders and first arrives unshipped needs its address.
    """
    name = order.customer_id if order.customer_id in traces.buyers else order.email
    buyer = traces.buyers.get(name or "")
    if not (buyer and order.placed_at):
        return False
    if name != order.customer_id and shop_queries.customer(connection, order.customer_id):
        return False
    if buyer.last_ordered_at and order.placed_at < buyer.last_ordered_at:
        return True
    is_to_ship = order.status in (OrderStatus.PENDING, OrderStatus.CONFIRMED)
    if order.placed_at >= buyer.erased_at or (is_to_ship and not order.shipped_at):
        return False
    return not tombstone_queries.is_stored(connection, _numbers(vars(order)), _buyer(vars(order)))
