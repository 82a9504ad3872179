"""Notices that goods are broken, wrong or missing. That is no ordinary return, with its fee."""

import re

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.slots import NO, YES, Ask, Slots
from shopclerk.agent.understanding.alarms.faults import FaultDetector, Suspicion
from shopclerk.agent.understanding.clauses import Clause, clauses_of
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.text.characters import unaccented


def reports_a_fault(slots: Slots) -> bool:
    def read(text: ParsedMessage) -> str | None:
        """Any other reason, given in answer, is a no."""
        is_a_reason = text is slots.answer_to("fault") and not (text.numbers or text.is_question)
        return (YES if _suspicion(slots, [text]) else NO) if is_a_reason else None

    if answer := slots.fill("fault", read):
        return answer == YES or _suspicion(slots, [slots.text]) is Suspicion.NAMED
    return _suspicion(slots, _all_said(slots)) is Suspicion.NAMED


def rule_out_a_fault(slots: Slots) -> None:
    """Asks, if the customer's reason could be read either way."""
    if "fault" not in slots.values and _suspicion(slots, _all_said(slots)):
        options = {slots.say("choice.fault"): YES, slots.say("choice.no_fault"): NO}
        raise Ask("fault", slots.say("ask.fault"), options)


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
        is_another = words.has("in_place_of") or purchases.other_options_in(words, names)
        if words.has("received") and is_another and not (clause.verbs or is_a_wish):
            return Suspicion.NAMED
        if clause.verbs or clause.keeps or words.has("exception"):
            return Suspicion.NONE
        is_worded = purchases.other_words(clause.text.without("routine", "greeting", "want"))
        return faults.suspicion(clause.text) if is_worded else Suspicion.NONE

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
