"""What one language's file in `data/facts` holds. `en.toml` explains each entry."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from shopclerk.models.profiles import FactKey
from shopclerk.settings import DATA
from shopclerk.text.patterns import Cues, Phrases

SAME_IN_EVERY_LANGUAGE = (FactKey.CARRIER, FactKey.LANGUAGE)

Spellings = Mapping[str, list[str]]


@dataclass(frozen=True)
class Vocabulary:
    """The listed values of one key."""

    anything: Phrases
    spellings: Mapping[str, Phrases]

    @classmethod
    def of(cls, values: Spellings, words: Spellings) -> "Vocabulary":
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
class Topic:
    key: FactKey
    vocabulary: Vocabulary
    states: Cues
    asks: Cues
    withdraws: Cues
    unless: Cues


@dataclass(frozen=True)
class Grammar:
    words: Mapping[str, Phrases]
    numerals: Mapping[str, str]
    topics: tuple[Topic, ...]

    def says(self, kind: str, folded: str) -> bool:
        return self.words[kind].found_in(folded)


@cache
def grammars() -> tuple[Grammar, ...]:
    files = sorted((DATA / "facts").glob("*.toml"))
    tables = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    shared = {key: _pooled(key, tables) for key in SAME_IN_EVERY_LANGUAGE}
    return tuple(_grammar(table, shared) for table in tables)


def _pooled(key: FactKey, tables: list[dict[str, Any]]) -> Vocabulary:
    values = defaultdict[str, list[str]](list)
    for table in tables:
        for value, spellings in table["facts"][key]["values"].items():
            values[value] += spellings
    return Vocabulary.of(values, {})


def _grammar(table: dict[str, Any], shared: Mapping[FactKey, Vocabulary]) -> Grammar:
    words = table["words"]
    topics = (
        Topic(
            key,
            shared.get(key) or Vocabulary.of(entry.get("values", {}), words),
            states=Cues(entry.get("states", ()), words),
            asks=Cues(entry.get("asks", ()), words),
            withdraws=Cues(entry.get("withdraws", ()), words),
            unless=Cues(entry.get("unless", ()), words),
        )
        for key in FactKey
        if (entry := table["facts"].get(key))
    )
    phrases = {kind: Phrases(patterns, words) for kind, patterns in words.items()}
    return Grammar(phrases, table.get("numerals", {}), tuple(topics))
