"""Writes batches of the shop's records, and keeps count of what that changes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection

from shopclerk.models.actions import Action
from shopclerk.models.caller import SHOPCLERK
from shopclerk.models.fields import folded
from shopclerk.models.imports import (
    MAX_LISTED,
    DumpedImport,
    FileProblem,
    FileProblems,
    ImportedOrder,
    ImportReport,
    numbers_of,
)
from shopclerk.models.shop import Customer, Order, Product, sum_of
from shopclerk.services.actions.reassessment import reassess_actions
from shopclerk.services.actions.transaction import ActionTransactions
from shopclerk.services.imports.erasure_filter import ErasureFilter
from shopclerk.services.imports.merging import RecordSource, merged, with_buyer, with_fields_of
from shopclerk.services.imports.order_alerts import order_alerts
from shopclerk.services.imports.order_lookup import OrderLookup, is_another
from shopclerk.services.orders import action_queries, order_time_queries, shop_queries
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.services.orders.order_time_queries import OrderTimes
from shopclerk.services.orders.reconciliation import after_import


class ImportWriter:
    """Writes the records of one file or request. A dry run only reads and counts."""

    def __init__(
        self, source: RecordSource, transactions: ActionTransactions, *, dry_run: bool = False
    ) -> None:
        self._source = source
        self._transactions = transactions
        self._writes = not dry_run
        self._erasure_filter = ErasureFilter(writes=self._writes)
        self._customer_ids: set[str] = set()
        self._last_seen: dict[str, int] = {}
        """A hash of what each buyer's latest order said about them."""
        self._counts: Counter[str] = Counter()
        self._changes: list[str] = []
        self._replaced: list[str] = []
        self._warnings = FileProblems()

    def report(self) -> ImportReport:
        counts = self._counts
        return ImportReport(
            customers=len(self._customer_ids),
            products=counts["products"],
            orders=counts["new"] + counts["changed"] + counts["unchanged"],
            new_orders=counts["new"],
            changed_orders=counts["changed"],
            outdated_orders=counts["outdated"],
            changes=tuple(self._changes),
            replaced_orders=tuple(self._replaced),
            warnings=tuple(self._warnings.lines()),
        )

    def products(self, connection: Connection, batch: Sequence[Product]) -> None:
        self._counts["products"] += len(batch)
        if self._writes:
            shop_queries.save_products(connection, batch)

    def customers(self, connection: Connection, batch: Sequence[Customer]) -> None:
        self._customer_ids.update(customer.id for customer in batch)
        if not (batch and self._writes):
            return
        self._take_turn(connection)
        batch = self._erasure_filter.customers(connection, batch)
        stored = shop_queries.customers_by_id(connection, {customer.id for customer in batch})
        merge = with_fields_of if self._source.is_shop_file else with_buyer
        now: dict[str, Customer] = {}
        for new in batch:
            now[new.id] = merge(now.get(new.id, stored.get(new.id)), new)
        shop_queries.save_customers(
            connection, [each for each in now.values() if each != stored.get(each.id)]
        )
        for action in action_queries.ledger_of_customers(connection, *stored):
            _tell_ledger(connection, action, now[str(action.customer_id)])

    def orders(self, connection: Connection, batch: Sequence[ImportedOrder]) -> None:
        self._take_turn(connection)
        batch = self._erasure_filter.orders(connection, batch)
        taken = compress(batch, self._merge(connection, batch))
        self.customers(connection, [imported.buyer for imported in taken if imported.buyer])

    def dumped_orders(self, connection: Connection, batch: Sequence[DumpedImport]) -> None:
        """Most of a file is either new or just as it is stored, and neither needs merging."""
        self._take_turn(connection)
        batch = self._erasure_filter.dumped_orders(connection, batch)
        new, unchanged, others = self._sort(connection, batch)
        self._counts.update(new=len(new), unchanged=len(unchanged))
        taken = self._merge(
            connection, [ImportedOrder.model_validate_json(each.record) for each in others]
        )
        left_out = set(others) - set(compress(others, taken))
        buyers = [each.buyer for each in batch if each.buyer and each not in left_out]
        self.customers(connection, [Customer(**each) for each in buyers if self._is_news(each)])
        if self._writes:
            heard_at = self._source.heard_at
            shop_queries.add_orders(connection, [each.order for each in new], heard_at)
            ids = [each.order.fields["id"] for each in unchanged]
            shop_queries.note_unchanged(connection, ids, heard_at)
            self._note_time(connection, [each.order.fields["id"] for each in (*new, *unchanged)])

    def _sort(
        self, connection: Connection, batch: Sequence[DumpedImport]
    ) -> tuple[list[DumpedImport], list[DumpedImport], list[DumpedImport]]:
        """Into the new, the unchanged, and those that must be merged or described."""
        numbers = [number for imported in batch for number in imported.numbers]
        if len(set(map(folded, numbers))) < len(numbers):
            return [], [], list(batch)
        stored = shop_queries.dumped_orders_numbered(connection, numbers)
        in_use = {number for its_numbers, _ in stored for number in its_numbers}
        texts = {text for _, text in stored}
        to_describe = MAX_LISTED - len(self._changes)
        new, unchanged, others = list[DumpedImport](), list[DumpedImport](), list[DumpedImport]()
        for imported in batch:
            if imported.order.text in texts:
                unchanged.append(imported)
            elif imported.is_fragment or not in_use.isdisjoint(map(folded, imported.numbers)):
                others.append(imported)
            else:
                (others if to_describe > 0 else new).append(imported)
                to_describe -= 1
        return new, unchanged, others

    def _is_news(self, buyer: dict[str, Any]) -> bool:
        before, now = self._last_seen.get(buyer["id"]), hash(to_json(buyer))
        self._last_seen[buyer["id"]] = now
        return now != before

    def _merge(self, connection: Connection, batch: Sequence[ImportedOrder]) -> list[bool]:
        """Whether each was taken."""
        if not batch:
            return []
        numbers = {
            n
            for imported in batch
            for n in numbers_of(imported.order.id, imported.order.platform_id)
        }
        stored = shop_queries.orders_numbered(connection, numbers)
        directory = OrderLookup(stored)
        times = order_time_queries.of_orders(connection, [order.id for order in stored])
        before: dict[str, Order | None] = {}
        after: dict[str, Order] = {}
        taken, whole = [], []
        for imported in batch:
            old = directory.find(imported.order, self._source)
            if order := self._outcome(connection, old, imported, times[old.id if old else ""]):
                directory.put(order)
                before.setdefault(order.id, old)
                after[order.id] = order
                whole += [] if imported.is_fragment else [order.id]
            taken.append(order is not None)
        changed = {id_: order for id_, order in after.items() if order is not before[id_]}
        if self._writes:
            shop_queries.save_orders(connection, list(changed.values()), self._source.heard_at)
            shop_queries.note_unchanged(
                connection, after.keys() - changed.keys(), self._source.heard_at
            )
            self._note_time(connection, whole)
        updated = {id_: old for id_ in changed if (old := before[id_])}
        history = action_queries.on_orders(connection, updated)
        for id_, old in updated.items():
            self._follow(
                connection, CurrentOrder.of(old, history), CurrentOrder.of(changed[id_], history)
            )
        return taken

    def _note_time(self, connection: Connection, order_ids: Sequence[str]) -> None:
        if order_ids and self._source.latest_time:
            order_time_queries.note_known_until(connection, order_ids, self._source.latest_time)

    def _follow(self, connection: Connection, was: CurrentOrder, now: CurrentOrder) -> None:
        """Brings the order's actions up to date, and tells staff what needs them."""
        is_reopened = False
        if self._writes and was.actions:
            for action in was.actions:
                _tell_ledger(connection, action, now.shop_order)
            is_reopened = reassess_actions(self._transactions.within(connection, SHOPCLERK), was)
        for concern in order_alerts(was, now, is_reopened=is_reopened):
            self._warnings.add(FileProblem(message=concern.text))
            if self._writes:
                self._transactions.alerts.notify(
                    connection, concern.id, concern.kind, now.shop_order.id, concern.text
                )

    def _take_turn(self, connection: Connection) -> None:
        """No other import, and no decision, may touch a record between its reading and writing."""
        if self._writes:
            shop_queries.lock_records(connection)

    def _outcome(
        self, connection: Connection, old: Order | None, imported: ImportedOrder, times: OrderTimes
    ) -> Order | None:
        new, source = imported.order, self._source
        obstacle = _obstacle(old, imported, source)
        is_replaced = old is not None and not obstacle and is_another(old, new)
        if old and is_replaced and action_queries.on_orders(connection, [old.id]):
            obstacle = "another one has that number, and its buyer's requests must stay with it"
        if obstacle:
            self._warnings.add(FileProblem(message=f"Order {new.id} is left out: {obstacle}."))
            return None
        if old and is_replaced and source.overwrite:
            self._counts["changed"] += 1
            self._replaced.append(f"{old.id}: another order takes its number")
            return new.but(id=old.id)

        order = merged(old, imported, source, times) if old else new
        if order is None:
            self._counts["outdated"] += 1
        elif order is old or order == old:
            self._counts["unchanged"] += 1
            return old
        else:
            self._counts["changed" if old else "new"] += 1
            if len(self._changes) < MAX_LISTED:
                self._changes.append(_change(old, order))
            if (
                old
                and source.overwrite
                and order != self._without_overwriting(old, imported, times)
            ):
                self._replaced.append(_change(old, order))
        return order

    def _without_overwriting(
        self, old: Order, imported: ImportedOrder, times: OrderTimes
    ) -> Order | None:
        source = replace(self._source, overwrite=False)
        return None if _obstacle(old, imported, source) else merged(old, imported, source, times)


