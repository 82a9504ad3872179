"""The flows that look something up, or only talk."""

from contextlib import suppress

from shopclerk.agent.builtin.choose_order import which_order
from shopclerk.agent.builtin.flows.actions import is_with_customer
from shopclerk.agent.builtin.formatting import NOT_SENT_YET, UNDER_WAY, paragraphs
from shopclerk.agent.builtin.slots import MAX_OPTIONS, Ask, Slots
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models import actions
from shopclerk.models.caller import Role
from shopclerk.models.errors import NotFound
from shopclerk.models.intent import Topic
from shopclerk.models.profiles import FactKey
from shopclerk.models.proposals import OrderReport
from shopclerk.models.value import comparable
from shopclerk.rag.ranking import CLEAR
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK
from shopclerk.tools import look_up


def track(slots: Slots) -> Reply:
    turn = slots.turn
    is_proving = (slots.asked or "").startswith("guest")
    numbers = [] if is_proving else slots.text.numbers
    told = [
        slots.formatter.parcel(turn.use(look_up.query_logistics, {"tracking_number": parcel}))
        if parcel
        else slots.formatter.order(turn.use(look_up.query_order_status, {"order_id": order_id}))
        for order_id, parcel in turn.call.services.orders.recognise(turn.call.caller, numbers)
    ]
    if told:
        return Reply(paragraphs(*told))
    order = which_order(slots, lambda order: order.status in (*NOT_SENT_YET, *UNDER_WAY))
    slots.require_news()
    return Reply(slots.formatter.order(order))


def list_orders(slots: Slots) -> Reply:
    if slots.turn.call.caller.role is Role.GUEST:
        return track(slots)
    return Reply(slots.formatter.orders(slots.turn.use(look_up.list_orders).orders))


def refund_status(slots: Slots) -> Reply:
    def involves_refund(order: OrderReport) -> bool:
        is_asked_for = any(request.moves_money for request in order.requests)
        has_refund = order.refunded or order.pending_refunds or order.owed
        return bool(has_refund) or is_asked_for or order.status in ON_ITS_WAY_BACK

    order = which_order(slots, involves_refund)
    slots.require_news()
    return Reply(slots.formatter.refund(order))


def return_eligibility(slots: Slots) -> Reply:
    order = which_order(slots, is_with_customer)
    slots.require_news()
    eligibility = slots.turn.use(look_up.check_refund_eligibility, {"order_id": order.id})
    if not eligibility.eligible:
        return Reply(eligibility.explanation)
    offer = paragraphs(eligibility.explanation, slots.say("ask.start_return"))
    raise Ask("topic", offer, {slots.say("choice.return_items"): Topic.RETURN_ITEMS})


def policy(slots: Slots) -> Reply:
    passages = slots.turn.use(look_up.search_knowledge_base, {"query": slots.opening}).passages
    if not passages:
        raise slots.offer_staff(slots.say("talk.unknown"))
    quoted = passages[: 2 if slots.turn.profile.get(FactKey.ANSWER_LENGTH) == "detailed" else 1]
    sources = (slots.say("talk.source", title=each.title, source=each.source) for each in quoted)
    doubt = "" if passages[0].score >= CLEAR else slots.say("talk.closest")
    return Reply(paragraphs(doubt, *(each.text for each in quoted), *sources), sources=quoted)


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
    slots.require_news()
    if product_id is None:
        return policy(slots)
    wanted = comparable(names.get(product_id, ""))
    namesakes = [id_ for id_, name in names.items() if comparable(name) == wanted] or [product_id]
    found = [
        slots.turn.use(look_up.get_product, {"product_id": id_}) for id_ in namesakes[:MAX_OPTIONS]
    ]
    return Reply(slots.formatter.products(found))


def account_details(slots: Slots) -> Reply:
    if slots.turn.call.caller.role is Role.GUEST:
        return Reply(slots.say("guest.sign_in"))
    return Reply(slots.formatter.customer(slots.turn.use(look_up.get_customer_details)))


def talk(slots: Slots) -> Reply:
    name = slots.turn.profile.get(FactKey.NAME)
    if name and slots.topic in (Topic.GREETING, Topic.THANKS, Topic.GOODBYE):
        return Reply(slots.say(f"talk.{slots.topic}_by_name", name=name))
    current = still_standing(slots.turn) if slots.topic is Topic.NEVER_MIND else ""
    return Reply(current or slots.say(f"talk.{slots.topic}"))


def still_standing(turn: Turn) -> str:
    """Giving up ends nothing that has been confirmed, and must not seem to."""
    call = turn.call
    with suppress(NotFound):
        if order_id := turn.order_in_focus:
            requests = call.services.orders.report(call.caller, order_id, call.language).requests
            if any(request.status in actions.UNDER_WAY for request in requests):
                return call.translator.say("talk.still_stands", order=order_id)
    return ""
