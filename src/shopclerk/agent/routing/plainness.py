"""Whether a message is one calm, short request, to which a language model would add nothing.

Every doubt counts against it. A wrong "no" costs one model call, and a wrong "yes" answers half
of a message, or answers anger with a template.
"""

import re
from collections.abc import Callable, Iterator

from shopclerk.agent.routing.classifier import Reading
from shopclerk.models.intent import Intent, Topic
from shopclerk.rag.language import WORD

MIN_SCORE = 0.5
MIN_LEAD = 0.3
"""Over the next topic, even one of the same intent: each is answered differently."""
MAX_UPSET = 0.22
MAX_BYTES = 110
"""In UTF-8, which is about twenty words in Chinese as in English."""
FAMILIAR_SCORE = 0.8
"""So close to one topic's examples that there is no room in it for a second request."""
MIN_PART_SCORE = 0.35
CUTS = (0.25, 0.4, 0.5, 0.6, 0.75)

REFERENCE = re.compile(r"\d{4,}(?:[ -]\d+)*")
SHOUTING = re.compile(r"[!！][!！?？]|[?？][!！]|[?？]{3}|\b[A-Z]{2,} [A-Z]{2,}\b|[😠😡🤬😤😭😢🖕]")
QUESTION_AND_MORE = re.compile(r"[?？].*\w.*[?？]", re.DOTALL)


def is_plain(raw: str, text: str, reading: Reading, skim: Callable[[str], Reading]) -> bool:
    topic, next_topic, *_ = reading.ranking()
    score = reading.scores[topic]
    sure = score >= MIN_SCORE and score - reading.scores[next_topic] >= MIN_LEAD
    if not sure or len(text.encode()) > MAX_BYTES:
        return False
    if reading.upset > MAX_UPSET or SHOUTING.search(raw):
        return False
    if len(set(REFERENCE.findall(raw))) > 1 or QUESTION_AND_MORE.search(raw):
        return False
    if score >= FAMILIAR_SCORE:
        return True
    return not any(_asks_for_more(skim(part), topic) for part in _parts(text))


def _parts(text: str) -> Iterator[str]:
    """Beginnings and ends, since a second request often comes with no punctuation before it."""
    starts = [word.start() for word in WORD.finditer(text)]
    for cut in {round(share * len(starts)) for share in CUTS}:
        if 2 <= cut <= len(starts) - 2:
            yield text[: starts[cut]]
            yield text[starts[cut] :]


def _asks_for_more(part: Reading, topic: Topic) -> bool:
    other = part.ranking()[0]
    if other.intent in (Intent.SMALL_TALK, Intent.OUT_OF_SCOPE) or other is topic:
        return False
    # Half of one request often reads like a neighbouring topic, as "my order" does `LIST_ORDERS`.
    # The two kinds of question are not neighbours: they are answered from different sources.
    neighbours = other.intent is topic.intent and topic.intent is not Intent.QUESTION
    return not neighbours and part.scores[other] >= MIN_PART_SCORE
