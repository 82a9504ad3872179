"""Works out which items, how many, which variant and which payment method a customer means."""

import re
from collections import Counter
from collections.abc import Sequence

from shopclerk.agent.builtin.slots import EVERYTHING, Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.actions import PaidLine
from shopclerk.models.shop import PaymentMethod, Variant
from shopclerk.services.actions.descriptions import method_name
from shopclerk.services.orders.line_values import units
from shopclerk.text.characters import unaccented
from shopclerk.text.translator import catalogue


def which_units(slots: Slots, lines: Sequence[PaidLine], *, may_be_all: bool) -> list[str]:
    """A variant id for each unit. None at all stands for everything that can be returned."""
    held = units(lines)
    chosen = slots.fill("items", lambda text: _named(slots, text, lines, may_be_all))
    if chosen == EVERYTHING:
        return []
    # What an earlier turn settled may have been returned or swapped since.
    variant_ids = [id_ for id_ in _listed(chosen) if id_ in held]
    if not variant_ids and (chosen or len(held) > 1):
        slots.values.pop("items", None)
        everything = {slots.say("choice.everything"): EVERYTHING} if may_be_all else {}
        raise Ask("items", slots.say("ask.items"), everything | _labels(slots, lines))
    variant_ids = variant_ids or list(held)
    names = {line.variant_id: line.name for line in lines}
    return [
        variant_id
        for variant_id in variant_ids
        for _ in range(_how_many(slots, variant_id, names[variant_id], held, len(variant_ids)))
    ]


def _listed(items: list[str] | str | None) -> list[str]:
    """The variant ids in the slot, where a picked choice stands alone."""
    if not items or items == EVERYTHING:
        return []
    return [items] if isinstance(items, str) else items


def _named(
    slots: Slots, text: ParsedMessage, lines: Sequence[PaidLine], may_be_all: bool
) -> list[str] | str | None:
    is_about_details = (slots.asked or "").startswith(("quantity", "variant"))
    if is_about_details and text is slots.text and not text.corrects:
        return None
    wanted, ruled_out = text.split_exclusions()
    names = [line.name for line in lines]
    kept = {name for group in slots.product_matcher.mentions(ruled_out, names) for name in group}
    chosen = [line.variant_id for line in lines if re.search(any_of([line.variant_id]), text.raw)]
    for group in [] if chosen else slots.product_matcher.mentions(wanted, names):
        chosen += _one_thing(slots, wanted, [line for line in lines if line.name in group])
    earlier = _listed(slots.values.get("items"))
    if chosen:
        added = earlier if wanted.adds and text is slots.text else []
        return list(dict.fromkeys([*added, *chosen]))
    if kept:
        pool = (
            line for line in lines if not earlier or wanted.has("all") or line.variant_id in earlier
        )
        return (
            list(dict.fromkeys(line.variant_id for line in pool if line.name not in kept)) or None
        )
    is_about_quantity = earlier and wanted.has("both")
    return EVERYTHING if may_be_all and wanted.has("all") and not is_about_quantity else None


def _one_thing(slots: Slots, text: ParsedMessage, lines: Sequence[PaidLine]) -> list[str]:
    """Several order lines can go by one word: two T-shirts in different colours, say."""
    variant_ids = list(units(lines))
    if len(variant_ids) == 1 or text.has("all"):
        return variant_ids
    variants = [variant for id_ in variant_ids if (variant := _variant(slots, id_))]
    said = slots.product_matcher.options(
        text, (value for v in variants for value in v.options.values())
    )
    matching = [variant.id for variant in variants if said & set(variant.options.values())]
    if len(matching) == 1:
        return matching
    if slots.values.get("items") in variant_ids:
        return [slots.values["items"]]
    slots.mark_relevant(slots.text)
    raise Ask("items", slots.say("ask.items"), _labels(slots, lines))


def _labels(slots: Slots, lines: Sequence[PaidLine]) -> dict[str, str]:
    """Items of one name are told apart by their variants, or else by their ids."""
    names = {line.variant_id: line.name for line in lines}
    labels = dict(names)
    for detail in (lambda id_: _variant(slots, id_) or id_, str):
        counts = Counter(labels.values())
        repeated = [id_ for id_, label in labels.items() if counts[label] > 1]
        labels |= {id_: f"{names[id_]} ({detail(id_)})" for id_ in repeated}
    return {label: id_ for id_, label in labels.items()}


def _variant(slots: Slots, variant_id: str) -> Variant | None:
    product = slots.turn.call.services.products.find(variant_id)
    return product.variant(variant_id) if product else None


def _how_many(slots: Slots, variant_id: str, name: str, held: Counter[str], kinds: int) -> int:
    if held[variant_id] == 1:
        return 1
    slot = f"quantity:{variant_id}"

    def read(text: ParsedMessage) -> int | None:
        is_answer = text is slots.answer_to(slot)
        if slots.asked and slots.asked.startswith("variant") and text is slots.text:
            return None
        for clause in text.clauses():
            if is_answer or kinds == 1 or slots.product_matcher.mentions(clause, [name]):
                clause = clause.without("not_a_count").without_durations()
                count = held[variant_id] if clause.has("all") else clause.count("counts")
                if count and (is_answer or count <= held[variant_id]):
                    return count
        return None

    quantity = slots.fill(slot, read)
    if quantity is None:
        options = {str(count): str(count) for count in range(1, held[variant_id] + 1)}
        raise Ask(slot, slots.say("ask.quantity", item=name, held=held[variant_id]), options)
    return int(quantity)


def payment_methods(slots: Slots) -> tuple[PaymentMethod, ...]:
    call = slots.turn.call
    customer = None if slots.turn.is_guest else call.services.customers.find(call.caller)
    return customer.payment_methods if customer else ()


def which_method(slots: Slots, methods: Sequence[PaymentMethod]) -> str | None:
    """Only one that the customer names."""

    def read(text: ParsedMessage) -> str | None:
        wanted, _ = text.split_exclusions()
        by_id = [m for m in methods if m.id in text.raw or m.id[-4:] in text.numbers]
        named = by_id or _by_kind(wanted, methods)
        if len(named) > 1:
            slots.mark_relevant(text)
            raise ask_method(slots, named)
        return named[0].id if named else None

    return slots.fill("method", read)


def ask_method(slots: Slots, methods: Sequence[PaymentMethod]) -> Ask:
    translator = slots.turn.call.translator
    options = {method_name(method.id, method.kind, translator): method.id for method in methods}
    return Ask("method", slots.say("ask.method"), options)


def _by_kind(text: ParsedMessage, methods: Sequence[PaymentMethod]) -> list[PaymentMethod]:
    """The longest words win, so that "gift card" is not also read as "card"."""
    tables = [catalogue(language)["method_words"] for language in (text.language, "en")]
    kinds = {method.kind.replace("_", " "): method.kind for method in methods} | {
        unaccented(word): kind
        for table in tables
        for kind, words in table.items()
        for word in words
    }
    named = {kinds[word] for word in re.findall(any_of(kinds), text.folded)}
    return [method for method in methods if method.kind in named]
