"""Reads the small, closed parts of a message: yes and no, numbers, "the last one".

The words come from the `words` table of each message catalogue, and from `data/requests`. What a
message asks for is never decided here.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from shopclerk.data import in_any_language, read_toml
from shopclerk.models.emails import EMAIL, as_meant, find_email
from shopclerk.models.intent import Intent
from shopclerk.models.requests import REQUEST_TYPES, Request
from shopclerk.text.characters import HAN, HAS_HAN, plain, unaccented
from shopclerk.text.patterns import either, one_of
from shopclerk.text.translator import catalogue

LETTER = rf"[^\W_{HAN}]"
WORD = re.compile(rf"[{HAN}]+|{LETTER}+(?:['.]{LETTER}+)*")
NUMBER = re.compile(
    r"(?<![A-Za-z0-9])#?(?=[A-Za-z_/-]{0,20}[0-9])[A-Za-z0-9]+(?:[_/-][A-Za-z0-9]+)*"
)

_CURRENCY = one_of(in_any_language("messages", "words", "after_amount"))
NO_REFERENCE = re.compile(
    r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[./]\d\d?[./]\d{2,4}\b|[$€£¥]\s?\d[\d.,]*"
    rf"|\b\d[\d.,]*\s?(?:[$€£]|{_CURRENCY})|\b\d+[.,]\d\d\b"
    r"|\b\d{3} \d{3} \d{4}\b"
)
"""A date, an amount or a telephone number."""
GAP = r"[^,.;!?。]{0,60}?"
SMALL_NUMBER = re.compile(r"(?<![\w#.,$€-])x?(\d{1,3})x?(?![\d.,]\d|[a-z\d-])", re.ASCII)
MAX_NUMBERS = 8
# The tools refuse anything longer, which would fail the whole turn.
MAX_NUMBER_LENGTH = 128
MAX_CONTENT_WORDS = 60
MAX_PLAIN_ANSWER = 60


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for whole phrases. Chinese has no spaces, so there a phrase matches anywhere."""
    listed = set(filter(None, phrases))
    anywhere = {each for each in listed if HAS_HAN.search(each) or not each[0].isalnum()}
    whole = listed - anywhere
    # The edges stand once, since a class with all of Chinese in it is slow to compile.
    return rf"(?:{one_of(anywhere)}|(?<!{LETTER}){one_of(whole)}(?:(?<=')|(?!'?{LETTER})))"


def echo_words(action_kind: str) -> str:
    """The catalogue's list of what may follow a yes to such a preview, as in "yes, cancel it"."""
    is_change = REQUEST_TYPES[action_kind].facts.intent is Intent.CHANGE_ORDER
    return "echo_change" if is_change else f"echo_{action_kind}"


def words_of(kind: str, *languages: str) -> list[str]:
    tables = (catalogue(each)["words"] | read_toml(f"requests/{each}") for each in languages)
    return [word for table in tables for word in table[kind]]


@cache
def phrases(kind: str, *languages: str) -> re.Pattern[str]:
    """Any of that list's phrases, in which "…" stands for a few words."""
    listed = [
        [unaccented(part).strip() for part in phrase.split("…")]
        for phrase in words_of(kind, *languages)
    ]
    whole = any_of(parts[0] for parts in listed if len(parts) == 1)
    with_gaps = [GAP.join(map(_edged, parts)) for parts in listed if len(parts) > 1]
    return re.compile(either([whole, *with_gaps]))


@cache
def _options_and_counts(language: str) -> re.Pattern[str]:
    tables = [catalogue(each) for each in (language, "en")]
    options = [w for t in tables for name, words in t["options"].items() for w in (name, *words)]
    counts = [word for table in tables for words in table["words"]["counts"] for word in words]
    return re.compile(any_of(map(unaccented, [*options, *counts])))


def _edged(phrase: str) -> str:
    return re.escape(phrase) if HAS_HAN.search(phrase) else rf"\b{re.escape(phrase)}\b"


def words_in_any_language(kind: str) -> list[str]:
    return in_any_language("messages", "words", kind)


