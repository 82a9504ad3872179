"""BM25 over stemmed words, and over characters and their pairs in scripts that have no spaces."""

import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from bm25s import stopwords
from numpy.typing import NDArray
from Stemmer import Stemmer

from shopclerk.data import by_language
from shopclerk.text.characters import UNSPACED, strip_accents

RUNS = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
STOPWORDS = {
    language: {word for name in table["stop_word_lists"] for word in getattr(stopwords, name)}
    for language, table in by_language("documents").items()
}
# BM25's usual k1 and b.
SATURATION = 1.5
LENGTH_WEIGHT = 0.75


def terms(text: str, language: str | None) -> list[str]:
    ignored = STOPWORDS.get(language or "en", set())
    found: list[str] = []
    for run, word in RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        found += [word] if word else [*run, *(a + b for a, b in pairwise(run))]
    stems: list[str] = _stemmer(language).stemWords([t for t in found if t not in ignored])
    return [strip_accents(stem) for stem in stems]


def _stemmer(language: str | None) -> Stemmer:
    """A new one each time, because a stemmer may not be shared between threads."""
    try:
        return Stemmer(language or "en", 0)
    except KeyError:
        return Stemmer("en", 0)


@dataclass(frozen=True)
class KeywordIndex:
    """A sparse matrix of counts, with a column for each term and a row for each passage.

    Weights are worked out for each query, so that passages can come and go without a rebuild.
    """

    columns: dict[str, int]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    counts: NDArray[np.uint16]
    lengths: NDArray[np.int32]

    @classmethod
    def empty(cls) -> "KeywordIndex":
        none = np.empty(0, np.int32)
        return cls({}, np.zeros(1, np.int64), none, np.empty(0, np.uint16), none)

    def keeping(self, kept: NDArray[np.bool_]) -> "KeywordIndex":
        if kept.all():
            return self
        stays = kept[self.rows]
        starts = self.starts - np.searchsorted(np.flatnonzero(~stays), self.starts)
        rows = (np.cumsum(kept, dtype=np.int32) - 1)[self.rows[stays]]
        return KeywordIndex(self.columns, starts, rows, self.counts[stays], self.lengths[kept])

    def adding(self, passages: Iterable[list[str]]) -> "KeywordIndex":
        columns = dict(self.columns)
        places, rows, counts, lengths = array("i"), array("i"), array("H"), array("i")
        for row, passage in enumerate(passages, start=len(self.lengths)):
            counted = Counter(passage)
            places.extend(columns.setdefault(term, len(columns)) for term in counted)
            rows.extend([row] * len(counted))
            counts.extend(counted.values())
            lengths.append(len(passage) or 1)
        starts = np.pad(self.starts, (0, len(columns) - len(self.columns)), "edge")
        order = np.argsort(places, kind="stable")
        added = np.bincount(np.asarray(places), minlength=len(columns))
        ends = np.repeat(starts[1:], added)
        starts[1:] += np.cumsum(added)
        return KeywordIndex(
            columns,
            starts,
            np.insert(self.rows, ends, np.asarray(rows)[order]),
            np.insert(self.counts, ends, np.asarray(counts)[order]),
            np.append(self.lengths, lengths),
        )

    def match(
        self, query: list[str], statistics: "KeywordIndex | None" = None
    ) -> NDArray[np.float32]:
        """Each passage's BM25 score as a share of the most that this query could score.

        Unlike the raw score, that means the same for any query and any number of passages.
        `statistics` are the passages that say what is rare and what is long, if not these.
        """
        usual = statistics or self
        scores = np.zeros(len(self.lengths), dtype=np.float32)
        most = 0.0
        for term in set(query):
            holders = max(len(usual._column(term)[0]), 1)
            rarity = math.log((len(usual.lengths) + 1) / (holders + 0.5))
            rows, counts = self._column(term)
            length = self.lengths.take(rows) / usual._mean_length
            damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length)
            scores[rows] += rarity * counts / (counts + damping)
            most += rarity
        return scores / most if most > 0 else scores

    def _column(self, term: str) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        column = self.columns.get(term)
        start, end = (0, 0) if column is None else self.starts[column : column + 2]
        return self.rows[start:end], self.counts[start:end]

    @cached_property
    def _mean_length(self) -> float:
        return float(self.lengths.mean())
