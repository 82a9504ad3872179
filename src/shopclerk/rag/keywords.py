"""BM25 over stemmed words, and over characters and their pairs in scripts that have no spaces."""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import bm25s
import numpy as np
from bm25s import stopwords
from numpy.typing import NDArray
from Stemmer import Stemmer

UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
RUNS = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
ACCENTS = re.compile(r"[\u0300-\u036f]")
STOPWORDS = {
    "en": frozenset(stopwords.STOPWORDS_EN_PLUS),
    "de": frozenset(stopwords.STOPWORDS_GERMAN),
    "fr": frozenset(stopwords.STOPWORDS_FRENCH),
    "zh": frozenset(stopwords.STOPWORDS_CHINESE + stopwords.STOPWORDS_EN_PLUS),
}


def terms(text: str, language: str | None) -> list[str]:
    ignored = STOPWORDS.get(language or "en", frozenset())
    found: list[str] = []
    for run, word in RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        found += [word] if word else [*run, *(a + b for a, b in pairwise(run))]
    stems: list[str] = _stemmer(language).stemWords([t for t in found if t not in ignored])
    return [ACCENTS.sub("", unicodedata.normalize("NFD", stem)) for stem in stems]


def _stemmer(language: str | None) -> Stemmer:
    """A new one each time, because a stemmer may not be shared between threads."""
    try:
        return Stemmer(language or "en", 0)
    except KeyError:
        return Stemmer("en", 0)


@dataclass(frozen=True)
class Keywords:
    """A sparse matrix with a column for each term and a row for each passage."""

    columns: dict[str, int]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    weights: NDArray[np.float32]
    size: int

    @classmethod
    def build(cls, passages: Iterable[list[str]]) -> "Keywords":
        columns = {"": 0}
        numbered = [
            array("i", [columns.setdefault(term, len(columns)) for term in passage or [""]])
            for passage in passages
        ]
        bm25 = bm25s.BM25()
        bm25.index((numbered or [array("i", [0])], columns), show_progress=False)
        matrix = bm25.scores
        return cls(columns, matrix["indptr"], matrix["indices"], matrix["data"], len(numbered))

    def match(self, query: list[str]) -> NDArray[np.float32]:
        """Each passage's BM25 score as a share of the most that this query could score.

        Unlike the raw score, that means the same for any query and any number of passages.
        """
        scores = np.zeros(self.size, dtype=np.float32)
        most = 0.0
        for term in set(query):
            column = self.columns.get(term)
            start, end = (0, 0) if column is None else self.starts[column : column + 2]
            scores[self.rows[start:end]] += self.weights[start:end]
            most += float(np.log((self.size + 1) / (max(end - start, 1) + 0.5)))
        return scores / most if most > 0 else scores