def _obstacle(old: Order | None, imported: ImportedOrder, source: RecordSource) -> str | None:
    new = imported.order
    if old is None:
        return "it is not stored, and this has only part of it" if imported.is_fragment else None
    if source.is_shop_file or source.overwrite:
        return None
    if is_another(old, new):
        mark = f"the id {old.platform_id}" if old.platform_id else "another buyer"
        return f"another one has that number, and {mark}. --overwrite replaces it"
    if imported.is_fragment and "currency" not in imported.guessed and new.currency != old.currency:
        return f"it is stored in {old.currency}, not in {new.currency}"
    return None


def _change(old: Order | None, new: Order) -> str:
    return f"{new.id}: {', '.join(_differences(old, new))}"


def _differences(old: Order | None, new: Order) -> Iterator[str]:
    if old is None:
        paid = f"{new.net_paid} {new.currency} paid" if new.knows_payments else "payment unknown"
        yield f"new, {new.status}, {paid}"
        return
    if old.status != new.status:
        yield f"{old.status} → {new.status}"
    for kind, word in (("payment", "paid"), ("refund", "refunded")):
        if (was := sum_of(old.payments, kind)) != (now := sum_of(new.payments, kind)):
            yield f"{word} {was} → {now}"
    for name, value in new:
        if name not in ("status", "payments") and value != getattr(old, name):
            yield name.replace("_", " ")


def _tell_ledger(connection: Connection, action: Action, record: Order | Customer) -> None:
    if action.counts and (now := after_import(action, record)) != action:
        action_queries.save(connection, now)
