"""Leads a guest through proving an order: its number, its e-mail address, the code."""

import re

from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.errors import CodeRejected, TooManyRequests
from shopclerk.services.auth.guests import CODE_DIGITS
from shopclerk.text.characters import plain

CODE = re.compile(rf"(?<![\d#])\d(?:[ -]?\d){{{CODE_DIGITS - 1}}}(?!\d)")


def code_in(text: ParsedMessage) -> str | None:
    found = CODE.search(plain(text.raw))
    return re.sub(r"\D", "", found[0]) if found else None


def prove_order(slots: Slots) -> str:
    call = slots.turn.call
    guests = call.services.guests
    if not guests.can_prove:
        raise slots.offer_staff(slots.say("guest.no_mail"))
    if slots.asked == "guest_code" and (code := code_in(slots.text)):
        return _verify(slots, code)

    number = slots.fill("guest_order", lambda text: next(iter(text.numbers), None))
    if number is None:
        raise Ask("guest_order", slots.say("guest.ask_order"))
    email = slots.fill("guest_email", lambda text: text.email)
    if email is None:
        raise Ask("guest_email", slots.say("guest.ask_email"))
    if slots.asked == "guest_code" and slots.text.email:
        slots.mark_relevant(slots.text)
    slots.require_progress()
    try:
        sent = guests.send_code(call.caller, number, email, call.language)
    except TooManyRequests as limit:
        raise slots.offer_staff(str(limit)) from None
    raise Ask("guest_code", sent)


def _verify(slots: Slots, code: str) -> str:
    call = slots.turn.call
    slots.turn.is_secret = True
    slots.mark_relevant(slots.text)
    slots.text = slots.text.but("")
    try:
        return call.services.guests.verify(call.caller, code, call.language, call.conversation_id)
    except CodeRejected as rejected:
        # A first try of this very turn may have spent the code, and then been cut off.
        if proved := call.services.orders.recognise(call.caller, [slots.values["guest_order"]]):
            return proved[0].order_id
        raise Ask("guest_code", str(rejected)) from None
