"""How far an order in a sheet has got, and how much of it is paid and refunded."""

from typing import Any, NamedTuple

from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import SUMMED
from shopclerk.services.imports import statuses
from shopclerk.services.imports.sheets.amount_columns import SheetTotals
from shopclerk.services.imports.sheets.cells import SheetRow
from shopclerk.services.imports.sheets.payments import SheetPayment
from shopclerk.services.imports.sheets.rows import OrderRows
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary

CALLED_OFF = {"cancelled", "refunded"}
NOT_SENT = {"unpaid", "pending", "confirmed"}
STAGE_OF_PAYMENT = {"paid": "confirmed", "partly_refunded": "completed"}


def stage_in(row: SheetRow, name: str) -> str | None:
    written, context = row.text(name), row.table.context
    if stage := context.stage(written):
        return stage
    if name == "fulfilment_status" and (has_left := vocabulary().answer(written)) is not None:
        return "shipped" if has_left else "pending"
    if state := context.payment_statuses.get(lookup_key(written)):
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
    return statuses.furthest(*found) if any(found) else None


class StatusAndAmounts(NamedTuple):
    """An order's status, items and amounts, as its rows together give them."""

    stage: str
    """Where the order is, all things considered."""
    fields: dict[str, Any]
    """Its items and amounts."""
    adds_up: bool
    lacks_refunds: bool


def status_and_amounts(
    order: OrderRows, order_totals: SheetTotals, said: str | None
) -> StatusAndAmounts:
    if said in CALLED_OFF:
        order_totals.lines = [line._replace(refunded_units=0) for line in order_totals.lines]
    resolved, state, cells = order_totals.resolved(), _payment_state(order), order.cells
    if not resolved.adds_up:
        advice = "is not what the items, discount, tax and shipping come to"
        order.warn("total" if "total" in cells else "paid", f"{advice}. Returns get the lower")
    fields = {name: value for name, value in resolved.fields.items() if value or name in cells}
    if order_totals.total is not None:
        fields["grand_total"] = order_totals.total
    if not order_totals.has_prices:
        fields["has_prices"] = False
    stage = statuses.furthest(said, _implied_stage(order, said))
    is_due_known = order_totals.total is not None or (
        order_totals.has_prices and not order.is_cut_off
    )
    payment = SheetPayment(
        order, order_totals.assumed, resolved.total if is_due_known else None, state
    )
    paid, refunded = payment.paid(said or stage, stage), payment.refunded
    if paid and not refunded:
        gone = total([i["line_paid"] for i in fields.get("items", ()) if "refunded_units" in i])
        refunded = paid if "refunded" in (stage, state) else gone
        if gone and refunded == gone:
            order_totals.assumed.add("line_refunded")

    if lacks_refunds := state == "partly_refunded" and not refunded:
        name = "payment_status" if "payment_status" in cells else "status"
        order.warn(name, "has no amount, so staff decide the order's refunds")
    if paid is None or lacks_refunds:
        fields["knows_payments"] = False
        if refunded:
            fields["payments"] = statuses.refund_rows([(SUMMED, refunded)])
    else:
        fields["payments"] = statuses.payments(paid, [(SUMMED, refunded)])
    if (paid or state not in (None, "unpaid")) and "status" not in cells:
        stage = statuses.furthest(stage, "confirmed")
    if state == "refunded" and not paid:
        stage = statuses.furthest(stage, "refunded")
    stage = statuses.with_refunds(stage, paid or ZERO, refunded)
    return StatusAndAmounts(stage, fields, resolved.adds_up, lacks_refunds)


def _payment_state(order: OrderRows) -> str | None:
    if order.says_yes("is_refunded"):
        return "refunded"
    known, words = order.context.payment_statuses, vocabulary()
    written = order.cells.get("payment_status", "")
    word = lookup_key(written)
    if word in known:
        return known[word]
    if (is_paid := words.answer(written)) is not None:
        return "paid" if is_paid else "unpaid"
    if word not in words.blank:
        advice = f"Map it with --status '{written}=paid', or with unpaid"
        raise order.first("payment_status").error(
            "payment_status", f"is not a known status. {advice}"
        )
    in_status = known.get(lookup_key(order.cells.get("status", "")))
    return in_status if in_status in ("partly_refunded", "partly_paid") else None


def _implied_stage(order: OrderRows, said: str | None) -> str | None:
    """What the dates show. "Shipped on" outweighs a status that lags, and "Ship date" does not."""
    if order.times.get("cancelled_at") or order.says_yes("is_cancelled"):
        return "cancelled"
    if said in (None, "out_for_delivery", "completed") and order.past("delivered_at"):
        return "delivered"
    if said in NOT_SENT and "fulfilment_status" in order.cells:
        return None  # A fulfilment that was called off leaves its date behind.
    if order.happened("delivered_at"):
        return "delivered"
    if said:
        return "shipped" if order.happened("shipped_at") else None
    if order.past("completed_at"):
        return "completed"
    is_tracked = any(row.value("tracking_number") for row in order.rows)
    return "shipped" if order.past("shipped_at") or is_tracked else None
