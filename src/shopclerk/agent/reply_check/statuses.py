"""Finds plain statements that an order is shipped, delivered, cancelled or refunded, and is not.

It knows only wordings that cannot be misread. Every other claim is for the verifier.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from shopclerk.agent.reply_check.vocabulary import whole
from shopclerk.agent.understanding.message import NUMBER
from shopclerk.data import by_language
from shopclerk.models.errors import NotFound
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import OrderStatus
from shopclerk.text.patterns import either
from shopclerk.tools.definition import Call

# No cut inside "25. Dezember" or "$6.95".
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b\d\.)(?<!\b\d\d\.) |(?<=。)|\n")
ARRIVED = (OrderStatus.DELIVERED, OrderStatus.RETURN_REQUESTED, OrderStatus.EXCHANGE_REQUESTED)
SENT = (OrderStatus.SHIPPED, OrderStatus.OUT_FOR_DELIVERY, *ARRIVED)
HOLDS: dict[str, Callable[[OrderReport], object]] = {
    "shipped": lambda order: order.status in SENT or order.shipped_at or order.delivered_at,
    "delivered": lambda order: order.status in ARRIVED or order.delivered_at,
    "cancelled": lambda order: order.status is OrderStatus.CANCELLED,
    "refunded": lambda order: order.status is OrderStatus.REFUNDED or order.refunded,
}


def wrong_statuses(call: Call, order_ids: Sequence[str], text: str) -> tuple[str, ...]:
    """The sentences whose claim is true of no order that they name, or else of none discussed.

    The orders are read afresh, since a yes may have changed one after it was looked up.
    """

    @cache
    def order(order_id: str) -> OrderReport | None:
        with suppress(NotFound):
            return call.services.order_reports.get(call.caller, order_id, call.language)
        return None

    def is_wrong(sentence: str, status: str) -> bool:
        named = call.services.orders.recognise(call.caller, NUMBER.findall(sentence))
        orders = map(order, [each.order_id for each in named] or order_ids)
        return not any(each and HOLDS[status](each) for each in orders)

    return tuple(
        sentence
        for sentence in dict.fromkeys(SENTENCE_END.split(text))
        if any(is_wrong(sentence, status) for status in _claimed_in(sentence))
    )


def _claimed_in(sentence: str) -> Iterator[str]:
    """A question claims nothing, and nor do words that follow a negation or a condition."""
    for status, claim, hedge in () if sentence.endswith("?") else _patterns():
        if (found := claim.search(sentence)) and not hedge.search(sentence, 0, found.end()):
            yield status


@cache
def _patterns() -> list[tuple[str, re.Pattern[str], re.Pattern[str]]]:
    """Each claim with its own language's hedges, which mean nothing in another."""
    return [
        (status, re.compile(whole(words[status])), re.compile(whole(either(words["hedges"]))))
        for words in (table["statuses"] for table in by_language("reply_check").values())
        for status in HOLDS
    ]
