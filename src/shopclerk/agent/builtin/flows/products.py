"""The flow that lists a product's variants, with their prices and stock."""

from shopclerk.agent.builtin.flows.knowledge import policy
from shopclerk.agent.builtin.slots import MAX_OPTIONS, Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.value import comparable
from shopclerk.tools.products import get_product


def product(slots: Slots) -> Reply:
    services = slots.turn.call.services
    if not slots.asked and services.knowledge.answers(slots.opening):
        return policy(slots)
    names = services.products.names()

    def read(text: ParsedMessage) -> str | None:
        named = {
            name for group in slots.product_matcher.mentions(text, names.values()) for name in group
        }
        one_of_each = {comparable(name): id_ for id_, name in names.items() if name in named}
        options = {names[id_]: id_ for id_ in one_of_each.values()}
        if len(options) > 1:
            raise Ask("product", slots.say("ask.product"), options)
        return next(iter(options.values()), None)

    product_id = slots.fill("product", read)
    slots.require_progress()
    if product_id is None:
        return policy(slots)
    wanted = comparable(names.get(product_id, ""))
    namesakes = [id_ for id_, name in names.items() if comparable(name) == wanted] or [product_id]
    found = [slots.turn.use(get_product, {"product_id": id_}) for id_ in namesakes[:MAX_OPTIONS]]
    return Reply(slots.formatter.products(found))
