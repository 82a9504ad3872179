"""Kernel ridge regression from a message's likeness to each example to a score for each topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shopclerk.agent.routing.examples import TOPICS, Example
from shopclerk.agent.routing.ngrams import NgramIndex
from shopclerk.rag.embedding import Embedders, Vectors


@dataclass(frozen=True)
class Classifier:
    vectors: Vectors
    ngrams: NgramIndex
    weights: Vectors

    @classmethod
    def train(cls, examples: Sequence[Example], embedders: Embedders) -> "Classifier":
        texts = [example.text for example in examples]
        vectors = embedders.multilingual.embed(texts)
        ngrams = NgramIndex.build(texts)
        kernel = np.exp(2 * (vectors @ vectors.T - 1)) + [ngrams.similarities(t) for t in texts]
        targets = np.array([[e.topic is topic for topic in TOPICS] for e in examples], np.float32)
        weights = np.linalg.solve(kernel + 0.3 * np.eye(len(texts)), targets)
        return cls(vectors, ngrams, weights.astype(np.float32))

    def probabilities(self, text: str, embedders: Embedders) -> Vectors:
        vector = embedders.multilingual.embed([text])[0]
        kernel = np.exp(2 * (self.vectors @ vector - 1)) + self.ngrams.similarities(text)
        odds = np.exp(10 * kernel @ self.weights)
        return np.asarray(odds / odds.sum())
