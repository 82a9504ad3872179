"""How far an order in a sheet has got, and how much of it is paid and refunded."""

from decimal import Decimal
from typing import Any

from shopclerk.formats import stages
from shopclerk.formats.bills import Bill
from shopclerk.formats.cells import SheetRow
from shopclerk.formats.sheet_bills import order_amount
from shopclerk.formats.sheet_rows import OrderRows
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.imports import SUMMED
from shopclerk.models.money import ZERO, total

CALLED_OFF = {"cancelled", "refunded"}
STAGE_OF_PAYMENT = {"paid": "confirmed", "partly_refunded": "completed"}


def stage_in(row: SheetRow, name: str) -> str | None:
    written, context = row.text(name), row.table.context
    if stage := context.stage(written):
        return stage
    if name == "fulfilment_status" and (has_left := vocabulary().answer(written)) is not None:
        return "shipped" if has_left else "pending"
    if state := context.payment_statuses.get(key(written)):
        return STAGE_OF_PAYMENT.get(state, "pending")
    if row.value(name) is None:
        return None
    raise row.error(name, f"is not a known status. Map it with --status '{written}=STATUS'")


def stated_stage(order: OrderRows) -> str | None:
    found: list[str | None] = []
    for name in ("status", "fulfilment_status"):
        if name not in order.cells:
            continue
        given = {stage_in(row, name): row for row in order.differing(name)}
        if len(given) > 1:
            if len({row.text("item") or row.text("sku") for row in given.values()}) < len(given):
                order.agreed(name, stage_in)
            # Items may each have a status, and one that was called off does not end the order.
            found += given.keys() - CALLED_OFF or given
        else:
            found += given
    return stages.furthest(*found) if any(found) else None


def settle(order: OrderRows, bill: Bill, said: str | None) -> tuple[str, dict[str, Any]]:
    """The stage that the order is at, all things considered, and its items and amounts."""
    if said in CALLED_OFF:
        bill.lines = [line._replace(refunded_units=0) for line in bill.lines]
    settled, state, cells = bill.settled(), _payment_state(order), order.cells
    if not settled.adds_up:
        advice = "is not what the items, discount, tax and shipping come to"
        order.warn("total" if "total" in cells else "paid", f"{advice}. Returns get the lower")
    fields = {name: value for name, value in settled.fields.items() if value or name in cells}
    stage = stages.furthest(said, _implied_stage(order, said))
    refunded = abs(_amount(order, "refunded") or ZERO)
    paid = _paid(order, settled.total, refunded, stage, state)
    if not refunded and "refunded" in (stage, state):
        refunded = paid
    elif not refunded and paid:
        refunded = total([i["line_paid"] for i in fields.get("items", ()) if "refunded_units" in i])

    if state == "partly_refunded" and not refunded:
        name = "payment_status" if "payment_status" in cells else "status"
        order.warn(name, "has no amount, so staff decide the order's refunds")
    elif settled.total or bill.total is not None:
        fields["payments"] = stages.payments(paid, [(SUMMED, refunded)])
    elif refunded:
        fields["payments"] = stages.refund_rows([(SUMMED, refunded)])
    if bill.total is not None:
        fields["grand_total"] = bill.total
    if paid and "status" not in cells:
        stage = stages.furthest(stage, "confirmed")
    return stages.with_refunds(stage, paid, refunded), fields


def _amount(order: OrderRows, name: str) -> Decimal | None:
    return order_amount(order.rows, name) if name in order.cells else None


def _payment_state(order: OrderRows) -> str | None:
    known, words = order.context.payment_statuses, vocabulary()
    written = order.cells.get("payment_status", "")
    word = key(written)
    if word in known:
        return known[word]
    if (is_paid := words.answer(written)) is not None:
        return "paid" if is_paid else "unpaid"
    if word not in words.blank:
        advice = f"Map it with --status '{written}=paid', or with unpaid"
        raise order.first("payment_status").error(
            "payment_status", f"is not a known status. {advice}"
        )
    in_status = known.get(key(order.cells.get("status", "")))
    return in_status if in_status in ("partly_refunded", "partly_paid") else None


def _implied_stage(order: OrderRows, said: str | None) -> str | None:
    """A stated status outweighs a date of shipping or delivery, which may be a planned one."""
    if order.times.get("cancelled_at"):
        return "cancelled"
    if said in (None, "out_for_delivery", "completed") and order.past("delivered_at"):
        return "delivered"
    if said:
        return None
    if order.past("completed_at"):
        return "completed"
    is_tracked = any(row.value("tracking_number") for row in order.rows)
    return "shipped" if order.past("shipped_at") or is_tracked else None


def _paid(
    order: OrderRows, due: Decimal, refunded: Decimal, stage: str, state: str | None
) -> Decimal:
    stated, outstanding = _amount(order, "paid"), _amount(order, "outstanding")
    if state == "unpaid" or (state is None and stage == "unpaid" and not refunded):
        return ZERO
    if stated is not None and (stated or refunded or state != "paid"):
        # Marketplaces give what is left of the payment after its refunds.
        is_net = stated < refunded or stated + refunded == due
        return stated + refunded if is_net else stated
    if state == "partly_paid" or (state is None and outstanding):
        return ZERO if outstanding is None else max(due - outstanding, ZERO)
    if state or refunded:
        return due
    method = order.cells.get("payment_method", "")
    has_date = order.times.get("paid_at") and key(method) not in vocabulary().cash_on_delivery
    return due if has_date or stages.is_paid_by(stage, method) else ZERO
