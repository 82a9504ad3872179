"""Cuts a message that asks for several things into one part for each."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.wishes import SWAPS, ChangeReader
from shopclerk.agent.understanding.alarms.faults import FaultDetector
from shopclerk.agent.understanding.clauses import Clause, Wish, clauses_of
from shopclerk.agent.understanding.message import WORD, ParsedMessage
from shopclerk.models.intent import Topic
from shopclerk.text.characters import plain

MAX_REQUESTS = 4

LookUp = Callable[[ParsedMessage], Topic | None]
"""What a question asks to be looked up, if that is clear."""


class MessageSplitter:
    """Finds the clause that heads each request, and gives it the clauses around it."""

    def __init__(
        self, changes: ChangeReader, look_up: LookUp, faults: FaultDetector, purchases: Purchases
    ) -> None:
        self._changes = changes
        self._look_up = look_up
        self._faults = faults
        self._purchases = purchases

    def split(self, text: ParsedMessage) -> list[ParsedMessage]:
        """Nothing, if it is all one request."""
        clauses, message = clauses_of(text), plain(text.raw)
        heads: dict[object, int] = {}
        for place, clause in enumerate(clauses if len(clauses) > 1 else ()):
            subject = self._subject(clause, text)
            if subject and not (heads and self._goes_on(clauses[max(heads.values()) : place + 1])):
                heads.setdefault(subject, place)
        if not 2 <= len(heads) <= MAX_REQUESTS:
            return []
        cuts = [self._start_of(clauses, *pair) for pair in pairwise(heads.values())]
        ends = [clause.start + (message[clause.start] == "?") for clause in cuts]
        joiner = re.compile(
            rf"^(?:{text.pattern('and').pattern}|{text.pattern('link').pattern})[ ,]*",
            re.IGNORECASE,
        )
        return [
            text.but(joiner.sub("", message[start:end].strip(" ,.;!。\n")))
            for start, end in pairwise([0, *ends, len(message)])
        ]

    def _subject(self, clause: Clause, message: ParsedMessage) -> object:
        """What a clause asks for, such that two clauses about one request have the same."""
        text, change = clause.text, self._changes.read([clause], message)
        if change and change.topic is Topic.CHANGE_ORDER:
            return SWAPS if self._purchases.names_in(text) else None
        if change and (change.is_plain or Wish.CHANGE in clause.wishes):
            return SWAPS if change.topic in SWAPS else change.topic
        if not (clause.inquires or clause.verbs) and self._is_a_fault(text):
            return Topic.COMPLAINT
        if not clause.verbs and text.has("tracking") and self._purchases.named_by_number(text):
            return Topic.TRACK_ORDER, tuple(text.numbers)
        is_only_goods = self._purchases.names_in(text) and not self._purchases.other_words(text)
        if is_only_goods and clause.link == "list" and not clause.inquires:
            # In "can you take back the coat and the bag?", the question mark is not the bag's.
            return None
        is_worded = clause.inquires or text.numbers or text.without("routine").content_words
        if clause.wishes or not (clause.is_question or clause.inquires) or not is_worded:
            return None
        address = self._purchases.address_in(message)
        if address and {*WORD.findall(text.folded)} <= {
            *WORD.findall(text.but(str(address)).folded)
        }:
            return None
        stands_alone = clause.inquires and clause.link != "contrast" and not text.has("pronoun")
        is_about_the_shop = stands_alone and text.has("you") and text.content_words
        topic = self._look_up(text) or (Topic.POLICY if is_about_the_shop else None)
        if topic is None and clause.inquires and self._purchases.named_by_number(text):
            topic = Topic.TRACK_ORDER
        is_its_own = topic in (Topic.POLICY, Topic.PRODUCT)
        return topic and (topic, text.raw if is_its_own else tuple(text.numbers))

    def _is_a_fault(self, text: ParsedMessage) -> bool:
        return self._faults.is_named_in(text) and bool(self._purchases.names_in(text))

    def _goes_on(self, clauses: Sequence[Clause]) -> bool:
        """In "send it back and get a larger one", the second verb is about the same thing."""
        head, *_, clause = clauses
        text, names_in = clause.text, self._purchases.names_in
        if head.wishes and text.has("about_refund"):
            return True
        if self._is_a_fault(head.text) or self._is_a_fault(text):
            return not self._is_about_other_goods(clauses)
        is_about_more = any(
            each.text.numbers or names_in(each.text) - names_in(head.text)
            for each in clauses[1:]
            if not each.keeps
        )
        is_undone = head.wishes & {Wish.RETURN, Wish.CANCEL} or Wish.RETURN in clause.wishes
        is_apart = clause.inquires or text.has("address", "other_order")
        return bool(head.wishes and is_undone and not (is_about_more or is_apart))

    def _is_about_other_goods(self, clauses: Sequence[Clause]) -> bool:
        """Whether the last clause names another item or order than the first."""
        first, last, purchases = clauses[0].text, clauses[-1].text, self._purchases
        if purchases.names_in(first) and purchases.names_in(last):
            return not purchases.names_in(first) & purchases.names_in(last)
        one, other = ({o.id for o in purchases.orders_named_in(each)} for each in (first, last))
        return bool(one and other and not one & other)

    def _start_of(self, clauses: Sequence[Clause], head_before: int, head: int) -> Clause:
        """Where a request begins. It reaches back to what it is about, and to a break."""
        between = clauses[head_before + 1 : head + 1]
        naming = [c for c in between if c.text.numbers or self._purchases.names_in(c.text)]
        last = between.index(naming[-1]) if naming else len(between) - 1
        reach = between[: last + 1]
        breaks = (each for each in reversed(reach) if each.link in ("sentence", "contrast"))
        return next(breaks, reach[-1])
