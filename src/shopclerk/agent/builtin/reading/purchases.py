"""What a customer has bought, against which every message is read."""

from collections.abc import Sequence
from functools import cached_property

from shopclerk.agent.builtin.reading.addresses import find_address
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.clauses import Wish
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.product_matching import Mention, ProductMatcher
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import Address, Product, Variant
from shopclerk.tools.definition import Call
from shopclerk.tools.products import get_product

ORDERS_CONSIDERED = 50


class Purchases:
    """The caller's latest orders with their products. It loads them at first use, for one turn."""

    def __init__(self, call: Call, matcher: ProductMatcher) -> None:
        self._call = call
        self._matcher = matcher
        self._products: dict[str, Product] | None = None
        self._mentions: dict[str, list[Mention]] = {}

    @cached_property
    def orders(self) -> list[OrderReport]:
        """Newest first."""
        call = self._call
        latest = call.services.order_reports.latest(call.caller, ORDERS_CONSIDERED, call.language)
        return list(latest)

    def include(self, order: OrderReport) -> None:
        """Adds an order that is too old to be among the latest, or that a guest has just proved."""
        if self.order(order.id) is None:
            self.orders.append(order)
            self._products, self._mentions = None, {}

    def order(self, order_id: str | None) -> OrderReport | None:
        return next((order for order in self.orders if order.id == order_id), None)

    def named_by_number(self, text: ParsedMessage) -> list[str]:
        call = self._call
        references = (
            call.services.orders.recognise(call.caller, text.numbers) if text.numbers else []
        )
        return list(dict.fromkeys(reference.order_id for reference in references))

    def address_in(self, text: ParsedMessage) -> Address | None:
        """Two order numbers in a sentence can look like a house number and a postal code."""
        address = find_address(text)[0]
        return None if address and self.named_by_number(text.but(str(address))) else address

    def orders_named_in(self, text: ParsedMessage) -> list[OrderReport]:
        """By number, or else by an item."""
        numbers, names = self.named_by_number(text), self.names_in(text)
        if numbers:
            return [order for order in self.orders if order.id in numbers]
        return [order for order in self.orders if any(i.name in names for i in order.items)]

    def mentions(self, text: ParsedMessage) -> list[Mention]:
        if text.raw not in self._mentions:
            goods = {
                item.name: product.description if (product := self.product(item.variant_id)) else ""
                for order in self.orders
                for item in order.items
            }
            self._mentions[text.raw] = self._matcher.find(text, goods)
        return self._mentions[text.raw]

    def without_items(self, text: ParsedMessage) -> ParsedMessage:
        rest = text.folded
        for mention in reversed(self.mentions(text)):
            rest = f"{rest[: mention.start]} {rest[mention.end :]}"
        return text.but(rest)

    def names_in(self, text: ParsedMessage) -> set[str]:
        return {name for mention in self.mentions(text) for name in mention.names}

    def other_words(self, text: ParsedMessage) -> list[str]:
        """Those that are neither an item, nor its size or colour, nor part of any request."""
        rest = self.without_items(text).raw
        for value in self.other_options_in(text, self.names_in(text)):
            rest = rest.replace(value.casefold(), " ") if len(value) > 2 else rest
        known = (*Wish, "keep", "not_goods", "rest", "all", "courtesy", "only")
        return text.but(rest).without(*known).without_options().content_words

    def other_options_in(self, text: ParsedMessage, names: set[str]) -> set[str]:
        """The sizes and colours in the text that those items come in, and were not bought in."""
        items = [item for order in self.orders for item in order.items if item.name in names]
        products = filter(None, (self.product(item.variant_id) for item in items))
        offered = _option_values([variant for each in products for variant in each.variants])
        bought = _option_values([v for item in items if (v := self.variant(item.variant_id))])
        return self._matcher.options(text, offered) - set(bought) if offered else set()

    def product(self, variant_id: str) -> Product | None:
        if self._products is None:
            variant_ids = [item.variant_id for order in self.orders for item in order.items]
            self._products = self._call.services.products.of_variants(variant_ids)
        return self._products.get(variant_id)

    def variant(self, variant_id: str) -> Variant | None:
        product = self.product(variant_id)
        return product.variant(variant_id) if product else None


def product_last_shown(turn: Turn) -> str | None:
    """The id of the product that the last reply was about."""
    workings = turn.history[-1].workings if turn.history else None
    steps = reversed(workings.used_tools) if workings else ()
    return next((step.result.get("id") for step in steps if step.name == get_product.name), None)


def _option_values(variants: Sequence[Variant]) -> list[str]:
    return [value for variant in variants for value in variant.options.values()]
