"""The flows that bring a matter to staff."""

import re
from contextlib import suppress

from shopclerk.agent.builtin.choose_order import OrderChooser
from shopclerk.agent.builtin.flows.actions import is_with_customer
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.caller import Role
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.hand_offs import HandOffCause, HandOffRequest
from shopclerk.models.intent import Intent
from shopclerk.models.tickets import TicketStatus
from shopclerk.services.conversations.conversations import title_from
from shopclerk.tools import look_up, reach_staff

MESSAGES_FOR_STAFF = 3
NO_REPLY = re.compile(r"not?[-_.]?reply.*@")


def ticket_status(slots: Slots) -> Reply:
    return Reply(slots.formatter.tickets(slots.turn.use(look_up.query_complaint).tickets))


def complaint(slots: Slots) -> Reply:
    story = _story(slots)
    arguments = {
        "subject": title_from(story),
        "description": story,
        "topic": slots.alarms.ticket_topic(story),
    }
    if order_id := _order_concerned(slots, story):
        arguments["order_id"] = order_id
    elif slots.turn.call.caller.role is Role.GUEST:
        arguments["email"] = _guests_email(slots)
    filed = slots.formatter.ticket_filed(
        slots.turn.use(reach_staff.create_support_ticket, arguments)
    )
    return Reply(slots.turn.call.translator.sentences([slots.say("ticket.sorry"), filed]))


def human(slots: Slots) -> Reply:
    return call_staff(slots.turn, HandOffCause.ASKED, slots.alarms)


def call_staff(turn: Turn, cause: HandOffCause, alarms: Alarms) -> Reply:
    """Shown as the tool that a model would call, which has no say in the cause."""
    call, text = turn.call, turn.text
    if cause is HandOffCause.ASKED and (rule := turn.dialogue.refusal) and rule.can_be_overridden:
        cause = HandOffCause.EXCEPTION
    story = "\n".join([*_news_to_staff(turn), text.raw])[-MAX_MESSAGE_LENGTH:]
    numbers = [*text.numbers, *filter(None, [turn.order_in_focus])]
    orders = call.services.orders.recognise(call.caller, numbers)
    request = HandOffRequest(
        cause=cause,
        reason=story,
        topic=alarms.ticket_topic(story),
        order_id=orders[0].order_id if orders else None,
        email=own_address(turn),
        language=text.language,
    )
    transfer = call.services.hand_offs.request(call.caller, turn.conversation.id, request)
    turn.note(reach_staff.transfer_to_human.name, {"reason": cause}, transfer)
    intent = turn.route.topic.intent
    is_own_request = cause in (HandOffCause.ASKED, HandOffCause.NOT_HELPED, HandOffCause.REFERRED)
    if is_own_request or intent in (Intent.UNCLEAR, Intent.OUT_OF_SCOPE, Intent.SMALL_TALK):
        intent = (
            Intent.HUMAN if is_own_request or cause is HandOffCause.EXCEPTION else Intent.COMPLAINT
        )
    return Reply(transfer.notice, intent)


def own_address(turn: Turn, text: ParsedMessage | None = None) -> str | None:
    """The e-mail address in the message, unless it is plainly the shop's or a machine's."""
    config, email = turn.call.services.config, (text or turn.text).email
    is_shops = email in (config.shop.email, config.staff.email)
    return None if email is None or is_shops or NO_REPLY.search(email) else email


def _news_to_staff(turn: Turn) -> list[str]:
    """The customer's last few messages, unless a ticket holds them already."""
    is_known = turn.hand_off or any(
        step.name == reach_staff.create_support_ticket.name
        for message in turn.history
        for step in (message.workings.used_tools if message.workings else ())
    )
    said = [message.text for message in turn.history if message.role == "user"]
    return [] if is_known else said[-MESSAGES_FOR_STAFF:]


def _story(slots: Slots) -> str:
    if answer := slots.answer_to("story"):
        slots.values["story"] = answer.raw
    elif "story" not in slots.values:
        if not slots.text.but(slots.opening).content_words:
            raise Ask("story", slots.say("ask.story"))
        slots.values["story"] = slots.opening
    return str(slots.values["story"])


def _order_concerned(slots: Slots, story: str) -> str | None:
    text, order_id = slots.text.but(story), None
    if slots.turn.call.caller.role is not Role.GUEST:
        # Staff can find the order, so doubt about it must not stand in a complaint's way.
        with suppress(Ask):
            order_id = OrderChooser(slots, is_with_customer).named_in(text)
    return order_id or (slots.turn.dialogue.order_id if text.has("pronoun") else None)


def _guests_email(slots: Slots) -> str:
    call = slots.turn.call
    unresolved = (
        t for t in call.services.tickets.of(call.caller) if t.status is not TicketStatus.RESOLVED
    )
    given_before = next((ticket.email for ticket in unresolved if ticket.email), None)
    email = slots.fill("email", lambda text: own_address(slots.turn, text)) or given_before
    if email is None:
        raise Ask("email", slots.say("ask.email"))
    return email
