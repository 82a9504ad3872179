"""Works out which payment method a customer means."""

import re
from collections.abc import Sequence

from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.clauses import Wish
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.shop import PaymentMethod
from shopclerk.services.actions.descriptions import method_name
from shopclerk.text.characters import unaccented
from shopclerk.text.translator import catalogue

ORIGINAL = "original"


def payment_methods(slots: Slots) -> tuple[PaymentMethod, ...]:
    call = slots.turn.call
    customer = None if slots.turn.is_guest else call.services.customers.find(call.caller)
    return customer.payment_methods if customer else ()


def which_method(slots: Slots, methods: Sequence[PaymentMethod]) -> str | None:
    """Only one that the customer names. One that they do not have is never passed over."""

    def read(text: ParsedMessage) -> str | None:
        wanted, _ = _without_refused(slots.purchases.without_items(text)).split_exclusions()
        by_id = [m for m in methods if m.id in text.raw or m.id[-4:] in text.numbers]
        kinds = _kinds_in(wanted, methods)
        named = by_id or [method for method in methods if method.kind in kinds.values()]
        if len(named) > 1 and "other" not in kinds.values():
            slots.mark_relevant(text)
            raise ask_method(slots, named)
        lacking = [words for words, kind in kinds.items() if _is_lacking(slots, kind)]
        if lacking and not by_id:
            slots.mark_relevant(text)
            question = slots.say("account.no_such_method", method=lacking[0])
            raise slots.go_on_or_staff("method", question, "choice.original_method", ORIGINAL)
        return named[0].id if named else None

    method_id = slots.fill("method", read)
    return None if method_id == ORIGINAL else method_id


def ask_method(slots: Slots, methods: Sequence[PaymentMethod]) -> Ask:
    translator = slots.turn.call.translator
    options = {method_name(method.id, method.kind, translator): method.id for method in methods}
    return Ask("method", slots.say("ask.method"), options)


def _without_refused(text: ParsedMessage) -> ParsedMessage:
    """In "I don't want store credit, just a refund", the first clause asks for no method."""
    kept = (
        each.raw
        for each in text.clauses()
        if not each.has(Wish.UNWANTED) or each.has("pronoun", Wish.UNDO, Wish.RETURN)
    )
    return text.but(", ".join(kept))


def _is_lacking(slots: Slots, kind: str) -> bool:
    """With no methods on record, "to my card" most likely means the one that paid."""
    held = {method.kind for method in payment_methods(slots)}
    is_a_card = kind == "credit_card" and (not held or "debit_card" in held)
    return kind not in held and not is_a_card and bool(held or kind in ("gift_card", "other"))


def _kinds_in(text: ParsedMessage, methods: Sequence[PaymentMethod]) -> dict[str, str]:
    """By the words for each. The longest win, so that "gift card" is not also read as "card"."""
    tables = [catalogue(language)["method_words"] for language in (text.language, "en")]
    kinds = {method.kind.replace("_", " "): method.kind for method in methods} | {
        unaccented(word): kind
        for table in tables
        for kind, words in table.items()
        for word in words
    }
    return {word: kinds[word] for word in re.findall(any_of(kinds), text.folded)}
