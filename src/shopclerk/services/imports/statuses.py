"""An order's status and payments, from what a shop says about its fulfilment and its money."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Any

from shopclerk.models.errors import BadInput
from shopclerk.models.money import ZERO, total
from shopclerk.models.shop import OrderStatus
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary
from shopclerk.settings import ShopConfig

STAGES = (
    *("unpaid", "pending", "confirmed", "shipped", "out_for_delivery", "completed", "delivered"),
    *("exchange_requested", "return_requested", "refunded", "cancelled", "draft"),
)
"""What a shop's status can mean. Of several for one order, the last of these holds."""
PAID_BY_THEN = STAGES[2:-2]
ROUNDING = Decimal("0.05")
"""A balance up to this is left over from converting a currency or sharing out a tax."""

_PLACES = {stage: place for place, stage in enumerate((None, *STAGES))}


@dataclass(frozen=True)
class ImportContext:
    """What a reader needs to know about the shop."""

    now: datetime
    zone: tzinfo
    currency: str | None
    transit: timedelta
    statuses: Mapping[str, str] = field(default_factory=lambda: vocabulary().statuses)
    payment_statuses: Mapping[str, str] = field(
        default_factory=lambda: vocabulary().payment_statuses
    )

    @classmethod
    def of(cls, config: ShopConfig, now: datetime, currency: str | None = None) -> "ImportContext":
        transit = timedelta(days=config.rules.transit_days)
        context = cls(now, config.shop.timezone, currency, transit)
        return context.with_statuses(config.orders.statuses)

    def with_statuses(self, own: Mapping[str, str]) -> "ImportContext":
        """Adds the shop's own names. Each is explained by a name that is known."""
        for meant in own.values():
            if (
                lookup_key(meant) not in self.statuses
                and lookup_key(meant) not in self.payment_statuses
            ):
                choices = ", ".join([*OrderStatus, "paid", "unpaid"])
                raise BadInput(f"--status: {meant!r} is not a status. Use one of {choices}.")

        def extended(known: Mapping[str, str]) -> dict[str, str]:
            return {
                **known,
                **{
                    lookup_key(n): known[lookup_key(m)]
                    for n, m in own.items()
                    if lookup_key(m) in known
                },
            }

        return replace(
            self, statuses=extended(self.statuses), payment_statuses=extended(self.payment_statuses)
        )

    def stage(self, name: str) -> str | None:
        return self.statuses.get(lookup_key(name))

    def status(self, stage: str, since: datetime | None) -> OrderStatus:
        """Shops mark an order completed as they send it, so it has arrived only a while later."""
        if stage == "completed":
            is_recent = since is not None and self.now < since + self.transit
            return OrderStatus.SHIPPED if is_recent else OrderStatus.DELIVERED
        return OrderStatus.PENDING if stage == "unpaid" else OrderStatus(stage)


def furthest(*stages: str | None) -> str:
    return max(stages, key=_PLACES.__getitem__, default=None) or "pending"


def is_paid_by(stage: str, method: str) -> bool:
    """For a shop that does not say. Cash on delivery is not paid until the order is through."""
    if lookup_key(method) in vocabulary().cash_on_delivery:
        return stage in PAID_BY_THEN[PAID_BY_THEN.index("completed") :]
    return stage in PAID_BY_THEN


def with_refunds(stage: str, paid: Decimal, refunded: Decimal) -> str:
    return furthest(stage, "refunded") if refunded >= paid > 0 else stage


def payments(paid: Decimal, refunds: Sequence[tuple[str | None, Decimal]]) -> list[dict[str, Any]]:
    """They name no method, since files and webhooks spell the same one differently."""
    paid = max(paid, total([amount for _, amount in refunds]), ZERO)
    return [{"kind": "payment", "amount": paid}, *refund_rows(refunds)] if paid else []


def refund_rows(refunds: Sequence[tuple[str | None, Decimal]]) -> list[dict[str, Any]]:
    return [{"kind": "refund", "id": id_, "amount": amount} for id_, amount in refunds if amount]
