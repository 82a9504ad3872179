"""The flow for greetings, thanks, and anything else that asks for no look-up."""

from contextlib import suppress

from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply, Turn
from shopclerk.models import actions
from shopclerk.models.errors import NotFound
from shopclerk.models.intent import Topic
from shopclerk.models.profiles import FactKey


def talk(slots: Slots) -> Reply:
    name = slots.turn.profile.get(FactKey.NAME)
    if name and slots.topic in (Topic.GREETING, Topic.THANKS, Topic.GOODBYE):
        return Reply(slots.say(f"talk.{slots.topic}_by_name", name=name))
    current = confirmed_request_note(slots.turn) if slots.topic is Topic.NEVER_MIND else ""
    return Reply(current or slots.say(f"talk.{slots.topic}"))


def confirmed_request_note(turn: Turn) -> str:
    """Giving up ends nothing that has been confirmed, and must not seem to."""
    call = turn.call
    with suppress(NotFound):
        if order_id := turn.order_in_focus:
            requests = call.services.order_reports.get(
                call.caller, order_id, call.language
            ).requests
            if any(request.status in actions.UNDER_WAY for request in requests):
                return call.translator.say("talk.still_stands", order=order_id)
    return ""
