"""Works out which column of dates a question goes by, as in "resolved last week"."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from shopclerk.agent.analyst.parser.plan import Grain
from shopclerk.agent.analyst.parser.tagger import Rank, Span
from shopclerk.agent.analyst.parser.vocabulary import cut, say
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import ColumnKind, Dataset

BY_DATE = {*get_args(Grain), "newest", "oldest"}


def with_when_read(spans: list[Span]) -> list[Span]:
    """A question that starts with "when" asks for the days, or for the last or first record."""
    cues = {cue for span in spans for cue in span.cues}
    if not spans or "when" not in spans[0].cues or cues & BY_DATE:
        return spans
    meant = "newest" if "last" in cues else "oldest" if "first" in cues else "day"
    return [replace(spans[0], cues=spans[0].cues | {meant}), *spans[1:]]


@dataclass
class DateColumnChooser:
    """Pairs each period, unit of time or order by date with the word that says of what."""

    spans: Sequence[Span]
    """All of the question's."""
    dataset: Dataset
    columns: dict[int, str] = field(default_factory=dict)
    """For the span that starts at each word, where the question says which."""
    used: set[int] = field(default_factory=set)
    """The starts of the spans that said so. "Resolved" is then no status to filter by."""
    remarks: list[str] = field(default_factory=list)

    def read(self) -> None:
        for place, span in enumerate(self.spans):
            is_duration = (
                place and self.spans[place - 1].number and span.cues & set(get_args(Grain))
            )
            is_dated = span.period or (span.cues & BY_DATE and not is_duration)
            if is_dated and (at := self._event_of(place)) is not None:
                self._pair(span, at)

    def column_for(self, span: Span) -> str | None:
        return self.columns.get(span.start, self.dataset.roles.time)

    def sole_event(self) -> str | None:
        """The column of a question that says only that, as "what about closed?" does."""
        said = [n for n, s in enumerate(self.spans) if self._is_event(n) or not s.cues]
        return self._column_of(self.spans[said[0]]) if len(said) == 1 else None

    def _event_of(self, place: int) -> int | None:
        """The nearest before it, or else after it, unless it is said of the tickets themselves."""
        events = [at for at in range(len(self.spans)) if self._is_event(at)]
        if before := [at for at in events if at < place]:
            return before[-1]
        after = [at for at in events if at > place]
        is_named = after and self.spans[after[0]].column
        return after[0] if after and (is_named or not self._describes_rows(place)) else None

    def _is_event(self, place: int) -> bool:
        span = self.spans[place]
        if span.column and span.column.kind in (ColumnKind.TIME, ColumnKind.NUMBER):
            is_event = span.column.kind is ColumnKind.TIME
        else:
            is_event = bool(column_roles.event_said(span.said)) and span.rank < Rank.POINTED_OUT
        lead = [each for each in self.spans[:place] if not (each.is_idle or "is" in each.cues)]
        return is_event and not (lead and lead[-1].cues & {"not", "without", "mention", "about"})

    def _describes_rows(self, place: int) -> bool:
        """As in "tickets from last week" and "last week's tickets"."""
        if not self.spans[place].period:
            return False
        for side in (reversed(self.spans[:place]), self.spans[place + 1 :]):
            near = next((s for s in side if "vague" in s.cues or not s.is_idle), None)
            if (
                near
                and ("vague" in near.cues or near.values)
                and not column_roles.event_said(near.said)
            ):
                return True
        return False

    def _pair(self, dated: Span, place: int) -> None:
        word, usual = self.spans[place], self.dataset.roles.time
        # "Resolved or closed" is one event.
        twin = self.spans[place - 2] if place > 1 and "or" in self.spans[place - 1].cues else word
        is_pair = (
            column_roles.event_said(twin.said) == column_roles.event_said(word.said) == "ended"
        )
        first = place - 2 if is_pair and twin is not word else place
        if column := self._column_of(self.spans[first]):
            self.columns[dated.start] = column
            self.used |= {span.start for span in self.spans[first : place + 1]}
            is_plain = column_roles.event_said(word.said) == "created" or word.column
            if not is_plain and _likeness(word, column) < 2:
                self.remarks.append(say("remark.guessed", said=word.said, meant=column))
        elif usual:
            self.remarks.append(say("remark.no_such_date", said=word.said, column=usual))

    def _column_of(self, word: Span) -> str | None:
        event = column_roles.event_said(word.said)
        if not event and word.column and word.column.kind is ColumnKind.TIME:
            return word.column.name
        if event == "created" and self.dataset.roles.time:
            return self.dataset.roles.time
        dates = (column.name for column in self.dataset.columns if column.kind is ColumnKind.TIME)
        fitting = [name for name in dates if event and column_roles.event_recorded(name) == event]
        return max(fitting, key=lambda name: (_likeness(word, name), -len(name)), default=None)


def _likeness(word: Span, column: str) -> int:
    names = cut(column_roles.CAMEL_HUMP.sub(" ", column))
    return max((said.likeness(name) for said in cut(word.said) for name in names), default=0)
