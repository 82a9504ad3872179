"""Sorts the things that a message names into those to act on and those to leave alone.

Whatever cannot be placed becomes a doubt, and a flow that meets one asks.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import Enum, auto

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.understanding.clauses import Clause, Wish, clauses_of
from shopclerk.agent.understanding.message import WORD, ParsedMessage, words_of
from shopclerk.agent.understanding.product_matching import Mention
from shopclerk.text.characters import HAS_HAN

A_SLIP = 0.75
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
class NamedItem:
    """An item of the customer's, with the words around it that may give a number or a colour."""

    mention: Mention
    context: ParsedMessage
    stance: Stance

    @property
    def names(self) -> set[str]:
        return set(self.mention.names)

    @property
    def count(self) -> int | None:
        """The number in its clause, as in "two of the mugs" or "the mugs x 2"."""
        text, mention = self.context, self.mention
        after = text.but(text.folded[mention.end :])
        is_only_a_number = len(after.content_words) <= 1 and not after.has("size")
        before = text.but(text.folded[: mention.start]).quantity
        return before or (after.quantity if is_only_a_number else None)


@dataclass(frozen=True)
class Part:
    """A clause, or the exception within one."""

    text: ParsedMessage
    stance: Stance
    names: set[str]


@dataclass
class Selection:
    """The items that a message asks something for."""

    wanted: list[NamedItem] = field(default_factory=list)
    kept: list[NamedItem] = field(default_factory=list)
    is_all: bool = False
    """It says "everything" or "the rest"."""
    unknown: list[str] = field(default_factory=list)
    """Words for things that are none of the customer's items."""
    is_in_doubt: bool = False
    parts: list[Part] = field(default_factory=list)
    order_ids: list[str] = field(default_factory=list)
    """The orders that it names by number, without those to be left alone."""
    lists_orders: bool = False
    """They stand in a plain list, so that none of them can be a slip that another corrects."""

    @property
    def is_sure(self) -> bool:
        return not (self.is_in_doubt or self.unknown)

    @property
    def acting(self) -> list[ParsedMessage]:
        return [part.text for part in self.parts if part.stance is Stance.ACTS]

    def parts_about(self, name: str, *, is_alone: bool) -> Iterator[Part]:
        """A part that names no item goes on about the last one named, or about the only one."""
        subject = {name} if is_alone else set()
        for part in self.parts:
            subject = part.names or subject
            if name in subject or (is_alone and not part.names and part.stance is Stance.ACTS):
                yield part


def select(text: ParsedMessage, purchases: Purchases) -> Selection:
    clauses = clauses_of(text)
    stances = _stances(clauses, purchases)
    is_rethought, strangers = False, list[str]()
    selection, told = Selection(), list[tuple[Clause, NamedItem]]()
    numbers: dict[Stance, list[str]] = {stance: [] for stance in Stance}
    for clause, stance in zip(clauses, stances, strict=True):
        if clause.text.has("second_thoughts"):
            is_rethought = True
        for part, its_stance in _parts(clause, stance):
            mentions = purchases.mentions(part)
            items = [NamedItem(each, part, its_stance) for each in mentions if each.names]
            selection.parts.append(Part(part, its_stance, purchases.names_in(part)))
            its_numbers = purchases.named_by_number(part)
            if is_rethought and its_stance is not Stance.KEEPS:
                if its_numbers:
                    numbers = {stance: [] for stance in Stance}
                selection.is_in_doubt |= bool(items and selection.wanted)
            numbers[its_stance] += its_numbers
            if its_stance is Stance.TELLS:
                told += ((clause, item) for item in items)
                if items or _is_only_a_noun(part):
                    strangers += _unknown_things(part, mentions, purchases, sure=bool(items))
                continue
            (selection.kept if its_stance is Stance.KEEPS else selection.wanted).extend(items)
            selection.unknown += _unknown_things(part, mentions, purchases)
            selection.is_in_doubt |= its_stance is Stance.AMBIGUOUS and bool(items)
            if its_stance is Stance.ACTS:
                selection.is_all |= part.has("rest") or (part.has("everything") and not items)
            elif clause.keeps and not items and part.has("pronoun") and told:
                selection.kept.append(told.pop()[1])
            elif not (
                items or part.numbers or part.has("rest") or part.has("all") or clause.refuses
            ):
                # "Keep the other one" spares something, and does not say what.
                is_vague = clause.keeps or not clause.text.has("in_place_of")
                selection.is_in_doubt |= (
                    is_vague and part.without_options().raw == part.folded and not part.quantities
                )
    is_the_rest = any(part.has("rest") for part in selection.acting)
    selection.is_in_doubt |= selection.is_all and bool(selection.wanted) and not is_the_rest
    # "All" or "both" is about the items that are named, if any are.
    if not (selection.wanted or any(not _praises(clause) for clause, _ in told)):
        selection.is_all |= any(part.has("all") for part in selection.acting)
    if not (selection.wanted or selection.is_all):
        # In "keep one mug and return two", what is partly kept is what the request is about.
        selection.wanted = [item for item in selection.kept if item.count]
        selection.unknown += strangers
    _place_the_told(selection, told, text)
    # A number beside an item that is kept still says which order all this is about.
    beside_kept = numbers[Stance.KEEPS] if selection.kept else []
    named = (
        numbers[Stance.ACTS] or numbers[Stance.TELLS] or numbers[Stance.AMBIGUOUS] or beside_kept
    )
    selection.order_ids = list(dict.fromkeys(named))
    naming = [place for place, clause in enumerate(clauses) if clause.text.numbers] or [0]
    between = clauses[naming[0] + 1 : naming[-1] + 1]
    selection.lists_orders = all(
        clause.link in ("list", "other")
        and (clause.text.numbers or purchases.names_in(clause.text))
        for clause in between
    )
    return selection


