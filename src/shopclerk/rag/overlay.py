"""Lays a few changes over a large index, since copying it would hold up searches."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shopclerk.rag.embedding import Vectors
from shopclerk.rag.encoding import EncodedQuery
from shopclerk.rag.index import Fetch, PassageIndex

MAX_SHARE = 0.01
"""Of the base's passages. So few changes hardly move its statistics of words."""


@dataclass(frozen=True)
class OverlayIndex:
    base: PassageIndex
    gone: NDArray[np.bool_]
    """Which of the base's passages no longer count."""
    patch: PassageIndex

    @classmethod
    def of(cls, base: PassageIndex) -> "OverlayIndex":
        return cls(base, np.zeros(base.ids.size, bool), PassageIndex.empty(base.model))

    @property
    def is_empty(self) -> bool:
        return not self.base.ids.size

    def updated(self, sizes: Mapping[int, int], fetch: Fetch) -> "OverlayIndex":
        """`sizes` has the number of passages in each current revision."""
        current = np.array(list(sizes), np.int64)
        gone = ~np.isin(self.base.revisions, current)
        newer = np.setdiff1d(current, self.base.revisions).tolist()
        if gone.sum() + sum(sizes[each] for each in newer) > MAX_SHARE * gone.size:
            return self.of(self.base.updated(current.tolist(), fetch))
        return OverlayIndex(self.base, gone, self.patch.updated(newer, fetch))

    def candidates(self, question: EncodedQuery, count: int) -> dict[int, float]:
        found = self.base.candidates(question, count, self.gone)
        if self.patch.ids.size:
            found |= self.patch.candidates(question, count, statistics=self.base.keywords)
        return found

    def alike(self, vector: Vectors, count: int) -> list[int]:
        """The ids of the passages that are nearest in meaning to another."""
        found = self.base.multilingual.nearest(vector, count, self.base.ids[self.gone])
        return found + self.patch.multilingual.nearest(vector, count, np.empty(0, np.int64))
