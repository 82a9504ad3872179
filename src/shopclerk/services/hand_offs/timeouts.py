"""A claim that staff have let lie ends, so that no customer writes into silence for long."""

from datetime import datetime

from sqlalchemy import Connection

from shopclerk.models.conversations import Conversation, ReplyDetails
from shopclerk.models.hand_offs import HandOff, HandOffStatus
from shopclerk.models.intent import Intent
from shopclerk.services.background import job_queries
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.conversations.replies import post_reply
from shopclerk.settings import ShopConfig
from shopclerk.text.translator import Translator

BRIEF = "brief"
LOOKED_BACK = 20


def is_idle(hand_off: HandOff, config: ShopConfig, now: datetime) -> bool:
    is_claimed = hand_off.status is HandOffStatus.CLAIMED
    return is_claimed and now >= hand_off.since + config.staff.idle_time


def end_if_idle(
    connection: Connection, conversation: Conversation, config: ShopConfig, now: datetime
) -> HandOff | None:
    """The locked conversation's latest hand-off. One left unanswered goes back into the queue."""
    hand_off = hand_off_queries.latest(connection, conversation.id)
    if hand_off is None or not is_idle(hand_off, config, now):
        return hand_off
    latest = conversation_queries.latest_messages(connection, conversation.id, LOOKED_BACK)
    people = [message.role for message in latest if message.role != "assistant"]
    if people[-1:] != ["user"] or conversation.dialogue.has_signed_off:
        return hand_back(connection, conversation, hand_off, HandOffStatus.LAPSED, config, now)
    job_queries.add(connection, BRIEF, f"{hand_off.id}-again-{latest[-1].id}", now)
    return hand_back(connection, conversation, hand_off, HandOffStatus.WAITING, config, now)


def hand_back(
    connection: Connection,
    conversation: Conversation,
    hand_off: HandOff,
    status: HandOffStatus,
    config: ShopConfig,
    now: datetime,
) -> HandOff:
    """Hands the conversation back to the agent, and tells the customer so."""
    hand_off = hand_off.but(status=status, since=now)
    hand_off_queries.save(connection, hand_off)
    text = Translator(config.shop, conversation.dialogue.language).say(f"hand_off.now_{status}")
    details = ReplyDetails(intent=Intent.HUMAN)
    post_reply(connection, conversation.id, text, now, details)
    conversation_queries.save(
        connection, conversation.but(dialogue=conversation.dialogue.at_rest())
    )
    return hand_off
