"""Kernel ridge regression: a message's scores are a weighted sum of its likeness to each example.

It has a closed form, so training is one linear solve and always gives the same weights. And the
scores of a message that is like no example fade to zero, where a linear model would still guess.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from shopclerk.agent.understanding.routing import cholesky
from shopclerk.agent.understanding.routing.cache import Arrays
from shopclerk.agent.understanding.routing.ngrams import NgramIndex, NgramScores
from shopclerk.rag.embedding import Vectors

SHARPNESS = 2.5
"""How fast likeness in meaning falls as two embeddings move apart."""
SPELLING_WEIGHT = 0.8
RIDGE = 0.15


@dataclass(frozen=True)
class KernelRegression:
    vectors: Vectors
    weights: Vectors
    spelling: NgramScores

    @classmethod
    def fit(cls, texts: Sequence[str], vectors: Vectors, targets: Vectors) -> "KernelRegression":
        """Given vectors of no dimensions, it learns from spelling alone."""
        ngrams = NgramIndex.build(texts)

        def band(rows: slice) -> Vectors:
            kernel = vectors[rows] @ vectors[: rows.stop].T
            for row, text in enumerate(texts[rows]):
                spelling = ngrams.similarities(text)[: rows.stop]
                kernel[row] = _likeness(kernel[row]) + SPELLING_WEIGHT * spelling
                kernel[row, rows.start + row] += RIDGE
            return kernel

        weights = cholesky.solve(band, targets)
        return cls(vectors, weights, ngrams.scores(weights))

    def predict(self, text: str, vector: Vectors) -> Vectors:
        by_meaning = _likeness(self.vectors @ vector) @ self.weights
        return by_meaning + SPELLING_WEIGHT * self.spelling.of(text)

    def to_arrays(self) -> Arrays:
        return {"vectors": self.vectors, "weights": self.weights, **asdict(self.spelling)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "KernelRegression":
        size = int(arrays["size"])
        spelling = NgramScores(arrays["grams"], arrays["spread"], arrays["table"], size)
        return cls(arrays["vectors"], arrays["weights"], spelling)


def _likeness(cosines: Vectors) -> Vectors:
    return np.asarray(np.exp(SHARPNESS * (cosines - 1)))
