"""How alike two messages are in spelling, which survives the typos that derail an embedding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from shopclerk.rag.embedding import Vectors
from shopclerk.rag.language import WORD
from shopclerk.text.characters import strip_accents

SIZES = (3, 4, 5)
PAIR_WEIGHT = 0.5
RARITY_POWER = 0.6
"""Below 1, because the rarest word of a request is usually the product, which decides nothing."""


@dataclass(frozen=True)
class NgramScores:
    """What each n-gram adds to each score. Scoring by it takes no pass over the examples."""

    grams: NDArray[np.uint32]
    """Sorted hashes."""
    spread: NDArray[np.intp]
    """How many examples have each."""
    table: Vectors
    size: int

    def of(self, text: str) -> Vectors:
        grams, shares = _hashes(text)
        places = np.searchsorted(self.grams, grams) % len(self.grams)
        is_known = self.grams[places] == grams
        weights = _unit_weights(shares, self.spread[places] * is_known, self.size)
        return np.asarray((weights * is_known) @ self.table[places])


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
        hashed, shares = zip(*map(_hashes, texts), strict=True)
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(row) for row in hashed])
        grams = np.concatenate(hashed)
        _, kinds, spread = np.unique(grams, return_inverse=True, return_counts=True)
        weights = np.concatenate(shares) * _rarity(spread[kinds], len(texts))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        order = np.argsort(grams, kind="stable")
        return cls(grams[order], rows[order], weights[order], len(texts))

    def similarities(self, text: str) -> Vectors:
        """The cosine with each example. N-grams that no example has lower them all."""
        grams, shares = _hashes(text)
        starts = np.searchsorted(self.grams, grams, "left")
        spread = np.searchsorted(self.grams, grams, "right") - starts
        weights = _unit_weights(shares, spread, self.size)
        hits = np.arange(spread.sum()) + np.repeat(starts - (spread.cumsum() - spread), spread)
        products = self.values[hits] * np.repeat(weights, spread)
        return np.bincount(self.rows[hits], products, self.size).astype(np.float32)

    def scores(self, weights: Vectors) -> NgramScores:
        """Whose `of(text)` is `similarities(text) @ weights`."""
        grams, starts, spread = np.unique(self.grams, return_index=True, return_counts=True)
        columns = [np.add.reduceat(self.values * column[self.rows], starts) for column in weights.T]
        return NgramScores(grams, spread, np.stack(columns, axis=1), self.size)


def _unit_weights(shares: Vectors, spread: NDArray[np.intp], total: int) -> Vectors:
    weights = shares * _rarity(spread, total)
    return np.asarray(weights / np.linalg.norm(weights))


def _rarity(spread: NDArray[np.intp], total: int) -> Vectors:
    return np.asarray((np.log((total + 1) / (spread + 1)) + 1) ** RARITY_POWER, dtype=np.float32)


@lru_cache(maxsize=32)  # Several regressions read each message.
def _hashes(text: str) -> tuple[NDArray[np.uint32], Vectors]:
    """Each n-gram's hash, and its weight."""
    weights = {crc32(gram.encode()): weight for gram, weight in _ngrams(text)}
    return np.fromiter(weights, np.uint32), np.fromiter(weights.values(), np.float32)


def _ngrams(text: str) -> Iterator[tuple[str, float]]:
    """Pairs of words, and runs of letters within each word.

    A word's runs share its weight, so that "dishwasher" counts for no more than "back".
    """
    words = WORD.findall(strip_accents(text))
    yield from (("|".join(pair), PAIR_WEIGHT) for pair in pairwise(["", *words, ""]))
    for word in words:
        padded = f" {word} "
        runs = [padded[at : at + size] for size in SIZES for at in range(len(padded) - size + 1)]
        grams = dict.fromkeys([padded, *runs])
        yield from ((gram, len(grams) ** -0.5) for gram in grams)
