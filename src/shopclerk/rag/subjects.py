"""Finds the word of a question that a passage says nothing about."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from shopclerk.data import by_language
from shopclerk.models.knowledge import Text
from shopclerk.rag.embedding import Embedder, Vectors
from shopclerk.rag.keywords import RUNS, STOPWORDS, terms
from shopclerk.rag.topics import topics_in
from shopclerk.text.characters import UNSPACED
from shopclerk.text.patterns import one_of

WORDS_REMEMBERED = 4000
FAR = 0.42
"""The distance from which two words do not mean the same."""
LEAST_SIZE = 0.13
LIKE_GOODS = 0.62
SHORTEST_PART = 5
"""Of a word that is found inside a longer one, as "Versand" is in "Expressversand"."""


class Gap(NamedTuple):
    """What one text is about and another does not mention."""

    size: float = 0
    """The greatest product of a word's weight and its distance from the other text's words."""
    distance: float = 0
    """The greatest such distance, however little the word weighs."""
    strangers: tuple[str, ...] = ()
    """The words that carry weight and have nothing like them in the other text."""


def subject_words(text: str, language: str | None) -> list[str]:
    """Without those that only ask or fill. In scripts with no spaces, pairs of characters."""
    filler, unspaced_filler = _filler(language or "en")
    found: list[str] = []
    for run, word in RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        if len(word) > 1 and word.isalpha() and word not in filler:
            found.append(word)
        for part in filter(None, unspaced_filler.split(run)):
            found += [a + b for a, b in pairwise(part)] or [part]
    return list(dict.fromkeys(found))


@cache
def _filler(language: str) -> tuple[set[str], re.Pattern[str]]:
    words = by_language("questions").get(language, {}).get("filler", "").split()
    unspaced = (word for word in words if re.match(f"[{UNSPACED}]", word))
    return {*words, *STOPWORDS.get(language, ())}, re.compile(one_of(unspaced))


class WordComparer:
    """Compares texts word by word, by stem and by meaning. Safe to share between threads."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}

    def gap(self, text: Text, other: Text) -> Gap:
        ours, theirs = subject_words(*text), subject_words(*other)
        if not ours or not theirs:
            return Gap()
        vectors = self._embed(ours)
        distances = 1 - (vectors @ self._embed(theirs).T).max(axis=1)
        distances[[occurs(word, text.language, theirs) for word in ours]] = 0
        shared = topics_in(other)
        distances[[bool(topics_in(Text(word, text.language)) & shared) for word in ours]] = 0
        distances = _by_character(ours, distances)
        sizes = distances * (vectors @ self._embedder.embed([text.text])[0])
        are_strange = (distances >= FAR) & (sizes >= LEAST_SIZE)
        return Gap(float(sizes.max()), float(distances.max()), tuple(compress(ours, are_strange)))

    def names_goods(self, word: str) -> bool:
        goods = " ".join(table.get("goods", "") for table in by_language("questions").values())
        return bool((self._embed(goods.split()) @ self._embed([word])[0]).max() >= LIKE_GOODS)

    def _embed(self, words: Sequence[str]) -> Vectors:
        # Replaced and never cleared, since another thread may be reading it.
        if len(self._vectors) > WORDS_REMEMBERED:
            self._vectors = {}
        known = self._vectors
        if new := [word for word in words if word not in known]:
            known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([known[word] for word in words])


def occurs(word: str, language: str | None, others: Sequence[str]) -> bool:
    if word in others or (len(word) >= SHORTEST_PART and any(word in each for each in others)):
        return True
    return set(terms(word, language)) <= set(terms(" ".join(others), language))


def _by_character(words: Sequence[str], distances: Vectors) -> Vectors:
    """A pair that straddles two words is as near as its characters are in their other pairs."""
    nearest: dict[str, float] = {}
    for word, distance in zip(words, distances.tolist(), strict=True):
        for part in re.findall(f"[{UNSPACED}]|.+", word):
            nearest[part] = min(distance, nearest.get(part, distance))
    parts = (re.findall(f"[{UNSPACED}]|.+", word) for word in words)
    return np.array([max(map(nearest.__getitem__, each)) for each in parts], np.float32)
