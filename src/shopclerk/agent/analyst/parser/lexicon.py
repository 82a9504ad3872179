"""A data set's own words: the names of its columns, and the labels and tags in them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from babel import Locale

from shopclerk.agent.analyst.parser.periods import Period
from shopclerk.agent.analyst.parser.vocabulary import Word, composed, cut, vocabularies
from shopclerk.analytics import column_roles
from shopclerk.data import in_any_language
from shopclerk.models.datasets import ALL_TAGS, KIND, LIVE, Column, ColumnKind, Dataset

MAX_LABELS_MATCHED_IN_PART = 80
# In `live`, a customer is only a running number, and an answer is whatever followed the message.
UNNAMED_IN_LIVE = ("customer", "answer")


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
    """Of the least alike pair of words, as `Word.likeness` gives it."""
    is_opposite: bool = False
    """As "unresolved" is of `resolved`."""


class Lexicon:
    def __init__(self, dataset: Dataset, recorded: Mapping[str, Period]) -> None:
        self.dataset = dataset
        self.recorded = recorded
        """The days that each column of dates covers."""
        self.entries = [entry for entry in self._all_entries() if entry.words]
        self._joiners = {*in_any_language("analyst", "cues", "and")}
        self._joiners |= {*in_any_language("analyst", "cues", "or")}
        self._by_form: dict[object, list[LexiconEntry]] = defaultdict(list)
        for entry in self.entries:
            for form in {form for word in entry.words for form in (*word.stems, *word.senses)}:
                self._by_form[form].append(entry)

    def matches(self, words: Sequence[Word], skippable: Sequence[bool]) -> list[LexiconMatch]:
        """The entries that hold all these words in any order, but for skippable ones inside."""
        first = words[0]
        near = {id(e): e for f in (*first.stems, *first.senses) for e in self._by_form.get(f, ())}
        found = (self._match(entry, words, skippable) for entry in near.values())
        return [match for match in found if match and (match.is_whole or _has_parts(match.entry))]

    def column_of(self, concept: str) -> str | None:
        """The column that holds something usual, such as the `rating` or the `customer`."""
        roles = self.dataset.roles.model_dump() | {"tags": ALL_TAGS}
        # An export that has only a column such as Type has its categories there.
        roles["category"] = roles["category"] or roles["intent"]
        names = [column.name for column in self.dataset.columns]
        name = roles[concept] if concept in roles else next(column_roles.named(concept, names), "")
        return name if name in names else None

    def _all_entries(self) -> Iterator[LexiconEntry]:
        dataset, is_live = self.dataset, self.dataset.name == LIVE
        has_tags = dataset.column(ALL_TAGS) is not None
        columns = {
            column.name: column
            for column in dataset.columns
            if not (has_tags and column.name != ALL_TAGS and _is_source_of_tags(column.name))
            if not (is_live and column.name in UNNAMED_IN_LIVE)
        }
        for name, column in columns.items():
            for words in _cuts("tags" if name == ALL_TAGS else name):
                yield LexiconEntry(column, None, words)
            for value in () if is_live and name == KIND else column.counts:
                for spelling in (value, *_names_of_code(column, value)):
                    yield from (LexiconEntry(column, value, words) for words in _cuts(spelling))
        for concept, usual in column_roles.known_names().items():
            if found := columns.get(self.column_of(concept) or ""):
                # A column of messages may be headed "complaint", but no question means it so.
                names = [
                    " ".join(words) for words in (usual[:1] if concept == "message" else usual)
                ]
                for name in (*names, *in_any_language("analyst", "participles", concept)):
                    is_own = name == concept and found.name == getattr(dataset.roles, name, None)
                    yield LexiconEntry(found, None, tuple(cut(name)), is_alias=not is_own)

    def _match(
        self, entry: LexiconEntry, words: Sequence[Word], skippable: Sequence[bool]
    ) -> LexiconMatch | None:
        left, likeness = list(entry.words), 3
        for place, word in enumerate(words):
            twin = max(left, key=word.likeness, default=None)
            if twin and word.likeness(twin):
                left.remove(twin)
                likeness = min(likeness, word.likeness(twin))
            elif not skippable[place] or place in (0, len(words) - 1):
                return None
        return LexiconMatch(entry, all(word.text in self._joiners for word in left), likeness)


def _cuts(name: str) -> list[tuple[Word, ...]]:
    """`PayPal` is one word, and `openedAt` two."""
    spellings = (composed(name), column_roles.CAMEL_HUMP.sub(" ", composed(name)))
    return [tuple(cut(spelling)) for spelling in dict.fromkeys(spellings)]


def _has_parts(entry: LexiconEntry) -> bool:
    """Among hundreds of tags or names, any word is a part of some."""
    column = entry.column
    if entry.value is None:
        return not entry.is_alias
    return column.kind is ColumnKind.LABEL and len(column.counts) <= MAX_LABELS_MATCHED_IN_PART


def _is_source_of_tags(name: str) -> bool:
    return column_roles.words(name)[:1] == ("tag",) or name in column_roles.named("tags", [name])


def _names_of_code(column: Column, code: str) -> set[str]:
    """So that "German" finds `de`, and "France" finds `FR`."""
    locales = [Locale(vocabulary.language) for vocabulary in vocabularies()]
    if len(code) <= 5 and column.name in column_roles.named("language", [column.name]):
        return {locale.languages.get(code[:2].lower(), code) for locale in locales}
    if len(code) == 2 and column.name in column_roles.named("country", [column.name]):
        return {locale.territories.get(code.upper(), code) for locale in locales}
    return set()
