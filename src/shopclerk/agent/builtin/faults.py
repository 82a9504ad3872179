"""Notices that goods are broken, wrong or missing. That is no ordinary return, with its fee."""

import re
from itertools import pairwise

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.slots import NO, YES, Ask, Slots
from shopclerk.agent.understanding.alarms.faults import FaultDetector, Suspicion
from shopclerk.agent.understanding.clauses import Clause, clauses_of
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.intent import Intent
from shopclerk.text.characters import unaccented


def reports_a_fault(slots: Slots) -> bool:
    if _is_news(slots):
        slots.values.pop("fault", None)
    answer = slots.fill("fault", lambda text: _answer_in(slots, text))
    texts = [slots.text] if answer else _all_said(slots)
    is_filed = not answer and any(_is_about_the_same(slots, each) for each in _filed_before(slots))
    return answer == YES or is_filed or _suspicion(slots, texts) is Suspicion.NAMED


def rule_out_a_fault(slots: Slots) -> None:
    """Asks, if the customer's reason could be read either way."""
    if "fault" not in slots.values and _suspicion(slots, _all_said(slots)):
        if _is_news(slots):
            slots.mark_relevant(slots.text)
        options = {slots.say("choice.fault"): YES, slots.say("choice.no_fault"): NO}
        raise Ask("fault", slots.say("ask.fault"), options)


def _is_news(slots: Slots) -> bool:
    """A new reason may undo an earlier "nothing is wrong"."""
    return not slots.asked and _suspicion(slots, [slots.text]) > Suspicion.NONE


def _answer_in(slots: Slots, text: ParsedMessage) -> str | None:
    """A reason that is plainly an ordinary one is a no."""
    if text is not slots.answer_to("fault") or text.numbers or text.is_question:
        return None
    if text.has("evidence") or _suspicion(slots, [text]) >= Suspicion.LIKELY:
        return YES
    return NO if slots.alarms.faults.is_ordinary(text) else None


def _filed_before(slots: Slots) -> list[ParsedMessage]:
    """The customer's messages that were answered with a ticket."""
    return [
        slots.text.but(said.text)
        for said, reply in pairwise(slots.turn.history)
        if reply.workings
        and reply.workings.intent is Intent.COMPLAINT
        and reply.workings.used_tools
    ]


def _all_said(slots: Slots) -> list[ParsedMessage]:
    """A fault may have been told a few messages before the request."""
    return [*slots.texts, *(text for text in slots.said_before if _is_about_the_same(slots, text))]


def _suspicion(slots: Slots, texts: list[ParsedMessage]) -> Suspicion:
    return max(fault_in(text, slots.alarms.faults, slots.purchases) for text in texts)


def fault_in(text: ParsedMessage, faults: FaultDetector, purchases: Purchases) -> Suspicion:
    names = purchases.names_in(text)

    def of(clause: Clause) -> Suspicion:
        # A product may be called "Split Leather Belt".
        words = clause.text.but(re.sub(any_of(map(unaccented, names)), "it", clause.text.folded))
        if faults.is_named_in(words):
            return Suspicion.NAMED
        is_a_wish = words.without("in_place_of").has("want")
        received = next(words.places_of("received"), None)
        came = words.but(words.folded[received.end() :]) if received else words
        is_another = came.has("in_place_of") or purchases.other_options_in(came, names)
        if received and is_another and not (clause.verbs or is_a_wish or clause.is_question):
            return Suspicion.NAMED
        if clause.verbs or clause.keeps or words.has("exception"):
            return Suspicion.NONE
        is_worded = purchases.other_words(clause.text.without("routine", "greeting", "want"))
        if not is_worded:
            is_not_as_ordered = is_another and words.has("copula") and text.has("purchase")
            return Suspicion.LIKELY if is_not_as_ordered and not is_a_wish else Suspicion.NONE
        # The name of a thing sways the classifier as much as what is said of it.
        guess = max(map(faults.suspicion, (clause.text, purchases.without_items(clause.text))))
        return min(guess, Suspicion.POSSIBLE) if text.has("other_size") else guess

    told = (each for each in clauses_of(text) if not (each.inquires or each.is_supposed))
    return max(map(of, told), default=Suspicion.NONE)


def _is_about_the_same(slots: Slots, earlier: ParsedMessage) -> bool:
    """Unless the two name different items, or different orders."""
    purchases = slots.purchases
    names = {name for text in slots.texts for name in purchases.names_in(text)}
    if names and (its_names := purchases.names_in(earlier)):
        return bool(names & its_names)
    meant = {order.id for text in slots.texts for order in purchases.orders_named_in(text)}
    return not meant or {order.id for order in purchases.orders_named_in(earlier)} <= meant
