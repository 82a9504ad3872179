"""A data set's own words: the names of its columns, and the labels and tags in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from babel import Locale

from shopclerk.agent.analyst.parser.vocabulary import Word, composed, cut, vocabularies
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import ALL_TAGS, Column, ColumnKind, Dataset
from shopclerk.rag.embedding import Embedder, Vectors

MAX_LABELS_MATCHED_IN_PART = 80
MAX_EMBEDDED = 300
SHORTEST_MISSPELLING = 5
ALIKE_IN_SPELLING = 0.84
ALIKE_IN_MEANING = 0.85
LEAD_IN_MEANING = 0.1
JOINERS = ("and", "or", "&", ",", "und", "et")


@dataclass(frozen=True)
class LexiconEntry:
    column: Column
    value: str | None
    """None for the column itself."""
    words: tuple[Word, ...]
    is_alias: bool = False
    """A usual name for such a column, and not its own."""


@dataclass(frozen=True)
class LexiconMatch:
    entry: LexiconEntry
    is_whole: bool
    likeness: int
    """Of the least alike pair of words, as `Word.likeness` gives it. 0 for a guess."""


class Lexicon:
    def __init__(self, dataset: Dataset, embedder: Embedder) -> None:
        self.dataset = dataset
        self._embedder = embedder
        self._entries = [entry for entry in self._all_entries() if entry.words]
        self._by_form: dict[object, list[LexiconEntry]] = defaultdict(list)
        for entry in self._entries:
            for form in {form for word in entry.words for form in (*word.stems, *word.senses)}:
                self._by_form[form].append(entry)

    def matches(self, words: Sequence[Word], skippable: Sequence[bool]) -> list[LexiconMatch]:
        """The entries that hold all these words in any order, but for skippable ones inside."""
        first = words[0]
        near = {id(e): e for f in (*first.stems, *first.senses) for e in self._by_form.get(f, ())}
        found = (_match(entry, words, skippable) for entry in near.values())
        return [match for match in found if match and (match.is_whole or _has_parts(match.entry))]

    def guesses(self, word: Word, as_typed: str) -> list[LexiconMatch]:
        """For a word that nothing else explains: a misspelling, a compound, or a translation."""
        if len(word.text) >= SHORTEST_MISSPELLING:
            known = self._spellings
            close = get_close_matches(word.text, known, 1, ALIKE_IN_SPELLING)
            for spelling in close or [each for each in known if _is_compound(word.text, each)][:1]:
                return [
                    LexiconMatch(m.entry, m.is_whole, 0)
                    for m in self.matches(cut(spelling), [False])
                ]
        if len(word.text) < 3 or not self._meanings[0]:
            return []
        entries, vectors = self._meanings
        cosines = vectors @ self._embedder.embed([as_typed])[0]
        best = entries[int(cosines.argmax())]
        # A word that the model does not know is near many things, and so near none in particular.
        others = [c for c, entry in zip(cosines, entries, strict=True) if entry.words != best.words]
        is_clear = cosines.max() >= max(ALIKE_IN_MEANING, max(others, default=0) + LEAD_IN_MEANING)
        return [LexiconMatch(best, True, 0)] if is_clear else []

    def _all_entries(self) -> Iterator[LexiconEntry]:
        dataset = self.dataset
        has_tags = dataset.column(ALL_TAGS) is not None
        columns = [
            column
            for column in dataset.columns
            if not (has_tags and column.name != ALL_TAGS and _is_source_of_tags(column.name))
        ]
        for column in columns:
            yield LexiconEntry(
                column, None, _cut("tags" if column.name == ALL_TAGS else column.name)
            )
            for value in column.counts:
                for name in (value, *_names_of_code(column, value)):
                    yield LexiconEntry(column, value, _cut(name))
        roles, names = dataset.roles.model_dump(), [column.name for column in columns]
        # An export that has only a column such as Type has its categories there.
        roles["category"] = roles["category"] or roles["intent"]
        for concept, usual in column_roles.known_names().items():
            meant = (
                roles[concept]
                if concept in roles
                else next(column_roles.named(concept, names), None)
            )
            if found := dataset.column(ALL_TAGS if concept == "tags" else meant):
                # A column of messages may be headed "complaint", but no question means it so.
                for words in usual[:1] if concept == "message" else usual:
                    is_own = concept in ("category", "intent") and words == (concept,)
                    is_own &= found.name == getattr(dataset.roles, concept, None)
                    yield LexiconEntry(found, None, _cut(" ".join(words)), is_alias=not is_own)

    @cached_property
    def _spellings(self) -> list[str]:
        own = (entry for entry in self._entries if not entry.is_alias)
        words = (word.text for entry in own for word in entry.words)
        return sorted({text for text in words if len(text) >= SHORTEST_MISSPELLING - 1})

    @cached_property
    def _meanings(self) -> tuple[list[LexiconEntry], Vectors]:
        entries = [
            entry
            for entry in self._entries
            if not entry.is_alias and (entry.value is None or _has_parts(entry))
        ][:MAX_EMBEDDED]
        texts = [(entry.value or entry.column.name).replace("_", " ") for entry in entries]
        return entries, self._embedder.embed(texts or [""])


def _cut(name: str) -> tuple[Word, ...]:
    return tuple(cut(column_roles.CAMEL_HUMP.sub(" ", composed(name))))


def _match(
    entry: LexiconEntry, words: Sequence[Word], skippable: Sequence[bool]
) -> LexiconMatch | None:
    left, likeness = list(entry.words), 3
    for place, word in enumerate(words):
        twin = max(left, key=word.likeness, default=None)
        if twin and word.likeness(twin):
            left.remove(twin)
            likeness = min(likeness, word.likeness(twin))
        elif not skippable[place] or place in (0, len(words) - 1):
            return None
    return LexiconMatch(entry, all(word.text in JOINERS for word in left), likeness)


def _has_parts(entry: LexiconEntry) -> bool:
    """Among hundreds of tags or names, any word is a part of some."""
    column = entry.column
    if entry.value is None:
        return not entry.is_alias
    return column.kind is ColumnKind.LABEL and len(column.counts) <= MAX_LABELS_MATCHED_IN_PART


def _is_source_of_tags(name: str) -> bool:
    return column_roles.words(name)[:1] == ("tag",) or name in column_roles.named("tags", [name])


def _is_compound(word: str, part: str) -> bool:
    return len(part) > SHORTEST_MISSPELLING and len(word) > len(part) + 3 and word.startswith(part)


def _names_of_code(column: Column, code: str) -> set[str]:
    """So that "German" finds `de`, and "France" finds `FR`."""
    locales = [Locale(vocabulary.language) for vocabulary in vocabularies()]
    if len(code) <= 5 and column.name in column_roles.named("language", [column.name]):
        return {locale.languages.get(code[:2].lower(), code) for locale in locales}
    if len(code) == 2 and column.name in column_roles.named("country", [column.name]):
        return {locale.territories.get(code.upper(), code) for locale in locales}
    return set()
