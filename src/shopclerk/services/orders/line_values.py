"""What each unit of an order really cost, and taking units out without losing a cent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from shopclerk.models.actions import Action, PaidLine, PlanLine
from shopclerk.models.money import ZERO, share_out, total
from shopclerk.models.shop import Item, Order, Variant, sum_of


def _charged(order: Order) -> Decimal:
    return sum_of(order.payments, "payment")


def tax_rate(order: Order) -> Decimal:
    """Zero when the payments show that the prices already include the tax."""
    taxed = order.subtotal - order.discount
    is_included = 0 < _charged(order) <= taxed + order.shipping
    return (
        max(order.tax - order.tax_on_shipping, ZERO) / taxed
        if taxed > 0 and not is_included
        else ZERO
    )


def paid_lines(order: Order) -> list[PaidLine]:
    """A line for each variant, at what the shop says it cost, or else with the discount and tax
    shared out by price. Units that the shop has refunded are left out.

    The goods are worth no more than was charged for them. That covers prices that include the
    tax, and a discount that the record does not show.
    """
    lines: dict[str, list[Item]] = defaultdict(list)
    for item in order.items:
        lines[item.variant_id].append(item)
    listed = [total(item.price * item.quantity for item in same) for same in lines.values()]
    if all(item.line_paid is not None for item in order.items):
        weights = [total(item.line_paid or ZERO for item in same) for same in lines.values()]
        goods = total(weights)
    else:
        weights = listed
        goods = order.subtotal - order.discount + order.tax - order.tax_on_shipping
    if charged := _charged(order):
        goods = min(goods, charged - order.shipping_charge + _never_charged(order))
    shares = share_out(max(goods, ZERO), weights, order.currency)
    pooled = (_pooled(*each) for each in zip(lines.values(), listed, shares, strict=True))
    held = units(order.items)
    return [x.part(held[x.variant_id], order.currency) for x in pooled if held[x.variant_id]]


def as_ordered(order: Order) -> list[PaidLine]:
    """The same, with the units that the shop has refunded."""
    return paid_lines(order.but(items=tuple(item.but(refunded_units=0) for item in order.items)))


def with_refunded_units(order: Order) -> Order:
    """Counts the units that the order's refunds name as refunded, where its items do not."""
    named = sum((order.units_named_by(row) for row in order.payments if row.amount), Counter[str]())
    if not named:
        return order
    for item in order.items:
        named[item.variant_id] -= item.refunded_units
    items = []
    for item in order.items:
        more = max(min(named[item.variant_id], _held(item)), 0)
        named[item.variant_id] -= more
        items.append(item.but(refunded_units=item.refunded_units + more))
    return order.but(items=tuple(items))


def _never_charged(order: Order) -> Decimal:
    """What the units cost that were taken off before the payment, and so had no money back."""
    off = total((i.line_paid or ZERO) * i.refunded_units / i.quantity for i in order.items)
    return max(off - sum_of(order.payments, "refund"), ZERO)


def _pooled(same: Sequence[Item], listed: Decimal, paid: Decimal) -> PaidLine:
    """Of "buy one, get one free", each unit is worth half."""
    first, quantity = same[0], sum(item.quantity for item in same)
    price = first.price if len(same) == 1 else round(listed / quantity, 4)
    return PaidLine(
        variant_id=first.variant_id, name=first.name, price=price, quantity=quantity, paid=paid
    )


def units(goods: Iterable[Item | PaidLine]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for each in goods:
        counts[each.variant_id] += _held(each)
    return counts


def _held(entry: Item | PaidLine) -> int:
    refunded = entry.refunded_units if isinstance(entry, Item) else 0
    return max(entry.quantity - refunded, 0)


def take(held: Sequence[PaidLine], variant_id: str, quantity: int, currency: str) -> list[PlanLine]:
    """Up to that many units of the variant, a line for each held line that they come from.

    A swap's replacement is a line of its own, so one variant can have several.
    """
    lines = []
    for each in held:
        if each.variant_id == variant_id and quantity:
            lines.append(PlanLine(**dict(each.part(min(quantity, each.quantity), currency))))
            quantity -= lines[-1].quantity
    return lines


def worth(held: Sequence[PaidLine], wanted: Counter[str], currency: str) -> Decimal:
    return total(line.paid for id_, n in wanted.items() for line in take(held, id_, n, currency))


def without(held: Sequence[PaidLine], line: PaidLine) -> list[PaidLine]:
    """What is held, less the line's units. What rounding left over stays with the rest."""
    rest = []
    for each, quantity in zip(held, _removals(held, line), strict=True):
        if quantity < each.quantity:
            paid = max(each.paid - line.paid, ZERO) if quantity else each.paid
            rest.append(each.but(quantity=each.quantity - quantity, paid=paid))
    return rest


def replaced(line: PlanLine, variant: Variant) -> PaidLine:
    return PaidLine(
        variant_id=variant.id,
        name=line.name,
        price=variant.price,
        quantity=line.quantity,
        paid=line.paid + line.difference,
    )


def swapped(items: Sequence[Item], line: PlanLine) -> tuple[Item, ...]:
    if line.replacement is None:
        return tuple(items)
    variant = line.replacement
    new = {"id": None, "variant_id": variant.id, "price": variant.price, "refunded_units": 0}
    result = []
    for item, quantity in zip(items, _removals(items, line), strict=True):
        if quantity:
            item = item.but(line_paid=None)
        result += [item.but(quantity=item.quantity - quantity), item.but(quantity=quantity, **new)]
    return tuple(item for item in result if item.quantity)


def _removals(goods: Sequence[Item | PaidLine], line: PaidLine) -> list[int]:
    """How many of the line's units each entry gives up. Those at the line's price go first."""
    removals = [0] * len(goods)
    wanted = line.quantity
    for place in sorted(range(len(goods)), key=lambda place: goods[place].price != line.price):
        if goods[place].variant_id == line.variant_id:
            removals[place] = min(wanted, _held(goods[place]))
            wanted -= removals[place]
    return removals


def lines_not_yet_recorded(
    shop_order: Order, actions: Iterable[Action]
) -> list[tuple[Action, PlanLine]]:
    """The returned and swapped units that the shop's list of items does not show yet."""
    now, lines = units(shop_order.items), []
    explained: Counter[tuple[str, int]] = Counter()
    for action in actions:
        before = units(action.baseline.items)
        for line in action.plan.lines:
            signs = [(line.variant_id, -1)]
            signs += [(line.replacement.id, 1)] if line.replacement else []
            shown = {
                (id_, sign): min(
                    sign * (now[id_] - before[id_]) - explained[id_, sign], line.quantity
                )
                for id_, sign in signs
            }
            explained += Counter(shown)
            if missing := line.quantity - max(0, *shown.values()):
                lines.append((action, line.part(missing, shop_order.currency)))
    return lines
