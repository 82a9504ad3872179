"""Tells what each clause of a message does with the things in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.understanding.clauses import Clause, Wish, clauses_of
from shopclerk.agent.understanding.message import WORD, ParsedMessage

MAX_BARE_WORDS = 3
"""Of a clause such as "and order 123", which only adds to a list."""


class Stance(Enum):
    """What a clause does with the things in it."""

    ACTS = auto()
    KEEPS = auto()
    TELLS = auto()
    """It only says something about them, such as a reason."""
    LISTS = auto()
    """It has nothing but things, and so takes the stance of a neighbour."""
    AMBIGUOUS = auto()


@dataclass(frozen=True)
class Part:
    """A clause, or the exception within one."""

    clause: Clause
    text: ParsedMessage
    stance: Stance
    names: set[str]


def parts_of(text: ParsedMessage, purchases: Purchases) -> list[Part]:
    clauses = clauses_of(text)
    own = [_own_stance(clause, purchases) for clause in clauses]
    stances = [
        _stance_in_a_list(clauses, own, place, purchases) if stance is Stance.LISTS else stance
        for place, stance in enumerate(own)
    ]
    for place, (told, following) in enumerate(pairwise(clauses)):
        # In "I got the coat and the mug must go back", the coat may be going too.
        is_listed = following.link == "list" and _starts_with_an_item(following, purchases)
        is_before_a_request = stances[place : place + 2] == [Stance.TELLS, Stance.ACTS]
        if is_listed and is_before_a_request and ends_with_an_item(told.text, purchases):
            stances[place] = Stance.AMBIGUOUS
    return [
        Part(clause, words, its_stance, purchases.names_in(words))
        for clause, stance in zip(clauses, stances, strict=True)
        for words, its_stance in _with_exception(clause, stance)
    ]


def is_only_a_noun(text: ParsedMessage) -> bool:
    """Such as "the windbreaker", which belongs to a list whether or not the word is known."""
    words = WORD.findall(text.folded)
    has_article = text.pattern("definite").match(text.folded)
    return bool(has_article) and len(text.content_words) == len(words) - 1 == 1


def _own_stance(clause: Clause, purchases: Purchases) -> Stance:
    if clause.keeps or clause.refuses:
        return Stance.KEEPS
    if clause.verbs:
        return Stance.ACTS
    text, mentions = clause.text, purchases.mentions(clause.text)
    plain = text.without("exception")
    if purchases.other_words(plain) and not is_only_a_noun(text):
        return Stance.TELLS
    if not mentions:
        return Stance.TELLS if len(WORD.findall(text.raw)) > MAX_BARE_WORDS else Stance.LISTS
    is_a_statement = text.has("copula") or _tells_of_buying(text)
    if is_a_statement or (plain.has("negation") and len(mentions) > 1):
        return Stance.TELLS
    before = text.but(text.folded[: mentions[0].start]).without("exception")
    if plain.has("negation") and not before.has("negation"):
        return Stance.TELLS
    return Stance.KEEPS if before.has("negation") and mentions[0].names else Stance.LISTS


def _tells_of_buying(text: ParsedMessage) -> bool:
    """After an article or before an order's number, the word is a noun, as in "la commande"."""
    return any(
        not text.ends_with("definite", word.start())
        and not text.folded[word.end() :].lstrip(" #").startswith(tuple(text.numbers))
        for word in text.places_of("purchase")
    )


def _stance_in_a_list(
    clauses: Sequence[Clause], own: Sequence[Stance], place: int, purchases: Purchases
) -> Stance:
    """As in "return the mug, the lamp and the rug", or "the mug and the lamp are going back"."""
    first = last = place
    while first and own[first] is Stance.LISTS and clauses[first].link == "list":
        first -= 1
    while (
        own[last] is Stance.LISTS and last + 1 < len(clauses) and clauses[last + 1].link == "list"
    ):
        last += 1
    before = _with_exception(clauses[first], own[first])[-1][1]
    after = own[last] if _starts_with_an_item(clauses[last], purchases) else Stance.LISTS
    if before is Stance.LISTS and first and clauses[first].link == "contrast":
        # "Everything but the coat".
        before = Stance.KEEPS if clauses[first - 1].text.has("all", "anything") else before
    if before is Stance.TELLS and not purchases.mentions(clauses[first].text):
        before = Stance.LISTS
    neighbours = {before, after} - {Stance.LISTS}
    if len(neighbours) > 1:
        return Stance.AMBIGUOUS
    return next(iter(neighbours), Stance.ACTS)


def ends_with_an_item(text: ParsedMessage, purchases: Purchases) -> bool:
    return any(each.names and each.end == len(text.folded) for each in purchases.mentions(text))


def _starts_with_an_item(clause: Clause, purchases: Purchases) -> bool:
    mentions = purchases.mentions(clause.text)
    if not mentions:
        return False
    lead = clause.text.but(clause.text.folded[: mentions[0].start])
    return not lead.has(*Wish, "keep", "subject")


def _with_exception(clause: Clause, stance: Stance) -> list[tuple[ParsedMessage, Stance]]:
    """What follows a word such as "except" is left alone."""
    text = clause.text
    exception = text.pattern("exception").search(text.folded)
    if exception is None or stance is Stance.KEEPS:
        return [(text, stance)]
    spared = text.folded[exception.end() :]
    resumed = text.pattern("after_exception").search(spared)
    end = resumed.start() if resumed else len(spared)
    main = text.but(f"{text.folded[: exception.start()]} {spared[end:]}")
    return [(main, stance), (text.but(spared[:end]), Stance.KEEPS)]
