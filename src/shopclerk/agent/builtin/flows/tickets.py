"""The flows that file a complaint and report on one."""

from contextlib import suppress

from shopclerk.agent.builtin.choosing.order import OrderChooser, is_with_customer
from shopclerk.agent.builtin.faults import fault_in
from shopclerk.agent.builtin.flows.hand_offs import own_address
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.intent import Topic
from shopclerk.models.tickets import TicketStatus
from shopclerk.services.conversations.conversations import title_from
from shopclerk.tools.tickets import create_support_ticket, query_complaint


def ticket_status(slots: Slots) -> Reply:
    return Reply(slots.formatter.tickets(slots.turn.use(query_complaint).tickets))


def report_fault(slots: Slots) -> Reply:
    """Turns a return or an exchange into a complaint, with all that the customer has said."""
    slots.topic = Topic.COMPLAINT
    said = [text.raw for text in slots.texts if text.raw]
    is_told_here = any(fault_in(t, slots.alarms.faults, slots.purchases) for t in slots.texts)
    before = [] if is_told_here else [text.raw for text in reversed(slots.said_before)]
    slots.values["story"] = "\n".join(dict.fromkeys([*before, *said]))[-MAX_MESSAGE_LENGTH:]
    return complaint(slots)


def complaint(slots: Slots) -> Reply:
    story = _story(slots)
    arguments = {
        "subject": title_from(story),
        "description": story,
        "topic": slots.alarms.ticket_topic(story),
    }
    if order_id := _order_concerned(slots, story):
        arguments["order_id"] = order_id
    elif slots.turn.is_guest:
        arguments["email"] = _guests_email(slots)
    filed = slots.formatter.ticket_filed(slots.turn.use(create_support_ticket, arguments))
    sorry = "" if "is_addition" in slots.values else slots.say("ticket.sorry")
    return Reply(slots.turn.call.translator.sentences([sorry, filed]))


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
    if not slots.turn.is_guest:
        # Staff can find the order, so doubt about it must not stand in a complaint's way.
        with suppress(Ask):
            order_id = OrderChooser(slots, is_with_customer).named_in(text)
    goes_on = text.has("pronoun") or "is_addition" in slots.values
    return order_id or (slots.turn.dialogue.order_id if goes_on else None)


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
