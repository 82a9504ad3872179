"""Says what each stretch of a question is: a cue, a column, a value, a number, or unknown.

Every possible reading of every stretch is listed. The longest win, and then the highest ranked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum, auto
from typing import Any

from shopclerk.agent.analyst.parser.lexicon import Lexicon, LexiconMatch
from shopclerk.agent.analyst.parser.periods import Period, periods
from shopclerk.agent.analyst.parser.vocabulary import AnalystVocabulary, Word, cut
from shopclerk.models.datasets import Column, ColumnKind

LONGEST_NAME = 8
QUOTED = re.compile(r"[\"“„«「]\s*([^\"“”«»「」]+?)\s*[\"”“»」]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)")
# Words that give way to a label of the same name, and those that give way to a part of one too.
NOUNS = {"rows", "people", "topics", "deed", "new"}
TOPICS = {"things", "requested", "complained", "staff"}


class Rank(IntEnum):
    """How surely a stretch of a question has a meaning, from least to most."""

    TOPIC = auto()
    ALIAS = auto()
    """Another name for a column, such as "queue" for the category."""
    PART_OF_COLUMN = auto()
    LOOSE_VALUE = auto()
    """A tag, a synonym, or a part of a label."""
    NOUN = auto()
    LABEL = auto()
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
    cues: frozenset[str]
    """What the vocabulary has for these words, even if they are taken for something else."""
    rank: Rank = Rank.TOPIC
    kinds: frozenset[str] = frozenset()
    """Its cues, or else column, value, number, period or quote. An unknown word has none."""
    column: Column | None = None
    matches: tuple[LexiconMatch, ...] = ()
    number: str | None = None
    period: Period | None = None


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

    def _span(self, start: int, end: int, *kinds: str, **meaning: Any) -> Span:
        said = self.text[self.words[start].start : self.words[end - 1].end]
        cues = self.vocabulary.kinds(*self.words[start:end])
        return Span(start, end, said, cues, kinds=frozenset(kinds), **meaning)

    def _quotations(self) -> Iterator[Span]:
        for quote in QUOTED.finditer(self.text):
            inside = [n for n, w in enumerate(self.words) if quote.start() < w.start < quote.end()]
            if inside:
                start, end = inside[0], inside[-1] + 1
                found = self.lexicon.matches(self.words[start:end], [False] * len(inside))
                whole = [match for match in found if match.is_whole and match.likeness > 1]
                span = self._value(start, end, whole, [match.entry.column for match in whole])
                span = span or self._column(start, end, whole) or self._span(start, end)
                yield replace(span, said=quote[1] or quote[2], kinds=span.kinds | {"quote"})

    def _candidates(self) -> Iterator[Span]:
        for start, end, cues in self.vocabulary.phrases(self.words):
            rank = Rank.NOUN if cues & NOUNS else Rank.TOPIC if cues & TOPICS else Rank.CUE
            if "filled" not in cues:
                yield self._span(start, end, *cues, rank=rank)
        for start, end, period in periods(self.words, self.vocabulary.language, self.today):
            number = self.words[start].number if end == start + 1 else None
            kinds = ["period", "number"] if number else ["period"]
            # An agent may be called May.
            is_name = not period.has_year and any(m.entry.value for m in self._matches(start, end))
            rank = Rank.TOPIC if is_name and not self._follows(start, "during") else Rank.PERIOD
            yield self._span(start, end, *kinds, rank=rank, period=period, number=number)
        for place, word in enumerate(self.words):
            if amount := word.number or self.vocabulary.numbers.get(word.text):
                yield self._span(place, place + 1, "number", rank=Rank.NUMBER, number=str(amount))
        names = {
            (start, end): matches
            for start in range(len(self.words))
            for end in range(start + 1, min(start + LONGEST_NAME, len(self.words)) + 1)
            if (matches := self._matches(start, end))
        }
        columns = [span for at, found in names.items() if (span := self._column(*at, found))]
        yield from columns
        for (start, end), matches in names.items():
            beside = [c.column for c in columns if self._touch(c, start, end)]
            if value := self._value(start, end, matches, beside):
                yield value

    def _matches(self, start: int, end: int) -> list[LexiconMatch]:
        words, vocabulary = self.words[start:end], self.vocabulary
        kinds = [vocabulary.kinds(word) - TOPICS - {"filled"} for word in words]
        found = self.lexicon.matches(words, ["light" in each for each in kinds])
        if len(words) == 1 and (opposite := vocabulary.opposite_of(words[0])):
            found += [
                replace(match, is_opposite=True)
                for match in self.lexicon.matches(cut(opposite), [False])
                if match.is_whole
            ]
        # A part of a name has to say something: not "of the", "support", or one Chinese character.
        telling = [w for w, its in zip(words, kinds, strict=True) if not its and not w.number]
        is_loose = any(edge and not edge & NOUNS for edge in (kinds[0], kinds[-1]))
        is_telling = sum(len(word.text) for word in telling) > 1 and not is_loose
        is_telling |= len(words) == 1 and _is_literal(self._span(start, end).said)
        return [m for m in found if is_telling or (m.is_whole and (m.likeness > 1 or telling))]

    def _follows(self, start: int, *cues: str) -> bool:
        phrases = self.vocabulary.phrases(self.words[:start])
        return any(end == start and kinds & set(cues) for _, end, kinds in phrases)

    def _touch(self, column: Span, start: int, end: int) -> bool:
        gap = self.words[column.end : start]
        is_linked = all(self.vocabulary.kinds(word) & {"is", "not"} for word in gap)
        is_named = column.rank >= Rank.COLUMN or "filled" in column.cues
        return is_named and (column.start == end or (column.end <= start and is_linked))

    def _column(self, start: int, end: int, matches: list[LexiconMatch]) -> Span | None:
        named = [match for match in matches if match.entry.value is None]
        if not named:
            return None
        best = max(named, key=lambda m: (_column_rank(m), m.likeness, -len(m.entry.words)))
        span, column = self._span(start, end, "column", matches=(best,)), best.entry.column
        rank = _column_rank(best)
        # "Per customer" asks for a column, but "which tickets" does not, whatever the headings.
        if "rows" in span.cues and not self._follows(start, "by"):
            rank = Rank.ALIAS
        elif best.is_whole and self._follows(start, "by", "which"):
            rank = Rank.POINTED_OUT if span.cues & {"modifier", *NOUNS} else Rank.COLUMN
        return replace(span, rank=rank, column=column)

    def _value(
        self, start: int, end: int, matches: list[LexiconMatch], beside: list[Column | None]
    ) -> Span | None:
        span = self._span(start, end, "value")
        values = tuple(match for match in matches if match.entry.value is not None)
        is_name = not span.cues & {"light", "is", "ask", "rows"}
        pointed_out = tuple(
            m
            for m in values
            if (is_name and m.is_whole and m.likeness > 1 and m.entry.column in beside)
            or (_is_literal(span.said) and f" {span.said} " in f" {m.entry.value} ")
        )
        if pointed_out:
            return replace(span, rank=Rank.POINTED_OUT, matches=pointed_out)
        labels = tuple(m for m in values if m.is_whole and m.entry.column.kind is ColumnKind.LABEL)
        if span.cues - TOPICS:
            exact = 3 if "deed" in span.cues else 2
            values = labels = tuple(match for match in labels if match.likeness >= exact)
        # "Ticket status" is the status of tickets, even where an intent has that name.
        is_ordinary = end > start + 1 and all(map(self._is_ordinary, self.words[start:end]))
        if not values or is_ordinary or (len(span.said) < 3 and span.said.isascii()):
            return None
        return replace(span, rank=Rank.LABEL if labels else Rank.LOOSE_VALUE, matches=values)

    def _is_ordinary(self, word: Word) -> bool:
        found = self.lexicon.matches([word], [False])
        is_column = any(m.entry.value is None and _column_rank(m) is Rank.COLUMN for m in found)
        return is_column or bool(self.vocabulary.kinds(word) & {"ticket", "conversation", "light"})


def _is_literal(said: str) -> bool:
    return "_" in said or (len(said) > 1 and said.isupper())


def _column_rank(match: LexiconMatch) -> Rank:
    if match.entry.is_alias or match.likeness == 1:
        return Rank.ALIAS
    is_plain = match.is_whole and match.entry.column.kind is not ColumnKind.TEXT
    return Rank.COLUMN if is_plain else Rank.PART_OF_COLUMN
