"""Notices words that stand where an item would, and are none of the customer's items."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.stances import Part, Stance, ends_with_an_item, is_only_a_noun
from shopclerk.agent.understanding.clauses import without_slips
from shopclerk.agent.understanding.message import WORD, ParsedMessage, words_of
from shopclerk.agent.understanding.vocabulary import is_unfamiliar
from shopclerk.text.characters import HAS_HAN

A_SLIP = 0.75
MAX_WORDS_OF_A_NAME = 2


def may_name_more(parts: Sequence[Part], purchases: Purchases) -> bool:
    """Whether an unfamiliar word stands where goods are asked for, as in "return mugs n gizmo"."""
    places = [part.text for part in parts if part.stance is Stance.ACTS or part.clause.verbs]
    for first, second in pairwise(parts):
        if second.clause.link == "list":
            places += _entries_beside_goods(first, second, purchases)
    return any(_has_an_unknown_word(text, purchases) for text in places)


def _entries_beside_goods(
    first: Part, second: Part, purchases: Purchases
) -> Iterator[ParsedMessage]:
    """Of two clauses in a list, the words that may be one more entry of it."""
    for one, other in ((first, second), (second, first)):
        if one.stance is Stance.ACTS and (one.names or one.text.has("all")) and _is_bare(other):
            yield other.text
    # In "the coat and the gizmo are not for me", the statement is about both.
    text = second.text
    article = text.pattern("definite").match(text.folded)
    verb = text.pattern("copula").search(text.folded)
    if article and verb and not second.names and ends_with_an_item(first.text, purchases):
        yield text.but(text.folded[: verb.start()])


def _is_bare(part: Part) -> bool:
    if HAS_HAN.search(part.text.folded):
        is_short = len(list(filter(HAS_HAN.match, part.text.content_words))) <= 1
    else:
        words = WORD.findall(part.text.without("definite", "preposition", "order").folded)
        is_short = sum(not word.isdigit() for word in words) <= MAX_WORDS_OF_A_NAME
    is_a_statement = part.text.has("subject", "copula", "negation", "start_of_reason")
    return part.stance is Stance.TELLS and is_short and not (part.names or is_a_statement)


def _has_an_unknown_word(text: ParsedMessage, purchases: Purchases) -> bool:
    text = text.but(without_slips(text))
    mentions = purchases.mentions(text)
    if not all(mention.names for mention in mentions):
        return True
    # In "the hooded coat", the word only describes the item.
    between = {
        text.folded[article.end() : mention.start].strip()
        for article in text.places_of("definite")
        for mention in mentions
    }
    words = (word for word in purchases.other_words(text) if word not in between)
    return any(is_unfamiliar(word, text) for word in words)


def unknown_among_the_told(parts: Sequence[Part], purchases: Purchases) -> Iterator[str]:
    for part in parts:
        if part.stance is Stance.TELLS and (part.names or is_only_a_noun(part.text)):
            yield from unknown_things(part.text, purchases, only_goods=bool(part.names))


def unknown_things(
    text: ParsedMessage, purchases: Purchases, *, only_goods: bool = False
) -> Iterator[str]:
    """What stands where an item would, as "the windbreaker" does in "return the windbreaker".

    With `only_goods`, a word counts only if the dictionary knows it.
    """
    folded, mentions = text.folded, purchases.mentions(text)
    yield from (each.words for each in mentions if not each.names and HAS_HAN.match(each.words))
    for_order = words_of("order", text.language)
    others = [] if only_goods else purchases.other_words(text)
    others = [word for word in others if not get_close_matches(word, for_order, cutoff=A_SLIP)]
    for article in text.places_of("definite"):
        if text.ends_with("preposition", article.start()):
            continue
        noun_phrase = re.split(r"\d", folded[article.end() :])[0]
        stop = text.pattern("filler").search(noun_phrase)
        end = article.end() + (stop.start() if stop else len(noun_phrase))
        inside = [each for each in mentions if article.end() <= each.start <= end + 1]
        words = [word for word in WORD.findall(folded[article.end() : end]) if word in others]
        describes_the_order = text.pattern("order_after_item").match(folded, end) and not inside
        if not (describes_the_order or any(each.names for each in inside)) and (inside or words):
            yield inside[0].words if inside else words[0]
