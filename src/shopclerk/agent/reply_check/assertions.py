"""Finds where a sentence says that something has happened, or is about to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from shopclerk.agent.reply_check.figures import AMOUNT_MASK, FIGURE_MASK
from shopclerk.agent.reply_check.vocabulary import blanked, table, whole
from shopclerk.data import LANGUAGES
from shopclerk.text.patterns import either

# A full stop after a short number does not end a streamed sentence, so there can be one inside.
STOP = re.compile(r"[.!?。](?! ?#)(?![a-z])")
PAUSE = re.compile(rf"{STOP.pattern}|[,;—–]| - ")
# A status on its own, as in a table's cell or after "Status:".
LABEL = r"(?:^|(?<=[|:(—–-]))[^\w|(]{{0,6}}(?:{})(?=[^\w|]{{0,6}}(?:$|\|)|[,.)])"
MASKED = {
    name: f"(?<!{mask}){mask}++"
    for name, mask in (("amount", AMOUNT_MASK), ("figure", FIGURE_MASK))
}


@dataclass(frozen=True)
class Assertion:
    """A place where a sentence says that something has happened, or will."""

    kind: str
    start: int
    end: int


def stretch(text: str, boundary: re.Pattern[str], start: int, end: int) -> tuple[int, int]:
    """Widens a span to the boundaries on either side of it."""
    before = max((each.end() for each in boundary.finditer(text) if each.end() <= start), default=0)
    after = boundary.search(text, end)
    return before, after.start() if after else len(text)


class AssertionGrammar:
    """One language's claims. They are read with its own hedges, which mean nothing in another."""

    def __init__(self, language: str) -> None:
        words = table(language)
        parts = words["parts"] | MASKED
        hedges = {name: whole(either(patterns)) for name, patterns in words["hedges"].items()}
        self._idiom = re.compile(hedges["idiom"])
        self._negation = re.compile(hedges["negation"])
        self._condition = re.compile(hedges["condition"])
        self._offer = re.compile(either([hedges["condition"], hedges["offer"]]))
        self._taken_back = re.compile(either(words["hedges"]["taken_back"]))
        self.clause_end = re.compile(either([PAUSE.pattern, hedges["conjunction"]]))

        def compiled(name: str, frame: str = "{}") -> list[tuple[str, re.Pattern[str]]]:
            return [
                (kind, re.compile(frame.format(whole(_expanded(pattern, parts)))))
                for kind, patterns in words[name].items()
                for pattern in patterns
            ]

        self._statements = compiled("claims") + compiled("labels", LABEL)
        self._promises = compiled("promises")
        self._denials = compiled("denials")

    def claims(self, sentence: str) -> Iterator[Assertion]:
        text = blanked(self._idiom, sentence)
        for patterns in (self._statements, self._promises):
            for kind, pattern in patterns:
                for match in pattern.finditer(text):
                    is_offer = patterns is self._promises and self.is_offer(text, *match.span())
                    if not is_offer and not self._is_hedged(text, *match.span()):
                        yield Assertion(kind, *match.span())
        for kind, pattern in self._denials:
            for match in pattern.finditer(text):
                if not self._condition.search(text, 0, match.start()):
                    yield Assertion(kind, *match.span())

    def is_offer(self, text: str, start: int, end: int) -> bool:
        """A condition anywhere in its sentence makes a promise into an offer."""
        start, end = stretch(text, STOP, start, end)
        return bool(self._offer.search(text, start, end))

    def _is_hedged(self, text: str, start: int, end: int) -> bool:
        """A negation, a condition or a question claims nothing."""
        clause, _ = stretch(text, self.clause_end, start, end)
        clause = max(clause, text.rfind(":", 0, start))
        phrase, pause = stretch(text, PAUSE, start, end)
        return bool(
            self._negation.search(text, clause, end)
            or any(each.start() <= start for each in self._condition.finditer(text, phrase, end))
            or self._taken_back.match(text, end)
            or text.startswith("?", pause)
        )


def _expanded(pattern: str, parts: dict[str, str]) -> str:
    return re.sub(r"<(\w+)>", lambda slot: f"(?:{_expanded(parts[slot[1]], parts)})", pattern)


GRAMMARS = {language: AssertionGrammar(language) for language in LANGUAGES}


def claims(sentence: str) -> list[Assertion]:
    """In any language, whichever the model was asked for. The figures must be `masked`."""
    return [claim for grammar in GRAMMARS.values() for claim in grammar.claims(sentence)]
