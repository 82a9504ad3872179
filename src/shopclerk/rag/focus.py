"""Picks from a long message the sentences to search by.

Greetings, stories and signatures pull a message's vector away from its subject, and dilute its
keywords. The right passage may still come first, but with too low a score to be offered.
"""

import math
from collections.abc import Callable

from shopclerk.rag import sentences
from shopclerk.rag.subjects import subject_words

SHORT_BYTES = 100
MAX_PARTS = 16
TOLERANCE = 0.3
"""How far a sentence's best score may lie below that of the best sentence."""


def focus(message: str, language: str | None, best_score: Callable[[str], float]) -> str:
    """The sentences that the documents have most to say about, and those that ask something."""
    if len(message.encode()) <= SHORT_BYTES:
        return message
    found = [each for each in sentences.of_message(message) if subject_words(each, language)]
    if len(found) < 2:
        return "".join(found) or message
    size = math.ceil(len(found) / MAX_PARTS)
    parts = [" ".join(found[first : first + size]) for first in range(0, len(found), size)]
    scores = {part: best_score(part) for part in parts}
    least = max(scores.values()) - TOLERANCE
    return " ".join(part for part in scores if scores[part] >= least or sentences.asks(part))
