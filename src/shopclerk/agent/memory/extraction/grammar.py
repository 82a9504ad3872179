"""What one language's file in `data/facts` holds. `en.toml` explains each entry."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from shopclerk.data import by_language
from shopclerk.models.profiles import FactKey
from shopclerk.text.patterns import Cues, Phrases

SAME_IN_EVERY_LANGUAGE = (FactKey.CARRIER, FactKey.LANGUAGE)

Spellings = Mapping[str, list[str]]


@dataclass(frozen=True)
class FactVocabulary:
    """The listed values of one key."""

    anything: Phrases
    spellings: Mapping[str, Phrases]

    @classmethod
    def of(cls, values: Spellings, words: Spellings) -> "FactVocabulary":
        everything = sorted((p for listed in values.values() for p in listed), key=len)
        return cls(
            Phrases(reversed(everything), words),
            {value: Phrases(listed, words) for value, listed in values.items()},
        )

    def value_of(self, folded: str, start: int) -> str:
        return next(
            value for value, spelt in self.spellings.items() if spelt.regex.match(folded, start)
        )


@dataclass(frozen=True)
class FactTopic:
    key: FactKey
    vocabulary: FactVocabulary
    states: Cues
    asks: Cues
    withdraws: Cues
    unless: Cues


@dataclass(frozen=True)
class FactGrammar:
    words: Mapping[str, Phrases]
    numerals: Mapping[str, str]
    topics: tuple[FactTopic, ...]

    def says(self, kind: str, folded: str) -> bool:
        return self.words[kind].found_in(folded)


@cache
def grammars() -> tuple[FactGrammar, ...]:
    tables = list(by_language("facts").values())
    shared = {key: _pooled(key, tables) for key in SAME_IN_EVERY_LANGUAGE}
    return tuple(_grammar(table, shared) for table in tables)


def _pooled(key: FactKey, tables: list[dict[str, Any]]) -> FactVocabulary:
    values = defaultdict[str, list[str]](list)
    for table in tables:
        for value, spellings in table["facts"][key]["values"].items():
            values[value] += spellings
    return FactVocabulary.of(values, {})


def _grammar(table: dict[str, Any], shared: Mapping[FactKey, FactVocabulary]) -> FactGrammar:
    words = table["words"]
    topics = (
        FactTopic(
            key,
            shared.get(key) or FactVocabulary.of(entry.get("values", {}), words),
            states=Cues(entry.get("states", ()), words),
            asks=Cues(entry.get("asks", ()), words),
            withdraws=Cues(entry.get("withdraws", ()), words),
            unless=Cues(entry.get("unless", ()), words),
        )
        for key in FactKey
        if (entry := table["facts"].get(key))
    )
    phrases = {kind: Phrases(patterns, words) for kind, patterns in words.items()}
    return FactGrammar(phrases, table.get("numerals", {}), tuple(topics))
