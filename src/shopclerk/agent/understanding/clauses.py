"""Cuts a message into clauses, and tells of each whether it asks for a change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from itertools import islice
from typing import Literal

from shopclerk.agent.understanding.goods import PART
from shopclerk.agent.understanding.message import ParsedMessage, any_of, words_of
from shopclerk.text.characters import HAS_HAN, plain, strip_accents

MAX_CLAUSES = 40
MAX_CHARACTERS = 1500
NEGATION_REACH = 5
VERB_REACH = 3
MIN_LETTERS_TO_MEND = 6

Link = Literal["sentence", "list", "contrast", "other"]


class Wish(StrEnum):
    """What a verb asks for. Each is a list of words in `data/requests`."""

    CANCEL = "cancel"
    RETURN = "return"
    SWAP = "swap"
    CHANGE = "change"
    REMOVE = "remove"
    UNDO = "undo"
    UNWANTED = "unwanted"


VAGUE = {Wish.UNDO, Wish.UNWANTED}
"""These go along with a cancellation, a return or a swap, and are no request of their own."""


@dataclass(frozen=True)
class Clause:
    """Part of a sentence, with how it is joined to the clause before it."""

    text: ParsedMessage
    start: int
    """In the message's plain text, including the word that joins it on."""
    link: Link
    sentence: int
    is_question: bool
    is_supposed: bool
    """Its sentence says "if" or the like."""

    @cached_property
    def is_under_a_condition(self) -> bool:
        return self.is_supposed or _says("hedge", self.text)

    @cached_property
    def verbs(self) -> dict[Wish, re.Match[str]]:
        """The changes that it speaks of, whether or not it asks for them."""
        mended = without_slips(self.text.without("not_a_wish"))
        found = {wish: self.text.pattern(wish).search(mended) for wish in Wish}
        verbs = {wish: match for wish, match in found.items() if match}
        # In "I don't want to cancel", the first verb only negates the second.
        unwanted = verbs.get(Wish.UNWANTED)
        if unwanted and (
            len(verbs) > 1 or self.text.but(mended[unwanted.end() :]).has("before_a_verb")
        ):
            del verbs[Wish.UNWANTED]
        return verbs

    @cached_property
    def inquires(self) -> bool:
        """Whether it asks for information, which "could you cancel it?" does not."""
        text = self.text
        if polite := text.pattern("not_inquiry").search(text.folded):
            # "How do I get it to return to its settings" does not ask to return anything.
            gaps = (verb.string[polite.end() : verb.start()] for verb in self.verbs.values())
            return text.pattern("verb_follows").match(polite[0]) is not None and any(
                len(gap.split()) > VERB_REACH for gap in gaps
            )
        opener = text.pattern("inquiry").search(text.folded)
        if opener is None:
            return False
        if text.pattern("copula").fullmatch(opener[0]) and self.link == "list":
            return self.is_question
        before = text.but(text.folded[: opener.start()]).without(
            "greeting", "courtesy", "preposition"
        )
        is_anywhere = HAS_HAN.match(opener[0]) or text.has("asks_to_know")
        return bool(is_anywhere) or not before.raw.strip()

    @cached_property
    def refuses(self) -> bool:
        """Whether every change that it speaks of is negated."""
        return bool(self.verbs) and all(map(self._is_negated, self.verbs.items()))

    @cached_property
    def wishes(self) -> frozenset[Wish]:
        """The changes that it plainly asks for."""
        if self.inquires or self.is_under_a_condition:
            return frozenset()
        return frozenset(verb[0] for verb in self.verbs.items() if not self._is_negated(verb))

    @property
    def is_direct(self) -> bool:
        """Whether what it says could be an instruction."""
        return not (self.inquires or self.is_under_a_condition or self.refuses or self.keeps)

    @property
    def keeps(self) -> bool:
        text = self.text.without("unwanted", "not_keeping")
        keep = text.pattern("keep").search(text.folded)
        if keep is None or self.wishes - {Wish.UNWANTED}:
            return False
        return not (self._has_negation(keep) or self.text.has("unwanted"))

    def _is_negated(self, verb: tuple[Wish, re.Match[str]]) -> bool:
        wish, match = verb
        if wish is Wish.UNWANTED:
            return False
        is_replaced = self.text.but(match.string).ends_with("in_place_of", match.start())
        return is_replaced or self._has_negation(match)

    def _has_negation(self, match: re.Match[str]) -> bool:
        text = self.text.but(match.string[: match.end()]).without("not_negation", "exception")
        before = " ".join(PART.findall(text.raw.replace("'", ""))[-NEGATION_REACH - 1 :])
        after = self.text.but(match.string[match.end() :]).without("not_negation", "exception")
        reach = self.text.but(before)
        return reach.has("negation") or after.has("negation_after")


