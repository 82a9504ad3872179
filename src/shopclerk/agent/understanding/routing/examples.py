"""The messages that the router learns from: Shopclerk's own, and any that a shop adds."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from shopclerk.agent.understanding.routing.normalise import normalize
from shopclerk.data import by_language
from shopclerk.models.errors import BadSetting
from shopclerk.models.intent import Topic
from shopclerk.rag.language import SLOT, UNDETERMINED, LanguageDetector

MAX_SHOP_EXAMPLES = 2000
"""Training takes memory by the square of the number of examples."""

FILLINGS = 3
"""How many examples are made of a phrasing with a slot, such as "cancel the {item}"."""

TOPICS = tuple(topic for topic in Topic if topic is not Topic.UNCLEAR)


@dataclass(frozen=True)
class RoutingExample:
    text: str
    """Normalized."""
    topic: Topic
    language: str | None
    upset: bool
    packaged: bool


def load_examples(shop_file: Path | None, detector: LanguageDetector) -> list[RoutingExample]:
    """Shopclerk's examples, and then the shop's."""
    return [*_packaged_examples(), *(_shop_examples(shop_file, detector) if shop_file else [])]


def load_joiners() -> dict[str, list[str]]:
    """By language, the words that may join two requests."""
    return {language: table.get("joiners", []) for language, table in _packaged_tables().items()}


def shoppers_phrasings(language: str) -> list[str]:
    """Those that are in scope, with no goods filled into their slots."""
    entries = _packaged_entries(_packaged_tables().get(language, {}))
    return [phrasing for phrasing, topic, _ in entries if topic is not Topic.OUT_OF_SCOPE]


def _packaged_entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Topic, bool]]:
    return _entries({key: each for key, each in table.items() if key not in ("joiners", "slots")})


def _packaged_tables() -> dict[str, dict[str, Any]]:
    return {key: table for key, table in by_language("intents").items() if key != UNDETERMINED}


@cache
def _packaged_examples() -> tuple[RoutingExample, ...]:
    examples: list[RoutingExample] = []
    for language, table in _packaged_tables().items():
        slots = {name: cycle(words) for name, words in table.get("slots", {}).items()}
        examples += (
            RoutingExample(normalize(text), topic, language, upset, packaged=True)
            for phrasing, topic, upset in _packaged_entries(table)
            for text in _fill(phrasing, slots)
        )
    return tuple(examples)


def _fill(phrasing: str, slots: Mapping[str, Iterator[str]]) -> list[str]:
    """The words are dealt in turn, so that each lands in several topics and points to none."""
    copies = FILLINGS if SLOT.search(phrasing) else 1
    return [SLOT.sub(lambda slot: next(slots[slot[1]]), phrasing) for _ in range(copies)]


def _shop_examples(file: Path, detector: LanguageDetector) -> list[RoutingExample]:
    try:
        entries = list(_entries(tomllib.loads(file.read_text("utf-8-sig"))))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise BadSetting(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadSetting(f"{file} must be saved as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise BadSetting(f"{file} is not valid TOML: {error}.") from error
    except ValueError as error:
        raise BadSetting(f"{file}: {error}") from error
    if len(entries) > MAX_SHOP_EXAMPLES:
        raise BadSetting(f"{file} has {len(entries)} examples; the most is {MAX_SHOP_EXAMPLES}.")
    return [
        RoutingExample(normalize(text), topic, detector.detect(text), upset, packaged=False)
        for text, topic, upset in entries
    ]


def _entries(table: Mapping[str, Any], upset: bool = False) -> Iterator[tuple[str, Topic, bool]]:
    for name, texts in table.items():
        if name == "upset" and isinstance(texts, dict):
            yield from _entries(texts, upset=True)
            continue
        topic = _topic(name)
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise ValueError(f'{name} must be a list of messages, as in {name} = ["…", "…"].')
        if not all(text.strip() for text in texts):
            raise ValueError(f"{name} has an empty example.")
        yield from ((text, topic, upset) for text in texts)


def _topic(name: str) -> Topic:
    known = {topic.value: topic for topic in TOPICS}
    if name in known:
        return known[name]
    if close := get_close_matches(name, known, n=1):
        raise ValueError(f"{name!r} is not a topic. Did you mean {close[0]!r}?")
    raise ValueError(f"{name!r} is not a topic. The topics are {', '.join(known)}.")
