"""Kernel ridge regression: a message's scores are a weighted sum of its likeness to each example.

It has a closed form, so training is one linear solve and always gives the same weights. And the
scores of a message that is like no example fade to zero, where a linear model would still guess.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from shopclerk.agent.routing.cache import Arrays
from shopclerk.agent.routing.ngrams import NgramIndex
from shopclerk.rag.embedding import Vectors

SHARPNESS = 3.0
"""How fast likeness in meaning falls as two embeddings move apart."""
SPELLING_WEIGHT = 0.4
RIDGE = 0.2


@dataclass(frozen=True)
class Regression:
    vectors: Vectors
    ngrams: NgramIndex
    weights: Vectors

    @classmethod
    def fit(cls, texts: Sequence[str], vectors: Vectors, targets: Vectors) -> "Regression":
        """Given vectors of no dimensions, it learns from spelling alone."""
        ngrams = NgramIndex.build(texts)
        kernel = vectors @ vectors.T
        for row, text in enumerate(texts):
            kernel[row] = _likeness(kernel[row], ngrams.similarities(text))
            kernel[row, row] += RIDGE
        return cls(vectors, ngrams, np.linalg.solve(kernel, targets).astype(np.float32))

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
