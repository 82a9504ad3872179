"""One order, from its rows in a sheet."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from shopclerk.formats import stages
from shopclerk.formats.amounts import currency_of, read_amount
from shopclerk.formats.bills import MAX_NAME_LENGTH, Bill
from shopclerk.formats.cells import DAMAGED, SheetRow, is_damaged
from shopclerk.formats.layout import TIMES
from shopclerk.formats.sheet_bills import order_amount, read_bill
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.errors import describe_problems
from shopclerk.models.imports import SUMMED, Finding, Sale
from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import as_customer_id

ADDRESS = ("line1", "line2", "city", "region", "postal_code", "country")
SAYS_WHAT_WAS_SOLD = ("item", "sku", "total", "paid", "email", "billing_email", "customer_id")


class SaleReader:
    """Raises BadCell."""

    def __init__(self, rows: Sequence[SheetRow], warn: Callable[[Finding], None]) -> None:
        self._rows = rows
        self._warn = warn
        self._context = rows[0].table.context
        self._holders = {name: row for row in reversed(rows) for name in row.cells}
        """For each field, the first row that has it."""
        self._times = {name: self._holders[name].time(name) for name in self._given(*TIMES)}

    def read(self, usual_currency: str) -> Sale | None:
        """`None` for a draft, which no customer has placed."""
        if (said := self._stated_stage()) == "draft":
            return None
        currency = self._currency()
        bill = read_bill(self._rows, currency or usual_currency)
        stage, order = self._money(bill, said)
        times = self._times
        happened = self._past if stage in ("unpaid", "pending", "confirmed") else times.get
        shipped_at = happened("shipped_at") or times.get("completed_at")
        delivered_at = (times.get if stage == "delivered" else self._past)("delivered_at")
        known = {
            "id": self._id("order_number"),
            "platform_id": self._platform_id(),
            "customer_id": as_customer_id(self._id("customer_id")),
            "customer_name": self._name(),
            "email": self._email("billing_email") or self._email("email"),
            "currency": bill.currency,
            "status": self._context.status(stage, shipped_at or times.get("placed_at")),
            "address": self._address(""),
            "shipments": self._shipments(),
            "placed_at": times.get("placed_at") or times.get("paid_at"),
            "updated_at": times.get("updated_at"),
            "shipped_at": shipped_at,
            "delivered_at": delivered_at,
        }
        order |= {name: value for name, value in known.items() if value}
        is_fragment = not (bill.lines or self._given(*SAYS_WHAT_WAS_SOLD))
        is_watched = any(row.table.reports_delivery for row in self._rows)
        if not (delivered_at or is_fragment):
            order["reports_delivery"] = is_watched and stage not in ("completed", "delivered")
        is_stated = {
            "currency": currency,
            "status": said or stage != "pending",
            "payments": bill.total is not None or self._given("paid"),
            "refunds": any(row.table.layout.has("refunded") for row in self._rows),
        }
        buyer = {"id": known["customer_id"], "name": known["customer_name"] or ""}
        buyer |= {"email": self._email("email"), "address": known["address"]}
        try:
            return Sale.model_validate(
                {
                    "order": order,
                    "buyer": buyer if known["customer_id"] else None,
                    "guessed": [name for name, stated in is_stated.items() if not stated],
                    "is_fragment": is_fragment and not (said and times),
                }
            )
        except ValidationError as error:
            cause = describe_problems(error.errors(), lambda at: at.partition(".")[2])[0]
            raise self._rows[0].error("order_number", f"cannot be stored: {cause}") from None

    def _given(self, *names: str) -> list[str]:
        return [name for name in names if name in self._holders]

    def _text(self, name: str) -> str:
        return self._holders[name].text(name) if name in self._holders else ""

    def _past(self, name: str) -> datetime | None:
        """A "delivery date" that is still to come is a forecast."""
        moment = self._times.get(name)
        return moment if moment and moment <= self._context.now else None

    def _agreed(self, name: str, read: Callable[[SheetRow], str | None]) -> str | None:
        """Rows that differ in this belong to different orders, which share a number by mistake."""
        found = None
        for row in self._rows if name in self._holders else ():
            value = read(row)
            if found and value and value != found:
                first = self._holders[name].number
                raise row.error(name, f"differs from row {first}, which has the same order number")
            found = found or value
        return found

    def _email(self, name: str) -> str | None:
        return self._agreed(name, lambda row: row.email(name))

    def _id(self, name: str) -> str | None:
        if name == "order_number":
            found: str | None = self._text(name)
        else:
            found = self._agreed(name, lambda row: row.value(name))
        if found and is_damaged(found):
            raise self._holders[name].error(name, f"{DAMAGED}. Export the file again")
        return found

    def _platform_id(self) -> str | None:
        found = self._agreed("platform_id", lambda row: row.value("platform_id"))
        if found and is_damaged(found):
            self._warn(self._holders["platform_id"].finding("platform_id", DAMAGED))
            return None
        return found

    def _name(self) -> str:
        name = self._text("customer_name")
        parts = " ".join(map(self._text, self._given("first_name", "last_name")))
        if name and self._given("first_name") and not self._given("last_name"):
            parts = name if name.startswith(parts) else f"{parts} {name}"
        return (parts if self._given("first_name") else name or parts)[:MAX_NAME_LENGTH]

    def _address(self, prefix: str) -> dict[str, str] | None:
        row = self._holders.get(f"{prefix}line1")
        if row is None or row.value(f"{prefix}line1") is None:
            return None if prefix else self._address("billing_")
        address = {part: row.text(prefix + part) for part in ADDRESS}
        district = "" if row.text("district") in address["line1"] else row.text("district")
        address["line1"] = f"{district}{address['line1']} {row.text('house_number')}"
        return {part: text[:MAX_NAME_LENGTH] for part, text in address.items() if text.strip("-")}

    def _currency(self) -> str | None:
        own = self._context.currency

        def stated(row: SheetRow) -> str | None:
            written = row.text("currency")
            if key(written) in vocabulary().blank - {""} or not written.strip("-"):
                return None
            if (code := currency_of(written, own)) is None:
                raise row.error("currency", "is not a currency. Use a code such as EUR")
            return code

        if code := self._agreed("currency", stated):
            return code
        amounts = (read_amount(self._text(n)) for n in self._given("total", "price", "paid"))
        signs = [amount.sign for amount in amounts if amount and amount.sign]
        sign = next(iter(signs), self._rows[0].table.layout.currency_sign)
        return currency_of(sign, own) if sign else None

    def _stated_stage(self) -> str | None:
        found: list[str | None] = []
        for name in self._given("status", "fulfilment_status"):
            given = {self._stage(row, name): row for row in self._rows if row.text(name).strip("-")}
            items = {row.text("item") or row.text("sku") for row in given.values()}
            if len(items) < len(given):
                self._agreed(name, lambda row: self._stage(row, name))  # noqa: B023
            # Items may each have a status, and one that was called off does not end the order.
            live = given.keys() - {"cancelled", "refunded"}
            found += live or given
        return stages.furthest(*found) if any(found) else None

    def _stage(self, row: SheetRow, name: str) -> str | None:
        written = row.text(name)
        if stage := self._context.stage(written):
            return stage
        words = vocabulary()
        if name == "fulfilment_status" and key(written) in words.yes | words.no:
            return "shipped" if key(written) in words.yes else "pending"
        if state := self._context.payment_statuses.get(key(written)):
            return {"paid": "confirmed", "partly_refunded": "completed"}.get(state, "pending")
        if row.value(name) is None:
            return None
        raise row.error(name, f"is not a known status. Map it with --status '{written}=STATUS'")

    def _payment_status(self) -> str | None:
        words, name = vocabulary(), "payment_status"
        written = key(self._text(name))
        if written in words.yes or written in words.no:
            return "paid" if written in words.yes else "unpaid"
        known = self._context.payment_statuses
        found = known.get(written)
        if found is None and written not in words.blank:
            advice = f"--status '{self._text(name)}=paid', or with unpaid"
            raise self._holders[name].error(name, f"is not a known status. Map it with {advice}")
        in_status = known.get(key(self._text("status")))
        return found or (in_status if in_status in ("partly_refunded", "partly_paid") else None)

    def _money(self, bill: Bill, said: str | None) -> tuple[str, dict[str, Any]]:
        """The stage that the order is at, all things considered, and its amounts."""
        if said in ("cancelled", "refunded"):
            for line in bill.lines:
                line.refunded_units = 0
        settled, state = bill.settled(), self._payment_status()
        if not settled.adds_up:
            advice = "is not what the items, discount, tax and shipping come to"
            name = "total" if self._given("total") else "paid"
            self._warn(self._holders[name].finding(name, f"{advice}. No refund will exceed either"))
        fields = {n: value for n, value in settled.fields.items() if value or self._given(n)}
        stage = stages.furthest(said, *self._implied_stages(said))
        refunded = abs(order_amount(self._rows, "refunded") or ZERO)
        paid = self._paid(settled.total, refunded, stage, state)
        if not refunded and "refunded" in (stage, state):
            refunded = paid
        elif not refunded and paid:
            called_off = (item for item in fields.get("items", ()) if item["refunded_units"])
            refunded = total(item["line_paid"] for item in called_off)
        if state == "partly_refunded" and not refunded:
            name = self._given("payment_status", "status")[0]
            self._warn(self._holders[name].finding(name, "has no amount, so staff decide refunds"))
        elif settled.total or bill.total is not None:
            fields["payments"] = stages.payments(paid, [(SUMMED, refunded)])
        elif refunded:
            fields["payments"] = stages.refund_rows([(SUMMED, refunded)])
        if bill.total is not None:
            fields["grand_total"] = bill.total
        if paid and not self._given("status"):
            stage = stages.furthest(stage, "confirmed")
        return stages.with_refunds(stage, paid, refunded), fields

    def _implied_stages(self, said: str | None) -> list[str | None]:
        """A stated status outweighs a delivery date, which may be a planned one."""
        is_open = said in (None, "shipped", "out_for_delivery", "completed")
        is_tracked = any(row.value("tracking_number") for row in self._rows)
        return [
            "cancelled" if self._times.get("cancelled_at") else None,
            "delivered" if is_open and said != "shipped" and self._past("delivered_at") else None,
            "shipped" if said is None and (self._past("shipped_at") or is_tracked) else None,
            "completed" if said is None and self._past("completed_at") else None,
        ]

    def _paid(self, due: Decimal, refunded: Decimal, stage: str, state: str | None) -> Decimal:
        stated = order_amount(self._rows, "paid")
        outstanding = order_amount(self._rows, "outstanding")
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
        method = self._text("payment_method")
        has_date = self._times.get("paid_at") and key(method) not in vocabulary().cash_on_delivery
        return due if has_date or stages.is_paid_by(stage, method) else ZERO

    def _shipments(self) -> list[dict[str, Any]]:
        found: dict[str | None, dict[str, Any]] = {}
        expected = self._times.get("estimated_delivery")
        if not self._past("delivered_at"):
            expected = expected or self._times.get("delivered_at")
        day = expected.date() if expected and expected.time() == time() else expected
        for row in self._rows if self._given("tracking_number") else ():
            for number, carrier in _parcels(row.value("tracking_number") or ""):
                if is_damaged(number):
                    self._warn(row.finding("tracking_number", f"{DAMAGED}, and is left out"))
                else:
                    shipment = {"tracking_number": number, "estimated_delivery": day}
                    found[number] = shipment | {"carrier": carrier or row.value("carrier")}
        return list(found.values()) or ([{"estimated_delivery": day}] if day else [])


def _parcels(written: str) -> list[tuple[str, str | None]]:
    """Numbers with their carriers. A tracking plugin's cell is JSON or PHP's own notation."""
    if "tracking_number" in written:
        numbers, carriers = (
            re.findall(rf'"{name}"(?:;s:\d+:|: ?)"([^"]*)"', written)
            for name in ("tracking_number", "tracking_provider")
        )
        named = dict(enumerate(carriers))
        return [(number, named.get(at) or None) for at, number in enumerate(numbers) if number]
    parts = [written] if is_damaged(written) else re.split(r"[,;|\n，；、]", written)
    return [(part.strip().removeprefix("No:"), None) for part in parts if part.strip()]
