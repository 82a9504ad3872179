"""Cuts a question into words, and knows which of them are the analyst's own.

All the words are in `data/analyst`. Those of a data set are the `Lexicon`'s business.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from shopclerk.analytics import column_roles
from shopclerk.analytics.stemming import stems
from shopclerk.data import languages_in, read_toml
from shopclerk.text.characters import unaccented

PIECE = re.compile(rf"\d{{4}}-\d\d(?:-\d\d)?(?!\d)|[<>!]=?|[=%&,，、]|{column_roles.WORD.pattern}")
LONGEST_PHRASE = 8

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Word:
    """One word of a question, and where it stands."""

    text: str
    """Without letter case and accents."""
    start: int
    end: int
    stems: frozenset[str] = field(repr=False)
    senses: frozenset[int] = field(repr=False)
    """The groups of synonyms that it is in."""

    @property
    def number(self) -> str | None:
        if not re.fullmatch(r"[0-9]{1,15}(?:[.,][0-9]{1,15}){0,4}", self.text):
            return None
        digits = re.sub(r",(?=\d{3}\b)", "", self.text).replace(",", ".")
        return digits if digits.count(".") < 2 else None

    def likeness(self, other: "Word") -> int:
        """3 for the same word, 2 for another form of it, 1 for a synonym, or else 0."""
        if self.text == other.text:
            return 3
        return 2 if self.stems & other.stems else 1 if self.senses & other.senses else 0


def table(name: str) -> dict[str, Any]:
    return read_toml(f"analyst/{name}")


def say(key: str, /, **values: object) -> str:
    section, name = key.split(".")
    return str(table("replies")[section][name]).format(**values)


@cache
def _synonyms() -> tuple[dict[str, set[int]], set[Phrase]]:
    """The senses of each stem, and the synonyms that take several words."""
    senses, phrases = defaultdict(set), set()
    for sense, group in enumerate(table("synonyms")["groups"]):
        for parts in map(column_roles.words, group):
            phrases.add(parts)
            for stem in stems(" ".join(parts)):
                senses[stem].add(sense)
    return dict(senses), phrases


def cut(text: str, language: str | None = None) -> list[Word]:
    """A synonym of several words, such as "money back", becomes one word.

    With a language, only its stemmer counts: the German one takes "highest" for "high".
    """
    own = tuple(table(language).get("stemmers", ())) if language else ()
    senses, phrases = _synonyms()
    pieces = list(PIECE.finditer(text))
    folded = [unaccented(piece[0]) for piece in pieces]
    words, first = [], 0
    while first < len(pieces):
        sizes = range(min(4, len(pieces) - first), 1, -1)
        size = next((n for n in sizes if tuple(folded[first : first + n]) in phrases), 1)
        joined = " ".join(folded[first : first + size])
        its_stems = frozenset(stem for stem in stems(joined) if stem.startswith(own or ""))
        its_senses = frozenset(n for stem in its_stems for n in senses.get(stem, ()))
        start, end = pieces[first].start(), pieces[first + size - 1].end()
        words.append(Word(joined, start, end, its_stems, its_senses))
        first += size
    return words


def spaced(text: str) -> str:
    return " ".join(word.text.replace(" ", "_") for word in cut(text))


def composed(text: str) -> str:
    """An accent that was typed apart from its letter would cut the word in two."""
    return unicodedata.normalize("NFC", text)


@dataclass(frozen=True)
class AnalystVocabulary:
    language: str
    cues: dict[Phrase, frozenset[str]]
    numbers: dict[str, int]
    negating_prefix: str

    def phrases(self, words: Sequence[Word]) -> Iterator[tuple[int, int, frozenset[str]]]:
        """Each known phrase's place, with all the kinds of cue that it is."""
        texts = [word.text for word in words]
        for start in range(len(texts)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(texts)) + 1):
                if kinds := self.cues.get(tuple(texts[start:end])):
                    yield start, end, kinds

    def kinds(self, *words: Word) -> frozenset[str]:
        return self.cues.get(tuple(word.text for word in words), frozenset())

    def opposite_of(self, word: Word) -> str | None:
        """Such as "assigned" for "unassigned"."""
        rest = word.text.removeprefix(self.negating_prefix)
        return rest if 3 < len(rest) < len(word.text) else None

    def found_in(self, words: Sequence[Word]) -> set[str]:
        return {kind for _, _, kinds in self.phrases(words) for kind in kinds}


@cache
def vocabularies() -> list[AnalystVocabulary]:
    """English first."""
    found = []
    for language in sorted(languages_in("analyst"), key="en".__ne__):
        cues = defaultdict(set)
        participles = [w for words in table(language)["participles"].values() for w in words]
        for kind, phrases in (table(language)["cues"] | {"filled": participles}).items():
            for phrase in phrases:
                cues[tuple(word.text for word in cut(phrase))].add(kind)
        numbers = {unaccented(word): n for word, n in table(language)["numbers"].items()}
        frozen = {phrase: frozenset(kinds) for phrase, kinds in cues.items()}
        prefix = table(language).get("negating_prefix", "")
        found.append(AnalystVocabulary(language, frozen, numbers, prefix))
    return found


def vocabulary_of(words: Sequence[Word]) -> AnalystVocabulary:
    """The one that knows the most of them, since "tag" is a day in German."""

    def known(vocabulary: AnalystVocabulary) -> int:
        places = {n for start, end, _ in vocabulary.phrases(words) for n in range(start, end)}
        forms = (form for forms in table(vocabulary.language)["periods"].values() for form in forms)
        of_time = set(unaccented(" ".join(forms)).split())
        return len(places | {n for n, word in enumerate(words) if word.text in of_time})

    return max(vocabularies(), key=known)
