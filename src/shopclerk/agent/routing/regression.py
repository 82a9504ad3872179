"""Kernel ridge regression: a message's scores are a weighted sum of its likeness to each example.

It has a closed form, so training is one linear solve and always gives the same weights. And the
scores of a message that is like no example fade to zero, where a linear model would still guess.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from shopclerk.agent.routing import cholesky
from shopclerk.agent.routing.cache import Arrays
from shopclerk.agent.routing.ngrams import NgramIndex
from shopclerk.rag.embedding import Vectors

SHARPNESS = 2.5
"""How fast likeness in meaning falls as two embeddings move apart."""
SPELLING_WEIGHT = 0.8
RIDGE = 0.15


@dataclass(frozen=True)
class Regression:
    vectors: Vectors
    ngrams: NgramIndex
    weights: Vectors

    @classmethod
    def fit(cls, texts: Sequence[str], vectors: Vectors, targets: Vectors) -> "Regression":
        """Given vectors of no dimensions, it learns from spelling alone."""
        ngrams = NgramIndex.build(texts)

        def band(rows: slice) -> Vectors:
            kernel = vectors[rows] @ vectors[: rows.stop].T
            for row, text in enumerate(texts[rows]):
                kernel[row] = _likeness(kernel[row], ngrams.similarities(text)[: rows.stop])
                kernel[row, rows.start + row] += RIDGE
            return kernel

        return cls(vectors, ngrams, cholesky.solve(band, targets))

    def predict(self, text: str, vector: Vectors) -> Vectors:
        return _likeness(self.vectors @ vector, self.ngrams.similarities(text)) @ self.weights

    def to_arrays(self) -> Arrays:
        return {"vectors": self.vectors, "weights": self.weights, **asdict(self.ngrams)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Regression":
        ngrams = NgramIndex(arrays["grams"], arrays["rows"], arrays["values"], int(arrays["size"]))
        return cls(arrays["vectors"], ngrams, arrays["weights"])


def _likeness(meaning: Vectors, spelling: Vectors) -> Vectors:
    return np.asarray(np.exp(SHARPNESS * (meaning - 1)) + SPELLING_WEIGHT * spelling)
