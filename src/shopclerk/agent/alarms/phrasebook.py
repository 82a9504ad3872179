"""One language's file in `data/alarms`, and what its patterns find in a message."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from shopclerk.agent.noticing.patterns import SLOT, Phrases, fold
from shopclerk.agent.routing.spelling import Speller
from shopclerk.models.hand_off import Cause
from shopclerk.models.ticket import TicketTopic
from shopclerk.settings import DATA

HINTS_NEEDED = 2
REACH = 70
"""How many characters on either side of a cue can call it off."""

SENTENCE_END = re.compile(r"([!?;]+|\.+(?!\d))\s*")
SPACES = re.compile(r"[^\S\n]+")
STRETCHED = re.compile(r"([a-z])\1{3,}")
SHOUTING = re.compile(r"[!！?？]{3}|[!！]{2}|\b[A-ZÄÖÜÉ]{3,}(?: [A-ZÄÖÜÉ']+){2}")


@dataclass(frozen=True)
class Message:
    folded: str
    """A sentence to a line, so that no pattern's gap reaches into the next."""
    shouted: bool

    @classmethod
    def of(cls, text: str) -> "Message":
        folded = STRETCHED.sub(r"\1", SPACES.sub(" ", fold(text)))
        return cls(SENTENCE_END.sub("\\1\n", folded).strip(), bool(SHOUTING.search(text)))


class Signs:
    """What speaks for one cause."""

    def __init__(self, table: Mapping[str, list[str]], words: Mapping[str, list[str]]) -> None:
        cues = [cue.split(" & ") for cue in table["cues"]]
        lone = Phrases([cue for cue, *company in cues if not company], words)
        self._cues: list[list[Phrases]] = [[lone]]
        self._cues += [[Phrases([part], words) for part in cue] for cue in cues if len(cue) > 1]
        self._hints = [Phrases([hint], words) for hint in table.get("hints", [])]
        self._unless = Phrases(table.get("unless", []), words)

    def has_cue(self, text: str) -> bool:
        return any(
            self._stands(cue, text) and all(part.found_in(text) for part in company)
            for cue, *company in self._cues
        )

    def hints(self, text: str) -> int:
        return sum(self._stands(hint, text) for hint in self._hints)

    def _stands(self, phrases: Phrases, text: str) -> bool:
        surroundings = {
            text[max(0, found.start() - REACH) : found.start()]
            + SLOT
            + text[found.end() : found.end() + REACH]
            for found in phrases.regex.finditer(text)
        }
        return not all(map(self._unless.found_in, surroundings))


class Phrasebook:
    def __init__(self, table: Mapping[str, Any]) -> None:
        words = table["words"]
        self._harmless = Phrases(table["harmless"], words)
        self._speller = Speller([table.get("spelling", "")], [table.get("not_slips", "")], 1)
        self._signs = {cause: Signs(table[cause], words) for cause in Cause if cause in table}
        self._topics = {
            TicketTopic(topic): Phrases(cues, words) for topic, cues in table["topics"].items()
        }

    def causes(self, message: Message) -> Iterator[Cause]:
        """The gravest first."""
        readings = {message.folded, self._speller.mend(message.folded)}
        readings = {self._harmless.regex.sub("_", text) for text in readings}
        for cause, signs in self._signs.items():
            if any(
                signs.has_cue(text) or signs.hints(text) + message.shouted >= HINTS_NEEDED
                for text in readings
            ):
                yield cause

    def mentions(self, message: Message) -> dict[TicketTopic, int]:
        return {
            topic: len({found[0] for found in cues.regex.finditer(message.folded)})
            for topic, cues in self._topics.items()
        }


@cache
def phrasebooks() -> dict[str, Phrasebook]:
    files = sorted((DATA / "alarms").glob("*.toml"))
    return {file.stem: Phrasebook(tomllib.loads(file.read_text("utf-8"))) for file in files}
