"""From a message to the gravest reason that it gives for calling staff."""

import re
import threading
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from shopclerk.agent.understanding.alarms.classifier import AlarmClassifier
from shopclerk.agent.understanding.alarms.faults import FaultDetector
from shopclerk.agent.understanding.alarms.patterns import (
    AlarmPatterns,
    CueMatch,
    patterns_by_language,
)
from shopclerk.agent.understanding.routing.cache import ArrayCache
from shopclerk.agent.understanding.routing.examples import load_examples
from shopclerk.agent.understanding.routing.normalise import has_words
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.tickets import TicketTopic
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector

MIN_SCORE = 0.52
HINT_BONUS = (0, 0.14, 0.38, 0.5)
"""By the number of hints, what is added to a message's resemblance to a cause's examples."""
MAX_WORDS_OF_A_CALL = 20
MIN_TOPIC_SCORE = 0.1
MENTION_WEIGHT = 0.15

SHOUTING = re.compile(r"[!！?？]{3}|[!！][!！?？]|[?？][!！]|\b[A-ZÄÖÜÉ]{3,}(?: [A-ZÄÖÜÉ']+){2}")


class Alarms:
    """Finds reasons to call staff. It is cheap to make, and safe to share between threads."""

    def __init__(self, embedders: Embedders, detector: LanguageDetector, cache: Path) -> None:
        self._embedder = embedders.multilingual
        self.faults = FaultDetector(embedders.multilingual, cache)
        self._detector = detector
        self._cache = ArrayCache(cache / "routing")
        self._lock = threading.Lock()
        self._loaded: AlarmClassifier | None = None

    def warm(self) -> None:
        """Loads or trains now, and compiles the patterns, so that no customer waits for it."""
        for language in patterns_by_language():
            self.cause("hello", language)
        self.faults.warm()

    def cause(self, text: str, language: str) -> HandOffCause | None:
        """`language` is the conversation's. The message's own and English are read as well."""
        evidence = self._evidence(text, language)
        hinted = any(each.hints for found in evidence.values() for each in found)
        scores = self._classifier().to_causes(text, hinted=hinted) if has_words(text) else {}
        raised = [cause for cause in evidence if any(found.cue for found in evidence[cause])]
        weighed = {
            cause: scores.get(cause, 0) + _bonus(cause, found, text)
            for cause, found in evidence.items()
            if not any(each.called_off for each in found)
        }
        if len(text.split()) > MAX_WORDS_OF_A_CALL and not any(
            found.hints for found in evidence[HandOffCause.ASKED]
        ):
            # A letter that opens with "Hi team" resembles a call for a person.
            weighed.pop(HandOffCause.ASKED, None)
        # Neighbouring causes resemble each other, so only the likeliest counts.
        likeliest = max(weighed, key=weighed.__getitem__, default=None)
        if likeliest and weighed[likeliest] >= MIN_SCORE:
            raised.append(likeliest)
        return next((cause for cause in HandOffCause if cause in raised), None)

    def ticket_topic(self, text: str) -> TicketTopic:
        mentions = Counter[TicketTopic]()
        for patterns in _patterns_for(self._detector.detect(text)).values():
            mentions.update(patterns.mentions(text))
        scores = self._classifier().to_topics(text)
        weighed = {topic: scores[topic] + MENTION_WEIGHT * mentions[topic] for topic in TicketTopic}
        topic = max(weighed, key=weighed.__getitem__)
        return topic if weighed[topic] >= MIN_TOPIC_SCORE else TicketTopic.OTHER

    def _evidence(self, text: str, language: str) -> dict[HandOffCause, list[CueMatch]]:
        detected = self._detector.detect(text) or language
        evidence = defaultdict[HandOffCause, list[CueMatch]](list)
        for name, patterns in _patterns_for(detected, language).items():
            for cause, found in patterns.evidence(text):
                # A hint is often one word, which may mean something else in another language.
                evidence[cause].append(found if name == detected else replace(found, hints=0))
        return evidence

    def _classifier(self) -> AlarmClassifier:
        with self._lock:
            if self._loaded is None:
                examples = [
                    each
                    for patterns in patterns_by_language().values()
                    for each in patterns.examples
                ]
                routed = load_examples(None, self._detector)
                self._loaded = AlarmClassifier(examples, routed, self._embedder, self._cache)
            return self._loaded


def _patterns_for(*languages: str | None) -> dict[str, AlarmPatterns]:
    return {
        name: patterns
        for name, patterns in patterns_by_language().items()
        if name in (*languages, "en")
    }


def _bonus(cause: HandOffCause, evidence: list[CueMatch], text: str) -> float:
    hints = max(found.hints for found in evidence)
    if cause is HandOffCause.ANGER and SHOUTING.search(text):
        # Some people always type in capitals, so shouting says little without a harsh word.
        hints += 2 if hints else 1
    return HINT_BONUS[min(hints, len(HINT_BONUS) - 1)]