def _stances(clauses: Sequence[Clause], purchases: Purchases) -> list[Stance]:
    own = [_own_stance(clause, purchases) for clause in clauses]
    return [
        _stance_in_a_list(clauses, own, place, purchases) if stance is Stance.LISTS else stance
        for place, stance in enumerate(own)
    ]


def _own_stance(clause: Clause, purchases: Purchases) -> Stance:
    if clause.keeps or clause.refuses:
        return Stance.KEEPS
    if clause.verbs:
        return Stance.ACTS
    if other_words(clause.text.without("exception"), purchases) and not _is_only_a_noun(
        clause.text
    ):
        return Stance.TELLS
    if not purchases.mentions(clause.text) and len(WORD.findall(clause.text.raw)) > MAX_BARE_WORDS:
        return Stance.TELLS
    if purchases.mentions(clause.text) and (
        clause.text.has("copula") or clause.text.has("purchase")
    ):
        return Stance.TELLS
    is_ruled_out = clause.text.without("exception").has("negation")
    if is_ruled_out and len(purchases.mentions(clause.text)) > 1:
        return Stance.TELLS
    return Stance.KEEPS if is_ruled_out and purchases.names_in(clause.text) else Stance.LISTS


def _is_only_a_noun(text: ParsedMessage) -> bool:
    """Such as "the windbreaker", which belongs to a list whether or not the word is known."""
    words = WORD.findall(text.folded)
    has_article = text.pattern("definite").match(text.folded)
    return bool(has_article) and len(text.content_words) == len(words) - 1 == 1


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
    before = _parts(clauses[first], own[first])[-1][1]
    after = own[last] if _starts_with_an_item(clauses[last], purchases) else Stance.LISTS
    if before is Stance.LISTS and first and clauses[first].link == "contrast":
        # "Everything but the coat".
        before = Stance.KEEPS if clauses[first - 1].text.has("all") else before
    if before is Stance.TELLS and not purchases.mentions(clauses[first].text):
        before = Stance.LISTS
    neighbours = {before, after} - {Stance.LISTS}
    if len(neighbours) > 1:
        return Stance.AMBIGUOUS
    return next(iter(neighbours), Stance.ACTS)


def _starts_with_an_item(clause: Clause, purchases: Purchases) -> bool:
    mentions = purchases.mentions(clause.text)
    if not mentions:
        return False
    lead = clause.text.but(clause.text.folded[: mentions[0].start])
    has_verb = any(lead.has(kind) for kind in (*Wish, "keep", "subject"))
    return not has_verb


def _parts(clause: Clause, stance: Stance) -> list[tuple[ParsedMessage, Stance]]:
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


def _place_the_told(
    selection: Selection, told: Sequence[tuple[Clause, NamedItem]], text: ParsedMessage
) -> None:
    """An item in a reason is meant when no other is: "the lamp is too dim, I'll return it"."""
    placed = {name for item in (*selection.wanted, *selection.kept) for name in item.names}
    others = [(clause, item) for clause, item in told if not item.names & placed]
    praised = [item for clause, item in others if _praises(clause)]
    rest = [(clause, item) for clause, item in others if item not in praised]
    if selection.is_all or selection.wanted or rest:
        selection.kept += praised
    else:
        rest = others
    if selection.is_all:
        return
    if selection.wanted:
        unexplained = [item for clause, item in rest if not clause.text.has("purchase")]
        selection.is_in_doubt |= bool(unexplained) and not text.has("only")
        return
    judged = [(clause, item) for clause, item in rest if not clause.text.has("purchase")] or rest
    selection.wanted = [item for _, item in judged]
    is_one = len({item.mention.names for item in selection.wanted}) <= 1
    selection.is_in_doubt |= not (is_one or text.has("all") or text.has("them"))


def _praises(clause: Clause) -> bool:
    text = clause.text
    return text.has("praise") and not (text.has("negation") or text.has("too"))


def _unknown_things(
    text: ParsedMessage, mentions: Sequence[Mention], purchases: Purchases, *, sure: bool = False
) -> Iterator[str]:
    """What stands where an item would, as "the windbreaker" does in "return the windbreaker".

    With `sure`, only what the dictionary knows to be goods.
    """
    folded, others = text.folded, other_words(text, purchases)
    stock_words = words_of("order", text.language)
    strangers = {each.start: each.words for each in mentions if not each.names}
    yield from (words for words in strangers.values() if HAS_HAN.match(words))
    for article in text.pattern("definite").finditer(folded):
        if text.ends_with("preposition", article.start()):
            continue
        noun_phrase = re.split(r"\d", folded[article.end() :])[0]
        stop = text.pattern("filler").search(noun_phrase)
        end = article.end() + (stop.start() if stop else len(noun_phrase))
        inside = [each for each in mentions if article.end() <= each.start <= end + 1]
        words = [word for word in WORD.findall(folded[article.end() : end]) if word in others]
        words = [word for word in words if not get_close_matches(word, stock_words, cutoff=A_SLIP)]
        if not any(each.names for each in inside) and (inside or (words and not sure)):
            yield inside[0].words if inside else words[0]


def other_words(text: ParsedMessage, purchases: Purchases) -> list[str]:
    """Those that are neither an item, nor its size or colour, nor part of any request."""
    rest = purchases.without_items(text).raw
    for value in purchases.other_options_in(text, purchases.names_in(text)):
        rest = rest.replace(value.casefold(), " ") if len(value) > 2 else rest
    plain = text.but(rest).without(*Wish, "keep", "not_goods", "all", "rest", "courtesy", "only")
    return plain.without_options().content_words
