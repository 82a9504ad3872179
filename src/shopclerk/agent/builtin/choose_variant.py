"""Works out which other variant a customer wants. What they do not mention stays as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.money import Amount
from shopclerk.models.shop import Product, Variant
from shopclerk.text.translator import catalogue

PLAIN_SIZES = {"s": -1, "small": -1, "m": 0, "medium": 0, "l": 1, "large": 1}
EXTRA_SIZE = re.compile(r"(?:(?P<times>\d)x|(?P<extras>x+))-?(?P<plain>s|small|l|large)")


@dataclass(frozen=True)
class VariantChooser:
    slots: Slots
    product: Product
    current: Variant
    currency: str
    shares_the_message: bool
    """With other items that are being swapped, so that each reads only its own clause."""

    def run(self) -> str:
        if chosen := self.slots.fill(self._slot, self._read):
            return chosen
        if any(text.has("add_or_remove") for text in (self.slots.text, *self.slots.earlier[:1])):
            raise self.slots.offer_staff(self.slots.say("order.only_swaps"))
        raise self._ask(self._others)

    @property
    def _slot(self) -> str:
        return f"variant:{self.current.id}"

    @property
    def _others(self) -> list[Variant]:
        return [variant for variant in self.product.variants if variant.id != self.current.id]

    def _read(self, text: ParsedMessage) -> str | None:
        if by_id := [v.id for v in self._others if re.search(any_of([v.id]), text.raw)]:
            return by_id[0]
        said = self._values_in(text)
        if said and self._asks_for_what_is_not_made(text):
            self.slots.mark_relevant(text)
            raise self._ask(self._others)
        if not said:
            return None
        # A correction such as "make it red" builds on the variant that was chosen before.
        base = self.product.variant(self.slots.values.get(self._slot, "")) or self.current
        matching = [variant for variant in self._others if said <= set(variant.options.values())]
        exact = [
            v for v in matching if {x for _, x in v.options.items() - base.options.items()} <= said
        ]
        if exact and (exact[0].available or not any(variant.available for variant in matching)):
            return exact[0].id
        self.slots.mark_relevant(text)
        self.slots.values.pop(self._slot, None)
        raise self._ask(matching or self._others, sold_out=exact[0] if exact else None)

    def _asks_for_what_is_not_made(self, text: ParsedMessage) -> bool:
        """ "A purple one in L" is no wish for the present colour in L."""
        matcher, known = self.slots.product_matcher, catalogue("en")["options"]
        wanted, _ = text.without("bigger", "smaller").split_exclusions()
        offered = [value for each in self.product.variants for value in each.options.values()]
        named = text.but(", ".join([self.product.name, *offered]))
        named = replace(named, language="en")
        unmade = matcher.options(wanted, [*known, *offered]) - set(offered)
        return not self.shares_the_message and bool(unmade - matcher.options(named, known))

    def _values_in(self, text: ParsedMessage) -> set[str]:
        product_matcher = self.slots.product_matcher
        if self.shares_the_message and text is not self.slots.answer_to(self._slot):
            own = [
                c.raw for c in text.clauses() if product_matcher.mentions(c, [self.product.name])
            ]
            text = text.but(", ".join(own))
        step = text.has("bigger") - text.has("smaller")
        wanted, _ = text.without("bigger", "smaller").split_exclusions()
        values = {value for variant in self.product.variants for value in variant.options.values()}
        said = product_matcher.options(wanted, values)
        if self._slot not in self.slots.values:
            said -= set(self.current.options.values())
        if step and not any(_rank(value) is not None for value in said):
            said |= self._next_size(step)
        return said

    def _next_size(self, step: int) -> set[str]:
        for name, value in self.current.options.items():
            if (now := _rank(value)) is not None:
                sizes = (variant.options.get(name, "") for variant in self._others)
                gaps = {
                    size: (rank - now) * step for size in sizes if (rank := _rank(size)) is not None
                }
                if further := [size for size, gap in gaps.items() if gap > 0]:
                    return {min(further, key=gaps.__getitem__)}
        return set()

    def _ask(self, variants: Sequence[Variant], sold_out: Variant | None = None) -> Ask:
        say, name = self.slots.say, self.product.name
        in_stock = [v for v in variants if v.available] or [v for v in self._others if v.available]
        if not in_stock:
            return self.slots.offer_staff(say("product.no_other_variant", product=name))
        options = {
            say("choice.variant", variant=each, price=Amount(each.price, self.currency)): each.id
            for each in in_stock
        }
        sentences = [
            say("refusal.out_of_stock", item=name, variant=sold_out) if sold_out else "",
            say("ask.variant", item=name, variant=self.current),
        ]
        return Ask(self._slot, self.slots.turn.call.translator.sentences(sentences), options)


def _rank(size: str) -> float | None:
    size = size.casefold()
    if extra := EXTRA_SIZE.fullmatch(size):
        return PLAIN_SIZES[extra["plain"]] * (1 + int(extra["times"] or len(extra["extras"])))
    if size in PLAIN_SIZES:
        return PLAIN_SIZES[size]
    number = re.match(r"\d+(?:\.\d+)?", size)
    return float(number[0]) if number else None