@cache
def _any_phrase(*kinds: str) -> re.Pattern[str]:
    return re.compile(any_of(unaccented(p) for kind in kinds for p in words_in_any_language(kind)))


def _squashed(text: str) -> str:
    return "".join(c for c in unaccented(text) if unicodedata.category(c)[0] not in "PZC")


@cache
def _nothing_but(*kinds: str) -> re.Pattern[str]:
    listed = {_squashed(each) for kind in kinds for each in words_in_any_language(kind)}
    return re.compile(f"{one_of(listed)}*")


@dataclass(frozen=True)
class ParsedMessage:
    raw: str
    language: str

    @cached_property
    def folded(self) -> str:
        return unaccented(self.raw)

    def but(self, raw: str) -> "ParsedMessage":
        return ParsedMessage(raw, self.language)

    def pattern(self, kind: str) -> re.Pattern[str]:
        return phrases(kind, self.language, "en")

    def has(self, *kinds: str) -> bool:
        """Whether it has a word from any of those lists."""
        return any(self.pattern(kind).search(self.folded) for kind in kinds)

    def places_of(self, kind: str) -> Iterator[re.Match[str]]:
        return self.pattern(kind).finditer(self.folded)

    def ends_with(self, kind: str, end: int) -> bool:
        """Whether such a word stands just before that place in the folded text."""
        before = self.folded[:end].rstrip()
        return any(word.end() == len(before) for word in self.pattern(kind).finditer(before))

    def says_yes(self, to: Request | None = None) -> bool:
        """Only when the yes is the whole message: "yes please" is one, "yes, but…" is not."""
        echoes = (echo_words(to.kind),) if to else ()
        return self._consists_of("yes", "courtesy", *echoes)

    def only_nods(self) -> bool:
        """An "ok" may mean no more than "I see"."""
        return self._consists_of("nod", "courtesy")

    def says_no(self) -> bool:
        return self._consists_of("no", "courtesy")

    def _consists_of(self, kind: str, *extras: str) -> bool:
        if len(self.raw) > MAX_PLAIN_ANSWER or "?" in self.folded:
            return False
        text = _squashed(self.raw)
        only_extras = _nothing_but(*extras).fullmatch(text)
        return bool(_nothing_but(kind, *extras).fullmatch(text)) and not only_extras

    @property
    def is_question(self) -> bool:
        opener = self.pattern("question").search(self.folded)
        in_place = opener and (opener.start() == 0 or HAS_HAN.match(opener[0]))
        return "?" in self.folded or bool(in_place)

    @cached_property
    def email(self) -> str | None:
        return find_email(self.raw)

    @cached_property
    def own_email(self) -> str | None:
        """The last address that the writer gives as theirs, and does not merely mention.

        Its clause has no words but those for giving one. Unless that clause speaks of the writer,
        the same goes for the clauses before it, and around a bare address for all of them.
        """
        text, own = as_meant(self.raw), None
        mine, any_word = _any_phrase("own_email"), _any_phrase("own_email", "gives_email")
        addresses = iter(EMAIL.findall(text))
        marked = EMAIL.sub(" \0 ", text.replace("\0", "")).replace("\n", ";")
        clauses = [each.raw for each in self.but(marked).clauses()]
        is_plain = [not WORD.search(any_word.sub(" ", each)) for each in clauses]
        for place, clause in enumerate(clauses):
            found = list(islice(addresses, clause.count("\0")))
            around = is_plain[:place] if WORD.search(clause) else is_plain
            is_given = mine.search(clause) or (all(around) and "?" not in text)
            if len(found) == 1 and is_plain[place] and is_given:
                own = find_email(found[0])
        return own

    def without_emails(self) -> "ParsedMessage":
        return self.but(EMAIL.sub(" ", plain(self.raw)))

    @cached_property
    def numbers(self) -> list[str]:
        """Everything that could be an order's or a parcel's number, as it was typed."""
        text = NO_REFERENCE.sub(" ", self.without_emails().raw)
        found = dict.fromkeys(NUMBER.findall(text))
        return [number for number in found if self._could_be_reference(number)][:MAX_NUMBERS]

    def is_marked(self, number: str) -> bool:
        """Whether the customer called it an order number, with `#` or in words."""
        before = self.folded.partition(number.casefold())[0].rstrip(" :.")
        return number.startswith("#") or self.ends_with("order", len(before))

    def _could_be_reference(self, number: str) -> bool:
        if len(number) > MAX_NUMBER_LENGTH:
            return False
        after = self.folded.partition(number.casefold())[2].lstrip()
        if self.pattern("duration").match(after) or re.fullmatch(r"\d+-[A-Za-z]{3,}", number):
            return False
        digits = sum(character.isdigit() for character in number)
        is_year = re.fullmatch(r"20[12]\d", number) and number != self.raw.strip()
        is_code = digits >= 4 or (digits >= 2 and number[0].isalpha() and len(number) >= 4)
        return self.is_marked(number) or (is_code and not is_year)

    @cached_property
    def content_words(self) -> list[str]:
        """What is left without the words that every support message has."""
        rest = self.pattern("filler").sub(" ", self.folded)
        words = (word for word in WORD.findall(rest) if not any(c.isdigit() for c in word))
        return list(dict.fromkeys(words))[:MAX_CONTENT_WORDS]

    @property
    def adds(self) -> bool:
        return self.without("bigger", "smaller").has("also") or bool(
            self.pattern("and").match(self.folded)
        )

    @property
    def corrects(self) -> bool:
        """Whether it is worded as an amendment of what was said before."""
        return self.adds or self.has("correction", "except", "fine_as_is")

    def without(self, *kinds: str) -> "ParsedMessage":
        patterns = "|".join(self.pattern(kind).pattern for kind in kinds)
        return self.but(re.sub(patterns, " ", self.folded))

    def without_options(self) -> "ParsedMessage":
        """Without the usual sizes and colours, and without small numbers."""
        return self.but(_options_and_counts(self.language).sub(" ", self.folded))

    def without_durations(self) -> "ParsedMessage":
        between, unit = one_of(words_in_any_language("measure_word")), self.pattern("duration")
        return self.but(re.sub(rf"\w+\s?{between}?{unit.pattern}", " ", self.folded))

    def clauses(self) -> list["ParsedMessage"]:
        cuts = rf"[,;!?。]|\.\s|{self.pattern('and').pattern}"
        return [self.but(clause) for clause in re.split(cuts, self.folded) if clause.strip()]

    def split_exclusions(self) -> tuple["ParsedMessage", "ParsedMessage"]:
        """What is asked for, and what is ruled out: "except the mug", "the lamp is fine"."""
        after = rf"{self.pattern('except').pattern}([^,.;!?。]*)"
        before = rf"(?:^|(?<=[,.;!?。]))([^,.;!?。]*?){self.pattern('fine_as_is').pattern}"
        pattern = re.compile(f"{after}|{before}")
        ruled_out = " , ".join(map("".join, pattern.findall(self.folded)))
        return self.but(pattern.sub(" ", self.folded)), self.but(ruled_out)

    @property
    def quantity(self) -> int | None:
        return min(self.quantities, default=None)

    @cached_property
    def quantities(self) -> set[int]:
        """The small numbers in it, in digits or in words, that may count units."""
        size, unit = (self.pattern(kind).pattern for kind in ("size", "unit_of_measure"))
        sizes = rf"{size}\.?\s?\d+|\d+\s?{unit}"
        text = re.sub(sizes, " ", self.without("not_a_count").without_durations().folded)
        in_words = {
            value
            for language in (self.language, "en")
            for value, spellings in enumerate(catalogue(language)["words"]["counts"], start=1)
            if re.search(any_of(map(unaccented, spellings)), text)
        }
        return in_words | {int(digits) for digits in SMALL_NUMBER.findall(text)}

    @property
    def place(self) -> int | None:
        """A place in a list, in digits or in words."""
        if digits := SMALL_NUMBER.search(self.folded):
            return int(digits[1])
        for language in (self.language, "en"):
            for value, spellings in enumerate(catalogue(language)["words"]["ordinals"], start=1):
                if re.search(any_of(map(unaccented, spellings)), self.folded):
                    return value
        return None
