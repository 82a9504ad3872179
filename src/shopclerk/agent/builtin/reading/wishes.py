"""Tells which change some clauses ask for, by their words and by what the customer has bought."""

from collections.abc import Sequence
from dataclasses import dataclass

from shopclerk.agent.builtin.reading.addresses import find_address
from shopclerk.agent.builtin.reading.instructions import instructions_in
from shopclerk.agent.builtin.reading.purchases import Purchases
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
        direct = instructions_in(clauses, self._purchases)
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
            is_meant = routed in MOVES and message.has("address", "want", "moved")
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

    def _asks_for_another(
        self, said: ParsedMessage, message: ParsedMessage, wishes: set[Wish]
    ) -> bool:
        names = self._purchases.names_in(said) or self._purchases.names_in(message)
        if Wish.SWAP in wishes:
            return bool(names) or not said.has("method", "address")
        if Wish.UNDO in wishes or (Wish.RETURN in wishes and not said.has("another")):
            return False
        if message.has("buying") and not (wishes - {Wish.RETURN} or said.has("in_place_of")):
            return False
        if not (wishes or said.has("want")):
            # "Blue for the harness" has no verb, and nothing else that it could mean.
            is_terse = names and not (self._purchases.other_words(said) or said.has("purchase"))
            return bool(
                is_terse
                and not said.is_question
                and not said.has("received", "negation", "copula")
                and self._purchases.other_options_in(said, names)
            )
        if names and (said.has("in_place_of") and not self._turn.dialogue.task):
            return len(names) == 1 and not said.has("method", "address")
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
        focus = self._purchases.order(self._turn.dialogue.order_id) if text.has("pronoun") else None
        orders = self._purchases.orders_named_in(text) or filter(None, [focus])
        meant = {order.status in cancellable for order in orders}
        if len(meant) == 1:
            return Topic.CANCEL_ORDER if meant.pop() else Topic.RETURN_ITEMS
        return routed if routed in UNDOINGS else None


def _around_the_wish(direct: Sequence[Clause]) -> ParsedMessage:
    """The sentences that ask for something. A colour in another may be anyone's."""
    asking = {each.sentence for each in direct if each.wishes or each.text.has("want")}
    kept = [each.text.raw for each in direct if not asking or each.sentence in asking]
    return direct[0].text.but(", ".join(kept))
