"""Looks up what the model would surely ask for, which saves it a call."""

from shopclerk.agent.builtin.dialogue_acts import ABOUT_AN_ORDER
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.understanding import SURE, Understanding
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.proposals import OrderReport
from shopclerk.tools.knowledge import search_knowledge_base
from shopclerk.tools.orders import list_orders, query_order_status
from shopclerk.tools.products import get_product

MAX_PRODUCTS = 3


def look_ahead(turn: Turn, understanding: Understanding) -> None:
    look_up_named_orders(turn)
    is_general = turn.text.is_question and not (turn.text.numbers or turn.order_in_focus)
    if is_general and turn.route.topic.intent is Intent.RETURN_OR_REFUND:
        turn.use(search_knowledge_base, {"query": turn.text.raw})
    if turn.route.topic is Topic.PRODUCT:
        _look_up_named_products(turn, understanding)
    elif _is_about_an_unknown_order(turn):
        turn.use(list_orders)


def look_up_named_orders(turn: Turn) -> None:
    named = turn.call.services.orders.recognise(turn.call.caller, turn.text.numbers)
    known = {each.id for each in turn.results if isinstance(each, OrderReport)}
    for order_id in dict.fromkeys(each.order_id for each in named if each.order_id not in known):
        turn.use(query_order_status, {"order_id": order_id})


def _look_up_named_products(turn: Turn, understanding: Understanding) -> None:
    """Nothing when many fit, since the model would take a few of them for all."""
    names = turn.call.services.products.names()
    mentions = understanding.product_matcher.mentions(turn.text, names.values())
    named = {name for mention in mentions for name in mention}
    ids = [product_id for product_id, name in names.items() if name in named]
    for product_id in ids if len(ids) <= MAX_PRODUCTS else ():
        turn.use(get_product, {"product_id": product_id})


def _is_about_an_unknown_order(turn: Turn) -> bool:
    if turn.is_guest or not turn.call.caller.customer_id:
        return False
    is_about_an_order = turn.route.topic.intent in ABOUT_AN_ORDER and turn.route.confidence >= SURE
    return is_about_an_order and not (turn.text.numbers or turn.order_in_focus)
