"""Whether a message is one calm, short request, to which a language model would add nothing.

Every doubt counts against it. A wrong "no" costs one model call, and a wrong "yes" answers half
of a message, or answers anger with a template.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from shopclerk.agent.understanding.routing.classifier import TopicClassifier, TopicScores
from shopclerk.models.intent import Intent, Topic
from shopclerk.rag.language import WORD

MIN_SCORE = 0.45
MIN_LEAD = 0.27
"""Over the next topic, even one of the same intent: each is answered differently."""
MAX_UPSET = 0.18
MAX_BYTES = 110
"""In UTF-8, which is about twenty words in Chinese as in English."""
FAMILIAR_SCORE = 0.8
"""So close to one topic's examples that there is no room in it for a second request."""
MIN_CLAUSE_SCORE = 0.15
MIN_PART_SCORE = 0.6
"""Higher than for a clause: a part cut at random often resembles some other request."""
CUTS = (0.25, 0.4, 0.5, 0.6, 0.75)

PAUSE = re.compile(r"[,.;?!。、&+]")
REFERENCE = re.compile(r"\d{4,}(?:[ -]\d+)*")
SHOUTING = re.compile(r"[!！][!！?？]|[?？][!！]|[?？]{3}|\b[A-Z]{2,} [A-Z]{2,}\b|[😠😡🤬😤😭😢🖕]")
QUESTION_AND_MORE = re.compile(r"[?？].*\w.*[?？]", re.DOTALL)


class PlainRequestCheck:
    def __init__(self, classifier: TopicClassifier, joiners: Mapping[str, Sequence[str]]) -> None:
        self._classifier = classifier
        self._seams: dict[str | None, re.Pattern[str]] = {
            language: re.compile("|".join([PAUSE.pattern, *map(_whole_word, words)]))
            for language, words in joiners.items()
        }

    def holds(self, raw: str, text: str, language: str | None, scores: TopicScores) -> bool:
        topic, next_topic, *_ = scores.ranking()
        score = scores.scores[topic]
        sure = score >= MIN_SCORE and score - scores.scores[next_topic] >= MIN_LEAD
        if not sure or len(text.encode()) > MAX_BYTES:
            return False
        if scores.upset > MAX_UPSET or SHOUTING.search(raw):
            return False
        if len(set(REFERENCE.findall(raw))) > 1 or QUESTION_AND_MORE.search(raw):
            return False

        def asks_for_more(part: str, min_score: float) -> bool:
            return _is_another_request(self._classifier.skim(part, language), topic, min_score)

        clauses = self._seams.get(language, PAUSE).split(text)
        clauses = [clause for clause in clauses if len(WORD.findall(clause)) > 1]
        if len(clauses) > 1 and any(asks_for_more(part, MIN_CLAUSE_SCORE) for part in clauses):
            return False
        return score >= FAMILIAR_SCORE or not any(
            asks_for_more(part, MIN_PART_SCORE) for part in _parts(text)
        )


def _whole_word(word: str) -> str:
    spaced = len(WORD.findall(word * 2)) == 1
    return rf"\b{re.escape(word)}\b" if spaced else re.escape(word)


def _parts(text: str) -> Iterator[str]:
    """Beginnings and ends, since a second request may come with no pause or joiner before it."""
    starts = [word.start() for word in WORD.finditer(text)]
    for cut in {round(share * len(starts)) for share in CUTS}:
        if 2 <= cut <= len(starts) - 2:
            yield text[: starts[cut]]
            yield text[starts[cut] :]


def _is_another_request(part: TopicScores, topic: Topic, min_score: float) -> bool:
    other = part.ranking()[0]
    if other.intent in (Intent.SMALL_TALK, Intent.OUT_OF_SCOPE) or other is topic:
        return False
    # Half of one request often reads like a neighbouring topic, as "my order" does `LIST_ORDERS`.
    # The two kinds of question are not neighbours: they are answered from different sources.
    neighbours = other.intent is topic.intent and topic.intent is not Intent.QUESTION
    return not neighbours and part.scores[other] >= min_score
