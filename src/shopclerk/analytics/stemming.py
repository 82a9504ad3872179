"""The stems of a word whose language is not known."""

from functools import lru_cache

from Stemmer import Stemmer

from shopclerk.data import in_any_language

SHORTEST_STEM = 4


@lru_cache(maxsize=50_000)
def stems(word: str) -> frozenset[str]:
    """Two words are one if any language's stemmer says so."""
    is_short = len(word) < SHORTEST_STEM
    return frozenset(
        f"{stemmer}:{word if is_short else Stemmer(stemmer, 0).stemWord(word)}"
        for stemmer in in_any_language("analyst", "stemmers")
    )


def beginning(word: str) -> str:
    """What its other forms start with, so that a search for "crashes" finds "crashing"."""
    found = (stem.partition(":")[2] for stem in stems(word.lower()))
    fitting = (
        stem for stem in found if len(stem) >= SHORTEST_STEM and word.lower().startswith(stem)
    )
    return min(fitting, key=len, default=word.lower())
