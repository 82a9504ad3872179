"""One order, from its rows in a sheet, in three steps. Each may raise BadCell."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from typing import Any, NamedTuple

from pydantic import ValidationError

from shopclerk.models.errors import describe_problems
from shopclerk.models.fields import as_customer_id
from shopclerk.models.imports import FileProblem, ImportedOrder
from shopclerk.services.imports.sheets.amount_columns import SheetTotals, read_totals
from shopclerk.services.imports.sheets.cells import DAMAGED, BadCell, SheetRow, is_damaged
from shopclerk.services.imports.sheets.rows import OrderRows
from shopclerk.services.imports.sheets.status_columns import (
    NOT_SENT,
    stage_in,
    stated_stage,
    status_and_amounts,
)
from shopclerk.services.imports.totals import MAX_NAME_LENGTH

ADDRESS = ("line1", "line2", "city", "region", "postal_code", "country")
READERS: dict[str, Callable[[SheetRow, str], object]] = {
    "amount": SheetRow.amount,
    "time": SheetRow.time,
    "email": SheetRow.email,
    "status": stage_in,
}
EVENTS = ("placed_at", "updated_at", "paid_at", "completed_at", "cancelled_at")
SAYS_WHAT_WAS_SOLD = {"total", "paid", "email", "billing_email", "customer_id"}

_WITH_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_BETWEEN_NUMBERS = re.compile(r"[,;|\n，；、]")


class RowsWithTotals(NamedTuple):
    """An order's rows, once its amounts are read."""

    order: OrderRows
    said: str | None
    """The stage that its statuses name."""
    order_totals: SheetTotals


class UncheckedOrder(NamedTuple):
    """An order's fields as they were read, before they are validated."""

    order: OrderRows
    imported: dict[str, Any]
    assumed: set[str]


class CheckedOrder(NamedTuple):
    """A valid order, with what was assumed about it."""

    imported: ImportedOrder
    assumed: set[str]
    """What its rows leave open, by the names in `notes.ASSUMPTIONS`."""
    latest_time: datetime | None
    """When the last thing happened to it."""


def with_totals(order: OrderRows) -> RowsWithTotals | None:
    """The first step. `None` for a draft, which no customer has placed."""
    if (said := stated_stage(order)) == "draft":
        return None
    return RowsWithTotals(order, said, read_totals(order.rows, order.cells.keys()))


def with_details(so_far: RowsWithTotals) -> UncheckedOrder:
    order, said, order_totals = so_far
    cells = order.cells
    stage, fields, adds_up, lacks_refunds = status_and_amounts(order, order_totals, said)
    times, email = _times(order, stage), order.agreed("email", SheetRow.email)
    known = {
        "id": _intact(order, "order_number", cells["order_number"]),
        "platform_id": _platform_id(order),
        "customer_id": as_customer_id(_intact(order, "customer_id", order.agreed("customer_id"))),
        "customer_name": _name(cells),
        "email": order.agreed("billing_email", SheetRow.email) or email,
        "currency": order_totals.currency,
        "status": order.context.status(stage, times["shipped_at"] or times["placed_at"]),
        "address": _address(order, "") or _address(order, "billing_"),
        "shipments": _shipments(order, times["delivered_at"]),
    }
    fields |= {name: value for name, value in (known | times).items() if value}
    is_fragment = not order_totals.lines and SAYS_WHAT_WAS_SOLD.isdisjoint(cells)
    if not (times["delivered_at"] or is_fragment):
        is_watched = any(row.table.reports_delivery for row in order.rows)
        fields["reports_delivery"] = is_watched and stage not in ("completed", "delivered")
    is_stated = {
        "currency": order.has_currency,
        "status": said or stage != "pending",
        "payments": order_totals.total is not None or "paid" in cells,
        "has_prices": order_totals.has_prices or order_totals.lines,
        "knows_payments": lacks_refunds or "knows_payments" not in fields,
        "refunds": any("refunded" in row.table.layout.columns for row in order.rows),
    }
    imported = {
        "order": fields,
        "guessed": [name for name, stated in is_stated.items() if not stated],
        "is_fragment": is_fragment and not (said and order.times),
    }
    if _WITH_POINTS.fullmatch(cells["order_number"]):
        order_totals.assumed.add("number_with_points")
    if _lacks_items(order, order_totals, adds_up):
        imported["lacks_items"] = True
    if lacks_refunds:
        imported["lacks_refunds"] = True
    if customer_id := known["customer_id"]:
        details = {"name": known["customer_name"], "email": email, "address": known["address"]}
        imported["buyer"] = {"id": customer_id, **details}
    return UncheckedOrder(order, imported, order_totals.assumed)


