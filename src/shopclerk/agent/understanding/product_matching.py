"""Finds the things that a message names: "the headphones", "Kopfhörer", "the jacket", "in blue"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher, get_close_matches
from enum import IntEnum
from functools import lru_cache

import numpy as np

from shopclerk.agent.understanding.clauses import MAX_CHARACTERS, Wish
from shopclerk.agent.understanding.goods import Noun, kinds_of, nouns_in
from shopclerk.agent.understanding.message import WORD, ParsedMessage, any_of
from shopclerk.rag.embedding import Embedder, Vectors
from shopclerk.text.characters import HAS_HAN, unaccented
from shopclerk.text.translator import catalogue

NEARLY_THE_SAME_SPELLING = 0.84
COGNATE = 0.8
SAME_MEANING = 0.8
NONSENSE = ("zorbu", "kalinta", "mesho")
MIN_LEAD_OVER_NONSENSE = 0.15
"""Words that the embedder does not know resemble each other, and these as much."""
MAX_WORDS_EMBEDDED = 12
MAX_NAMES_EMBEDDED = 100
OPENING = re.compile(r"(?:[^.,;:!(。，]|[.,](?=\d))*")


class Fit(IntEnum):
    """How a word points to a product. Where it points to several, the closest fit wins."""

    KIND = 1
    """"Hat" for a beanie, or a word by which the description says what it is."""
    THING = 2
    """Another word for it, in any language."""
    NAME = 3


@dataclass(frozen=True)
class Mention:
    """A place in a message's folded text that names goods."""

    start: int
    end: int
    words: str
    names: tuple[str, ...]
    """Several when they fit equally, and none for a thing that is not among the goods."""
    is_plural: bool = False


@dataclass
class _Word:
    start: int
    end: int
    text: str
    noun: Noun | None = None
    fits: dict[str, Fit] = field(default_factory=dict)
    heads: set[str] = field(default_factory=set)
    """The names for which it is the thing itself, as "socks" and not "wool" is."""


@dataclass(frozen=True)
class _Product:
    parts: tuple[str, ...]
    head: frozenset[str]
    things: frozenset[str]
    other_things: frozenset[str]
    described: frozenset[str]
    described_word: str


