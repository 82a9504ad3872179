"""An order's payments and refunds, once an export or a webhook has been merged into it.

A file gives the sum of the refunds and a webhook gives each one, so the same refund can come in
two shapes. A refund that fails or is deleted stays as an empty row, so that a late message cannot
bring it back.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from shopclerk.models.imports import ImportedOrder
from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import SUMMED, Order, Payment, RefundedItem, rows_of, sum_of


def merged_charges(
    old: Order, imported: ImportedOrder, *, is_later: bool, overwrite: bool
) -> list[Payment] | None:
    """Here and below, `None` means that the record is behind."""
    new, kept = imported.order, rows_of(old.payments, "payment")
    was, now = sum_of(kept, "payment"), sum_of(new.payments, "payment")
    is_silent = "payments" not in new.model_fields_set or (new.payments and not now)
    if is_silent or was == now or ("payments" in imported.guessed and was and old.grand_total):
        return kept
    if now < was and not overwrite:
        if now and now >= (new.grand_total or now):
            return kept  # Taking an item off a paid order lowers its total, and moves no money.
        if not is_later:
            return kept if "status" in imported.guessed else None
    if now < sum_of(old.payments, "refund"):
        return kept
    return [each.but(method_id=_method(old)) for each in rows_of(new.payments, "payment")]


def merged_refunds(
    old: Order, imported: ImportedOrder, *, is_later: bool, can_delete: bool, is_after_exports: bool
) -> list[Payment] | None:
    """`is_after_exports` says that no sum from a file can have these refunds in it."""
    kept = rows_of(old.payments, "refund")
    theirs = [row.but(method_id=_method(old)) for row in rows_of(imported.order.payments, "refund")]
    if "payments" not in imported.order.model_fields_set or (
        "refunds" in imported.guessed and not theirs
    ):
        return kept
    if all(row.is_anonymous for row in theirs):
        can_delete &= "refunds" not in imported.guessed
        rows = _with_sum(old, total(row.amount for row in theirs), can_delete)
        return kept if rows is None and "refunds" in imported.guessed else rows

    known = {row.id: row for row in kept if not row.is_anonymous}
    listed = {row.id: _latest(known.get(row.id), row, is_later or can_delete) for row in theirs}
    unlisted = [row for id_, row in known.items() if id_ not in listed]
    if can_delete and not imported.is_fragment:
        return [*map(_deleted, unlisted), *listed.values()]
    sums = [row for row in kept if row.is_anonymous]
    for row in () if is_after_exports else theirs:
        sums = sums if row.id in known else _less(sums, row.amount or row.amount_failed)
    rows = [*sums, *unlisted, *listed.values()]
    return kept if Counter(rows) == Counter(kept) else rows


def _with_sum(old: Order, amount: Decimal, can_delete: bool) -> list[Payment] | None:
    kept = rows_of(old.payments, "refund")
    growth = amount - sum_of(kept, "refund")
    if growth < 0 and can_delete:
        return _less(kept[::-1], -growth)[::-1]
    if growth < -old.pending_refunds:
        return None
    # A file of unknown age may be from before a refund failed.
    growth -= ZERO if can_delete else total(row.amount_failed for row in kept)
    added = Payment(id=SUMMED, kind="refund", amount=max(growth, ZERO), method_id=_method(old))
    return [*kept, added] if added.amount else kept


def _less(rows: Sequence[Payment], amount: Decimal) -> list[Payment]:
    """Takes the amount off a row of just that amount, or else off the first ones."""
    left = list(rows)
    for place in sorted(range(len(rows)), key=lambda place: rows[place].amount != amount):
        row = rows[place]
        cut = min(amount, row.amount)
        amount -= cut
        is_deleted = cut == row.amount > 0 and not row.is_anonymous
        left[place] = _deleted(row) if is_deleted else row.but(amount=row.amount - cut)
    return [row for row in left if row.amount or row.amount_failed]


def _latest(old: Payment | None, new: Payment, is_later: bool) -> Payment:
    """Where the times do not tell: a refund is first pending, and a failure comes last."""
    if old is None:
        return new
    has_failed = new.amount < old.amount and new.amount_failed > old.amount_failed
    latest = new if is_later or has_failed or (old.is_pending and not new.is_pending) else old
    return latest.but(
        method_id=old.method_id,
        movement_id=new.movement_id or old.movement_id,
        refunded_items=latest.refunded_items or new.refunded_items or old.refunded_items,
    )


def _deleted(row: Payment) -> Payment:
    return row.but(amount=ZERO, amount_failed=row.amount_failed + row.amount, is_pending=False)


def with_refunded_items(old: Order, new: Order) -> Order:
    """A refund that comes together with units marked as refunded is the refund of those units."""
    before, rows = rows_of(old.payments, "refund"), list(new.payments)
    fresh = []
    for place, row in enumerate(rows):
        same = next((b for b in before if (b.id, b.net) == (row.id, row.net)), None)
        if same:
            before.remove(same)
            rows[place] = row.but(refunded_items=row.refunded_items or same.refunded_items)
        elif row.net < 0:
            fresh.append(place)
    gone = _refunded_units(new) - _refunded_units(old)
    if len(fresh) == 1 and not rows[fresh[0]].refunded_items:
        named = tuple(RefundedItem(variant_id=id_, quantity=n) for id_, n in gone.items())
        rows[fresh[0]] = rows[fresh[0]].but(refunded_items=named)
    return new.but(payments=tuple(rows))


def _refunded_units(order: Order) -> Counter[str]:
    counts: Counter[str] = Counter()
    for item in order.items:
        counts[item.variant_id] += item.refunded_units
    return counts


def _method(order: Order) -> str | None:
    return next((each.method_id for each in reversed(rows_of(order.payments, "payment"))), None)
