"""Tells which change some clauses ask for, by their words and by what the customer has bought."""

from collections.abc import Sequence
from dataclasses import dataclass

from shopclerk.agent.builtin.reading.addresses import find_address
from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.selection import other_words, select
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.clauses import VAGUE, Clause, Wish
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.intent import Topic

SWAPS = (Topic.CHANGE_ITEMS, Topic.EXCHANGE_ITEMS)
MOVES = (Topic.CHANGE_ADDRESS, Topic.CHANGE_DEFAULT_ADDRESS)
UNDOINGS = (Topic.CANCEL_ORDER, Topic.RETURN_ITEMS)
CHANGES = (*UNDOINGS, *SWAPS, *MOVES, Topic.CHANGE_PAYMENT, Topic.CHANGE_ORDER)


@dataclass(frozen=True)
class AskedChange:
    """The change that some words ask for."""

    topic: Topic
    is_plain: bool
    """A verb, a new address or another size says so, and nothing rests on the router."""


class ChangeReader:
    """Reads clauses for the one change that they ask for."""

    def __init__(self, turn: Turn, purchases: Purchases) -> None:
        self._turn = turn
        self._purchases = purchases

    def read(
        self, clauses: Sequence[Clause], message: ParsedMessage, routed: Topic | None = None
    ) -> AskedChange | None:
        """The clauses are of that message. `routed` settles what their words leave open."""
        direct = [each for each in self._still_meant(clauses) if self._is_an_instruction(each)]
        said = message.but(", ".join(clause.text.raw for clause in direct))
        wishes = {wish for clause in direct for wish in clause.wishes}
        if not direct:
            return None
        if Wish.CANCEL in wishes:
            is_either = Wish.RETURN in wishes and routed is Topic.RETURN_ITEMS
            return AskedChange(Topic.RETURN_ITEMS if is_either else Topic.CANCEL_ORDER, True)
        is_the_address = said.has("address") and not self._purchases.names_in(said)
        if Wish.RETURN not in wishes and (Wish.SWAP not in wishes or is_the_address):
            has_address = self._starts_an_address(said, message)
            is_meant = routed in MOVES and any(map(message.has, ("address", "want", "moved")))
            if (
                has_address
                or is_meant
                or (wishes & {Wish.CHANGE, Wish.SWAP} and said.has("address"))
            ):
                return AskedChange(self._which_address(message, routed), has_address)
        if self._asks_for_another(_around_the_wish(direct), message, wishes):
            return AskedChange(routed if routed in SWAPS else Topic.EXCHANGE_ITEMS, True)
        if Wish.RETURN in wishes:
            return AskedChange(Topic.RETURN_ITEMS, True)
        if Wish.REMOVE in wishes and self._purchases.names_in(said):
            return AskedChange(Topic.CANCEL_ORDER, False)
        names = self._purchases.names_in(said)
        if wishes & VAGUE:
            topic = self._undoing(message, routed)
        elif Wish.CHANGE in wishes and self._purchases.other_options_in(said, names):
            topic = Topic.CHANGE_ITEMS
        elif routed in (*SWAPS, Topic.CHANGE_PAYMENT, Topic.CHANGE_ORDER):
            is_wanted = said.has("want") and not message.has("buying")
            topic = routed if wishes or is_wanted else None
        elif wishes & {Wish.CHANGE, Wish.SWAP}:
            topic = Topic.CHANGE_PAYMENT if said.has("method") else Topic.CHANGE_ORDER
        else:
            topic = None
        return AskedChange(topic, False) if topic else None

    def _starts_an_address(self, part: ParsedMessage, message: ParsedMessage) -> bool:
        """An address has commas, so that only its street may be in that part of the message."""
        address = self._purchases.address_in(message) if any(map(str.isdigit, part.raw)) else None
        return address is not None and message.but(address.line1).folded in part.folded

    def _which_address(self, message: ParsedMessage, routed: Topic | None) -> Topic:
        if message.has("other_address"):
            return Topic.HUMAN
        is_default = routed is Topic.CHANGE_DEFAULT_ADDRESS
        is_named = self._purchases.orders_named_in(find_address(message)[1])
        return Topic.CHANGE_DEFAULT_ADDRESS if is_default and not is_named else Topic.CHANGE_ADDRESS

    def _still_meant(self, clauses: Sequence[Clause]) -> Sequence[Clause]:
        """Those after the last that takes everything back."""
        for place, clause in reversed(list(enumerate(clauses))):
            asked = [each.text for each in clauses[:place] if each.wishes]
            if asked and self._takes_back(clause, clauses[place:], asked):
                return clauses[place + 1 :]
        return clauses

    def _takes_back(
        self, clause: Clause, from_here: Sequence[Clause], asked: Sequence[ParsedMessage]
    ) -> bool:
        text, purchases = clause.text, self._purchases
        names = {name for each in asked for name in purchases.names_in(each)}
        numbers = {number for each in asked for number in each.numbers}
        if text.has("retraction") or clause.keeps:
            is_about_another = (
                purchases.names_in(text) - names
                or (numbers and {*text.numbers} - numbers)
                or select(text, purchases).unknown
            )
            has_a_number = text.quantities or text.without_options().raw != text.folded
            return not (is_about_another or has_a_number or text.has("rest") or text.has("size"))
        rest = text.but(", ".join(each.text.raw for each in from_here))
        names_another = purchases.names_in(rest) or purchases.other_options_in(rest, names)
        asks_again = rest.numbers or rest.quantities or any(each.wishes for each in from_here)
        return text.has("second_thoughts") and not (names_another or asks_again)

    def _is_an_instruction(self, clause: Clause) -> bool:
        """A word that is not known before "cancel" may be "dreamt of", or "how not to"."""
        verbs = [clause.verbs[wish] for wish in clause.wishes & {Wish.CANCEL, Wish.RETURN}]
        if not (clause.is_direct and verbs):
            return clause.is_direct
        before = clause.text.but(verbs[0].string[: min(verb.start() for verb in verbs)])
        if before.ends_with("article", len(before.folded)) and not before.has("want"):
            # "The return" is one that has been started.
            return False
        starts = (
            each.end()
            for kind in ("subject", "want")
            for each in before.pattern(kind).finditer(before.folded)
        )
        lead = before.but(before.folded[max(starts, default=0) :])
        mentions = self._purchases.mentions(lead)
        articles = [each.start() for each in lead.pattern("definite").finditer(lead.folded)]
        if mentions or articles:
            lead = lead.but(
                lead.folded[: min(*articles, *(each.start for each in mentions), len(lead.folded))]
            )
        known = lead.without(
            "before_a_wish",
            "exception",
            "pronoun",
            "routine",
            "greeting",
            "not_inquiry",
            "not_supposing",
        )
        return not other_words(known, self._purchases)

    def _asks_for_another(
        self, said: ParsedMessage, message: ParsedMessage, wishes: set[Wish]
    ) -> bool:
        names = self._purchases.names_in(said) or self._purchases.names_in(message)
        if Wish.SWAP in wishes:
            return bool(names) or not any(map(said.has, ("method", "address")))
        if Wish.UNDO in wishes or (Wish.RETURN in wishes and not said.has("another")):
            return False
        if message.has("buying") and not (wishes - {Wish.RETURN} or said.has("in_place_of")):
            return False
        if not (wishes or said.has("want")):
            # "Blue for the harness" has no verb, and nothing else that it could mean.
            is_terse = names and not (other_words(said, self._purchases) or said.has("purchase"))
            return bool(
                is_terse
                and not said.is_question
                and not any(map(said.has, ("received", "negation")))
                and self._purchases.other_options_in(said, names)
            )
        if names and (said.has("in_place_of") and not self._turn.dialogue.task):
            return len(names) == 1 and not any(map(said.has, ("method", "address")))
        has_size = said.has("other_size") or (said.has("another") and said.has("size"))
        others = self._purchases.other_options_in(said, names or self._names_in_focus(message))
        return has_size or bool(others)

    def _names_in_focus(self, text: ParsedMessage) -> set[str]:
        order_ids = self._purchases.named_by_number(text) or [self._turn.dialogue.order_id or ""]
        orders = filter(None, map(self._purchases.order, order_ids))
        return {item.name for order in orders for item in order.items}

    def _undoing(self, text: ParsedMessage, routed: Topic | None) -> Topic | None:
        """An unwanted order is cancelled if it has yet to ship, and returned if it has."""
        cancellable = self._turn.call.services.config.rules.cancel_when
        meant = {order.status in cancellable for order in self._purchases.orders_named_in(text)}
        if len(meant) == 1:
            return Topic.CANCEL_ORDER if meant.pop() else Topic.RETURN_ITEMS
        return routed if routed in UNDOINGS else None


def _around_the_wish(direct: Sequence[Clause]) -> ParsedMessage:
    """The sentences that ask for something. A colour in another may be anyone's."""
    asking = {each.sentence for each in direct if each.wishes or each.text.has("want")}
    kept = [each.text.raw for each in direct if not asking or each.sentence in asking]
    return direct[0].text.but(", ".join(kept))
