"""All that a reply may draw on: tool results, passages, the profile and the conversation."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal
from itertools import combinations
from typing import Any

from shopclerk.agent.checking.figures import Figure, Reading, figures
from shopclerk.models.shop import folded

MONEY_FIELDS = frozenset(
    {"price", "amount", "paid", "refunded", "refund", "charge", "balance"}
    | {"discount", "tax", "shipping", "difference"}
)
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+))?")
MAX_AMOUNTS_COMBINED = 40
COUNTS_UP_TO = 3

STATUS_BACKS = {
    "shipped": {"shipped"},
    "out_for_delivery": {"shipped"},
    "delivered": {"shipped", "delivered"},
    "cancelled": {"cancelled"},
    "return_requested": {"shipped", "delivered", "return_started"},
    "exchange_requested": {"shipped", "delivered", "return_started"},
    "refunded": {"shipped", "delivered", "return_started", "refunded"},
}


class Evidence:
    def __init__(self, today: date, timezone: tzinfo) -> None:
        self._today = today
        self._timezone = timezone
        self._known: dict[str, set[Reading]] = defaultdict(set)
        self._amounts: dict[Decimal, None] = {}
        self.claims: dict[str, set[str]] = defaultdict(set)
        """What may be said to have happened, by order."""
        self.has_ticket = False
        for offset in (-1, 0, 1):
            self._add_day(today + timedelta(days=offset))

    def add_text(self, text: str) -> None:
        for figure in figures(text):
            self._known[figure.kind] |= figure.readings
            if figure.kind == "reference":
                # As in "the card ending in 4242".
                tails = (str(each)[-4:] for each in figure.readings)
                self._known["tail"] |= {Decimal(tail) for tail in tails if tail.isdigit()}
            elif figure.kind == "amount":
                self._amounts |= dict.fromkeys(r for r in figure.readings if isinstance(r, Decimal))

    def add_customer_text(self, text: str) -> None:
        """Customers leave out units, and the reply may put them back."""
        self.add_text(text)
        for figure in figures(text):
            if figure.kind == "number":
                self._known["given"] |= figure.readings

    def add_result(self, value: Any, field: str = "") -> None:
        if isinstance(value, dict):
            self._add_claims(value)
            self._add_totals(value)
            for name, each in value.items():
                if name not in ("score", "action_id", "conversation_id"):
                    self.add_result(each, name)
        elif isinstance(value, list):
            self._known["number"] |= {Decimal(count) for count in range(len(value) + 1)}
            for each in value:
                self.add_result(each, field)
        elif isinstance(value, str) and field in MONEY_FIELDS:
            self._amounts[abs(Decimal(value))] = None
        elif isinstance(value, str) and TIMESTAMP.fullmatch(value):
            moment = datetime.fromisoformat(value)
            self._add_day(moment.date())
            if moment.tzinfo:
                self._add_day(moment.astimezone(self._timezone).date())
        elif isinstance(value, str | int) and not isinstance(value, bool):
            self.add_text(str(value))

    def backs(self, figure: Figure) -> bool:
        return not figure.readings.isdisjoint(self._candidates(figure.kind))

    def _candidates(self, kind: str) -> Iterable[Reading]:
        known = self._known
        match kind:
            case "amount":
                some = list(self._amounts)[-MAX_AMOUNTS_COMBINED:]
                derived = {n for a, b in combinations(some, 2) for n in (a + b, abs(a - b))}
                return {*self._amounts, *derived, *known["given"]}
            case "duration":
                return known["duration"] | known["days_away"] | known["given"]
            case "number":
                counts = {Decimal(count) for count in range(COUNTS_UP_TO + 1)}
                kinds = ("number", "duration", "days_away", "tail", "date_part")
                return counts.union(self._amounts, *(known[each] for each in kinds))
            case _:
                return known[kind]

    def _add_day(self, day: date) -> None:
        self._known["date"].add((day.month, day.day))
        self._known["date_part"] |= {Decimal(day.year), Decimal(day.day)}
        self._known["days_away"].add(Decimal(abs((day - self._today).days)))

    def _add_totals(self, record: dict[str, Any]) -> None:
        lines = [
            Decimal(item["price"]) * item["quantity"]
            for item in record.get("items", ())
            if "price" in item
        ]
        if lines:
            self._amounts |= dict.fromkeys([*lines, sum(lines, Decimal(0))])

    def _add_claims(self, record: dict[str, Any]) -> None:
        if "timeline" in record:
            self.has_ticket = True
        if "order_status" in record:
            self.claims[folded(record["order_id"])] |= STATUS_BACKS.get(
                record["order_status"], set()
            )
        if "payments" in record:
            claims = set(STATUS_BACKS.get(record["status"], ()))
            if Decimal(record["refunded"]):
                claims.add("refunded")
            for request in record["requests"]:
                if request["status"] == "done" and request["kind"].startswith("change"):
                    claims.add("changed")
            self.claims[folded(record["id"])] = claims
