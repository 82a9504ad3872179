"""Swapping units for another variant of the same product, before or after delivery."""

from collections import Counter

from shopclerk.models.actions import Plan, PlanLine
from shopclerk.models.money import rounded, total
from shopclerk.models.requests import Swap, SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Variant
from shopclerk.services.actions import payments
from shopclerk.services.actions.context import NoCatalogueData, OrderContext
from shopclerk.services.orders.line_values import take, tax_rate, units, without


def require_held(context: OrderContext, wanted: Counter[str]) -> None:
    held = units(context.current_order.held_lines)
    names = {item.variant_id: item.name for item in context.order.items}
    for variant_id, quantity in wanted.items():
        context.require(
            Rule.ITEM_NOT_HELD,
            quantity <= held[variant_id],
            "check_items",
            item=names.get(variant_id, variant_id),
            wanted=quantity,
            held=held[variant_id],
        )


def plan_swaps(context: OrderContext, request: SwapItems) -> Plan:
    require_held(context, Counter(swap.from_variant_id for swap in request.swaps))
    held = list(context.current_order.held_lines)
    lines = []
    for swap, quantity in Counter(request.swaps).items():
        variant = _replacement(context, swap)
        for line in take(held, swap.from_variant_id, quantity, context.order.currency):
            held = without(held, line)
            lines.append(_priced(context, line, variant))

    difference = total(line.difference for line in lines)
    if not context.order.payments:
        movements = []  # The shop has yet to ask for money, and will ask for the new total.
    elif difference > 0:
        movements = [payments.charge(context, difference, request.payment_method_id)]
    else:
        movements = list(
            payments.refund(context, -difference, request.payment_method_id, to_any_own=True)
        )
    return Plan(lines=tuple(lines), movements=tuple(movements))


def _replacement(context: OrderContext, swap: Swap) -> Variant:
    product = context.products.get(swap.from_variant_id)
    if product is None or not context.is_in_shop_currency:
        raise NoCatalogueData
    context.require(Rule.NO_CHANGE, swap.to_variant_id != swap.from_variant_id)
    variants = {variant.id: variant for variant in product.variants}
    context.require(
        Rule.SAME_PRODUCT, swap.to_variant_id in variants, "other_variant", item=product.name
    )
    variant = variants[swap.to_variant_id]
    context.require(
        Rule.OUT_OF_STOCK, variant.available, "other_variant", item=product.name, variant=variant
    )
    return variant


def _priced(context: OrderContext, line: PlanLine, variant: Variant) -> PlanLine:
    """By the gap between the two in today's catalogue, so another size of a sale item is free.

    A dearer variant costs that gap plus tax. A cheaper one gives back its share of what was paid,
    so no chain of swaps turns a discount into cash.
    """
    currency = context.order.currency
    listed = next(
        v.price for v in context.products[line.variant_id].variants if v.id == line.variant_id
    )
    gap = variant.price - listed
    if gap < 0:
        price, difference = line.price * variant.price / listed, line.paid * gap / listed
    else:
        taxed = gap * (1 + tax_rate(context.current_order.shop_order))
        price, difference = line.price + gap, taxed * line.quantity
    replacement = variant.but(price=rounded(price, currency))
    return line.but(replacement=replacement, difference=rounded(difference, currency))
