"""Works out which order a part of a sentence is about."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from shopclerk.agent.reply_check.evidence import OrderEvidence
from shopclerk.agent.reply_check.figures import Figure
from shopclerk.agent.reply_check.vocabulary import table
from shopclerk.data import LANGUAGES
from shopclerk.text.patterns import either, one_of

Way = Literal["number", "code", "goods"]


@dataclass(frozen=True)
class OrderMention:
    start: int
    end: int
    way: Way
    orders: tuple[OrderEvidence, ...]
    """Several when they hold the same goods, and none when the order has not been looked up."""


class OrderNames:
    """The ways in which a reply can name the known orders."""

    def __init__(self, orders: dict[str, OrderEvidence]) -> None:
        self._ways: dict[str, Way] = {}
        self._orders: dict[str, list[OrderEvidence]] = defaultdict(list)
        for order_id, order in orders.items():
            nouns = {name.rpartition(" ")[2] for name in order.goods}
            goods = order.goods | {noun for noun in nouns if len(noun) > 2 and noun.isalpha()}
            ways: dict[Way, set[str]] = {"goods": goods, "code": order.codes, "number": {order_id}}
            for way, names in ways.items():
                for name in filter(None, names):
                    self._ways[name] = way
                    self._orders[name].append(order)
        self._name = re.compile(rf"(?<![a-z\d])({one_of(self._ways)})s?(?![a-z\d]|-[a-z\d])")
        self._order_word = re.compile(rf"{_words('order')}[ :#]*$")
        self._list_gap = re.compile(rf"(?:[ ,#()、&]|{_words('order')}|{_words('and')})*+")

    def mentions(self, text: str, figures: Sequence[Figure]) -> list[OrderMention]:
        known = [
            OrderMention(*match.span(), self._ways[match[1]], tuple(self._orders[match[1]]))
            for match in self._name.finditer(text)
        ]
        unknown = [
            OrderMention(figure.start, figure.end, "number", ())
            for figure in figures
            if figure.kind == "reference"
            and text[figure.start : figure.end] not in self._ways
            and self._order_word.search(text, max(figure.start - 30, 0), figure.start)
        ]
        return sorted(known + unknown, key=lambda mention: mention.start)

    def subjects(
        self, text: str, mentions: Sequence[OrderMention], clause: tuple[int, int], position: int
    ) -> list[OrderMention]:
        """The nearest before the position in its clause, else after it, else before the clause."""
        before = [mention for mention in mentions if mention.start < position]
        after = [mention for mention in mentions if position <= mention.start < clause[1]]
        if after and not (before and before[-1].start >= clause[0]):
            return [mention for mention in after if mention.way == "number"] or after[:1]
        listed = before[-1:]
        for mention in reversed(before[:-1]):
            is_listed = self._list_gap.fullmatch(text, mention.end, listed[-1].start)
            if not is_listed and mention.start < clause[0]:
                break
            listed.append(mention)
        # Goods can be in several orders, and a number says which.
        return [mention for mention in listed if mention.way == "number"] or listed


def _words(name: str) -> str:
    return either(word for language in LANGUAGES for word in table(language)["subjects"][name])
