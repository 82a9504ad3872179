"""Tells the clauses that instruct from those that muse, report, or have been taken back."""

from collections.abc import Sequence

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.selection import select
from shopclerk.agent.understanding.clauses import Clause, Wish
from shopclerk.agent.understanding.message import ParsedMessage

BEFORE_A_VERB = ("before_a_wish", "exception", "pronoun", "routine", "greeting")


def instructions_in(clauses: Sequence[Clause], purchases: Purchases) -> list[Clause]:
    places = range(len(clauses))
    start = max((at + 1 for at in places if _takes_back(clauses, at, purchases)), default=0)
    return [clause for clause in clauses[start:] if _is_an_instruction(clause, purchases)]


def _takes_back(clauses: Sequence[Clause], place: int, purchases: Purchases) -> bool:
    """Whether that clause withdraws all that was asked for before it, with nothing in its place."""
    asked = [clause.text for clause in clauses[:place] if clause.wishes]
    if not asked:
        return False
    text = clauses[place].text
    names = {name for each in asked for name in purchases.names_in(each)}
    numbers = {number for each in asked for number in each.numbers}
    if text.has("retraction") or clauses[place].keeps:
        is_about_another = (
            purchases.names_in(text) - names
            or (numbers and {*text.numbers} - numbers)
            or select(text, purchases).unknown
        )
        if text.pattern("it").match(text.folded):
            return True
        has_a_detail = text.quantities or text.without_options().raw != text.folded
        return not (is_about_another or has_a_detail or text.has("rest", "size"))
    if not text.has("second_thoughts"):
        return False
    rest = text.but(", ".join(clause.text.raw for clause in clauses[place:]))
    names_another = purchases.names_in(rest) or purchases.other_options_in(rest, names)
    asks_again = rest.numbers or rest.quantities or any(each.wishes for each in clauses[place:])
    return not (names_another or asks_again)


def _is_an_instruction(clause: Clause, purchases: Purchases) -> bool:
    """A word that is not known before "cancel" may be "dreamt of", or "forgot to"."""
    verbs = [clause.verbs[wish] for wish in clause.wishes & {Wish.CANCEL, Wish.RETURN}]
    if not (clause.is_direct and verbs):
        return clause.is_direct
    before = clause.text.but(verbs[0].string[: min(verb.start() for verb in verbs)])
    if before.ends_with("article", len(before.folded)) and not before.has("want"):
        # "The return" is one that has been started.
        return False
    lead = _lead_in(before, purchases).without(*BEFORE_A_VERB, "not_inquiry", "not_supposing")
    return not purchases.other_words(lead)


def _lead_in(before: ParsedMessage, purchases: Purchases) -> ParsedMessage:
    """From the last "I" or "please" up to the verb, or to an object that stands before it."""
    openers = (each for kind in ("subject", "want") for each in before.places_of(kind))
    lead = before.but(before.folded[max((each.end() for each in openers), default=0) :])
    objects = [each.start for each in purchases.mentions(lead)]
    objects += (article.start() for article in lead.places_of("definite"))
    return lead.but(lead.folded[: min(objects, default=None)])
