"""The notation of the files in `data/facts`, and the folded text that it is matched against.

A pattern is a regular expression for whole words that ignores case and accents. Besides:

    {name}   any pattern of that entry under `[words]`
    @        the value that is being judged
    ~        a short gap, spaces included
    a & b    both, anywhere in the clause (only in cues)

An apostrophe may be left out, and `ü` also stands for `ue`. A space stands for a hyphen too, so
neither may be used inside square brackets.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

SLOT = "\ue000"
EDGE = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
REFERENCE = re.compile(r"\{([a-z_]+)\}")
LOOKALIKES = {"’": "'", "‘": "'", "´": "'", "`": "'", "ß": "s", "…": ".", "。": "!", SLOT: " "}
NOTATION = {
    "@": SLOT,
    "~": f"{EDGE}.{{0,40}}?{EDGE}",
    " ": r"(?:[\s-]{1,3})",
    "'": r"(?:['\s]?)",
    "ä": "(?:ae?)",
    "ö": "(?:oe?)",
    "ü": "(?:ue?)",
    "ß": "(?:ss?)",
}


def fold(text: str) -> str:
    """In lower case and without accents, letter for letter, so that offsets hold for both."""
    return "".join(map(_fold_letter, text))


@lru_cache(maxsize=8192)
def _fold_letter(letter: str) -> str:
    return LOOKALIKES.get(letter) or unicodedata.normalize("NFKD", letter)[0].lower()[0]


def either(patterns: Iterable[str]) -> str:
    """A pattern for any one of them. Given none, it matches nothing."""
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def one_of(words: Iterable[str]) -> str:
    """A pattern for any one of the words as it is written, the longest first."""
    return either(map(re.escape, sorted(words, key=len, reverse=True)))


class Phrases:
    """Any one of several patterns. Compiled at first use, as most messages need few of them."""

    def __init__(self, patterns: Iterable[str], words: Mapping[str, list[str]]) -> None:
        self._patterns = list(patterns)
        self._words = words

    @cached_property
    def regex(self) -> re.Pattern[str]:
        source = self._expand(self._patterns).replace(" ~ ", "~")
        # Chinese is one endless word, on which an unbounded `\w*` would take quadratic time.
        source = source.replace(r"\w*", r"\w{0,30}").replace(r"\w+", r"\w{1,30}")
        spelt = "".join(NOTATION.get(c) or (c if c.isascii() else fold(c)) for c in source)
        return re.compile(f"{EDGE}{spelt}{EDGE}")

    def found_in(self, folded: str) -> bool:
        return self.regex.search(folded) is not None

    def _expand(self, patterns: list[str]) -> str:
        return REFERENCE.sub(lambda name: self._expand(self._words[name[1]]), either(patterns))


class Cues:
    """Any one of several patterns, each of which may have parts joined by `&`."""

    def __init__(self, patterns: Iterable[str], words: Mapping[str, list[str]]) -> None:
        self.alternatives = [
            [Phrases([part], words) for part in cue.split(" & ")] for cue in patterns
        ]

    def found_in(self, folded: str) -> bool:
        return any(all(part.found_in(folded) for part in cue) for cue in self.alternatives)
