"""Tells a fault of the shop's from an ordinary reason to send something back."""

from enum import IntEnum
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.routing.cache import ArrayCache
from shopclerk.agent.understanding.routing.classifier import embed_texts, load_or_train
from shopclerk.agent.understanding.routing.normalise import as_sentence, normalize
from shopclerk.agent.understanding.routing.regression import KernelRegression
from shopclerk.data import in_any_language
from shopclerk.rag.embedding import Embedder

LIKELY_LEAD = 0.45
POSSIBLE_LEAD = -0.1
"""Of a clause's score as a fault over its score as anything else."""
DENIAL_REACH = 3


class Suspicion(IntEnum):
    """How likely it is that a message reports a fault."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    NAMED = 3


class FaultDetector:
    """Goes by the usual words for a fault, and else by the examples in `data/reasons`."""

    def __init__(self, embedder: Embedder, cache: Path) -> None:
        self._embedder = embedder
        self._cache = ArrayCache(cache / "routing")

    def warm(self) -> None:
        self.lead("hello")

    def is_named_in(self, text: ParsedMessage) -> bool:
        text = text.without("not_fault")
        fault = text.pattern("fault").search(text.folded)
        before = text.folded[: fault.start()].split()[-DENIAL_REACH:] if fault else []
        return fault is not None and not text.but(" ".join(before)).has("negation")

    def suspicion(self, text: ParsedMessage) -> Suspicion:
        """For a clause in which no fault is named."""
        if text.has("fault", "bigger", "smaller", "not_negation", "own_mistake"):
            return Suspicion.NONE
        lead = self.lead(text.raw)
        return Suspicion((lead >= POSSIBLE_LEAD) + (lead >= LIKELY_LEAD))

    def is_ordinary(self, text: ParsedMessage) -> bool:
        is_usual = text.has("unwanted", "bigger", "smaller", "not_negation", "own_mistake")
        return is_usual or self.lead(text.raw) < POSSIBLE_LEAD

    def lead(self, clause: str) -> float:
        wording = normalize(clause)
        vector = self._embedder.embed([as_sentence(wording)])[0]
        fault, ordinary = self._regression.predict(wording, vector)
        return float(fault - ordinary)

    @cached_property
    def _regression(self) -> KernelRegression:
        faults, others = (in_any_language("reasons", kind) for kind in ("fault", "ordinary"))
        texts = [normalize(text) for text in (*faults, *others)]
        targets = np.array([[1, 0]] * len(faults) + [[0, 1]] * len(others), np.float32)
        vectors = partial(embed_texts, texts, self._embedder, self._cache)
        return load_or_train("the faults", texts, targets, self._embedder, vectors, self._cache)
