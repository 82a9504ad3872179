"""What sheets call their columns and statuses, from the files in `data/sheets`."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from shopclerk.data import by_language, read_toml

PATTERN_RANK = 1000
TICKS = "✓✔☑✅√"
CROSSES = "✗✘✕✖❌☐×"

Qualifier = Literal["plain", "with_tax", "without_tax", "planned", "whole_order"]

_SPELT_OUT = str.maketrans({"#": "no", "°": "o", "%": "percent"})
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@lru_cache(maxsize=16_384)
def lookup_key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold().translate(_SPELT_OUT))
    return "".join(filter(str.isalnum, letters))


@dataclass(frozen=True)
class HeadingMeaning:
    """The field that a known heading stands for."""

    field: str
    rank: int
    language: str


class SheetVocabulary:
    """The known headings, statuses and other words of all languages."""

    def __init__(self) -> None:
        self.languages = {"en": read_toml("sheets/en")} | by_language("sheets")
        self.platforms = read_toml("platforms")
        self.columns: dict[str, list[HeadingMeaning]] = defaultdict(list)
        for language, words in self.languages.items():
            for field, names in words["columns"].items():
                for rank, name in enumerate(names):
                    for spelling in _spellings(name):
                        self.columns[spelling].append(HeadingMeaning(field, rank, language))
        self.fields = list(dict.fromkeys(f for w in self.languages.values() for f in w["columns"]))
        self.patterns = [
            (re.compile(pattern), HeadingMeaning(field, PATTERN_RANK, language))
            for language, words in self.languages.items()
            for field, pattern in words["patterns"].items()
        ]
        qualifiers = [words["qualifiers"] for words in self.languages.values()]
        self.qualifiers: dict[Qualifier, re.Pattern[str]] = {
            kind: re.compile("|".join(each[kind] for each in qualifiers)) for kind in qualifiers[0]
        }
        self.statuses = self._meanings("statuses")
        self.payment_statuses = self._meanings("payment_statuses")
        self._answers = dict.fromkeys([*self._words("yes"), *TICKS], True)
        self._answers |= dict.fromkeys([*self._words("no"), *CROSSES], False)
        self.blank = self._words("blank") | {""}
        self.sums = self._words("sums")
        self.date_fillers = self._words("date_fillers")
        self.months: dict[str, int] = {
            lookup_key(name): number
            for words in self.languages.values()
            for name, number in words["months"].items()
        }
        self.before_currency = self._words("before_currency") | {""}
        self.free = self._words("free")
        self.cash_on_delivery = self._words("cash_on_delivery")

    def answer(self, written: str) -> bool | None:
        """Whether it says yes or no, in a word or with a mark."""
        return self._answers.get(lookup_key(written) or written[:1])

    def _words(self, kind: str) -> set[str]:
        return {lookup_key(word) for words in self.languages.values() for word in words[kind]}

    def _meanings(self, section: str) -> dict[str, str]:
        return {
            spelling: meaning
            for words in self.languages.values()
            for meaning, names in words[section].items()
            for name in names
            for spelling in _spellings(name)
        }


@cache
def vocabulary() -> SheetVocabulary:
    return SheetVocabulary()


def _spellings(name: str) -> set[str]:
    return {lookup_key(name), lookup_key(name.translate(_WITHOUT_UMLAUTS))}
