"""Works out what each line of an order cost, from whichever figures the shop gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from shopclerk.models.money import ZERO, rounded, share_out, total

MAX_NAME_LENGTH = 300
CENT = Decimal("0.01")


class TotalsLine(NamedTuple):
    """One item with its amounts, as the shop gives them."""

    name: str
    quantity: int
    listed: Decimal
    """For all its units, before any discount."""
    discount: Decimal = ZERO
    tax: Decimal | None = None
    is_taxable: bool = True
    sku: str | None = None
    id: str | None = None
    refunded_units: int = 0


class TotalsReading(NamedTuple):
    """One way in which an order's figures may be meant."""

    shared_discount: Decimal
    """What comes off the goods beyond the lines' own discounts."""
    added_tax: Decimal
    """Zero where the prices include it."""
    total: Decimal


@dataclass(slots=True)
class OrderTotals:
    """An order's lines and sums as the shop gives them, which may or may not add up."""

    currency: str
    lines: list[TotalsLine] = field(default_factory=list)
    discount: Decimal = ZERO
    tax: Decimal = ZERO
    shipping: Decimal = ZERO
    shipping_tax: Decimal = ZERO
    fees: Decimal = ZERO
    """Gift wrapping, duties and the like. A negative fee is a discount."""
    fee_tax: Decimal = ZERO
    total: Decimal | None = None
    has_prices: bool = True
    missing: Decimal = ZERO
    """The price of the lines that the source lacks. They take their share of discount and tax."""

    @property
    def goods(self) -> Decimal:
        return total([line.listed - line.discount for line in self.lines]) + self.missing

    @property
    def slack(self) -> Decimal:
        """How far the rounding of each unit's price can move a sum."""
        cent = CENT if rounded(CENT, self.currency) else Decimal(1)
        return cent * sum(line.quantity for line in self.lines)

    @property
    def falls_short(self) -> bool:
        """Whether the total holds something that the lines and charges do not explain."""
        if self.total is None or not self.lines or self.reading():
            return False
        return self.total > min(each.total for each in self._readings())

    def _readings(self) -> Iterator[TotalsReading]:
        """The likeliest first. A discount may already be in the lines, and a tax in the prices."""
        own = total([line.discount for line in self.lines])
        rest = self.goods + self.shipping + self.fees
        for off in (max(self.discount - own, ZERO), self.discount, ZERO):
            for tax in (self.tax, ZERO, self.tax + self.shipping_tax + self.fee_tax):
                yield TotalsReading(off, tax, max(rest - off + tax, ZERO))

    def reading(self) -> TotalsReading | None:
        """The one that gives the total, but for each line's rounding."""
        stated = self.total
        for each in self._readings():
            if stated is None or stated == each.total:
                return each
        assert stated is not None
        nearest = min(self._readings(), key=lambda each: abs(each.total - stated))
        return nearest if abs(nearest.total - stated) <= self.slack else None

    def resolved(self) -> "ResolvedTotals":
        """If the figures do not add up, the goods get the lower of their prices and the total."""
        found = self.reading()
        reading = found or next(self._readings())
        is_added = bool(reading.added_tax)
        shipping_tax = self.shipping_tax if is_added else ZERO
        fee_tax = self.fee_tax if is_added and self.fees > 0 else ZERO
        fees = max(self.fees, ZERO) + fee_tax
        extras = self.shipping + shipping_tax + fees
        worked_out = rounded(reading.total, self.currency)
        charged = worked_out if self.total is None else self.total
        for_goods = max((charged if found else min(charged, worked_out)) - extras, ZERO)
        discount = total([line.discount for line in self.lines]) + reading.shared_discount
        fields: dict[str, Any] = {
            "discount": discount + max(-self.fees, ZERO),
            "tax": max(max(self.tax, reading.added_tax) - fee_tax, ZERO),
            "shipping": self.shipping,
            "tax_on_shipping": shipping_tax,
            "fees": fees,
        }
        if self.lines:
            goods_tax = max(reading.added_tax - shipping_tax - fee_tax, ZERO)
            shares = self._shares(for_goods if self.has_prices else ZERO, goods_tax)
            fields["items"] = self._items(shares[: len(self.lines)])
        return ResolvedTotals(fields, charged, adds_up=found is not None or not self.lines)

    def _shares(self, for_goods: Decimal, tax: Decimal) -> list[Decimal]:
        lines = [*self.lines, TotalsLine("", 1, self.missing)] if self.missing else self.lines
        nets = [max(line.listed - line.discount, ZERO) for line in lines]
        if len(nets) == 1 or (for_goods == total(nets) and not tax):
            return [for_goods] if len(nets) == 1 else nets
        if all(line.tax is not None for line in lines):
            taxed = [line.tax or ZERO for line in lines]
        else:
            taxed = [net * line.is_taxable for net, line in zip(nets, lines, strict=True)]
        tax = min(tax, for_goods)
        before_tax = share_out(for_goods - tax, nets, self.currency)
        taxes = share_out(tax, taxed if any(taxed) else nets, self.currency)
        return [net + its_tax for net, its_tax in zip(before_tax, taxes, strict=True)]

    def _items(self, shares: list[Decimal]) -> list[dict[str, Any]]:
        # Variations often share their product's SKU, which then cannot tell them apart.
        names = {line.sku: line.name for line in self.lines}
        shared = {line.sku for line in self.lines if line.name != names[line.sku]}
        items = []
        for line, share in zip(self.lines, shares, strict=True):
            item = {
                "variant_id": None if line.sku in shared else line.sku,
                "name": line.name[:MAX_NAME_LENGTH],
                "quantity": line.quantity,
                "price": self._unit_price(line),
                "line_paid": share,
            }
            if line.id or line.refunded_units:
                item |= {"id": line.id, "refunded_units": line.refunded_units}
            items.append(item)
        return items

    def _unit_price(self, line: TotalsLine) -> Decimal:
        exact = line.listed / line.quantity
        in_cents = rounded(exact, self.currency)
        return in_cents if in_cents == exact else round(exact, 4)


class ResolvedTotals(NamedTuple):
    """The fields that the totals come to, once it is clear how they are meant."""

    fields: dict[str, Any]
    """An order's items, discount, tax, shipping and fees. The fees' tax is counted with them."""
    total: Decimal
    adds_up: bool
