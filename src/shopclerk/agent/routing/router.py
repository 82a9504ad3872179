"""From a message to its route."""

import threading
from pathlib import Path

from shopclerk.agent.routing.classifier import Classifier
from shopclerk.agent.routing.examples import TOPICS, load_examples
from shopclerk.agent.routing.wording import has_words, normalize
from shopclerk.models.intent import Route, Topic
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector


class Router:
    def __init__(
        self,
        embedders: Embedders,
        detector: LanguageDetector,
        cache: Path,
        shop_examples: Path | None = None,
    ) -> None:
        self._embedders = embedders
        self._detector = detector
        self._shop_examples = shop_examples
        self._lock = threading.Lock()
        self._classifier: Classifier | None = None

    def warm(self) -> None:
        self._load()

    def route(self, text: str) -> Route:
        language = self._detector.detect(text)
        text = normalize(text)
        if not has_words(text):
            choices = (Topic.TRACK_ORDER, Topic.RETURN_ITEMS, Topic.HUMAN)
            return Route(topic=Topic.UNCLEAR, confidence=0, choices=choices)
        shares = self._load().probabilities(text, self._embedders)
        topic = TOPICS[int(shares.argmax())]
        confidence = float(shares[[other.intent is topic.intent for other in TOPICS]].sum())
        plain = confidence > 0.85 and len(text) < 80
        return Route(topic=topic, confidence=confidence, language=language, plain=plain)

    def _load(self) -> Classifier:
        with self._lock:
            if self._classifier is None:
                examples = load_examples(self._shop_examples, self._detector)
                self._classifier = Classifier.train(examples, self._embedders)
            return self._classifier