def is_read_in_full(text: ParsedMessage) -> bool:
    """Of a longer message only the start is read, and the rest may take that back."""
    return len(text.raw) <= MAX_CHARACTERS and len(clauses_of(text)) < MAX_CLAUSES


def clauses_of(text: ParsedMessage) -> list[Clause]:
    pieces = list(islice(_pieces(text.but(text.raw[:MAX_CHARACTERS])), MAX_CLAUSES))
    supposed = {sentence for piece, _, _, sentence, _ in pieces if _says("supposing", piece)}
    return [
        Clause(
            piece,
            start,
            link,
            sentence,
            asks or piece.is_question,
            sentence in supposed,
        )
        for piece, start, link, sentence, asks in pieces
    ]


def _says(kind: str, text: ParsedMessage) -> bool:
    return text.without("not_supposing").has(kind)


def _pieces(text: ParsedMessage) -> Iterator[tuple[ParsedMessage, int, Link, int, bool]]:
    message, at, start, sentence = plain(text.raw), 0, 0, 0
    link: Link = "sentence"
    for cut in _cuts(text.language).finditer(f"{message}\n"):
        words = message[at : cut.start()].strip()
        kind: Link = cut.lastgroup  # type: ignore[assignment]
        if kind == "contrast" and _is_only_everything(text.but(words)):
            continue
        if words:
            for place, piece in enumerate(_run_together(text.but(words))):
                yield piece, start, "other" if place else link, sentence, "?" in cut[0]
            start, link = cut.start(), kind
        elif link != "sentence" and kind != "list":
            link = kind
        sentence += kind == "sentence"
        at = cut.end()


def _is_only_everything(text: ParsedMessage) -> bool:
    """A "but" after it starts an exception, and not a clause."""
    says_more = text.without(*Wish, "all").content_words or text.has("purchase", "copula")
    return text.has("all") and not says_more


def _run_together(text: ParsedMessage) -> list[ParsedMessage]:
    """The clauses of "keep one return two" or "return it it is ugly", which nothing sets apart."""
    folded = text.folded
    keep = text.pattern("keep").search(folded)
    verb = text.pattern(Wish.RETURN).search(folded) or text.pattern(Wish.CANCEL).search(folded)
    if verb is None or text.has("supposing"):
        return [text]
    reason = text.pattern("start_of_reason").search(folded, verb.end())
    first, second = sorted([verb, keep or reason or verb], key=re.Match.start)
    are_apart = folded[first.end() : second.start()].strip() and folded[second.end() :]
    cut = second.start()
    return [text.but(folded[:cut]), text.but(folded[cut:])] if are_apart else [text]


@cache
def _cuts(language: str) -> re.Pattern[str]:
    def joiners(kind: str) -> str:
        words = words_of(kind, language, "en")
        return any_of([*words, *map(strip_accents, words)])

    return re.compile(
        rf"(?P<sentence>[!?。;\n]+|(?<!\S)\d\)|\.+(?=\s))|(?P<contrast>{joiners('contrast')})"
        rf"|(?P<list>,(?!\d)|[、&+]|{joiners('and')})|(?P<other>:(?![\d/])|\s[-–—]+\s|—|{joiners('link')})",
        re.IGNORECASE,
    )


def without_slips(text: ParsedMessage) -> str:
    """With "cancle" and "retrn" read as the verbs that they nearly are."""
    slips = _slips(text.language)
    return PART.sub(lambda word: slips.get(word[0], word[0]), text.folded)


@cache
def _slips(language: str) -> dict[str, str]:
    """Each verb with a letter doubled, or an inner one left out or swapped with the next."""
    listed = [word for wish in Wish for word in words_of(wish, language, "en")]
    verbs = [word for word in listed if word.isalpha() and len(word) >= MIN_LETTERS_TO_MEND]
    return {
        slip: verb
        for verb in verbs
        for at in range(1, len(verb) - 1)
        for slip in (
            verb[:at] + verb[at + 1 :],
            verb[: at + 1] + verb[at:],
            verb + verb[-1],
            verb[:at] + verb[at + 1] + verb[at] + verb[at + 2 :],
        )
        if slip not in listed
    }
