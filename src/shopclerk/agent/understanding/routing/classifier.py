"""Scores a message for each topic, and for how upset it sounds."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby

import numpy as np
from loguru import logger

from shopclerk.agent.understanding.routing import cholesky, ngrams, regression
from shopclerk.agent.understanding.routing.cache import ArrayCache, Arrays
from shopclerk.agent.understanding.routing.examples import TOPICS, RoutingExample
from shopclerk.agent.understanding.routing.normalise import as_sentence
from shopclerk.agent.understanding.routing.regression import KernelRegression
from shopclerk.models.intent import Intent, Topic
from shopclerk.rag.embedding import Embedder, Embedders, Vectors

OFF_TOPIC_PRIOR = 0.5
"""The off-topic score of a message that is like no example. The other scores are then zero."""
OFF_TOPIC_HEAD_START = 0.03
"""Added to that score: a shop's business is well covered by examples, and the world is not."""
TEMPERATURE = 0.07
"""Chosen so that a confidence of 0.7 is right at least seven times in ten."""

PRIOR = np.array(
    [*(OFF_TOPIC_PRIOR * (topic is Topic.OUT_OF_SCOPE) for topic in TOPICS), 0], dtype=np.float32
)


@dataclass(frozen=True)
class TopicScores:
    scores: dict[Topic, float]
    """Near 1 for the topic of a familiar message, and near 0 for the rest."""
    upset: float

    @classmethod
    def of(cls, outputs: Vectors) -> "TopicScores":
        *by_topic, upset = (outputs + PRIOR).tolist()
        scores = dict(zip(TOPICS, by_topic, strict=True))
        scores[Topic.OUT_OF_SCOPE] += OFF_TOPIC_HEAD_START
        return cls(scores, upset)

    def ranking(self) -> list[Topic]:
        return sorted(self.scores, key=self.scores.__getitem__, reverse=True)

    def probability(self, intent: Intent) -> float:
        return min(1.0, self._odds[intent] / sum(self._odds.values()))

    @cached_property
    def _odds(self) -> dict[Intent, float]:
        odds = dict.fromkeys(Intent, 0.0)
        for topic, score in self.scores.items():
            odds[topic.intent] += math.exp(score / TEMPERATURE)
        return odds


class NoEmbedder:
    """Leaves a regression only the spelling to go by."""

    name = "spelling only"

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.empty((len(texts), 0), dtype=np.float32)


class EmbeddingClassifier:
    """One regression, with the embedder that it was trained on."""

    def __init__(
        self, examples: Sequence[RoutingExample], embedder: Embedder, cache: ArrayCache
    ) -> None:
        texts = [example.text for example in examples]
        vectors = partial(embed_examples, examples, embedder, cache)
        self._regression = load_or_train(
            "the router", texts, _targets(examples), embedder, vectors, cache
        )
        self._embedder = embedder

    def outputs(self, text: str) -> Vectors:
        return self._regression.predict(text, self._embedder.embed([as_sentence(text)])[0])


class TopicClassifier:
    def __init__(
        self, examples: Sequence[RoutingExample], embedders: Embedders, cache: ArrayCache
    ) -> None:
        languages = {example.language for example in examples if example.packaged}
        by_language = {key: [e for e in examples if e.language == key] for key in languages}
        self._multilingual = EmbeddingClassifier(examples, embedders.multilingual, cache)
        self._english = EmbeddingClassifier(by_language["en"], embedders.english, cache)
        self._spelling = {
            key: EmbeddingClassifier(by_language[key], NoEmbedder(), cache) for key in languages
        }

    def read(self, text: str, language: str | None) -> TopicScores:
        outputs = self._multilingual.outputs(text)
        if language == "en":
            outputs = (outputs + self._english.outputs(text)) / 2
        return TopicScores.of(outputs)

    def skim(self, text: str, language: str | None) -> TopicScores:
        """Rougher than `read`, but cheap enough to try on several parts of a message."""
        return TopicScores.of(self._spelling.get(language, self._spelling["en"]).outputs(text))


def load_or_train(
    purpose: str,
    texts: list[str],
    targets: Vectors,
    embedder: Embedder,
    vectors: Callable[[], Vectors],
    cache: ArrayCache,
) -> KernelRegression:
    """From the cache if it is there, and then `vectors` is never called."""

    def train() -> Arrays:
        logger.info("Training {} ({}). This happens once.", purpose, embedder.name)
        return KernelRegression.fit(texts, vectors(), targets).to_arrays()

    code = [inspect.getsource(module) for module in (cholesky, ngrams, regression)]
    key = (embedder.name, texts, targets.tobytes(), code)
    return KernelRegression.from_arrays(cache.get(key, train))


def _targets(examples: Sequence[RoutingExample]) -> Vectors:
    """Where the shop lists a message that Shopclerk lists too, the shop's topic holds for both."""
    own = {example.text: example for example in examples if not example.packaged}
    settled = [own.get(example.text, example) for example in examples]
    rows = [[*(example.topic is topic for topic in TOPICS), example.upset] for example in settled]
    return np.array(rows, dtype=np.float32) - PRIOR


def embed_examples(
    examples: Sequence[RoutingExample], embedder: Embedder, cache: ArrayCache
) -> Vectors:
    """Cached by source, so that an edit to the shop's file embeds only the shop's examples."""
    sources = groupby(examples, key=lambda example: example.packaged)
    texts = ([example.text for example in source] for _, source in sources)
    return np.concatenate([embed_texts(each, embedder, cache) for each in texts])


def embed_texts(normalized: Sequence[str], embedder: Embedder, cache: ArrayCache) -> Vectors:
    texts = [as_sentence(text) for text in normalized]
    stored = cache.get((embedder.name, texts), lambda: {"vectors": embedder.embed(texts)})
    return np.asarray(stored["vectors"])
