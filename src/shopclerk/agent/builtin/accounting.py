"""Stops a preview that would leave out part of what the customer wrote."""

import re
from itertools import pairwise

from shopclerk.agent.builtin.choosing.order import holds
from shopclerk.agent.builtin.reading.instructions import BEFORE_A_VERB
from shopclerk.agent.builtin.reading.selection import NamedItem
from shopclerk.agent.builtin.reading.stances import Stance
from shopclerk.agent.builtin.reading.unknown_things import may_name_more
from shopclerk.agent.builtin.reading.wishes import MOVES, SWAPS, UNDOINGS, ChangeReader
from shopclerk.agent.builtin.slots import YES, Slots
from shopclerk.agent.understanding.clauses import Clause, Wish, clauses_of
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.intent import Topic
from shopclerk.models.proposals import OrderReport

MAX_WISH_QUOTED = 120
GO_TOGETHER = {
    **dict.fromkeys(SWAPS, (*SWAPS, Topic.RETURN_ITEMS)),
    **dict.fromkeys(MOVES, MOVES),
    **dict.fromkeys(UNDOINGS, UNDOINGS),
    Topic.CHANGE_PAYMENT: SWAPS,
}
"""For each task, the changes whose words may be part of asking for it."""


def require_every_wish(slots: Slots) -> None:
    """Asks before going on without a wish that no flow can fulfil, such as a collection."""
    if slots.fill("other_wish", lambda _: None):
        return
    for text in slots.texts:
        for clause in clauses_of(text):
            if _is_another_wish(slots, clause, text):
                slots.mark_relevant(text)
                question = slots.say("ask.other_wish", wish=clause.text.raw[:MAX_WISH_QUOTED])
                raise slots.go_on_or_staff("other_wish", question, "choice.go_on")


def _is_another_wish(slots: Slots, clause: Clause, message: ParsedMessage) -> bool:
    text, change = clause.text, ChangeReader(slots.turn, slots.purchases).read([clause], message)
    if change and change.is_plain:
        # A button may have settled what the first message left open.
        is_open = message is slots.text or not slots.values.get("is_chosen")
        return is_open and change.topic not in GO_TOGETHER.get(slots.topic, (slots.topic,))
    if slots.topic in SWAPS and clause.wishes == {Wish.UNWANTED} and not text.has("pronoun"):
        return bool(slots.purchases.names_in(text)) and len(slots.purchases.names_in(message)) > 1
    is_demand = text.has("demand") or _is_a_command(clause)
    if clause.wishes - {Wish.CHANGE, Wish.REMOVE} or clause.keeps or text.has("negation"):
        return False
    if not is_demand or (clause.verbs and slots.purchases.names_in(text)):
        return False
    if text.has("address", "method", "exception_to_rules"):
        return False
    if slots.topic in SWAPS and text.has("another"):
        return False
    if slots.topic in MOVES and (
        text.numbers or text.ends_with("before_address", len(text.folded))
    ):
        return False
    return bool(slots.purchases.other_words(text.without("routine", "want", "preposition")))


def _is_a_command(clause: Clause) -> bool:
    text = clause.text
    verb, _, rest = text.folded.partition(" ")
    is_known = text.but(verb).has("subject") or text.but(f"{verb} me").has("routine")
    return clause.link != "sentence" and bool(text.pattern("to_me").match(rest)) and not is_known


def means_the_whole(slots: Slots) -> bool:
    """Whether the customer has answered that the request is for the whole order after all."""

    def read(text: ParsedMessage) -> str | None:
        says_more = slots.purchases.other_words(text) or text.has("negation", "exception", "keep")
        is_answer = text is slots.answer_to("whole") and not text.is_question
        return YES if is_answer and text.has("everything") and not says_more else None

    return bool(slots.fill("whole", read))


def moves_part_of(slots: Slots, order: OrderReport) -> bool:
    """As in "send just the scarf to my office"."""
    for text in slots.texts:
        named = slots.purchases.names_in(text)
        is_singled_out = text.has("only_this") or slots.select(text).kept
        if len(order.items) > 1 and is_singled_out and any(i.name in named for i in order.items):
            return True
    return False


def wants_another_product(slots: Slots) -> bool:
    """As in "swap the fleece for the anorak", which no tool can do."""
    for text in slots.texts:
        for one, other in pairwise(slots.purchases.mentions(text)):
            is_in_its_place = text.ends_with("in_exchange_for", other.start)
            between = text.but(text.folded[one.end : other.start])
            if is_in_its_place and not between.content_words and one.names != other.names:
                return True
    return False


def is_about_part_of(slots: Slots, order: OrderReport) -> bool:
    """Whether a cancellation may be meant for only some of the order's goods."""
    for text in reversed(slots.texts):
        selection = slots.select(text)
        named = [item for item in selection.wanted if holds(order, item)]
        if selection.kept or text.has("some") or _keeps_the_rest(text):
            return True
        is_all_told = all(item.name in slots.purchases.names_in(text) for item in order.items)
        if is_all_told and not any(
            part.names for part in selection.parts if part.stance is Stance.ACTS
        ):
            return bool(selection.unknown) or text.has("only_this")
        if selection.is_all or selection.is_in_doubt:
            # "Both gizmos" need not be the whole order.
            is_unsure = may_name_more(selection.parts, slots.purchases)
            is_whole = selection.is_all and (text.has("everything") or not is_unsure)
            return not is_whole or text.has("exception")
        if named or selection.unknown:
            return bool(selection.unknown) or not _covers(named, order, selection.acting)
        if any(_singles_out(slots, words) for words in selection.acting):
            return True
    return False


def _singles_out(slots: Slots, text: ParsedMessage) -> bool:
    """As "cancel gizmo from 123" does, with a word that is not known as any item."""
    unnumbered = text.but(re.sub(any_of(text.numbers), slots.say("format.order"), text.raw))
    is_worded = slots.purchases.other_words(text.without("only_this", *BEFORE_A_VERB))
    return bool(is_worded) and unnumbered.has("only_this", "in_the_order")


def _keeps_the_rest(text: ParsedMessage) -> bool:
    return any(clause.keeps and clause.text.has("rest") for clause in clauses_of(text))


def _covers(named: list[NamedItem], order: OrderReport, acting: list[ParsedMessage]) -> bool:
    """In "cancel my order for the lamp", the item only says which order is meant."""
    is_counted = any(item.count is not None and item.stance is Stance.ACTS for item in named)
    if is_counted and any(item.quantity > 1 for item in order.items):
        return False
    is_all_named = all(any(item.name in each.names for each in named) for item in order.items)
    if is_all_named and len({item.stance for item in named}) == 1:
        return True
    if any(text.has(kind) for text in acting for kind in (Wish.REMOVE, "only_this")):
        return False
    return all(_only_names_the_order(item, acting) for item in named)


def _only_names_the_order(item: NamedItem, acting: list[ParsedMessage]) -> bool:
    text, mention = item.context, item.mention
    if item.stance is not Stance.ACTS:
        return any(each.has("order") or each.numbers for each in acting)
    before = text.but(text.folded[: mention.start])
    is_followed = text.pattern("order_after_item").match(text.folded[mention.end :].lstrip())
    is_preceded = (before.has("order") or before.numbers) and before.has("order_before_item")
    is_apart = not text.has(*Wish) and any(e.has("order") or e.numbers for e in acting)
    return bool(is_followed or is_preceded or (is_apart and before.has("order_before_item")))
