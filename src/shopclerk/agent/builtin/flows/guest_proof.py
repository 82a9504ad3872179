"""Leads a guest through proving an order: its number, its e-mail address, the code."""

import re
from functools import cache

from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.data import by_language
from shopclerk.models.conversations import PendingQuestion
from shopclerk.models.errors import CodeRejected, TooManyRequests
from shopclerk.models.intent import Topic
from shopclerk.services.auth.guests import CODE_DIGITS
from shopclerk.text.characters import plain
from shopclerk.text.patterns import Cues, fold

CODE = re.compile(rf"(?<![\d#])\d(?:[ -]?\d){{{CODE_DIGITS - 1}}}(?!\d)")
ONLY_DIGITS = re.compile(r"[\d\s-]+")
NEW_CODE = "new_code"


def code_in(text: ParsedMessage) -> str | None:
    found = CODE.search(plain(text.raw))
    return re.sub(r"\D", "", found[0]) if found else None


def answers_proof(question: PendingQuestion, text: ParsedMessage) -> bool:
    """Read alone, "I never got it" is about a parcel, and "I don't have one" is giving up."""
    if question.slot == "guest_code" and (code_in(text) or _says("wants_a_new_code", text)):
        return True
    return question.slot.startswith("guest") and _is_stuck(text)


def prove_order(slots: Slots) -> str:
    turn = slots.turn
    # Or a ticket that is opened meanwhile would name the order that was spoken of before.
    turn.dialogue = turn.dialogue.but(order_id=None)
    if not turn.call.services.guests.can_prove:
        raise slots.offer_staff(slots.say("guest.no_mail"))
    if slots.asked == "guest_code":
        if code := code_in(slots.text):
            return _verify(slots, code)
        if ONLY_DIGITS.fullmatch(plain(slots.text.raw)):
            slots.mark_relevant(slots.text)
            raise _ask_for_code(slots)

    number = slots.fill("guest_order", lambda text: next(iter(text.numbers), None))
    if number is None:
        raise _ask_for(slots, "order")
    email = slots.fill("guest_email", lambda text: text.email)
    if email is None:
        raise _ask_for(slots, "email")
    if slots.asked == "guest_code":
        if slots.text.email or _says("wants_a_new_code", slots.text):
            slots.mark_relevant(slots.text)
        elif not slots.has_progress and _is_stuck(slots.text):
            raise _ask_for(slots, "email")
    slots.require_progress()
    raise _send_code(slots, number, email)


def _ask_for(slots: Slots, detail: str) -> Ask:
    """First the question, then where to find the answer, and then staff."""
    slot = f"guest_{detail}"
    is_unanswered = slots.asked == slot and not slots.has_progress
    is_stuck = is_unanswered or (slots.asked and _is_stuck(slots.text))
    signs = ("is_a_gift", "lacks_the_number") if detail == "order" else ("is_a_gift",)
    is_foreseen = any(_says(sign, each) for sign in signs for each in (slots.text, *slots.earlier))
    if not (is_stuck or is_foreseen):
        return Ask(slot, slots.say(f"guest.ask_{detail}"))
    slots.mark_relevant(slots.text)
    if slots.values.get("guest_helped_with") == detail:
        return slots.offer_staff(slots.say("guest.cannot_open"))
    slots.values["guest_helped_with"] = detail
    return Ask(slot, slots.say(f"guest.help_{detail}"), _staff(slots))


def _send_code(slots: Slots, number: str, email: str) -> Ask:
    call = slots.turn.call
    try:
        sent = call.services.guests.send_code(call.caller, number, email, call.language)
    except TooManyRequests as limit:
        return slots.offer_staff(str(limit))
    if slots.asked == "guest_code":
        return _ask_for_code(slots, slots.say("guest.code_sent_again", order=number, email=email))
    return _ask_for_code(slots, sent)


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
        raise _ask_for_code(slots, str(rejected)) from None


def _ask_for_code(slots: Slots, news: str = "") -> Ask:
    """The question may be repeated later, so "a code is on its way" is no part of it."""
    is_in_trouble = slots.asked == "guest_code"
    options = {slots.say("guest.new_code"): NEW_CODE} | _staff(slots) if is_in_trouble else {}
    return Ask("guest_code", slots.say("guest.ask_code"), options, instead=news)


def _staff(slots: Slots) -> dict[str, str]:
    return {} if slots.turn.awaits_staff else {slots.say("choice.human"): Topic.HUMAN}


def _is_stuck(text: ParsedMessage) -> bool:
    return any(_says(kind, text) for kind in ("lacks_it", "lacks_the_number", "is_a_gift"))


def _says(kind: str, text: ParsedMessage) -> bool:
    """In any language, since a short answer does not show which it is in."""
    folded = fold(text.raw)
    return any(cues.found_in(folded) for cues in _cues(kind))


@cache
def _cues(kind: str) -> list[Cues]:
    return [Cues(table[kind], table["words"]) for table in by_language("guests").values()]
