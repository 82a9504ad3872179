"""The check itself. It errs towards stopping a reply, since a true one is always at hand."""

import re
from collections.abc import Sequence

from shopclerk.agent.reply_check import events
from shopclerk.agent.reply_check.assertions import GRAMMARS, Assertion, claims, stretch
from shopclerk.agent.reply_check.evidence import Evidence, OrderEvidence
from shopclerk.agent.reply_check.figures import READERS, Figure, masked
from shopclerk.agent.reply_check.sources import gather
from shopclerk.agent.reply_check.subjects import OrderMention, OrderNames
from shopclerk.agent.reply_check.vocabulary import normalised
from shopclerk.agent.turn import Turn

# No cut inside "25. Dezember" or "Dec. 25". More text never moves a cut that has been made.
SENTENCE_END = re.compile(r"(?<!\b\d)(?<!\b\d\d)[.!?] +(?=[^\d\s])|[。！？\n]")
MACHINE_TALK = re.compile(
    r"< ?/? ?(?:\||tool|function|invoke|think|context)|\[tool_calls\]"
    r"|^\[? ?\{|\"(?:arguments|parameters)\" ?:"
)
# The check runs on the event loop, so its work is bounded.
MAX_REPLY_LENGTH = 8000
MAX_SENTENCE_LENGTH = 1500
TOO_LONG = "too much text to check"


class ReplyCheck:
    def __init__(self, evidence: Evidence, language: str, order_in_focus: str | None) -> None:
        self._evidence = evidence
        self._reader = READERS[language]
        self._grammar = GRAMMARS[language]
        self._names = OrderNames(evidence.orders)
        self._in_focus = self._names.mentions(normalised(order_in_focus or ""), ())
        self._last_named = self._in_focus
        self._passed = ""
        self._problem: str | None = None

    @classmethod
    def of(cls, turn: Turn) -> "ReplyCheck":
        # After a list of orders, "it" can be any of them.
        has_listed = any("orders" in step.result for step in turn.steps[-1:])
        return cls(gather(turn), turn.text.language, None if has_listed else turn.order_in_focus)

    def backed_start(self, draft: str) -> str:
        """The whole sentences at the start of a growing text that have passed."""
        if not draft.startswith(self._passed):
            self._last_named, self._passed, self._problem = self._in_focus, "", None
        for end in SENTENCE_END.finditer(draft, len(self._passed), MAX_REPLY_LENGTH):
            self._problem = self._problem or self._problem_in(draft[len(self._passed) : end.end()])
            if self._problem:
                break
            self._passed = draft[: end.end()]
        return self._passed

    def problem(self, reply: str) -> str | None:
        """What is wrong with the finished reply, in words that are safe to log."""
        rest = reply[len(self.backed_start(reply)) :]
        if len(reply) > MAX_REPLY_LENGTH:
            return self._problem or TOO_LONG
        return self._problem or self._problem_in(rest)

    def promises_staff(self, reply: str) -> bool:
        """In the part of the reply that has not passed."""
        rest = reply[len(self.backed_start(reply)) :]
        found = claims(normalised(rest[:MAX_SENTENCE_LENGTH]))
        return any(claim.kind == "handed_over" for claim in found)

    def _problem_in(self, sentence: str) -> str | None:
        text = normalised(sentence)
        if len(text) > MAX_SENTENCE_LENGTH:
            return TOO_LONG
        if "```" in sentence or MACHINE_TALK.search(text):
            return "a tool call written as text"
        figures = self._reader.figures(text)
        words, mentions = masked(text, figures), self._names.mentions(text, figures)
        for figure in figures:
            if not self._is_known(figure, words, mentions):
                return f"an unknown {figure.kind}"
        for claim in claims(words):
            clause = stretch(words, self._grammar.clause_end, claim.start, claim.end)
            subjects = self._names.subjects(text, mentions, clause, claim.end)
            if not self._is_true(claim, subjects or self._last_named):
                return f"the claim {claim.kind}"
        if mentions:
            self._last_named = self._names.subjects(text, mentions, (0, len(text)), len(text))[:1]
        return None

    def _is_known(self, figure: Figure, words: str, mentions: Sequence[OrderMention]) -> bool:
        """A figure in one clause with an order's number has to be that order's."""
        if figure.kind == "day" and self._grammar.is_offer(words, figure.start, figure.end):
            return True
        orders: Sequence[OrderEvidence] = list(self._evidence.orders.values())
        if mentions and figure.kind in ("amount", "date", "reference"):
            start, end = stretch(words, self._grammar.clause_end, figure.start, figure.end)
            if any(each.way == "number" and start <= each.start < end for each in mentions):
                orders = [order for each in mentions if each.way != "code" for order in each.orders]
        return self._evidence.backs(figure, orders)

    def _is_true(self, claim: Assertion, subjects: Sequence[OrderMention]) -> bool:
        if claim.kind in self._evidence.general.events:
            return True
        if subjects:
            return all(any(claim.kind in each.events for each in s.orders) for s in subjects)
        # With no order named, money and changes get no benefit of the doubt.
        holds = [claim.kind in order.events for order in self._evidence.orders.values()]
        return any(holds) and (claim.kind in events.ABOUT_A_PARCEL or all(holds))