def validated(so_far: UncheckedOrder) -> CheckedOrder:
    order = so_far.order
    try:
        imported = ImportedOrder.model_validate(so_far.imported)
    except ValidationError as error:
        cause = describe_problems(error.errors(), lambda at: at.partition(".")[2])[0]
        raise order.rows[0].error("order_number", f"cannot be stored: {cause}") from None
    times = filter(
        None,
        [*map(order.times.get, EVENTS), imported.order.shipped_at, imported.order.delivered_at],
    )
    latest = max((at for at in times if at <= order.context.now), default=None)
    return CheckedOrder(imported, so_far.assumed, latest)


def all_errors(rows: Sequence[SheetRow], first: FileProblem) -> list[FileProblem]:
    """An order stops at its first error, but one run should show its other cells' too."""
    found = [first]
    for row in rows:
        for name, cell in row.cells.items():
            try:
                if (read := READERS.get(row.table.kinds[name])) and "%" not in cell:
                    read(row, name)
            except BadCell as bad:
                found.append(bad.finding)
    return list(dict.fromkeys(found))


def _lacks_items(order: OrderRows, order_totals: SheetTotals, adds_up: bool) -> bool:
    if order_totals.missing:
        gap = f"{order_totals.missing} {order_totals.currency}"
        advice = "The file may be cut off, so any items that are stored for the order stay"
        order.warn("subtotal", f"counts items for {gap} that no row has. {advice}")
    falls_short = not (adds_up or order_totals.was_edited) and order_totals.falls_short
    return bool(order_totals.missing) or order.is_cut_off or falls_short


def _times(order: OrderRows, stage: str) -> dict[str, datetime | None]:
    """A date of shipping or delivery that the stage belies was only planned."""
    given = order.times.get
    has_left = stage not in NOT_SENT and (stage != "cancelled" or order.happened("shipped_at"))
    delivered = given if stage == "delivered" else order.past
    return {
        "placed_at": given("placed_at") or given("paid_at"),
        "updated_at": given("updated_at"),
        "shipped_at": given("shipped_at") or given("completed_at") if has_left else None,
        "delivered_at": delivered("delivered_at") if has_left else None,
    }


def _intact(order: OrderRows, name: str, id_: str | None) -> str | None:
    if id_ and is_damaged(id_):
        raise order.first(name).error(name, f"{DAMAGED}. Export the file again")
    return id_


def _platform_id(order: OrderRows) -> str | None:
    found = order.agreed("platform_id")
    if found and is_damaged(found):
        order.warn("platform_id", f"{DAMAGED}, and is left out")
        return None
    return found


def _name(cells: dict[str, str]) -> str:
    """Beside a column of first names, one headed "Name" has the last ones."""
    name, first, last = (cells.get(n, "") for n in ("customer_name", "first_name", "last_name"))
    if first and (last or not name.startswith(first)):
        name = f"{first} {last or name}"
    return (name or last)[:MAX_NAME_LENGTH]


def _address(order: OrderRows, prefix: str) -> dict[str, str] | None:
    row = order.first(f"{prefix}line1")
    if (street := row.value(f"{prefix}line1")) is None:
        return None
    address = {part: row.cells[prefix + part] for part in ADDRESS if prefix + part in row.cells}
    district = "" if row.text("district") in street else row.text("district")
    address["line1"] = f"{district}{street} {row.text('house_number')}"
    return {part: text[:MAX_NAME_LENGTH] for part, text in address.items() if text != "-"}


def _shipments(order: OrderRows, delivered_at: datetime | None) -> list[dict[str, Any]]:
    expected = order.times.get("estimated_delivery")
    if delivered_at is None:
        expected = expected or order.times.get("delivered_at")
    day = expected.date() if expected and expected.time() == time() else expected
    forecast = {"estimated_delivery": day} if day else {}
    found = {}
    for row in order.differing("tracking_number"):
        for number, carrier in _parcels(row.value("tracking_number") or ""):
            if is_damaged(number):
                order.warn("tracking_number", f"{DAMAGED}, and is left out", row)
            else:
                carrier = carrier or row.value("carrier")
                found[number] = {"tracking_number": number, "carrier": carrier, **forecast}
    return list(found.values()) or ([forecast] if forecast else [])


def _parcels(written: str) -> list[tuple[str, str | None]]:
    """Numbers with their carriers. A tracking plugin's cell is JSON or PHP's own notation."""
    if "tracking_number" in written:
        numbers, carriers = (
            re.findall(rf'"{name}"(?:;s:\d+:|: ?)"([^"]*)"', written)
            for name in ("tracking_number", "tracking_provider")
        )
        named = dict(enumerate(carriers))
        return [(number, named.get(at) or None) for at, number in enumerate(numbers) if number]
    parts = [written] if is_damaged(written) else _BETWEEN_NUMBERS.split(written)
    return [(part.strip().removeprefix("No:"), None) for part in parts if part.strip()]
