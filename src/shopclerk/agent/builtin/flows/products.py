"""The flow that gives a product's prices and stock, or else its description."""

import textwrap
from collections.abc import Sequence

from shopclerk.agent.builtin.flows.knowledge import policy
from shopclerk.agent.builtin.formatting import paragraphs
from shopclerk.agent.builtin.reading.purchases import product_last_shown
from shopclerk.agent.builtin.slots import MAX_OPTIONS, Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.product_matching import Mention
from shopclerk.models.shop import Product
from shopclerk.models.value import comparable
from shopclerk.tools.products import get_product

MAX_DESCRIPTION_QUOTED = 700


def product(slots: Slots) -> Reply:
    services, question = slots.turn.call.services, slots.text.but(slots.opening)
    if not slots.asked and services.knowledge.answers(question.raw):
        return policy(slots)
    if question.has("looking_for"):
        raise slots.offer_staff(slots.say("product.no_advice"))
    names = services.products.names()
    chosen = slots.fill("product", lambda text: _named(slots, text, names))
    chosen = chosen or (product_last_shown(slots.turn) if question.has("pronoun") else None)
    slots.require_progress()
    if not chosen:
        return policy(slots)
    wanted = {comparable(names.get(id_, "")) for id_ in chosen.split("\n")}
    ids = [id_ for id_, name in names.items() if comparable(name) in wanted] or [chosen]
    found = [slots.turn.use(get_product, {"product_id": id_}) for id_ in ids[:MAX_OPTIONS]]
    if _is_about_the_offer(slots, question, found):
        return Reply(slots.formatter.products(found))
    if undescribed := [each.name for each in found if not each.description]:
        raise slots.offer_staff(slots.say("product.not_described", product=undescribed[0]))
    return Reply(paragraphs(*(_described(slots, each) for each in found)))


def _named(slots: Slots, text: ParsedMessage, names: dict[str, str]) -> str | None:
    """The ids, a line each. "The hat" is the customer's own, if they have bought one."""
    owned = _subjects(text, slots.purchases.mentions(text))
    on_sale = _subjects(text, slots.product_matcher.find(text, dict.fromkeys(names.values(), "")))
    groups = on_sale if len(on_sale) > len(owned) or text.has("about_offer") else owned
    ids = {comparable(name): id_ for id_, name in names.items()}
    chosen: list[str] = []
    for group in groups or owned:
        options = {name: ids[comparable(name)] for name in group if comparable(name) in ids}
        if len(set(options.values())) > 1:
            raise Ask("product", slots.say("ask.product"), options)
        chosen += options.values()
    return "\n".join(chosen) or None


def _subjects(text: ParsedMessage, mentions: Sequence[Mention]) -> list[tuple[str, ...]]:
    """Unless products are compared, one that is called by its name is the only subject."""
    found = [mention for mention in mentions if mention.names]
    by_name = [
        mention
        for mention in found
        if {*mention.words.split()} & {*text.but(mention.names[0]).folded.split()}
    ]
    is_compared = text.has("or", "and")
    return list(dict.fromkeys(each.names for each in (found if is_compared else by_name or found)))


def _is_about_the_offer(slots: Slots, question: ParsedMessage, found: Sequence[Product]) -> bool:
    """Whether it is about price and stock, and not about "spare pads for the headphones"."""
    in_names = {word for each in found for word in question.but(each.name).content_words}
    others = set(slots.purchases.other_words(question.without("about_offer"))) - in_names
    return not others or (question.has("about_offer") and not question.has("accessory"))


def _described(slots: Slots, product: Product) -> str:
    text = textwrap.shorten(product.description, MAX_DESCRIPTION_QUOTED, placeholder=" …")
    return slots.say("product.described", product=product.name, description=text)
