"""Sorts the things that a message names into those to act on and those to leave alone.

Whatever cannot be placed becomes a doubt, and a flow that meets one asks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.stances import Part, Stance, parts_of
from shopclerk.agent.builtin.reading.unknown_things import (
    unknown_among_the_told,
    unknown_things,
)
from shopclerk.agent.understanding.clauses import is_read_in_full
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.product_matching import Mention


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
    parts = parts_of(text, purchases)
    selection = Selection(parts=parts, is_in_doubt=not is_read_in_full(text))
    told = list[NamedItem]()
    for part in parts:
        mentions = (each for each in purchases.mentions(part.text) if each.names)
        items = [NamedItem(each, part.text, part.stance) for each in mentions]
        if part.stance is Stance.TELLS:
            told += items
            continue
        selection.unknown += unknown_things(part.text, purchases)
        if part.stance is not Stance.KEEPS:
            _want(selection, part, items)
        elif part.clause.keeps and not items and part.text.has("pronoun") and told:
            selection.kept.append(told.pop())
        else:
            selection.kept += items
            selection.is_in_doubt |= _spares_something_unnamed(part)
    _settle_all(selection, told)
    if not (selection.wanted or selection.is_all):
        # In "keep one mug and return two", what is partly kept is what the request is about.
        selection.wanted = [item for item in selection.kept if item.count]
        selection.unknown += unknown_among_the_told(parts, purchases)
    _place_the_told(selection, told, text)
    selection.order_ids = _orders_meant(parts, purchases, has_kept=bool(selection.kept))
    selection.lists_orders = _lists_orders(parts)
    return selection


def _want(selection: Selection, part: Part, items: Sequence[NamedItem]) -> None:
    up_to_here = selection.parts[: selection.parts.index(part) + 1]
    is_rethought = selection.wanted and any(each.text.has("second_thoughts") for each in up_to_here)
    selection.is_in_doubt |= bool(items and (is_rethought or part.stance is Stance.AMBIGUOUS))
    selection.wanted += items
    if part.stance is Stance.ACTS:
        selection.is_all |= part.text.has("rest") or (part.text.has("everything") and not items)


def _spares_something_unnamed(part: Part) -> bool:
    """As "keep the other one" does. A size, a number or an order is something named."""
    text, clause = part.text, part.clause
    has_a_detail = text.numbers or text.quantities or text.without_options().raw != text.folded
    if part.names or has_a_detail or text.has("rest", "all") or clause.refuses:
        return False
    return clause.keeps or not clause.text.has("in_place_of")


def _settle_all(selection: Selection, told: Sequence[NamedItem]) -> None:
    """A bare "all" or "both" is about the items that are named, if any are."""
    is_of_the_order = any(
        each.numbers or each.has("order", "everything") for each in selection.acting
    )
    if selection.kept and all(item.count for item in selection.kept) and not is_of_the_order:
        # "Keep one cable and return the others".
        selection.is_all = False
    elif selection.wanted:
        is_the_rest = any(part.has("rest") for part in selection.acting)
        selection.is_in_doubt |= selection.is_all and not is_the_rest
    elif all(map(_is_praised, told)):
        selection.is_all |= any(part.has("all") for part in selection.acting)


def _place_the_told(selection: Selection, told: Sequence[NamedItem], text: ParsedMessage) -> None:
    """An item in a reason is meant when no other is: "the lamp is too dim, I'll return it"."""
    placed = {name for item in (*selection.wanted, *selection.kept) for name in item.names}
    others = [item for item in told if not item.names & placed]
    unpraised = [item for item in others if not _is_praised(item)]
    if selection.is_all or selection.wanted or unpraised:
        selection.kept += filter(_is_praised, others)
        others = unpraised
    judged = [item for item in others if not item.context.has("purchase")]
    if selection.is_all:
        return
    if selection.wanted:
        selection.is_in_doubt |= bool(judged) and not text.has("only")
        return
    selection.wanted = judged or others
    are_several = len({item.mention.names for item in selection.wanted}) > 1
    selection.is_in_doubt |= are_several and not text.has("all", "them")


def _is_praised(item: NamedItem) -> bool:
    return item.context.has("praise") and not item.context.has("negation", "too")


def _orders_meant(parts: Sequence[Part], purchases: Purchases, *, has_kept: bool) -> list[str]:
    """A number beside an item that is kept still says which order all this is about."""
    named = list[tuple[Stance, str]]()
    is_rethought = False
    for part in parts:
        is_rethought |= part.clause.text.has("second_thoughts")
        own = [(part.stance, order_id) for order_id in purchases.named_by_number(part.text)]
        named = own if own and is_rethought and part.stance is not Stance.KEEPS else named + own
    for stance in (Stance.ACTS, Stance.TELLS, Stance.AMBIGUOUS, *[Stance.KEEPS] * has_kept):
        if order_ids := [order_id for its_stance, order_id in named if its_stance is stance]:
            return list(dict.fromkeys(order_ids))
    return []


def _lists_orders(parts: Sequence[Part]) -> bool:
    naming = [place for place, part in enumerate(parts) if part.text.numbers] or [0]
    return all(
        part.clause.link in ("list", "other") and (part.text.numbers or part.names)
        for part in parts[naming[0] + 1 : naming[-1] + 1]
    )
