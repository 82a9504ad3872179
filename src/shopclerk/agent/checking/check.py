"""The check itself. It errs towards stopping a reply, since a true one is always at hand."""

import re

from shopclerk.agent.checking.evidence import Evidence
from shopclerk.agent.checking.figures import figures
from shopclerk.agent.checking.vocabulary import claim_patterns, words
from shopclerk.agent.reading import any_of, unaccented
from shopclerk.agent.turn import Turn
from shopclerk.models.shop import folded

# No cut inside "25. Dezember" or "Dec. 25".
SENTENCE_END = re.compile(r"(?<!\b\d)(?<!\b\d\d)[.!?]+\s+(?=[^\d\s])|[。！？\n]")
CLAUSE_END = re.compile(r"[,;:—–]\s|[，；]|\s-\s")
MACHINE_TALK = re.compile(
    r"<\s*/?\s*(?:[|｜]|tool|function|invoke|think|context)|\[TOOL_CALLS\]|```"
    r"|^\s*\[?\s*\{|\"(?:arguments|parameters)\"\s*:",
    re.IGNORECASE,
)


class ReplyCheck:
    def __init__(self, evidence: Evidence, order_in_focus: str | None = None) -> None:
        self._evidence = evidence
        self._subjects = [folded(order_in_focus)] if order_in_focus else []
        self._checked = 0
        self._problem: str | None = None

    @classmethod
    def of(cls, turn: Turn) -> "ReplyCheck":
        services = turn.call.services
        evidence = Evidence(turn.call.wording.day(services.clock()), services.config.shop.timezone)
        evidence.add_text(f"{services.config.shop.name} {services.config.shop.email or ''}")
        for message in turn.history:
            if message.role == "user":
                evidence.add_customer_text(message.text)
            else:
                evidence.add_text(message.text)
            for step in message.workings.used_tools if message.workings else ():
                if not step.failed:
                    evidence.add_result(step.result)
        evidence.add_customer_text(turn.text.raw)
        for fact in turn.profile.facts:
            evidence.add_text(fact.value)
        for step in turn.steps:
            # "Not found" repeats the model's own argument, which must not become a fact that way.
            if not step.failed or "rule" in step.result:
                evidence.add_result(step.result)
        return cls(evidence, turn.order_in_focus)

    def backed_start(self, draft: str) -> str:
        """The whole sentences at the start of a growing text that have passed."""
        for end in SENTENCE_END.finditer(draft, self._checked):
            self._problem = self._problem or self._problem_in(draft[self._checked : end.end()])
            if self._problem:
                break
            self._checked = end.end()
        return draft[: self._checked]

    def problem(self, reply: str) -> str | None:
        """What is wrong with the finished reply, in words that are safe to log."""
        self.backed_start(reply)
        return self._problem or self._problem_in(reply[self._checked :])

    def _problem_in(self, sentence: str) -> str | None:
        if MACHINE_TALK.search(sentence):
            return "a tool call written as text"
        for figure in figures(sentence):
            if not self._evidence.backs(figure):
                return f"an unknown {figure.kind}"
        text = unaccented(sentence).replace("*", "")
        known = self._evidence.claims
        self._subjects = re.findall(any_of(known), text) or self._subjects
        for claim, pattern in claim_patterns().items():
            for found in pattern.finditer(text):
                if not _is_hedged(text, found) and not self._has_happened(claim):
                    return f"the claim {claim}"
        return None

    def _has_happened(self, claim: str) -> bool:
        if claim == "ticket":
            return self._evidence.has_ticket
        known = self._evidence.claims
        if self._subjects:
            return any(claim in known.get(order, ()) for order in self._subjects)
        return bool(known) and all(claim in claims for claims in known.values())


def _is_hedged(sentence: str, claim: re.Match[str]) -> bool:
    """Words like "once it has been cancelled" and "it has not been cancelled" claim nothing."""
    clause = CLAUSE_END.split(sentence[: claim.end()])[-1]
    is_asked = sentence.rstrip().endswith("?") and not CLAUSE_END.search(sentence, claim.end())
    after = sentence[claim.end() :]
    return bool(is_asked or words("hedge").search(clause) or words("hedge_after").match(after))
