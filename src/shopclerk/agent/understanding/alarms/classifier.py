"""How much a message resembles the examples of each cause and of each ticket topic."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from zlib import crc32

import numpy as np

from shopclerk.agent.understanding.routing.cache import ArrayCache
from shopclerk.agent.understanding.routing.classifier import (
    embed_examples,
    embed_texts,
    load_or_train,
)
from shopclerk.agent.understanding.routing.examples import RoutingExample
from shopclerk.agent.understanding.routing.normalise import as_sentence, normalize
from shopclerk.agent.understanding.routing.regression import KernelRegression
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.intent import Topic
from shopclerk.models.tickets import TicketTopic
from shopclerk.rag.embedding import Embedder, Vectors
from shopclerk.text.characters import STOPS

Labelled = list[tuple[str, str]]

ORDINARY_ONE_IN = 6
"""How many of the router's calm examples serve as examples of no alarm. More train slower."""
MIN_SUSPICION = 0.2
"""With no hint in the message, what a sentence must score by spelling to be worth embedding."""
MAX_SUSPECTS = 3
SENTENCE = re.compile(rf"[^{STOPS};；\n]{{6,300}}")


class AlarmClassifier:
    """Scores a message for each cause and topic: near 1 for a familiar one, and else near 0."""

    def __init__(
        self,
        examples: Labelled,
        routed: list[RoutingExample],
        embedder: Embedder,
        cache: ArrayCache,
    ) -> None:
        own = [(normalize(text), label) for text, label in examples]
        complaints = [row for row, (_, label) in enumerate(own) if label in tuple(TicketTopic)]
        lent = [row for row, example in enumerate(routed) if is_training_example(example)]

        own_vectors = partial(embed_texts, [text for text, _ in own], embedder, cache)

        def fit(
            rows: Labelled, labels: Sequence[str], vectors: Callable[[], Vectors]
        ) -> KernelRegression:
            targets = np.array([[of == label for label in labels] for _, of in rows], np.float32)
            texts = [text for text, _ in rows]
            return load_or_train("the alarms", texts, targets, embedder, vectors, cache)

        self._causes = fit(
            own + [(routed[row].text, _label(routed[row])) for row in lent],
            tuple(HandOffCause),
            lambda: np.concatenate([own_vectors(), embed_examples(routed, embedder, cache)[lent]]),
        )
        self._topics = fit(
            [own[row] for row in complaints], tuple(TicketTopic), lambda: own_vectors()[complaints]
        )
        self._embedder = embedder

    def to_causes(self, text: str, *, hinted: bool) -> dict[HandOffCause, float]:
        """An alarming sentence is lost in the embedding of a story, so some are also read alone."""
        parts = (text, *self._suspects(text, hinted))
        scores = np.max([self._outputs(self._causes, part) for part in parts], axis=0)
        return dict(zip(HandOffCause, scores.tolist(), strict=True))

    def to_topics(self, text: str) -> dict[TicketTopic, float]:
        return dict(zip(TicketTopic, self._outputs(self._topics, text).tolist(), strict=True))

    def _outputs(self, regression: KernelRegression, text: str) -> Vectors:
        # Worded as the router words it, so that the embedder answers from its cache.
        wording = normalize(text)
        return regression.predict(wording, self._embedder.embed([as_sentence(wording)])[0])

    def _suspects(self, text: str, hinted: bool) -> list[str]:
        sentences = list(dict.fromkeys(SENTENCE.findall(text)))
        if len(sentences) < 2:
            return []
        suspicion = {sentence: self._suspicion(sentence) for sentence in sentences}
        likeliest = sorted(sentences, key=suspicion.__getitem__, reverse=True)[:MAX_SUSPECTS]
        return [each for each in likeliest if hinted or suspicion[each] >= MIN_SUSPICION]

    def _suspicion(self, sentence: str) -> float:
        return float(self._causes.spelling.of(normalize(sentence)).max())


def is_training_example(example: RoutingExample) -> bool:
    """The router's upset messages are left out: some are alarms, and some not."""
    is_drawn = crc32(example.text.encode()) % ORDINARY_ONE_IN == 0
    return not example.upset and (is_drawn or example.topic in (Topic.HUMAN, Topic.COMPLAINT))


def _label(example: RoutingExample) -> str:
    return HandOffCause.ASKED if example.topic is Topic.HUMAN else "none"
