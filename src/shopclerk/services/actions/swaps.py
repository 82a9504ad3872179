"""Swapping units for another variant of the same product, before or after delivery."""

from collections import Counter
from decimal import Decimal

from shopclerk.models.action import Plan, PlanLine
from shopclerk.models.money import rounded, total
from shopclerk.models.requests import Swap, SwapItems
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Variant
from shopclerk.services.actions import settling
from shopclerk.services.actions.case import NoCatalogueData, OrderCase
from shopclerk.services.lots import take, tax_rate, units, without


def require_held(case: OrderCase, wanted: Counter[str]) -> None:
    held = units(case.standing.lots)
    names = {item.variant_id: item.name for item in case.order.items}
    for variant_id, quantity in wanted.items():
        case.require(
            Rule.ITEM_NOT_HELD,
            quantity <= held[variant_id],
            "check_items",
            item=names.get(variant_id, variant_id),
            wanted=quantity,
            held=held[variant_id],
        )


def plan_swaps(case: OrderCase, request: SwapItems) -> Plan:
    require_held(case, Counter(swap.from_variant_id for swap in request.swaps))
    lots = list(case.standing.lots)
    lines = []
    for swap, quantity in Counter(request.swaps).items():
        variant = _replacement(case, swap)
        for line in take(lots, swap.from_variant_id, quantity, case.order.currency):
            lots = without(lots, line)
            lines.append(line.but(replacement=variant, difference=_difference(case, line, variant)))

    difference = total(line.difference for line in lines)
    if difference > 0:
        movements = [settling.charge(case, difference, request.payment_method_id)]
    else:
        movements = list(
            settling.refund(case, -difference, request.payment_method_id, to_any_own=True)
        )
    return Plan(lines=tuple(lines), movements=tuple(movements))


def _replacement(case: OrderCase, swap: Swap) -> Variant:
    product = case.products.get(swap.from_variant_id)
    if product is None or not case.is_in_shop_currency:
        raise NoCatalogueData
    case.require(Rule.NO_CHANGE, swap.to_variant_id != swap.from_variant_id, "other_variant")
    variants = {variant.id: variant for variant in product.variants}
    case.require(
        Rule.SAME_PRODUCT, swap.to_variant_id in variants, "other_variant", item=product.name
    )
    variant = variants[swap.to_variant_id]
    case.require(
        Rule.OUT_OF_STOCK, variant.available, "other_variant", item=product.name, variant=variant
    )
    return variant


def _difference(case: OrderCase, line: PlanLine, variant: Variant) -> Decimal:
    """A dearer variant costs the difference plus tax; a cheaper one gives back its share of what
    was paid. So no chain of swaps turns a discount into cash.
    """
    change = variant.price - line.price
    if change < 0:
        return rounded(line.paid * change / line.price, case.order.currency)
    taxed = change * line.quantity * (1 + tax_rate(case.standing.shop_order))
    return rounded(taxed, case.order.currency)
