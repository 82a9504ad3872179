"""Which language a text is in, learnt from the intent examples."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shopclerk.data import by_language
from shopclerk.models.emails import EMAIL
from shopclerk.text.characters import UNSPACED

UNDETERMINED = "und"
"""The pseudo-language of names, addresses and noises, which any language may quote."""

MAX_CHARACTERS = 2000
MIN_LEAD = 0.7
"""By how much the winner's log-likelihood must beat the next one's."""
QUOTING = 0.6
"""How well a language accounts for a word that belongs to none."""
MAX_TRUST = 0.97
TRUST_IN_SPELLING = 0.5
TRUST_IN_NAMES = 0.3

WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
URL = re.compile(r"https?://[!-~]+")
LINK = re.compile(f"{URL.pattern}|{EMAIL.pattern}")
SLOT = re.compile(r"\{(\w+)\}")
NUMBER = "0"

Shares = NDArray[np.float64]


class LanguageDetector:
    """Finds a text's language. Each word votes, and a commoner word's vote counts for more.

    So the small words that hold a sentence together outweigh a product name borrowed from
    another language.
    """

    def __init__(self, samples: Mapping[str, Iterable[str]]) -> None:
        self._languages = list(samples)
        self._neutral = np.array([language == UNDETERMINED for language in samples])
        self._words = [
            Counter(word.casefold() for word in _words("\n".join(texts)))
            for texts in samples.values()
        ]
        self._spellings = [
            Counter(part for word in words for part in _spelling(word)) for words in self._words
        ]
        self._word_totals = np.array([words.total() for words in self._words])
        self._spelling_totals = np.array([parts.total() for parts in self._spellings])
        self._vote = lru_cache(maxsize=20_000)(self._weigh)

    @classmethod
    def load(cls) -> "LanguageDetector":
        return cls({language: _texts(table) for language, table in by_language("intents").items()})

    def detect(self, text: str) -> str | None:
        """`None` when the text does not show it: "ok", a number, an address, a product's name."""
        words = _words(text[:MAX_CHARACTERS])
        if not words:
            return None
        names = [word.istitle() for word in words]
        # A capital on the first word means nothing, unless the text is all names, like an address.
        names[0] &= len(words) > 1 and not any(word.islower() for word in words)
        scores = np.sum(list(map(self._vote, map(str.casefold, words), names)), axis=0)
        *_, second, first = np.argsort(scores)
        if self._neutral[first] or scores[first] - scores[second] < MIN_LEAD:
            return None
        return self._languages[int(first)]

    def _weigh(self, word: str, may_be_name: bool) -> Shares:
        """The log-likelihood of one word in each language."""
        counts = np.array([words[word] for words in self._words])
        if seen := counts.sum():
            shares = counts / self._word_totals
            trust = min(seen / (seen + 0.7), MAX_TRUST)
        else:
            shares = self._guess(word)
            trust = TRUST_IN_SPELLING
        if may_be_name:
            trust *= TRUST_IN_NAMES
        shares = shares / shares.sum()
        shares = np.maximum(shares, QUOTING * shares[self._neutral].sum())
        return np.asarray(np.log(trust * shares + (1 - trust) / len(shares)))

    def _guess(self, word: str) -> Shares:
        """How much an unknown word looks like each language's."""
        counts = np.array([[parts[part] for parts in self._spellings] for part in _spelling(word)])
        rates = counts[counts.any(axis=1)] / self._spelling_totals
        if not len(rates):
            return np.ones(len(self._languages))
        rates += 0.05 * rates.mean(axis=1, keepdims=True)
        # Overlapping parts of one word are far from independent evidence.
        scores = np.log(rates).sum(axis=0) / math.sqrt(len(rates))
        return np.asarray(np.exp(scores - scores.max()))


def _words(text: str) -> list[str]:
    """In scripts that use no spaces, each character counts as a word."""
    text = LINK.sub(NUMBER, unicodedata.normalize("NFKC", text))
    return [word if word.isalpha() else NUMBER for word in WORD.findall(text)]


def _spelling(word: str) -> list[str]:
    """A word's script and its runs of three letters."""
    script = unicodedata.name(word[0], "").partition(" ")[0]
    padded = f" {word} "
    return [script, *(padded[start : start + 3] for start in range(len(word)))]


def _texts(table: Mapping[str, Any]) -> Iterator[str]:
    """Not the words that fill slots: a product's name says little of the writer's language."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _texts(value) if name != "slots" else ()
        else:
            yield from (SLOT.sub(" ", text) for text in value)
