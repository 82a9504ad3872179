"""Sums up a conversation for staff, from the record alone."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sqlalchemy import Connection

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, Message, Step
from shopclerk.models.hand_offs import Briefing, HandOff
from shopclerk.models.intent import Intent
from shopclerk.models.money import Amount
from shopclerk.models.shop import Customer
from shopclerk.models.tickets import Ticket
from shopclerk.services.orders import action_queries, shop_queries
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.services.profiles.profiles import stated_profile
from shopclerk.text.translator import Translator

MESSAGES_QUOTED = 3
QUOTE_LENGTH = 240
STEPS_LISTED = 8
SAY_LITTLE = (Intent.SMALL_TALK, Intent.PROFILE)
SHORT_ANSWER_BYTES = 12


def display_name(customer_id: str | None, customer: Customer | None, ticket: Ticket | None) -> str:
    named = (customer and customer.name) or customer_id
    return named or (ticket and ticket.email) or "Guest"


def brief(
    connection: Connection,
    conversation: Conversation,
    messages: Sequence[Message],
    hand_off: HandOff | None,
    ticket: Ticket | None,
    translator: Translator,
) -> Briefing:
    """What a model wrote of the customer's wish is kept for as long as they have said no more."""
    shopper = Caller.behind(conversation.owner, conversation.id)
    customer = shop_queries.customer(connection, shopper.customer_id)
    email = (ticket and ticket.email) or (customer and customer.email)
    name = display_name(shopper.customer_id, customer, None)
    details = [each for each in (shopper.customer_id, email) if each and each != name]
    facts = stated_profile(connection, shopper.customer_id).facts if shopper.customer_id else ()
    called_about = hand_off.order_id if hand_off and hand_off.is_open else None
    order_id = called_about or conversation.dialogue.order_id or (ticket and ticket.order_id)
    through = max((message.id for message in messages if message.role == "user"), default=0)
    stored = hand_off and hand_off.briefing
    written = stored.wants if stored and stored.by_model and stored.through == through else None
    return Briefing(
        conversation_id=conversation.id,
        who=f"{name} ({', '.join(details)})" if details else name,
        wants=written or " ".join(filter(None, [conversation.summary, *_quotes(messages)])),
        tried=tuple(dict.fromkeys(_attempts(connection, messages)))[-STEPS_LISTED:],
        order=_order(connection, order_id, translator) if order_id else None,
        profile=tuple(f"{translator.say(f'fact.{fact.key}')}: {fact.value}" for fact in facts),
        by_model=written is not None,
        through=through,
    )


def _quotes(messages: Sequence[Message]) -> list[str]:
    """The first request and the latest ones, without greetings and bare answers."""
    small_talk = {
        said.id
        for said, reply in pairwise(messages)
        if reply.workings and reply.workings.intent in SAY_LITTLE
    }
    said = [message for message in messages if message.role == "user"]
    telling = [
        message.text
        for message in said
        if message.id not in small_talk and len(message.text.encode()) > SHORT_ANSWER_BYTES
    ]
    texts = list(dict.fromkeys(telling or [message.text for message in said]))
    chosen = texts[:1] + texts[1:][-MESSAGES_QUOTED:]
    return [f"“{_cut(text)}”" for text in chosen]


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= QUOTE_LENGTH else f"{text[:QUOTE_LENGTH]}…"


def _attempts(connection: Connection, messages: Sequence[Message]) -> Iterator[str]:
    for message in messages:
        if message.role == "staff":
            yield f"{message.author} replied"
        if (workings := message.workings) is None:
            continue
        if workings.intent is Intent.UNCLEAR:
            yield "did not understand a message"
        yield from filter(None, (_attempt(connection, step) for step in workings.used_tools))
        if workings.refusal:
            yield f"refused by the rule {workings.refusal}"


def _attempt(connection: Connection, step: Step) -> str | None:
    result, name = step.result, step.name.replace("_", " ")
    if step.failed:
        return None if "rule" in result else f"{name} failed: {_cut(result['message'])}"
    if action := "action_id" in result and action_queries.get(connection, result["action_id"]):
        return f"{name} on {action.order_id or 'the account'}: {action.stage.replace('_', ' ')}"
    match step.name:
        case "query_order_status" | "query_logistics" | "check_refund_eligibility":
            return f"looked up order {result.get('order_id') or result['id']}"
        case "search_knowledge_base" if result["passages"]:
            return f"found “{result['passages'][0]['title']}” in the documents"
        case "search_knowledge_base":
            return "found nothing in the documents"
        case "create_support_ticket":
            return f"filed ticket {result['id']}"
        case _:
            return None


def _order(connection: Connection, order_id: str, translator: Translator) -> str | None:
    shop_order = shop_queries.order(connection, order_id)
    if shop_order is None:
        return None
    order = CurrentOrder.of(shop_order, action_queries.on_orders(connection, [order_id])).order
    label = translator.say("order.label", order=order.id, items=order.items, status=order.status)
    return f"{_cut(label)}, {translator.show(Amount(order.net_paid, order.currency))} paid"