class ProductMatcher:
    """Matches the words of a message with products, by name, by dictionary and by meaning."""

    def __init__(self, embedder: Embedder) -> None:
        self._vector = lru_cache(maxsize=4096)(lambda word: embedder.embed([word])[0])

    def find(self, text: ParsedMessage, goods: Mapping[str, str]) -> list[Mention]:
        """`goods` has each name with its description, if there is one."""
        words = _words_of(text)
        for name, description in goods.items():
            product = _product(name, description)
            for word in words:
                _match(word, name, product)
        unknown = [
            word for word in words if not (word.fits or word.noun) and _is_a_noun(text, word)
        ]
        if text.language != "en" or not any(word.fits for word in words):
            for said, name in self._by_meaning([word.text for word in unknown], list(goods)):
                for each in (each for each in unknown if each.text == said):
                    each.fits[name] = Fit.KIND
                    each.heads.add(name)
        return [mention for phrase in _phrases(text, words) for mention in _named(text, phrase)]

    def mentions(self, text: ParsedMessage, names: Iterable[str]) -> list[list[str]]:
        """One list for each thing that is named. It holds several names when they fit equally."""
        found = (mention.names for mention in self.find(text, dict.fromkeys(names, "")))
        return [list(group) for group in dict.fromkeys(found) if group]

    def options(self, text: ParsedMessage, values: Iterable[str]) -> set[str]:
        """The option values, such as `blue` or `XL`, that the message asks for."""
        values = list(dict.fromkeys(values))
        rest, found = re.sub(r"'\w\b|\b\w'", " ", text.folded), set()  # The s of "it's" is no size.
        spellings = {s: value for value in values for s in _spellings(value, text.language)}
        for spelling in sorted(spellings, key=len, reverse=True):
            rest, count = re.subn(any_of([spelling]), " ", rest)
            if count:
                found.add(spellings[spelling])
        if text.language != "en":
            known = catalogue(text.language)["options"]
            wordy = [v for v in values if len(v) > 2 and v[0].isalpha() and v.lower() not in known]
            words = text.but(rest).content_words
            found.update(name for _, name in self._by_meaning(words, wordy))
            found.update(v for v in wordy if get_close_matches(v.lower(), words, cutoff=COGNATE))
        return found

    def _by_meaning(self, words: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
        spans = [(word, span) for word in words for span in _spans(word)][:MAX_WORDS_EMBEDDED]
        if not spans or not 0 < len(names) <= MAX_NAMES_EMBEDDED:
            return []
        said = self._vectors(span for _, span in spans)
        # A name's last word is usually the thing itself, which is all that customers say.
        whole = self._vectors(name.casefold() for name in names)
        heads = self._vectors(_last_word(name.casefold()) for name in names)
        likeness = np.maximum(said @ whole.T, said @ heads.T)
        floors = (said @ self._vectors(NONSENSE).T).max(axis=1) + MIN_LEAD_OVER_NONSENSE
        return [
            (word, name)
            for (word, _), row, floor in zip(spans, likeness, floors, strict=True)
            for name, score in zip(names, row, strict=True)
            if score >= max(SAME_MEANING, floor, row.max() - 0.01)
        ]

    def _vectors(self, texts: Iterable[str]) -> Vectors:
        return np.array([self._vector(text) for text in texts])


def _is_a_noun(text: ParsedMessage, word: _Word) -> bool:
    """As far as its place shows, which in Chinese it does not."""
    if not text.but(word.text).without_options().content_words:
        return False
    return (
        not word.start or text.ends_with("definite", word.start) or bool(HAS_HAN.match(word.text))
    )


def _words_of(text: ParsedMessage) -> list[_Word]:
    """Those that could name goods. A name from the dictionary counts as one word."""
    folded = text.folded[:MAX_CHARACTERS]

    def blank(filler: re.Match[str]) -> str:
        """After an article even "can" is a noun."""
        return filler[0] if text.ends_with("article", filler.start()) else " " * len(filler[0])

    rest = text.pattern("filler").sub(blank, folded)
    words = []
    for noun in nouns_in(folded, text.language, "en"):
        if rest[noun.start : noun.end].strip():
            words.append(_Word(noun.start, noun.end, folded[noun.start : noun.end], noun))
            rest = rest[: noun.start] + " " * (noun.end - noun.start) + rest[noun.end :]
    others = (found for found in WORD.finditer(rest) if not any(map(str.isdigit, found[0])))
    words += (_Word(found.start(), found.end(), found[0].removesuffix("'s")) for found in others)
    return sorted(words, key=lambda word: word.start)


@lru_cache(maxsize=65_536)
def _product(name: str, description: str) -> _Product:
    folded = unaccented(name)
    parts = tuple(dict.fromkeys(WORD.findall(f"{folded.replace('-', '')} {folded}")))
    nouns = list(nouns_in(folded))
    things = nouns[-1].things if nouns else frozenset()
    head = {
        _last_word(folded),
        *(WORD.findall(folded[nouns[-1].start : nouns[-1].end])[-1:] if nouns else ()),
    }
    described, described_word = _described_as(description)
    return _Product(
        parts=tuple(part.removesuffix("'s") for part in parts),
        head=frozenset(head),
        things=things,
        other_things=frozenset(thing for noun in nouns[:-1] for thing in noun.things),
        described=described,
        described_word=described_word,
    )


def _last_word(name: str) -> str:
    """Not counting a model's number."""
    words = [word for word in WORD.findall(name) if not any(map(str.isdigit, word))]
    return words[-1] if words else name


def _described_as(description: str) -> tuple[frozenset[str], str]:
    """The thing and the last word of a description's opening: "A ribbed hat in merino wool"."""
    opening = ParsedMessage("".join(OPENING.findall(description)[:1]), "en")
    words = opening.pattern("end_of_noun").split(opening.folded)[0]
    nouns, is_a_noun = list(nouns_in(words)), opening.pattern("indefinite").match(words)
    last = "".join(WORD.findall(words)[-1:]) if is_a_noun else ""
    return nouns[-1].things if nouns else frozenset(), last


def _match(word: _Word, name: str, product: _Product) -> None:
    things = word.noun.things if word.noun else frozenset()
    precise = product.things | product.described
    own = precise | kinds_of(precise)
    said = _spans(word.text) if HAS_HAN.match(word.text) else WORD.findall(word.text)
    shared = {part for part in product.parts if any(_alike(each, part) for each in said)}
    # A "sleeping bag" has a word of the Tote Bag's name, and is another thing.
    is_another = len(said) > 1 and things and own and not own & (things | kinds_of(things))
    if shared and not is_another:
        word.fits[name] = Fit.NAME if len(said) == 1 or things & product.things else Fit.THING
    elif things & (product.things | product.other_things):
        word.fits[name] = Fit.THING
    elif things & own or kinds_of(things) & precise or _alike(word.text, product.described_word):
        word.fits[name] = Fit.KIND
        word.heads.add(name)
    if name in word.fits and (shared & product.head or things & own or HAS_HAN.match(word.text)):
        word.heads.add(name)


def _phrases(text: ParsedMessage, words: Sequence[_Word]) -> Iterator[list[_Word]]:
    """Runs of neighbouring words, such as "wool hat", that have to be read together."""
    phrase: list[_Word] = []
    for word in words:
        if phrase and text.folded[phrase[-1].end : word.start] not in ("", " ", "-"):
            yield phrase
            phrase = []
        phrase.append(word)
    yield phrase


def _named(text: ParsedMessage, phrase: Sequence[_Word]) -> list[Mention]:
    places = defaultdict[str, set[int]](set)
    for place, word in enumerate(phrase):
        for name in word.fits:
            places[name].add(place)

    def is_named(name: str, own: set[int]) -> bool:
        # "Desk lamp" names the Desk Lamp, and not the Standing Desk too.
        if any(own < others for others in places.values()):
            return False
        first = phrase[min(own)]
        is_a_verb = len(own) == 1 and text.but(first.text).has(*Wish)
        if is_a_verb and not text.ends_with("definite", first.start):
            return False
        if any(name in phrase[place].heads for place in own):
            return True
        # A lesser word of a name counts in "the fleece", and not in "a hiking trip".
        following = phrase[max(own) + 1 : max(own) + 2]
        is_a_stock_word = len(own) == 1 and text.but(phrase[max(own)].text).has("not_goods")
        if is_a_stock_word or any(word.noun or word.heads for word in following):
            return False
        return not following or text.ends_with("definite", first.start)

    groups = defaultdict[frozenset[int], dict[str, int]](dict)
    for name, own in places.items():
        if is_named(name, own):
            fit = sum(phrase[p].fits[name] + len(Fit) * (name in phrase[p].heads) for p in own)
            groups[frozenset(own)][name] = fit
    mentions = [
        _mention(text, phrase[min(own)], phrase[max(own)], _best(fits))
        for own, fits in groups.items()
    ]
    last_noun = next((word for word in reversed(phrase) if word.noun), None)
    if last_noun and not mentions:
        return [replace(_mention(text, last_noun, last_noun, ()), is_plural=False)]
    return sorted(mentions, key=lambda mention: mention.start)


def _best(fits: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(name for name, fit in fits.items() if fit == max(fits.values()))


def _mention(text: ParsedMessage, first: _Word, last: _Word, names: tuple[str, ...]) -> Mention:
    """Socks are plural by nature, so that the word says nothing of how many are meant."""
    is_plural = last.noun.is_plural if last.noun else last.text.endswith("s")
    is_plural &= not any(name.casefold().endswith("s") for name in names)
    return Mention(first.start, last.end, text.folded[first.start : last.end], names, is_plural)


def _spans(word: str) -> list[str]:
    """A run of Chinese holds several words, most of them two characters long."""
    if not HAS_HAN.match(word):
        return [word] if len(word) > 2 else []
    return list(dict.fromkeys([word, *(word[at : at + 2] for at in range(len(word) - 1))]))


def _alike(word: str, part: str) -> bool:
    if HAS_HAN.match(word):
        return len(word) > 1 and word in part
    if len(word) < 3 or word[0] != part[:1]:
        return False
    if word.removesuffix("s") == part.removesuffix("s"):
        return True
    return len(part) > 4 and SequenceMatcher(None, word, part).ratio() >= NEARLY_THE_SAME_SPELLING


def _spellings(value: str, language: str) -> list[str]:
    folded = unaccented(value)
    tables = (catalogue(each)["options"] for each in (language, "en"))
    return [folded, *(unaccented(word) for table in tables for word in table.get(folded, ()))]
