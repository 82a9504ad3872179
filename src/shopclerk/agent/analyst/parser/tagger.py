"""Says what each stretch of a question is: a cue, a column, a value, a number, or unknown.

Every possible reading of every stretch is listed. The longest win, and then the highest ranked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum, auto

from shopclerk.agent.analyst.parser.lexicon import Lexicon, LexiconMatch
from shopclerk.agent.analyst.parser.periods import Period, periods
from shopclerk.agent.analyst.parser.vocabulary import AnalystVocabulary, Word, cut
from shopclerk.models.datasets import Column, ColumnKind

LONGEST_NAME = 8
QUOTED = re.compile(r"[\"“„«「]\s*([^\"“”«»「」]+?)\s*[\"”“»」]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)")
IDLE = {
    "filler",
    "light",
    "vague",
    "during",
    "this",
    "first",
    "last",
    "rows",
    "self",
    "but",
    "dataset",
    "switch",
}


class Rank(IntEnum):
    """How surely a stretch of a question means a column or a value, from least to most."""

    GUESS = auto()
    ALIAS = auto()
    """Another name for a column, such as "queue" for the category."""
    PART_OF_COLUMN = auto()
    LOOSE_VALUE = auto()
    """A tag, a synonym, or a part of a label."""
    PROSE_COLUMN = auto()
    VAGUE = auto()
    """A word such as "requests", which means any row unless it is a label too."""
    LABEL = auto()
    FILLER = auto()
    NUMBER = auto()
    COLUMN = auto()
    CUE = auto()
    PERIOD = auto()
    POINTED_OUT = auto()
    """By the name of its column beside it, by "per" before it, by capitals or by quotes."""


@dataclass(frozen=True)
class Span:
    """A stretch of a question's words, with what it was found to mean."""

    start: int
    end: int
    said: str
    rank: Rank = Rank.GUESS
    cues: frozenset[str] = frozenset()
    column: Column | None = None
    values: tuple[LexiconMatch, ...] = ()
    number: str | None = None
    period: Period | None = None
    is_quoted: bool = False
    is_guess: bool = False
    """The column has another name than the question gave it."""

    @property
    def is_idle(self) -> bool:
        return bool(self.cues) and self.cues <= IDLE

    @property
    def is_unknown(self) -> bool:
        return not (self.cues or self.column or self.values or self.number or self.period)


