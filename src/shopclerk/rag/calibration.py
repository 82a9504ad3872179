"""Puts the similarities of any embedding model on one scale.

One model gives unrelated texts a cosine of 0.1 and another 0.75, so no floor on raw cosines could
serve them all.
"""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from shopclerk.models.errors import BadSetting
from shopclerk.rag.embedding import Embedder

LEAST_SPREAD = 0.01


@dataclass(frozen=True)
class SimilarityScale:
    unrelated: float
    related: float

    @classmethod
    def measure(cls, embedder: Embedder) -> "SimilarityScale":
        samples = (files("shopclerk.rag") / "calibration.toml").read_text("utf-8")
        questions, answers = zip(*tomllib.loads(samples)["pairs"], strict=True)
        cosines = embedder.embed(questions) @ embedder.embed(answers).T
        together = np.eye(len(cosines), dtype=bool)
        scale = cls(float(cosines[~together].mean()), float(cosines[together].mean()))
        if scale.related - scale.unrelated < LEAST_SPREAD:
            raise BadSetting(
                f"The embedding model {embedder.name} cannot tell related texts from unrelated "
                "ones. Check SHOPCLERK_EMBEDDING_MODEL."
            )
        return scale

    def relevance(self, cosine: float) -> float:
        """About 0 for a passage on another subject, and about 1 for a typical answer."""
        return (cosine - self.unrelated) / (self.related - self.unrelated)
