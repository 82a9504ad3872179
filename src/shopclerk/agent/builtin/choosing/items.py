"""Works out which items of an order a customer means, and how many of each."""

import re
from collections import Counter
from collections.abc import Sequence

from shopclerk.agent.builtin.reading.selection import NamedItem, Selection
from shopclerk.agent.builtin.reading.stances import Stance
from shopclerk.agent.builtin.reading.unknown_things import may_name_more
from shopclerk.agent.builtin.slots import EVERYTHING, Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.actions import PaidLine
from shopclerk.services.orders.line_values import units

SEPARATOR = "\n"
"""Between the variant ids of one button. No id has it."""


def which_units(slots: Slots, lines: Sequence[PaidLine], *, may_be_all: bool) -> list[str]:
    """A variant id for each unit. None at all stands for everything that can be returned."""
    return ItemChooser(slots, lines, may_be_all).run()


class ItemChooser:
    """Reads a task's messages for items, and asks unless every one that is named has its place."""

    def __init__(self, slots: Slots, lines: Sequence[PaidLine], may_be_all: bool) -> None:
        self._slots = slots
        self._may_be_all = may_be_all
        self._held = units(lines)
        self._names = {line.variant_id: line.name for line in lines}

    def run(self) -> list[str]:
        chosen = self._slots.fill("items", self._read)
        if chosen == EVERYTHING:
            return []
        # What an earlier turn settled may have been returned or swapped since.
        variant_ids = [id_ for id_ in _listed(chosen) if id_ in self._held]
        if not variant_ids and (chosen or len(self._held) > 1):
            self._slots.values.pop("items", None)
            raise self._ask()
        return [id_ for id_ in variant_ids or self._held for _ in range(self._how_many(id_))]

    def _read(self, text: ParsedMessage) -> list[str] | str | None:
        slots = self._slots
        is_about_details = (slots.asked or "").startswith(("quantity", "variant", "method"))
        if is_about_details and text is slots.text and not text.corrects:
            return None
        if by_id := [id_ for id_ in self._held if not id_.isalpha() and _has(text, id_)]:
            return by_id
        selection, earlier = slots.select(text), self._chosen_before(text)
        is_amendment = bool(earlier) and text is slots.text
        if is_amendment and not (text.corrects or text.has("only")) and _only_tells(selection):
            return None
        if is_amendment and not (text.has("everything", "rest")):
            # "Both" is then about the number of what has been chosen.
            selection.is_all = False
        # A new number for one item, as in "make it two mugs", leaves the others as they are.
        is_recount = all(item.count for item in selection.wanted) and not text.has("in_place_of")
        is_recount &= all(id_ in earlier for i in selection.wanted for id_ in self._variants_of(i))
        chosen = self._chosen(selection, earlier if is_amendment else [], text.adds or is_recount)
        is_absent = selection.wanted and not chosen
        is_implied = selection.kept and not (selection.wanted or selection.is_all or is_amendment)
        is_open = not selection.is_sure or (chosen and self._may_mean_others(selection))
        if is_open or is_absent or (is_implied and len(chosen) > 1):
            slots.mark_relevant(text)
            slots.values.pop("items", None)
            raise self._ask(likeliest=chosen, unknown=selection.unknown)
        if selection.is_all and not (selection.kept or selection.wanted):
            return EVERYTHING if self._may_be_all else None
        return chosen or None

    def _may_mean_others(self, selection: Selection) -> bool:
        """In a return, an unfamiliar word may be one more item. In a swap it is the new variant."""
        named = {name for part in selection.parts for name in part.names}
        if not self._may_be_all or len(self._held) == 1 or named.issuperset(self._names.values()):
            return False
        return may_name_more(selection.parts, self._slots.purchases)

    def _chosen_before(self, text: ParsedMessage) -> list[str]:
        """What "and the mug too" adds to, even if no item was settled when that was said."""
        slots, before = self._slots, self._slots.values.get("items")
        if before is None and text is slots.text and text.adds and slots.earlier:
            before = self._read(slots.earlier[0])
        if before == EVERYTHING and text is slots.text:
            selection = slots.select(text)
            is_replaced = any(not item.count for item in selection.wanted) and not text.adds
            return [] if is_replaced or not (selection.wanted or selection.kept) else [*self._held]
        return _listed(before)

    def _chosen(self, selection: Selection, earlier: Sequence[str], adds: bool) -> list[str]:
        wanted = [id_ for item in selection.wanted for id_ in self._variants_of(item)]
        kept = {
            id_
            for item in selection.kept
            for id_ in self._variants_of(item, may_ask=False)
            if not self._is_partly_kept(item, id_) and not self._is_counted_out(selection, id_)
        }
        if selection.is_all or (selection.kept and not wanted):
            pool = list(self._held) if selection.is_all or not earlier else earlier
        else:
            pool = [*(earlier if adds else ()), *wanted]
            # In "the blue shirt, not the white one", the name stands on both sides.
            kept -= set(wanted) if len(wanted) == 1 else set()
        return [id_ for id_ in self._held if id_ in pool and id_ not in kept]

    def _is_partly_kept(self, item: NamedItem, variant_id: str) -> bool:
        count = item.count
        return count is not None and count < self._held[variant_id]

    def _is_counted_out(self, selection: Selection, variant_id: str) -> bool:
        name = self._names[variant_id]
        return any(name in item.names and item.count for item in selection.wanted)

    def _variants_of(self, item: NamedItem, *, may_ask: bool = True) -> list[str]:
        """Several order lines can go by one word: two T-shirts in different colours, say."""
        slots = self._slots
        variant_ids = [id_ for id_ in self._held if self._names[id_] in item.names]
        if len(variant_ids) <= 1 or item.context.has("all"):
            return variant_ids
        variants = [variant for id_ in variant_ids if (variant := slots.purchases.variant(id_))]
        values = (value for variant in variants for value in variant.options.values())
        said = slots.product_matcher.options(item.context, values)
        matching = [variant.id for variant in variants if said & set(variant.options.values())]
        settled = [id_ for id_ in _listed(slots.values.get("items")) if id_ in variant_ids]
        if len(matching) == 1 or settled:
            return matching if len(matching) == 1 else settled
        if not may_ask and item.mention.is_plural:
            return variant_ids
        slots.mark_relevant(slots.text)
        raise Ask("items", slots.say("ask.items"), self._labels(variant_ids if may_ask else None))

    def _how_many(self, variant_id: str) -> int:
        held, slots = self._held[variant_id], self._slots
        if held == 1:
            return self._more_than_held(variant_id) or 1
        slot, name = f"quantity:{variant_id}", self._names[variant_id]
        quantity = slots.fill(slot, lambda text: self._count_in(text, variant_id, slot))
        if self._is_recounted_unclearly(variant_id, slot):
            slots.unsettle(slot)
            quantity = None
        if quantity is None:
            options = {str(count): str(count) for count in range(1, held + 1)}
            raise Ask(slot, slots.say("ask.quantity", item=name, held=held), options)
        return int(quantity)

    def _more_than_held(self, variant_id: str) -> int | None:
        """The tool then refuses, and says how many there are."""
        slots, name = self._slots, self._names[variant_id]
        selection = slots.select(slots.text)
        counts = [
            item.count
            for item in selection.wanted
            if item.names == {name} and item.mention.is_plural
        ]
        parts = selection.parts_about(name, is_alone=False)
        counts += [
            part.text.quantity for part in parts if part.text.has("of_them") and not part.names
        ]
        return max(filter(None, counts), default=None)

    def _is_recounted_unclearly(self, variant_id: str, slot: str) -> bool:
        """A number that is not understood must not leave the old one standing."""
        slots, text = self._slots, self._slots.text
        if (
            slot not in slots.values
            or slots.asked
            or self._names[variant_id] not in slots.purchases.names_in(text)
        ):
            return False
        is_numbered = any(
            item.count
            for item in slots.select(text).wanted
            if self._names[variant_id] in item.names
        )
        return is_numbered and self._count_in(text, variant_id, slot) is None

    def _count_in(self, text: ParsedMessage, variant_id: str, slot: str) -> int | None:
        """Nothing unless all the numbers that bear on the item come to the same."""
        slots, held = self._slots, self._held[variant_id]
        is_answer = text is slots.answer_to(slot)
        if (slots.asked or "").startswith("variant") and text is slots.text:
            return None
        selection, name = slots.select(text), self._names[variant_id]
        is_alone = is_answer or len(_listed(slots.values.get("items"))) <= 1
        is_a_correction = slot in slots.values and (text.corrects or text.has("only"))
        asked, told = set[int](), set[int]()
        for part in selection.parts_about(name, is_alone=is_alone):
            counts = {count for count in part.text.quantities if count != held}
            if part.stance is Stance.KEEPS:
                asked |= {held - count for count in counts}
            elif part.stance is Stance.TELLS and not (is_answer or is_a_correction):
                told |= counts
            else:
                asked |= counts
                is_all = part.text.has("all") or held in part.text.quantities
                told |= {0} if is_all else set()
        if asked:
            count, *others = asked
            agrees = not others and told <= {0, count, held - count}
            return count if agrees and (0 < count <= held or (is_answer and count > 0)) else None
        if told - {0} or text.has("some") or any(name in item.names for item in selection.kept):
            return None
        own = [item for item in selection.wanted if name in item.names]
        is_whole = selection.is_all or (selection.kept and not selection.wanted and not is_alone)
        is_plural = any(item.mention.is_plural and item.stance is Stance.ACTS for item in own)
        was_all = slots.earlier and slots.select(slots.earlier[0]).is_all and not own
        return held if told or is_whole or is_plural or was_all else None

    def _ask(self, likeliest: Sequence[str] = (), unknown: Sequence[str] = ()) -> Ask:
        say, translator = self._slots.say, self._slots.turn.call.translator
        options = self._labels()
        if 1 < len(likeliest) < len(self._held):
            label = translator.show([self._names[id_] for id_ in likeliest])
            options = {label: SEPARATOR.join(likeliest)} | options
        if self._may_be_all and len(self._held) > 1:
            options = {say("choice.everything"): EVERYTHING} | options
        lead = say("ask.item_unknown", words=unknown[0]) if unknown else ""
        return Ask("items", translator.sentences([lead, say("ask.items")]), options)

    def _labels(self, variant_ids: Sequence[str] | None = None) -> dict[str, str]:
        """Items of one name are told apart by their variants, or else by their ids."""
        names = {id_: self._names[id_] for id_ in variant_ids or self._held}
        labels = dict(names)
        for detail in (lambda id_: self._slots.purchases.variant(id_) or id_, str):
            counts = Counter(labels.values())
            repeated = [id_ for id_, label in labels.items() if counts[label] > 1]
            labels |= {id_: f"{names[id_]} ({detail(id_)})" for id_ in repeated}
        return {label: id_ for id_, label in labels.items()}


def _listed(items: list[str] | str | None) -> list[str]:
    """The variant ids in the slot, where a button leaves them as one text."""
    if not items or items == EVERYTHING:
        return []
    return items.split(SEPARATOR) if isinstance(items, str) else items


def _has(text: ParsedMessage, variant_id: str) -> bool:
    return bool(re.search(any_of([variant_id]), text.raw))


def _only_tells(selection: Selection) -> bool:
    return not selection.kept and all(item.stance is Stance.TELLS for item in selection.wanted)
