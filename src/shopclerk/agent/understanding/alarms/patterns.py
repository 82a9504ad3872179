"""One language's file in `data/alarms`, and what its patterns find in a message."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from shopclerk.agent.understanding.routing.spelling import SpellingCorrector
from shopclerk.data import by_language
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.tickets import TicketTopic
from shopclerk.text.patterns import SLOT, Phrases, fold

REACH = 70
"""How many characters on either side of a cue can call it off."""

SENTENCE_END = re.compile(r"([!?;]+|\.+(?!\d))\s*")
SPACES = re.compile(r"[^\S\n]+")
STRETCHED = re.compile(r"([a-z])\1{3,}")


@dataclass(frozen=True)
class CueMatch:
    """What the patterns of one cause found."""

    cue: bool
    hints: int
    called_off: bool
    """A cue was there, but denied or only asked about."""


class CausePatterns:
    """The patterns of one cause."""

    def __init__(self, table: Mapping[str, list[str]], words: Mapping[str, list[str]]) -> None:
        cues = [cue.split(" & ") for cue in table["cues"]]
        self._cues = [[Phrases([cue for cue, *company in cues if not company], words)]]
        self._cues += [[Phrases([part], words) for part in cue] for cue in cues if len(cue) > 1]
        self._hints = [Phrases([hint], words) for hint in table.get("hints", [])]
        self._unless = Phrases(table.get("unless", []), words)

    def evidence(self, text: str) -> CueMatch:
        places = {
            place
            for cue, *company in self._cues
            if (found := _surroundings(cue, text)) and all(c.found_in(text) for c in company)
            for place in found
        }
        if self._stands(places):
            return CueMatch(cue=True, hints=0, called_off=False)
        hints = sum(self._stands(_surroundings(hint, text)) for hint in self._hints)
        return CueMatch(cue=False, hints=hints, called_off=bool(places))

    def _stands(self, places: set[str]) -> bool:
        return not all(map(self._unless.found_in, places))


class AlarmPatterns:
    def __init__(self, table: Mapping[str, Any]) -> None:
        words = table["words"]
        self._variants = str.maketrans(dict(table.get("variants", "").split()))
        self._harmless = Phrases(table["harmless"], words)
        self._speller = SpellingCorrector(
            [fold(table.get("spelling", ""))], [fold(table.get("not_slips", ""))], min_uses=1
        )
        self._causes = {
            cause: CausePatterns(table[cause], words) for cause in HandOffCause if cause in table
        }
        self._topics = {
            TicketTopic(topic): Phrases(cues, words) for topic, cues in table["topics"].items()
        }
        self.examples: list[tuple[str, str]] = [
            (text, label)
            for label, texts in (table["examples"] | table["complaints"]).items()
            for text in texts
        ]

    def evidence(self, message: str) -> list[tuple[HandOffCause, CueMatch]]:
        """In the message as it was typed, and again with its slips mended."""
        typed = self._folded(message)
        texts = {self._harmless.regex.sub("_", t) for t in {typed, self._speller.mend(typed)}}
        return [
            (cause, patterns.evidence(t)) for cause, patterns in self._causes.items() for t in texts
        ]

    def mentions(self, message: str) -> dict[TicketTopic, int]:
        text = self._folded(message)
        return {
            topic: len({found[0] for found in cues.regex.finditer(text)})
            for topic, cues in self._topics.items()
        }

    def _folded(self, message: str) -> str:
        """A sentence to a line, so that no pattern's gap reaches into the next."""
        folded = STRETCHED.sub(r"\1", SPACES.sub(" ", fold(message.translate(self._variants))))
        return SENTENCE_END.sub("\\1\n", folded).strip()


@cache
def patterns_by_language() -> dict[str, AlarmPatterns]:
    return {language: AlarmPatterns(table) for language, table in by_language("alarms").items()}


def _surroundings(phrases: Phrases, text: str) -> set[str]:
    """Of each match, with the slot in its place."""
    spans = (found.span() for found in phrases.regex.finditer(text))
    return {text[max(0, at - REACH) : at] + SLOT + text[end : end + REACH] for at, end in spans}
