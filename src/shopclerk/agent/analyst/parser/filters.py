"""Reads a question's conditions one by one: words to look for, numbers, periods and labels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from shopclerk.agent.analyst.parser.lexicon import LexiconMatch
from shopclerk.agent.analyst.parser.periods import ONE_DAY
from shopclerk.agent.analyst.parser.plan import Condition, Test
from shopclerk.agent.analyst.parser.sentence import Sentence
from shopclerk.agent.analyst.parser.vocabulary import table
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import Column, ColumnKind, RecordKind, kind_with
from shopclerk.text.characters import unaccented

COMPARISONS: dict[str, Test] = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}


@dataclass
class StatedCondition:
    """A condition, with the first and the last place of the words that state it."""

    first: int
    last: int
    condition: Condition


@dataclass
class FilterReader:
    sentence: Sentence
    kind: RecordKind | None

    def mentions(self) -> Iterator[StatedCondition]:
        """Words in quotes or after "mention" are looked for as they are."""
        s, roles = self.sentence, self.sentence.dataset.roles
        for cue in s.find("mention") if roles.message else ():
            named = s[cue - 1].column if cue else None
            column = named.name if named and named.name in (roles.subject, roles.answer) else None
            first, start = cue - bool(named and named.name in roles.prose), cue + 1
            while self._is_text(start):
                last = start
                while self._is_text(last + 1) and s[last].end == s[last + 1].start:
                    last += 1
                text = s[start].said if last == start else s.said(start, last)
                yield self._clause(first, last, column, "contains", text)
                first = start = last + 2 if s.is_a(last + 1, "and", "or") else -1

    def numbers(self) -> Iterator[StatedCondition]:
        s = self.sentence
        for place in s.find("number"):
            first = last = place
            tests: list[tuple[Test, str | None]] = [("=", s[place].number)]
            if s.is_a(place - 1, "between") and s.is_a(place + 2, "number"):
                first, last = place - 1, place + 2
                tests = [(">=", s[place].number), ("<=", s[last].number)]
            for at in (place - 1, place + 1, place + 2) if first == last else ():
                for cue in COMPARISONS:
                    if s.is_free(at, cue) and (at < place or s.is_a(at, "suffix")):
                        first, last = min(place, at), max(place, at)
                        tests = [(COMPARISONS[cue], s[place].number)]
            is_counted = s.is_a(place - 1, "most", "least", "show") or s[place].period
            amount = self._amount(first, last) if first < last or not is_counted else None
            if named := amount or self._id(place):
                name, first, last = named
                for test, value in tests:
                    yield self._clause(first, last, name, test, str(value))

    def periods(self, columns: Mapping[int, str]) -> Iterator[StatedCondition]:
        s = self.sentence
        for place in s.find("period"):
            period, column, first, last = s[place].period, columns[place], place, place
            today, recorded = s.tagger.today, s.lexicon.recorded.get(column)
            assert period
            end = s[place + 2].period if s.is_free(place + 2, "period") else None
            is_between = s.is_a(place - 1, "between") and s.is_a(place + 1, "and")
            is_compared = s.has("compare") and not (s.has("versus") or s.is_a(place - 1, "during"))
            if end and (is_between or s.is_a(place + 1, "to", "until")) and not is_compared:
                first, last = place - s.is_a(place - 1, "between", "since"), place + 2
                period = period.through(end, today, recorded)
            period = period.latest(today, recorded)
            following = min(period.last, date.max - ONE_DAY) + ONE_DAY
            limits: dict[str, tuple[Test, date]] = {
                "since": (">=", period.first),
                "after": (">=", following),
                "before": ("<", period.first),
                "until": ("<", following),
            }
            sides = [(at, cue) for at in (s.before(first), last + 1) for cue in limits]
            for at, cue in sides:
                if s.is_free(at, cue) and s.is_a(at, "suffix") == (at > last):
                    test, day = limits[cue]
                    yield self._clause(min(at, first), max(at, last), column, test, str(day))
                    break
            else:
                if period.first <= period.last:
                    days = str(period.first), str(period.last)
                    yield self._clause(first, last, column, "within", *days)

    def labels(self) -> Iterator[StatedCondition]:
        s = self.sentence
        for place in s.find("value"):
            matches = [m for m in s[place].matches if self._fits_kind(m.entry.column)]
            if not matches:
                s.doubt("other_kind", place)
                continue
            owner = self._owner(place, [match.entry.column for match in matches])
            matches = [m for m in matches if owner is None or m.entry.column == s[owner].column]
            best = max(map(_merit, matches))
            readings = _readings([m for m in matches if _merit(m) == best], s[place].said)
            # "New tickets last week" may be any that came in then.
            if len(readings) > 1 or ("new" in s[place].cues and s.has("period") and owner is None):
                s.doubt("ambiguous", place, readings=readings)
            elif readings[0].test == "has" and owner is None and not self._is_topic(place):
                s.doubt("unknown", place, readings=readings)
            else:
                named = (place, place if owner is None else owner)
                first, last = min(named), max(named)
                is_denied = first < s.before(place) and s.take(s.before(place), "not")
                s.free -= set(named)
                condition = readings[0].but(negated=readings[0].negated != is_denied)
                yield StatedCondition(first - s.take(first - 1, "by"), last, condition)

    def presences(self) -> Iterator[StatedCondition]:
        """As in "rated" and "without a subject", and "escalated" for a column of yes and no."""
        s = self.sentence
        for place, column in s.columns():
            before, after = s.before(place), s.after(place)
            if s.is_a(place - 1, "by", "which") and not s.is_a(after, "empty"):
                continue
            [match] = s[place].matches
            is_filled = "filled" in s[place].cues or match.is_opposite
            is_had = s.is_a(place - 1, "have", "with") or s.is_a(before, "without")
            is_denied = s.is_a(after, "not") and s.is_a(after + 1, "empty")
            first, last, test = place, place, Condition(column=column.name, test="is empty")
            if (yes := affirmative(column)) and match.is_whole:
                test = test.but(test="is", values=yes)
            elif s.is_free(before, "empty"):
                first = before
            elif s.is_free(after + is_denied, "empty"):
                last, test = after + is_denied, test.but(negated=is_denied)
            elif is_filled or (is_had and column.kind is not ColumnKind.NUMBER):
                test = test.but(negated=True)
            else:
                continue
            s.free -= set(range(first, last + 1))
            yield StatedCondition(first, last, test.but(negated=test.negated != match.is_opposite))

    def _clause(
        self, first: int, last: int, column: str | None, test: Test, *values: str
    ) -> StatedCondition:
        self.sentence.free -= set(range(first, last + 1))
        said = self.sentence.said(first, last)
        return StatedCondition(
            first, last, Condition(column=column, test=test, values=values, said=said)
        )

    def _is_text(self, place: int) -> bool:
        s = self.sentence
        is_named = s.is_a(place, "quote", "value", "column", "things", "requested")
        return place in s.free and (is_named or not s[place].kinds)

    def _fits_kind(self, column: Column) -> bool:
        return not self.kind or kind_with(column.name) in (None, self.kind)

    def _is_topic(self, place: int) -> bool:
        """Hundreds of everyday words are tags, so one counts only where a subject would stand."""
        s = self.sentence
        is_led = s.is_a(place - 1, "about", "follow", "and", "or", "versus", "comma")
        is_attribute = s.is_a(place + 1, "rows", "value", "and", "or", "versus")
        return is_led or is_attribute or s.is_a(place, "quote")

    def _owner(self, place: int, columns: list[Column]) -> int | None:
        """Where its column is named, as in "high priority" or "priority is not high"."""
        s, before = self.sentence, self.sentence.before(place)
        before = s.before(before) if s.is_a(before, "not") else before
        for at in (place + 1, before):
            if s.is_free(at, "column") and s[at].column in columns and not s.is_a(at - 1, "by"):
                return at
        return None

    def _amount(self, first: int, last: int) -> tuple[str, int, int] | None:
        """The one column of numbers that the words around name, and how far those reach."""
        s = self.sentence
        inside = [at for at in range(first, last) if s[at].column or not s[at].kinds]
        near = {at: amounts_named(s, at) for at in (s.before(first), *inside, s.after(last))}
        near = {at: names for at, names in near.items() if names}
        if near and len(names := set.intersection(*near.values())) == 1:
            name, last = names.pop(), max(last, *near)
            last = s.after(last) if name in amounts_named(s, s.after(last)) else last
            return (name, min(first, *near), last) if set(inside) <= set(near) else None
        return None

    def _id(self, place: int) -> tuple[str, int, int] | None:
        """The column that "ticket 12" goes by."""
        s = self.sentence
        noun = s[place - 1].said.lower() if place else ""
        ids = (c.name for c in s.dataset.columns if column_roles.numbers_rows(c.name, noun))
        return next(((name, place, place) for name in ids), None)


def amounts_named(sentence: Sentence, place: int) -> set[str]:
    """The columns of numbers that the span names, or whose name holds it, as it may a unit."""
    if place not in sentence.free or sentence.is_a(place, "rows", "people"):
        return set()
    span = sentence[place]
    words = sentence.tagger.words[span.start : span.end]
    entries = (m.entry for m in sentence.lexicon.matches(words, [False] * len(words)))
    columns = [span.column] if span.column else [entry.column for entry in entries]
    return {column.name for column in columns if column.kind is ColumnKind.NUMBER}


def _merit(match: LexiconMatch) -> tuple[bool, bool, int]:
    return match.entry.column.kind is ColumnKind.LABEL, match.is_whole, min(match.likeness, 2)


def _readings(matches: list[LexiconMatch], said: str) -> tuple[Condition, ...]:
    """One for each column that the words fit equally well."""
    found: dict[tuple[str, bool], Condition] = {}
    for match in matches:
        column, negated = match.entry.column, match.is_opposite
        test: Test = "has" if column.kind is ColumnKind.TAGS else "is"
        new = Condition(column=column.name, test=test, negated=negated, said=said)
        old = found.get((column.name, negated), new)
        values = tuple(dict.fromkeys([*old.values, str(match.entry.value)]))
        found[column.name, negated] = old.but(values=values)
    return tuple(found.values())


def affirmative(column: Column) -> tuple[str, ...]:
    words = table("synonyms")
    if not all(unaccented(label) in (*words["yes"], *words["no"]) for label in column.counts):
        return ()
    return tuple(label for label in column.counts if unaccented(label) in words["yes"])
