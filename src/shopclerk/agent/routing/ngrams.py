"""How alike two messages are in spelling, which survives the typos that derail an embedding."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from shopclerk.rag.embedding import Vectors
from shopclerk.rag.language import WORD

SIZES = (3, 4, 5)
ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class NgramIndex:
    """The examples' TF-IDF vectors, stored by n-gram."""

    grams: NDArray[np.uint32]
    """Sorted hashes, one for each occurrence in an example."""
    rows: NDArray[np.int32]
    values: Vectors
    size: int

    @classmethod
    def build(cls, texts: Sequence[str]) -> "NgramIndex":
        hashed = [_hashes(text) for text in texts]
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(row) for row in hashed])
        grams = np.concatenate(hashed)
        _, kinds, spread = np.unique(grams, return_inverse=True, return_counts=True)
        weights = _rarity(spread[kinds], len(texts))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        order = np.argsort(grams, kind="stable")
        return cls(grams[order], rows[order], weights[order], len(texts))

    def similarities(self, text: str) -> Vectors:
        """The cosine with each example. N-grams that no example has lower them all."""
        grams = _hashes(text)
        starts = np.searchsorted(self.grams, grams, "left")
        spread = np.searchsorted(self.grams, grams, "right") - starts
        weights = _rarity(spread, self.size)
        weights /= np.linalg.norm(weights)
        hits = np.arange(spread.sum()) + np.repeat(starts - (spread.cumsum() - spread), spread)
        products = self.values[hits] * np.repeat(weights, spread)
        return np.bincount(self.rows[hits], products, self.size).astype(np.float32)


def _rarity(spread: NDArray[np.intp], total: int) -> Vectors:
    return np.asarray(np.log((total + 1) / (spread + 1)) + 1, dtype=np.float32)


def _hashes(text: str) -> NDArray[np.uint32]:
    return np.array(
        [crc32(gram.encode()) for gram in dict.fromkeys(_ngrams(text))], dtype=np.uint32
    )


def _ngrams(text: str) -> Iterator[str]:
    """Runs of letters within each word, and pairs of words."""
    words = WORD.findall(ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    yield from map("|".join, pairwise(["", *words, ""]))
    for word in words:
        padded = f" {word} "
        yield padded
        for size in SIZES:
            yield from (padded[start : start + size] for start in range(len(padded) - size + 1))
