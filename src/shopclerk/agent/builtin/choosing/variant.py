"""Works out which other variant a customer wants. What they do not mention stays as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from shopclerk.agent.builtin.reading.stances import Stance
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.money import Amount
from shopclerk.models.shop import Product, Variant
from shopclerk.text.characters import unaccented
from shopclerk.text.translator import catalogue

PLAIN_SIZES = {"s": -1, "small": -1, "m": 0, "medium": 0, "l": 1, "large": 1}
NUMBERED_SIZE = re.compile(r"(?<![\d.])\d\d?(?!\d)")
EXTRA_SIZE = re.compile(r"(?:(?P<times>\d)x|(?P<extras>x+))-?(?P<plain>s|small|l|large)")


@dataclass(frozen=True)
class VariantChooser:
    slots: Slots
    product: Product
    current: Variant
    name: str
    """The item's, in the order."""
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
        wishes, remarks = self._clauses_about_it(text)
        said = {value for each in wishes for value in self._values_in(each)}
        has_a_size = any(_rank(value) is not None for value in said)
        unfitted = [each.without("bigger", "smaller") if has_a_size else each for each in remarks]
        aside = {value for each in unfitted for value in self._values_in(each)} - said
        if not (said or aside):
            return None
        self._require_one_variant(
            text, [each for each in (*wishes, *remarks) if self._values_in(each)]
        )
        # "My sister has it in S" may be a wish or a remark, and so may "a black tie event".
        is_hearsay = any(each.has("someone_else") and self._values_in(each) for each in remarks)
        is_only_a_fit = not any(
            self._values_in(each.without("bigger", "smaller")) - said for each in remarks
        )
        if (aside and not is_only_a_fit and (said or is_hearsay)) or any(
            map(self._asks_for_what_is_not_made, wishes)
        ):
            self.slots.mark_relevant(text)
            raise self._ask(self._others)
        said |= aside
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

    def _clauses_about_it(
        self, text: ParsedMessage
    ) -> tuple[list[ParsedMessage], list[ParsedMessage]]:
        """Those that ask for something, and those that only tell something."""
        slots, wishes, remarks = self.slots, [], []
        is_alone = not self.shares_the_message or text is slots.answer_to(self._slot)
        offered = [unaccented(v) for each in self.product.variants for v in each.options.values()]
        for part in slots.select(text).parts_about(self.name, is_alone=is_alone):
            rest = re.sub(any_of(offered), " ", part.text.folded)
            is_bare = not slots.purchases.other_words(part.text.but(rest)) and not part.text.has(
                "copula", "purchase"
            )
            if part.stance is Stance.TELLS and not (is_bare or part.text.has("want")):
                remarks.append(part.text)
            elif part.stance is not Stance.KEEPS:
                wishes.append(part.text)
        return wishes, remarks

    def _require_one_variant(self, text: ParsedMessage, wishes: Sequence[ParsedMessage]) -> None:
        """As against "one in black and another in white", or a later "one of them in black"."""
        counted = [each for each in wishes if each.quantities or each.has("the_other")]
        quantity = int(self.slots.values.get(f"quantity:{self.current.id}", 1))
        is_a_later_part = self._slot in self.slots.values and text.has("of_them")
        if len(counted) > 1 or (
            is_a_later_part and min(text.quantities, default=quantity) < quantity
        ):
            self.slots.mark_relevant(text)
            raise self.slots.offer_staff(self.slots.say("order.one_variant", item=self.name))

    def _asks_for_what_is_not_made(self, text: ParsedMessage) -> bool:
        """A purple one in L is not the present colour in L."""
        matcher, known = self.slots.product_matcher, catalogue("en")["options"]
        offered = [value for each in self.product.variants for value in each.options.values()]
        own = ParsedMessage(", ".join([self.name, *offered]), "en")
        unmade = matcher.options(text.without("bigger", "smaller"), [*known, *offered])
        return bool(unmade - set(offered) - matcher.options(own, known))

    @property
    def _has_named_a_size(self) -> bool:
        """After one that could not be had, the next size up is no more than a guess."""
        own = NUMBERED_SIZE.findall(str(self.current))
        said = (size for text in self.slots.earlier for size in NUMBERED_SIZE.findall(text.folded))
        return bool(own) and any(size not in own for size in said)

    def _values_in(self, text: ParsedMessage) -> set[str]:
        is_unclear = text.has("of_the_wearer") or self._has_named_a_size
        step = 0 if is_unclear else text.has("bigger") - text.has("smaller")
        values = {value for variant in self.product.variants for value in variant.options.values()}
        said = self.slots.product_matcher.options(text.without("bigger", "smaller"), values)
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
