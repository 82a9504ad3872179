"""What each unit of an order really cost, and taking units out without losing a cent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from shopclerk.models.action import Lot, PlanLine
from shopclerk.models.money import ZERO, share_out, total
from shopclerk.models.shop import Item, Order, Variant


def added_tax(order: Order) -> Decimal:
    """Zero when the payments show that the prices already include the tax."""
    without_tax = order.subtotal - order.discount + order.shipping
    charges = [payment.amount for payment in order.payments if payment.kind == "payment"]
    return ZERO if charges and without_tax in (charges[0], total(charges)) else order.tax


def tax_rate(order: Order) -> Decimal:
    taxed = order.subtotal - order.discount
    return added_tax(order) / taxed if taxed > 0 else ZERO


def valued(order: Order) -> list[Lot]:
    """The order's items, with its discount and tax shared out by price."""
    goods = max(order.subtotal - order.discount + added_tax(order), ZERO)
    shares = share_out(goods, [item.price * item.quantity for item in order.items], order.currency)
    return [
        Lot(paid=share, **item.model_dump(exclude={"id"}))
        for item, share in zip(order.items, shares, strict=True)
    ]


def units(goods: Iterable[Item | Lot]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for each in goods:
        counts[each.variant_id] += each.quantity
    return counts


def take(lots: Sequence[Lot], variant_id: str, quantity: int, currency: str) -> list[PlanLine]:
    """Up to that many units of the variant, a line for each lot that they come from."""
    lines = []
    for lot in lots:
        if lot.variant_id == variant_id and quantity:
            lines.append(PlanLine(**dict(lot.part(min(quantity, lot.quantity), currency))))
            quantity -= lines[-1].quantity
    return lines


def without(lots: Sequence[Lot], line: Lot) -> list[Lot]:
    """The lots less the line's units. What rounding left over stays with the rest."""
    rest = []
    for lot, quantity in zip(lots, _removals(lots, line), strict=True):
        if quantity < lot.quantity:
            paid = max(lot.paid - line.paid, ZERO) if quantity else lot.paid
            rest.append(lot.but(quantity=lot.quantity - quantity, paid=paid))
    return rest


def replaced(line: PlanLine, variant: Variant) -> Lot:
    return Lot(
        variant_id=variant.id,
        name=line.name,
        price=variant.price,
        quantity=line.quantity,
        paid=line.paid + line.difference,
    )


def swapped(items: Sequence[Item], line: PlanLine) -> tuple[Item, ...]:
    if line.replacement is None:
        return tuple(items)
    new = {"id": None, "variant_id": line.replacement.id, "price": line.replacement.price}
    result = []
    for item, quantity in zip(items, _removals(items, line), strict=True):
        result += [item.but(quantity=item.quantity - quantity), item.but(quantity=quantity, **new)]
    return tuple(item for item in result if item.quantity)


def _removals(goods: Sequence[Item | Lot], line: Lot) -> list[int]:
    """How many of the line's units each entry gives up. Those at the line's price go first."""
    removals = [0] * len(goods)
    wanted = line.quantity
    for place in sorted(range(len(goods)), key=lambda place: goods[place].price != line.price):
        if goods[place].variant_id == line.variant_id:
            removals[place] = min(wanted, goods[place].quantity)
            wanted -= removals[place]
    return removals
