"""The dictionary of things that shops sell. Single words embed too badly to do without one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from shopclerk.agent.understanding.message import LETTER, words_in_any_language
from shopclerk.data import by_language, read_toml
from shopclerk.text.characters import HAN, HAS_HAN, unaccented

PART = re.compile(rf"[{HAN}]|{LETTER}+")
"""A word, or one Chinese character. A name in the dictionary is a run of these."""
MAX_PARTS = 5
MIN_COMPOUND_END = 4
PLURAL_ENDINGS = words_in_any_language("plural_ending")


@dataclass(frozen=True)
class Noun:
    """A place in a text that names a thing."""

    start: int
    end: int
    things: frozenset[str]
    """The dictionary's keys. A word can have several meanings."""
    is_plural: bool = False


def nouns_in(folded: str, *languages: str) -> Iterator[Noun]:
    """The longest name wins, so that a sleeping bag is no bag."""
    parts, place = list(PART.finditer(folded)), 0
    while place < len(parts):
        for length in range(min(MAX_PARTS, len(parts) - place), 0, -1):
            run = parts[place : place + length]
            things, is_plural = _look_up(" ".join(part[0] for part in run), languages)
            if things:
                yield Noun(run[0].start(), run[-1].end(), things, is_plural)
                break
        place += length


def kinds_of(things: frozenset[str]) -> frozenset[str]:
    """The broader things by which these may be called: a beanie is a hat."""
    broader = read_toml("goods/kinds")
    return frozenset(kind for thing in things for kind in broader.get(thing, ()))


def _look_up(name: str, languages: tuple[str, ...]) -> tuple[frozenset[str], bool]:
    names = _dictionary(languages)
    forms = [name, *(name.removesuffix(ending) for ending in PLURAL_ENDINGS)]
    # A compound such as "Winterjacke" ends in the thing that it is.
    is_one_word = " " not in name and not HAS_HAN.match(name)
    starts = range(3, len(name) - MIN_COMPOUND_END + 1) if is_one_word else ()
    for start in (0, *starts):
        for form in (each for each in forms if not start or len(each[start:]) >= MIN_COMPOUND_END):
            # English writes its compounds apart, and "during" is no ring.
            is_english = start and form[start:] in _dictionary(("en",))
            if not is_english and (things := names.get(form[start:])):
                return things, form != name
    return frozenset(), False


@cache
def _dictionary(languages: tuple[str, ...]) -> dict[str, frozenset[str]]:
    """Of those languages, or of all. A word has the meaning of the first that knows it."""
    tables, names = by_language("goods"), dict[str, frozenset[str]]()
    for language in languages or ("en", *tables):
        meanings = defaultdict(set)
        for thing, words in tables.get(language, {}).items():
            for word in words:
                meanings[" ".join(PART.findall(unaccented(word)))].add(thing)
        names = {word: frozenset(things) for word, things in meanings.items()} | names
    return names
