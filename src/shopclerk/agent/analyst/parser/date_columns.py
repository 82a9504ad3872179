"""Works out which column of dates a question goes by, as in "resolved last week"."""

from dataclasses import replace
from typing import get_args

from shopclerk.agent.analyst.parser.filters import affirmative
from shopclerk.agent.analyst.parser.plan import Grain
from shopclerk.agent.analyst.parser.sentence import Doubt, Sentence
from shopclerk.agent.analyst.parser.tagger import Rank, Span
from shopclerk.agent.analyst.parser.vocabulary import cut
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import ColumnKind, Dataset, RecordKind

DATED = ("period", "newest", "oldest", "when", *get_args(Grain))


def date_columns(sentence: Sentence, kind: RecordKind | None) -> dict[int, str]:
    """The column for each place that speaks of time. Takes the words that say which it is."""
    events = [place for place in sorted(sentence.free) if _is_event(sentence, place)]
    if kind == "conversation":
        # All that happens in a conversation belongs to the day on which it began.
        events = [place for place in events if event_column(sentence[place], sentence.dataset)]
    recording = {place: event_column(sentence[place], sentence.dataset) for place in events}
    columns, usual = {}, sentence.dataset.roles.time
    for place in sentence.find(*DATED):
        event = next((at for at in reversed(events) if at < place), None)
        if event is None and not _describes_rows(sentence, place):
            event = next(iter(events), None)
        if event is None and usual:
            columns[place] = usual
        elif event is None or not (usual or recording[event]):
            sentence.doubt("no_time", place)
        elif column := recording[event]:
            columns[place] = column
            sentence.spans[event] = replace(
                sentence[event], kinds=frozenset(["created"]), column=None
            )
            # "Resolved or closed" is one event.
            twin = event - 2 in events and column_roles.event_said(sentence[event - 2].said)
            if twin == "ended" and sentence.take(event - 1, "or"):
                sentence.free.discard(event - 2)
                columns[place] = recording[event - 2] or column
        elif usual:
            columns[place] = usual
            sentence.doubts.append(Doubt("no_such_date", sentence[event].said))
    return columns


def event_column(span: Span, dataset: Dataset) -> str | None:
    """The column that records when it happened, such as "Solved at" for "resolved"."""
    event = column_roles.event_said(span.said)
    if event == "created" and dataset.roles.time:
        return dataset.roles.time
    if not event and span.column and span.column.kind is ColumnKind.TIME:
        return span.column.name

    def likeness(name: str) -> tuple[int, int]:
        parts = cut(column_roles.CAMEL_HUMP.sub(" ", name))
        return max(word.likeness(part) for word in cut(span.said) for part in parts), -len(name)

    dates = (column.name for column in dataset.columns if column.kind is ColumnKind.TIME)
    fitting = [name for name in dates if event and column_roles.event_recorded(name) == event]
    return max(fitting, key=likeness, default=None)


def _is_event(sentence: Sentence, place: int) -> bool:
    span = sentence[place]
    is_dated = sentence.is_a(sentence.after(place), "period")
    if sentence.is_a(sentence.before(place), "not", "without", "mention") and not is_dated:
        return False
    if span.column and span.column.kind is ColumnKind.TIME:
        return True
    if column_roles.event_said(span.said):
        return span.rank < Rank.POINTED_OUT
    # "Reopened last week" asks when that happened, which a status does not tell.
    status = sentence.lexicon.column_of("status")
    is_state = any(m.entry.value and m.entry.column.name == status for m in span.matches)
    is_state |= bool(span.column and ("filled" in span.cues or affirmative(span.column)))
    is_verb = is_dated and (sentence.is_a(place - 1, "is") or sentence.is_a(place + 1, "period"))
    return is_state and is_verb and span.rank < Rank.POINTED_OUT


def _describes_rows(sentence: Sentence, place: int) -> bool:
    """As in "tickets from last week" and "last week's tickets"."""
    before = place - 1 - sentence.is_a(place - 1, "during")
    is_beside = sentence.is_a(before, "rows") or sentence.is_a(place + 1, "rows")
    return is_beside and sentence.is_a(place, "period")
