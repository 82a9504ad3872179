"""Finds the things that a message names: "the headphones", "Kopfhörer", "in blue"."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache

import numpy as np

from shopclerk.agent.understanding.message import WORD, ParsedMessage, any_of, words_in_any_language
from shopclerk.data import LANGUAGES
from shopclerk.rag.embedding import Embedder, Vectors
from shopclerk.text.characters import HAS_HAN, unaccented
from shopclerk.text.translator import catalogue

NEARLY_THE_SAME_SPELLING = 0.84
SAME_MEANING = 0.8
MAX_WORDS_EMBEDDED = 12
MAX_NAMES_EMBEDDED = 100
PLURAL_ENDINGS = words_in_any_language("plural_ending")


class ProductMatcher:
    def __init__(self, embedder: Embedder) -> None:
        self._vector = lru_cache(maxsize=4096)(lambda word: embedder.embed([word])[0])

    def mentions(self, text: ParsedMessage, names: Iterable[str]) -> list[list[str]]:
        """One list for each thing that is named. It holds several names when they fit equally."""
        hits = self._hits(text, names)
        groups: dict[frozenset[str], list[str]] = {}
        for name, words in hits.items():
            # "Desk lamp" names the Desk Lamp, and not the Standing Desk too.
            if words and not any(words < other for other in hits.values()):
                groups.setdefault(words, []).append(name)
        return list(groups.values())

    def words_for(self, text: ParsedMessage, names: Iterable[str]) -> set[str]:
        return {word for words in self._hits(text, names).values() for word in words}

    def options(self, text: ParsedMessage, values: Iterable[str]) -> set[str]:
        """The option values, such as `blue` or `XL`, that the message asks for."""
        values = list(dict.fromkeys(values))
        rest, found = re.sub(r"'\w\b", " ", text.folded), set()  # The s of "it's" is no size.
        spellings = {s: value for value in values for s in _spellings(value, text.language)}
        for spelling in sorted(spellings, key=len, reverse=True):
            rest, count = re.subn(any_of([spelling]), " ", rest)
            if count:
                found.add(spellings[spelling])
        if text.language != "en":
            wordy = [value for value in values if len(value) > 2 and not value[0].isdigit()]
            found.update(name for _, name in self._by_meaning(text.but(rest).content_words, wordy))
        return found

    def _hits(self, text: ParsedMessage, names: Iterable[str]) -> dict[str, frozenset[str]]:
        hits = {name: _shared_words(text, name) for name in dict.fromkeys(names)}
        if text.language != "en" or not any(hits.values()):
            unused = [w for w in text.content_words if not any(w in hit for hit in hits.values())]
            for word, name in self._by_meaning(unused, list(hits)):
                hits[name] |= {word}
        return hits

    def _by_meaning(self, words: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
        spans = [(word, span) for word in words for span in _spans(word)][:MAX_WORDS_EMBEDDED]
        if not spans or not 0 < len(names) <= MAX_NAMES_EMBEDDED:
            return []
        said = self._vectors(span for _, span in spans)
        # A name's last word is usually the thing itself, which is all that customers say.
        whole = self._vectors(name.casefold() for name in names)
        heads = self._vectors((name.casefold().split() or [""])[-1] for name in names)
        likeness = np.maximum(said @ whole.T, said @ heads.T)
        best: dict[str, Vectors] = {}
        for (word, _), row in zip(spans, likeness, strict=True):
            best[word] = np.maximum(best.get(word, row), row)
        return [
            (word, name)
            for word, row in best.items()
            for name, score in zip(names, row, strict=True)
            if score >= SAME_MEANING and score >= row.max() - 0.01
        ]

    def _vectors(self, texts: Iterable[str]) -> Vectors:
        return np.array([self._vector(text) for text in texts])


def _spans(word: str) -> list[str]:
    """A run of Chinese holds several words, most of them two characters long."""
    if not HAS_HAN.match(word):
        return [word] if len(word) > 2 else []
    return list(dict.fromkeys([word, *(word[at : at + 2] for at in range(len(word) - 1))]))


def _shared_words(text: ParsedMessage, name: str) -> frozenset[str]:
    parts = _parts(name)
    chinese = {s for part in parts if HAS_HAN.match(part) for s in _spans(part)}
    things = {thing for part in parts for thing in _things(part)}
    return frozenset(
        {span for span in chinese if any(span in word for word in text.content_words)}
        | {word for word in text.content_words if things & _things(word)}
        | {word for word in text.content_words if any(_alike(word, part) for part in parts)}
    )


@lru_cache(maxsize=65_536)
def _parts(name: str) -> tuple[str, ...]:
    folded = unaccented(name)
    return tuple(dict.fromkeys(WORD.findall(f"{folded} {folded.replace('-', '')}")))


@cache
def _glossary() -> dict[str, str]:
    """The common goods' names in every language. Single words embed badly across languages."""
    tables = [catalogue(language)["goods"] for language in LANGUAGES]
    words = {
        unaccented(w): thing for table in tables for thing, listed in table.items() for w in listed
    }
    return words | {thing: thing for thing in words.values()}


@lru_cache(maxsize=65_536)
def _things(word: str) -> frozenset[str]:
    """A Chinese run may hold a name anywhere; a compound such as "Regenjacke" ends in it."""
    if HAS_HAN.match(word):
        return frozenset(thing for name, thing in _glossary().items() if name in word)
    forms = {word, *map(word.removesuffix, PLURAL_ENDINGS)}
    return frozenset(
        thing
        for name, thing in _glossary().items()
        if name in forms or (len(name) > 4 and any(form.endswith(name) for form in forms))
    )


def _alike(word: str, part: str) -> bool:
    if len(word) < 3 or word[0] != part[0]:
        return False
    if word.removesuffix("s") == part.removesuffix("s"):
        return True
    return len(part) > 4 and SequenceMatcher(None, word, part).ratio() >= NEARLY_THE_SAME_SPELLING


def _spellings(value: str, language: str) -> list[str]:
    folded = unaccented(value)
    tables = (catalogue(each)["options"] for each in (language, "en"))
    return [folded, *(unaccented(word) for table in tables for word in table.get(folded, ()))]
