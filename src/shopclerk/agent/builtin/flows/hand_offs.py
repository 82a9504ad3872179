"""The flow that calls a member of staff into the conversation."""

import re

from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.understanding import NO_REQUEST
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.hand_offs import HandOffCause, HandOffRequest
from shopclerk.models.intent import Intent
from shopclerk.models.shop_rules import OVERRIDABLE
from shopclerk.tools.tickets import create_support_ticket, transfer_to_human

MESSAGES_FOR_STAFF = 3
NO_REPLY = re.compile(r"not?[-_.]?reply.*@")


def human(slots: Slots) -> Reply:
    return call_staff(slots.turn, HandOffCause.ASKED, slots.alarms)


def call_staff(turn: Turn, cause: HandOffCause, alarms: Alarms) -> Reply:
    """Shown as the tool that a model would call, which has no say in the cause."""
    call, text = turn.call, turn.text
    if cause is HandOffCause.ASKED and (rule := turn.dialogue.refusal) and rule in OVERRIDABLE:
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
    turn.note(transfer_to_human.name, {"reason": cause}, transfer)
    intent = turn.route.topic.intent
    is_own_request = cause in (HandOffCause.ASKED, HandOffCause.NOT_HELPED, HandOffCause.REFERRED)
    if is_own_request or intent in NO_REQUEST:
        intent = (
            Intent.HUMAN if is_own_request or cause is HandOffCause.EXCEPTION else Intent.COMPLAINT
        )
    return Reply(transfer.notice, intent)


def own_address(turn: Turn, text: ParsedMessage | None = None) -> str | None:
    """The e-mail address that the message gives, unless it is plainly the shop's or a machine's."""
    config, email = turn.call.services.config, (text or turn.text).own_email
    is_shops = email in (config.shop.email, config.staff.email)
    return None if email is None or is_shops or NO_REPLY.search(email) else email


def _news_to_staff(turn: Turn) -> list[str]:
    """The customer's last few messages, unless a ticket holds them already."""
    is_known = turn.hand_off or any(
        step.name == create_support_ticket.name
        for message in turn.history
        for step in (message.workings.used_tools if message.workings else ())
    )
    said = [message.text for message in turn.history if message.role == "user"]
    return [] if is_known else said[-MESSAGES_FOR_STAFF:]