@dataclass(frozen=True)
class Tagger:
    text: str
    words: Sequence[Word]
    vocabulary: AnalystVocabulary
    lexicon: Lexicon
    today: date

    def spans(self) -> list[Span]:
        """They cover every word, in order."""
        chosen: list[Span] = []
        free = set(range(len(self.words)))
        by_merit = sorted(self._candidates(), key=lambda s: (s.start - s.end, -s.rank, s.start))
        for span in (*self._quotations(), *by_merit):
            if free >= (covered := set(range(span.start, span.end))):
                chosen.append(span)
                free -= covered
        chosen += (self._span(place, place + 1) for place in free)
        return sorted(chosen, key=lambda span: span.start)

    def guess(self, span: Span) -> list[Span]:
        """For an unknown word. One such as "unassigned" becomes "not" and "assigned"."""
        word, prefix = self.words[span.start], self.vocabulary.negating_prefix
        opposite = cut(word.text.removeprefix(prefix)) if word.text.startswith(prefix) else []
        matches = self.lexicon.matches(opposite, [False]) if prefix and len(opposite) == 1 else []
        negation = [replace(span, cues=frozenset(["not"]))] if matches else []
        matches = matches or self.lexicon.guesses(word, span.said)
        if values := tuple(match for match in matches if match.entry.value is not None):
            return [*negation, replace(span, values=values)]
        column = matches[0].entry.column if matches else None
        return [*negation, replace(span, column=column, is_guess=not negation)]

    def amounts_named(self, span: Span) -> set[str]:
        """The columns of numbers that have one of its words in their name."""
        words = self.words[span.start : span.end]
        entries = (m.entry for word in words for m in self.lexicon.matches([word], [False]))
        return {entry.column.name for entry in entries if entry.column.kind is ColumnKind.NUMBER}

    def _span(self, start: int, end: int, **meaning: object) -> Span:
        said = self.text[self.words[start].start : self.words[end - 1].end]
        return Span(start, end, said, **meaning)  # type: ignore[arg-type]

    def _quotations(self) -> Iterator[Span]:
        for quote in QUOTED.finditer(self.text):
            inside = [n for n, w in enumerate(self.words) if quote.start() < w.start < quote.end()]
            if inside:
                start, end = inside[0], inside[-1] + 1
                whole = [match for match in self._matches(start, end) if match.is_whole]
                yield Span(
                    start,
                    end,
                    quote[1] or quote[2],
                    Rank.POINTED_OUT,
                    values=tuple(match for match in whole if match.entry.value is not None),
                    column=next((m.entry.column for m in whole if m.entry.value is None), None),
                    is_quoted=True,
                )

    def _candidates(self) -> Iterator[Span]:
        cues = list(self.vocabulary.phrases(self.words))
        for start, end, kinds in cues:
            idle = Rank.VAGUE if "vague" in kinds else Rank.FILLER
            yield self._span(start, end, rank=idle if kinds <= IDLE else Rank.CUE, cues=kinds)
        for start, end, period in periods(self.words, self.vocabulary, self.today):
            yield self._span(start, end, rank=Rank.PERIOD, period=period)
        for place, word in enumerate(self.words):
            if forms := self.vocabulary.kinds_by_stem(word):
                idlest = min(forms, key=lambda kinds: len(kinds - IDLE))
                yield self._span(place, place + 1, cues=idlest)
            if number := word.number or self.vocabulary.numbers.get(word.text):
                yield self._span(place, place + 1, rank=Rank.NUMBER, number=str(number))
        names = {
            (start, end): matches
            for start in range(len(self.words))
            for end in range(start + 1, min(start + LONGEST_NAME, len(self.words)) + 1)
            if (matches := self._matches(start, end))
        }
        after_by = {end for _, end, kinds in cues if kinds & {"by", "which"}}
        columns = [
            column
            for (start, end), matches in names.items()
            if (column := self._column(start, end, matches, start in after_by))
        ]
        yield from columns
        for (start, end), matches in names.items():
            beside = [c.column for c in columns if self._touch(c, start, end)]
            if value := self._value(start, end, matches, beside):
                yield value

    def _matches(self, start: int, end: int) -> list[LexiconMatch]:
        words = self.words[start:end]
        kinds = [self.vocabulary.kinds(word) for word in words]
        found = self.lexicon.matches(words, ["light" in each for each in kinds])
        # A part of a name has to say something: not "of the", "support", or one Chinese character.
        telling = [w for w, its in zip(words, kinds, strict=True) if not its and not w.number]
        is_loose = any(edge and "vague" not in edge for edge in (kinds[0], kinds[-1]))
        is_telling = sum(len(word.text) for word in telling) > 1 and not is_loose
        return [
            match
            for match in found
            if is_telling or (match.is_whole and (match.likeness > 1 or telling))
        ]

    def _touch(self, column: Span, start: int, end: int) -> bool:
        gap = self.words[column.end : start]
        is_linked = all("is" in self.vocabulary.kinds(word) for word in gap)
        is_before = column.end <= start and len(gap) <= 1 and is_linked
        return column.rank >= Rank.COLUMN and (column.start == end or is_before)

    def _column(
        self, start: int, end: int, matches: list[LexiconMatch], after_by: bool
    ) -> Span | None:
        named = [match for match in matches if match.entry.value is None]
        if not named:
            return None
        best = max(named, key=lambda m: (_column_rank(m), m.likeness, -len(m.entry.words)))
        rank = _column_rank(best)
        # "Per customer" asks for a column, but "by the customer" and "which tickets" do not.
        is_prose = best.entry.column.name in self.lexicon.dataset.roles.prose
        if (
            after_by
            and not is_prose
            and (best.is_whole or not self.vocabulary.kinds(self.words[start]))
        ):
            rank = Rank.COLUMN
        is_guess = _column_rank(best) is Rank.ALIAS
        return self._span(start, end, rank=rank, column=best.entry.column, is_guess=is_guess)

    def _value(
        self, start: int, end: int, matches: list[LexiconMatch], beside: list[Column | None]
    ) -> Span | None:
        span = self._span(start, end)
        values = [match for match in matches if match.entry.value is not None]
        is_idle = all(self.vocabulary.kinds(word) for word in self.words[start:end])
        is_article = any(self.vocabulary.kinds(w) & {"light", "is"} for w in self.words[start:end])
        pointed_out = [
            match
            for match in values
            if (match.entry.column in beside and not (is_idle and is_article))
            or (len(span.said) > 1 and span.said.isupper() and span.said == match.entry.value)
        ]
        labels = [m for m in values if m.is_whole and m.entry.column.kind is ColumnKind.LABEL]
        if any(match.is_whole and match.likeness > 1 for match in pointed_out):
            return replace(span, rank=Rank.POINTED_OUT, values=tuple(values))
        if is_idle or len(span.said) < 3:
            values = labels if is_idle or not span.said.isascii() else []
            values = [match for match in values if match.likeness > 1 or not is_idle]
        is_label = any(match.likeness > 1 or not is_idle for match in labels)
        rank = Rank.LABEL if is_label else Rank.LOOSE_VALUE
        return replace(span, rank=rank, values=tuple(values)) if values else None


def _column_rank(match: LexiconMatch) -> Rank:
    entry = match.entry
    if entry.is_alias or match.likeness == 1:
        return Rank.ALIAS
    if not match.is_whole:
        return Rank.PART_OF_COLUMN
    return Rank.PROSE_COLUMN if entry.column.kind is ColumnKind.TEXT else Rank.COLUMN
