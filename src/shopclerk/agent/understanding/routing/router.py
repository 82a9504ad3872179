"""From a message to its route: a topic, a question back, or a polite no."""

import math
import threading
from pathlib import Path

from shopclerk.agent.understanding.routing.cache import ArrayCache
from shopclerk.agent.understanding.routing.classifier import TopicClassifier, TopicScores
from shopclerk.agent.understanding.routing.examples import load_examples, load_joiners
from shopclerk.agent.understanding.routing.normalise import has_words, normalize
from shopclerk.agent.understanding.routing.shortcuts import PlainRequestCheck
from shopclerk.agent.understanding.routing.spelling import SpellingCorrector
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import WORD, LanguageDetector

MIN_CONFIDENCE = 0.4
MIN_CONFIDENCE_WITHOUT_MENDING = 0.9
MIN_GAIN_FROM_MENDING = 0.1
MIN_CONFIDENCE_TO_DECLINE = 0.5
FRAGMENT_WORDS = 3
MIN_CONFIDENCE_TO_DECLINE_A_FRAGMENT = 0.9
USUAL_CHOICES = (Topic.TRACK_ORDER, Topic.RETURN_ITEMS, Topic.HUMAN)


class Router:
    """Finds a message's topic. It is cheap to make, and safe to share between threads."""

    def __init__(
        self,
        embedders: Embedders,
        detector: LanguageDetector,
        cache: Path,
        shop_examples: Path | None = None,
    ) -> None:
        self._embedders = embedders
        self._detector = detector
        self._cache = ArrayCache(cache / "routing")
        self._shop_examples = shop_examples
        self._lock = threading.Lock()
        self._loaded: tuple[TopicClassifier, SpellingCorrector, PlainRequestCheck] | None = None

    def warm(self) -> None:
        """Loads or trains now, and loads the embedders, so that no customer waits for it."""
        classifier, _, _ = self._load()
        classifier.read("hello", "en")

    def route(self, text: str) -> Route:
        language = self._detector.detect(text)
        wording = normalize(text)
        if not has_words(wording):
            return Route(topic=Topic.UNCLEAR, confidence=0, choices=USUAL_CHOICES)

        classifier, speller, plain_check = self._load()
        scores = classifier.read(wording, language)
        topic, confidence = _likeliest(scores)
        # A typo makes a word unfamiliar, and what is unfamiliar looks off topic. But mending also
        # spoils rare words, so it counts only if the message then reads clearly more familiar.
        doubtful = topic is Topic.OUT_OF_SCOPE or confidence < MIN_CONFIDENCE_WITHOUT_MENDING
        if doubtful and (mended := speller.mend(wording)) != wording:
            second = classifier.read(mended, language)
            if _familiarity(second) >= _familiarity(scores) + MIN_GAIN_FROM_MENDING:
                wording, scores = mended, second
                topic, confidence = _likeliest(scores)

        if confidence < _confidence_needed(topic, wording, language):
            choices = _choices(scores)
            return Route(
                topic=Topic.UNCLEAR, confidence=confidence, choices=choices, language=language
            )
        plain = plain_check.holds(text, wording, language, scores)
        return Route(topic=topic, confidence=confidence, language=language, plain=plain)

    def _load(self) -> tuple[TopicClassifier, SpellingCorrector, PlainRequestCheck]:
        with self._lock:
            if self._loaded is None:
                examples = load_examples(self._shop_examples, self._detector)
                speller = SpellingCorrector(
                    (e.text for e in examples if e.topic is not Topic.OUT_OF_SCOPE),
                    (e.text for e in examples if e.topic is Topic.OUT_OF_SCOPE),
                )
                classifier = TopicClassifier(examples, self._embedders, self._cache)
                self._loaded = classifier, speller, PlainRequestCheck(classifier, load_joiners())
            return self._loaded


def _likeliest(scores: TopicScores) -> tuple[Topic, float]:
    """The intent comes first, so that its topics do not split their vote."""
    intent = max(Intent, key=scores.probability)
    topic = next(topic for topic in scores.ranking() if topic.intent is intent)
    return topic, scores.probability(intent)


def _familiarity(scores: TopicScores) -> float:
    return max(score for topic, score in scores.scores.items() if topic is not Topic.OUT_OF_SCOPE)


def _confidence_needed(topic: Topic, wording: str, language: str | None) -> float:
    """A stray word, a name or an address is unfamiliar too, but no reason to turn anyone away."""
    if topic is not Topic.OUT_OF_SCOPE:
        return MIN_CONFIDENCE
    if language is None:
        return math.inf
    fragment = len(WORD.findall(wording)) <= FRAGMENT_WORDS
    return MIN_CONFIDENCE_TO_DECLINE_A_FRAGMENT if fragment else MIN_CONFIDENCE_TO_DECLINE


def _choices(scores: TopicScores) -> tuple[Topic, ...]:
    not_on_offer = (Intent.SMALL_TALK, Intent.OUT_OF_SCOPE)
    return tuple(topic for topic in scores.ranking() if topic.intent not in not_on_offer)[:3]
