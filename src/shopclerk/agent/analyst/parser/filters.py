"""Turns a question's values, numbers and periods into conditions, each with the words around it."""

import calendar
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date

from Stemmer import Stemmer

from shopclerk.agent.analyst.parser.date_columns import DateColumnChooser
from shopclerk.agent.analyst.parser.lexicon import LexiconMatch
from shopclerk.agent.analyst.parser.plan import Condition, Test
from shopclerk.agent.analyst.parser.tagger import Span, Tagger
from shopclerk.agent.analyst.parser.vocabulary import say, table
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import Column, ColumnKind, Dataset
from shopclerk.text.characters import unaccented

COMPARISONS: dict[str, Test] = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
MAX_RIVALS = 3


@dataclass
class Filters:
    """Reads the spans that it can, and leaves the others in `left`."""

    spans: Sequence[Span]
    """Without the idle ones."""
    spotter: Tagger
    dating: DateColumnChooser
    found: list[tuple[int, Condition]] = field(default_factory=list)
    """Each with its place."""
    used: set[int] = field(default_factory=set)
    named: list[Column] = field(default_factory=list)
    """The columns that were named beside a value."""
    rivals: list[str] = field(default_factory=list)
    """What the same words could also have meant."""
    guesses: list[str] = field(default_factory=list)

    @property
    def dataset(self) -> Dataset:
        return self.spotter.lexicon.dataset

    def read(self) -> None:
        for read_one in (self._mention, self._period, self._number, self._value, self._presence):
            for place in range(len(self.spans)):
                if place not in self.used:
                    read_one(place)

    @property
    def left(self) -> list[tuple[int, Span]]:
        return [(place, span) for place, span in enumerate(self.spans) if place not in self.used]

    def conditions(self) -> list[tuple[int, Condition]]:
        """In order. Two values that no row can have at once mean either."""
        merged: list[tuple[int, Condition]] = []
        for place, new in sorted(self.found, key=lambda each: each[0]):
            if self._is_only_a_word_for_rows(place, new):
                continue
            twin = next((n for n, (_, old) in enumerate(merged) if _adds_to(old, new)), None)
            if twin is not None:
                at, old = merged[twin]
                merged[twin] = at, old.but(values=tuple(dict.fromkeys(old.values + new.values)))
            elif merged and self._excludes(merged[-1][1], new):
                merged.append((place, new.but(is_alternative=True)))
            else:
                merged.append((place, new))
        return merged

    def keyword(self, place: int, text: str) -> None:
        self._add(place, Condition(column=None, test="contains", values=(text,)))

    def _has(self, place: int, *cues: str) -> bool:
        is_free = 0 <= place < len(self.spans) and place not in self.used
        return is_free and bool(self.spans[place].cues & set(cues))

    def _column_at(self, place: int) -> Column | None:
        is_free = 0 <= place < len(self.spans) and place not in self.used
        return self.spans[place].column if is_free and not self._has(place - 1, "by") else None

    def _add(self, place: int, condition: Condition, *also: int) -> None:
        """Takes the "not" and the "or" before it too."""
        self.used |= {place, *also}
        before = min((place, *also)) - 1
        while self._has(before, "is", "about", "mention", "have"):
            before -= 1
        if self._has(before, "not", "without"):
            self.used.add(before)
            condition, before = condition.but(negated=not condition.negated), before - 1
        elif self._has(before, "or", "and") and (previous := self._at(before - 1)):
            is_list = (previous.column, previous.test) == (condition.column, condition.test)
            condition = condition.but(negated=previous.negated and is_list)
        if self._has(before, "or") and self._at(before - 1):
            self.used.add(before)
            condition = condition.but(is_alternative=not condition.negated)
        self.found.append((place, condition.but(said=self.spans[place].said)))

    def _at(self, place: int) -> Condition | None:
        earlier = [(at, condition) for at, condition in self.found if at <= place]
        is_read = place in self.used and earlier
        return max(earlier, key=lambda each: each[0])[1] if is_read else None

    def _mention(self, place: int) -> None:
        """Words in quotes or after "mention" are looked for as they are."""
        span = self.spans[place]
        is_listed = self._has(place - 1, "or", "and") and self._at(place - 2)
        is_sought = span.is_quoted and not (span.values or span.column)
        if span.cues or not self.dataset.roles.message or span.period:
            return
        if not (self._has(place - 1, "mention") or is_listed or is_sought):
            return
        end = place + 1
        while not span.is_quoted and end < len(self.spans) and _goes_on(self.spans, end):
            end += 1
        said = " ".join(each.said for each in self.spans[place:end])
        # "Answers that mention…" and "… in the subject" say where to look.
        roles, previous = self.dataset.roles, self._at(place - 2) if is_listed else None
        named = (self._column_at(at) for at in (place - 2, end))
        column = next(
            (c.name for c in named if c and c.name in (roles.subject, roles.answer)), None
        )
        column = previous.column if previous else column
        self._add(
            place, Condition(column=column, test="contains", values=(said,)), *range(place, end)
        )

    def _period(self, place: int) -> None:
        period, column = self.spans[place].period, self.dating.column_for(self.spans[place])
        if period is None or column is None:
            return None
        last = self.spans[place + 2].period if place + 2 < len(self.spans) else None
        if last and self._has(place + 1, "and", "until"):
            self.used |= {place + 1, place + 2}
            period = period.through(last, self.spotter.today)
        elif period.of_any_year and not self._has(place - 1, "since", "after", "before", "until"):
            name = calendar.month_name[period.since.month]
            return self._add(place, Condition(column=column, test="in month", values=(name,)))
        period = period.begun_by(self.spotter.today)
        limits: dict[str, list[tuple[Test, date]]] = {
            "since": [(">=", period.since)],
            "after": [(">=", period.until)],
            "before": [("<", period.since)],
            "until": [("<", period.until)],
        }
        cue = None if last else next((cue for cue in limits if self._has(place - 1, cue)), None)
        self.used |= {place, place - 1} if cue or self._has(place - 1, "since") else {place}
        for test, day in limits[cue] if cue else limits["since"] + limits["until"]:
            self.found.append((place, Condition(column=column, test=test, values=(str(day),))))
        return None

    def _value(self, place: int) -> None:
        span = self.spans[place]
        if not span.values:
            return
        owner, matches = self._owner(place), list(span.values)
        if owner is not None and (column := self.spans[owner].column):
            matches = [match for match in matches if match.entry.column == column]
            self.named.append(column)
        listed_with = self._at(place - 2) if self._has(place - 1, "or", "and", "versus") else None
        ranked = sorted(matches, key=lambda m: self._merit(m, listed_with), reverse=True)
        best = ranked[0]
        column, merit = best.entry.column, self._merit(best, listed_with)
        equals = (m for m in ranked if self._merit(m, listed_with) == merit)
        values = tuple(
            dict.fromkeys(str(m.entry.value) for m in equals if m.entry.column == column)
        )
        test: Test = "has" if column.kind is ColumnKind.TAGS else "is"
        condition = Condition(column=column.name, test=test, values=values)
        self._add(place, condition, *([] if owner is None else [owner]))
        if best.likeness == 0:
            self.guesses.append(say("remark.guessed", said=span.said, meant=condition))
        others = {
            (m.entry.column.name, str(m.entry.value)): m.entry.column.counts[str(m.entry.value)]
            for m in ranked
            if m.entry.column != column and m.likeness > 1
            if m.entry.column.kind is ColumnKind.LABEL or not best.is_whole
        }
        self.rivals += [f"{c} {v} ({n:,})" for (c, v), n in others.items()][:MAX_RIVALS]

    def _owner(self, place: int) -> int | None:
        """Where its column is named, as in "high priority" or "priority is not high"."""
        span, before = self.spans[place], place - 1
        while self._has(before, "is", "not"):
            before -= 1
        neighbours = {
            place + 1: place + 1 < len(self.spans) and self.spans[place + 1].start == span.end,
            before: place > 0 and self.spans[place - 1].end == span.start,
        }
        for at, touches in neighbours.items():
            if touches and any(match.entry.column == self._column_at(at) for match in span.values):
                return at
        return None

    def _merit(self, match: LexiconMatch, listed_with: Condition | None) -> tuple[object, ...]:
        column, roles = match.entry.column, self.dataset.roles
        is_label = column.kind is ColumnKind.LABEL
        return (
            match.is_whole and is_label and match.likeness > 1,
            listed_with is not None and listed_with.column == column.name,
            is_label and match.likeness > 1 and column.name in (roles.category, roles.intent),
            match.likeness > 1,
            match.is_whole,
            is_label,
            column.name == roles.category,
            match.is_whole and match.likeness,
        )

    def _number(self, place: int) -> None:
        number = self.spans[place].number
        if number is None:
            return
        limits: list[tuple[Test, str]] = [("=", number)]
        taken = [place]
        for cue, test in COMPARISONS.items():
            for at in (place + 1, place - 1):
                if self._has(at, cue):
                    limits, taken = [(test, number)], sorted([place, at])
        upper = self.spans[place + 2].number if place + 2 < len(self.spans) else None
        if upper and self._has(place - 1, "between") and self._has(place + 1, "and"):
            limits, taken = [(">=", number), ("<=", upper)], list(range(place - 1, place + 3))
        if len(taken) == 1 and self._has(place - 1, "most", "least", "show"):
            return
        if found := self._amount_around(taken):
            column, naming_it = found
            first, *rest = (Condition(column=column, test=t, values=(n,)) for t, n in limits)
            self._add(place, first, *taken, *naming_it)
            self.found += [(place, condition) for condition in rest]
        elif len(taken) == 1 and (ids := self._ids_for(place)):
            self._add(place, Condition(column=ids, test="=", values=(number,)))

    def _ids_for(self, place: int) -> str | None:
        """The column of ids, for the number in "ticket 12"."""
        start = self.spans[place].start
        before = self.spotter.words[start - 1].text if start else ""
        numbers = (
            column.name for column in self.dataset.columns if column.kind is ColumnKind.NUMBER
        )
        return next((name for name in numbers if column_roles.numbers_rows(name, before)), None)

    def _amount_around(self, taken: Sequence[int]) -> tuple[str, list[int]] | None:
        """The column beside a number. That of a comparison may be named by any word near it."""
        for at in (taken[0] - 1 - self._has(taken[0] - 1, "is", "have"), taken[-1] + 1):
            if (column := self._column_at(at)) and column.kind is ColumnKind.NUMBER:
                return column.name, [at]
        near = [(at, span) for at, span in self.left if taken[0] - 2 <= at <= taken[-1] + 2]
        named = {at: columns for at, span in near if (columns := self.spotter.amounts_named(span))}
        common = set.intersection(*named.values()) if named and len(taken) > 1 else set()
        return (common.pop(), list(named)) if len(common) == 1 else None

    def _presence(self, place: int) -> None:
        """As in "without a subject", and "escalated" for a column that holds yes and no."""
        column = self._column_at(place)
        if column is None:
            return
        before = place - 1 - self._has(place - 1, "is", "have")
        after = place + 1 + self._has(place + 1, "is")
        if self._has(place + 1, "not") and self._column_at(place + 2) == column:
            self.used.add(place)  # "SLA not met" names `sla_met` in two halves.
        elif yes := _affirmative(column.counts):
            self._add(place, Condition(column=column.name, test="is", values=yes))
        elif self._has(before, "without", "empty", "not") or self._has(after, "empty"):
            self.used.add(before if self._has(before, "without", "empty", "not") else after)
            self._add(place, Condition(column=column.name, test="is empty"))
        elif self._has(place - 1, "have") and not self._has(place - 2, "which"):
            self._add(place, Condition(column=column.name, test="is empty", negated=True))

    def _is_only_a_word_for_rows(self, place: int, condition: Condition) -> bool:
        """As in "delivery questions", when the intent `question` lies outside delivery."""
        span, spotter = self.spans[place], self.spotter
        is_vague = "vague" in spotter.vocabulary.kinds(spotter.words[span.start])
        follows_on = place > 0 and bool(self.spans[place - 1].values)
        return is_vague and follows_on and any(self._excludes(c, condition) for _, c in self.found)

    def _excludes(self, one: Condition, other: Condition) -> bool:
        """A category and an intent of another category, as in "refunds and complaints"."""
        dataset, roles = self.dataset, self.dataset.roles
        pair = {each.column: each.values for each in (one, other) if each.test == "is"}
        is_pair = set(pair) == {roles.category, roles.intent} and dataset.nests_intents
        if not is_pair or one.negated or other.negated:
            return False
        inside = {intent for name in pair[roles.category] for intent in dataset.intents(name)}
        return not inside & set(pair[roles.intent])


def stem_of(word: str) -> str:
    """So that a search for "crashes" counts "crashing" too."""
    stem: str = Stemmer("en", 0).stemWord(word.lower())
    return stem if len(stem) > 3 and word.lower().startswith(stem) else word


def _goes_on(spans: Sequence[Span], place: int) -> bool:
    span = spans[place]
    return spans[place - 1].end == span.start and not (span.cues or span.period or span.is_quoted)


def _adds_to(old: Condition, new: Condition) -> bool:
    is_alike = (old.column, old.test, old.negated) == (new.column, new.test, new.negated)
    return is_alike and (old.test == "is" or (old.test == "has" and new.is_alternative))


def _affirmative(labels: Collection[str]) -> tuple[str, ...]:
    words = table("synonyms")
    if not all(unaccented(label) in (*words["yes"], *words["no"]) for label in labels):
        return ()
    return tuple(label for label in labels if unaccented(label) in words["yes"])
