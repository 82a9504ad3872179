"""From a question to a plan, with no model: its cues say what to do, and the rest to what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile
from typing import Any, get_args

from shopclerk.agent.analyst.parser.date_columns import DateColumnChooser, with_when_read
from shopclerk.agent.analyst.parser.filters import COMPARISONS, Filters, stem_of
from shopclerk.agent.analyst.parser.lexicon import Lexicon
from shopclerk.agent.analyst.parser.plan import (
    Aggregate,
    Condition,
    Function,
    Grain,
    Group,
    Operation,
    QueryPlan,
)
from shopclerk.agent.analyst.parser.tagger import Span, Tagger
from shopclerk.agent.analyst.parser.vocabulary import composed, cut, say, vocabulary_of
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import Column, ColumnKind, Dataset

MAX_WORDS = 60
MAX_GUESSES = 4
MAX_LIMIT = 500
# Each changes what is counted, so one that nothing made use of has to be reported.
WEIGHTY = {"not", "without", "above", "below", "at_least", "at_most", "average", "median", "empty"}
TALLYING = (Operation.COUNT, Operation.BREAKDOWN, Operation.MEASURE)
RANKINGS = {"highest": "most", "lowest": "least"}
ORDERS = ("least", "most", "newest", "oldest")


@dataclass(frozen=True)
class ParsedQuestion:
    """One question, taken alone."""

    action: Operation | None
    """None when it gives only a filter, as "what about cancellations?" does."""
    parts: dict[str, Any]
    """The fields of a plan that it states."""
    cues: frozenset[str]
    unknown: tuple[str, ...]
    """The words that matched nothing."""
    unknown_column: str | None
    """A word after "per" that names no column."""
    needs_dates: bool
    """It speaks of time, and the data set has no dates."""
    names_data: int
    """How often it names a column or a value, counting usual columns that the data set lacks."""
    remarks: tuple[str, ...]
    sole_event: str | None
    """The column of dates that it names, if it names nothing else."""
    rivals: tuple[str, ...]
    language: str

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(self.parts.get("conditions", ()))

    @property
    def asks_for_a_sum(self) -> bool:
        """Of earlier answers, as in "what is the total of the last two?"."""
        return {"sum", "earlier"} <= self.cues and not (self.conditions or "measure" in self.parts)

    @property
    def asks_to_forget(self) -> bool:
        """Which "find those who forget their password" does not."""
        return "forget" in self.cues and (self.action is None or "personal" in self.cues)

    @property
    def is_personal(self) -> bool:
        """About the user, which "how many are interested in refunds?" is not."""
        is_tally = self.action in TALLYING
        return (self.asks_to_forget or bool(self.cues & {"interest", "personal"})) and not is_tally

    def plan(self, action: Operation) -> QueryPlan:
        return QueryPlan(action=action, **self.parts)


def read(question: str, lexicon: Lexicon, today: date) -> ParsedQuestion:
    text = composed(question)
    words = cut(text)
    spotter = Tagger(text, words[:MAX_WORDS], vocabulary_of(words[:MAX_WORDS]), lexicon, today)
    reading = _Parser(spotter).read()
    if len(words) > MAX_WORDS:
        return replace(reading, unknown=(*reading.unknown, say("remark.the_rest", limit=MAX_WORDS)))
    return reading


class _Parser:
    def __init__(self, spotter: Tagger) -> None:
        self._spotter = spotter
        self._dataset = spotter.lexicon.dataset
        self._all = with_when_read(spotter.spans())
        self._dating = DateColumnChooser(self._all, self._dataset)
        self._dating.read()
        self._spans = [s for s in self._all if not (s.is_idle or s.start in self._dating.used)]
        self._cues = {cue for span in self._all for cue in span.cues}
        before_forget = takewhile(lambda span: "forget" not in span.cues, self._all)
        if any("vague" in span.cues for span in before_forget):
            self._cues.discard("forget")  # In "customers forget their password" it is they who do.
        self._parts: dict[str, Any] = {}
        self._remarks: list[str] = []

    def read(self) -> ParsedQuestion:
        self._take_topic()
        self._guess()
        filters = Filters(self._spans, self._spotter, self._dating)
        filters.read()
        self._take_keywords(filters)
        conditions = filters.conditions()
        self._take_groups(filters)
        self._take_shape(filters, conditions)
        action = self._action(filters)
        unknown = [(place, span) for place, span in filters.left if self._is_unexplained(span)]
        after_by = [s.said for place, s in unknown if place and "by" in self._spans[place - 1].cues]
        return ParsedQuestion(
            action=action,
            parts=self._parts,
            cues=frozenset(self._cues),
            unknown=_runs([span for _, span in unknown], self._spotter),
            unknown_column=next(iter(after_by), None),
            needs_dates=any(s.period or s.cues & set(get_args(Grain)) for _, s in unknown),
            names_data=sum(map(_names_data, self._all))
            + sum(
                column_roles.is_usual_column(span.said) for _, span in unknown if action in TALLYING
            ),
            remarks=tuple(dict.fromkeys([*self._dating.remarks, *self._remarks, *filters.guesses])),
            sole_event=self._dating.sole_event(),
            rivals=tuple(dict.fromkeys(filters.rivals)),
            language=self._spotter.vocabulary.language,
        )

    def _is_unexplained(self, span: Span) -> bool:
        if span.column:
            return False
        is_ranking = span.cues & set(RANKINGS) and not span.cues & set(ORDERS)
        if is_ranking:
            return "measure" not in self._parts
        return not span.cues or bool(span.cues & {*WEIGHTY, *get_args(Grain)})

    def _wants(self, *cues: str) -> bool:
        return bool(self._cues & set(cues))

    def _take_topic(self) -> None:
        """What follows "about" is searched for by meaning, unless labels say it all."""
        spans = self._spans
        if self._wants("count", "share", "breakdown", "by") or not self._dataset.roles.message:
            return
        leads = [place for place, span in enumerate(spans) if "about" in span.cues]
        leads = leads or [place for place, span in enumerate(spans) if "search" in span.cues]
        rest = spans[leads[0] + 1 :] if leads else []
        named = [span for span in rest if not span.cues]
        is_vague = any(span.is_unknown and not span.is_quoted for span in named)
        is_search = self._wants("search") and "about" in spans[leads[0]].cues and len(named) > 0
        if not (is_search or (is_vague and self._wants("search", "examples", "show", "summary"))):
            return
        words = self._spotter.words
        first = next(s for s in self._all if s.start >= spans[leads[0]].end and not s.cues)
        self._parts["topic"] = self._spotter.text[words[first.start].start : words[-1].end]
        # "Find tickets about…" means any row, also where some rows are labelled as tickets.
        kinds = self._spotter.vocabulary.kinds
        self._spans = [
            span
            for span in spans[: leads[0] + 1]
            if not (span.values and "vague" in kinds(words[span.start]))
        ]

    def _guess(self) -> None:
        spans = self._spans
        unknown = [n for n, span in enumerate(spans) if span.is_unknown and not span.is_quoted]
        for place in reversed(unknown) if len(unknown) <= MAX_GUESSES else ():
            if not (place and "mention" in spans[place - 1].cues):
                spans[place : place + 1] = self._spotter.guess(spans[place])

    def _take_keywords(self, filters: Filters) -> None:
        """In "how many are about gift wrap", words that no label has are sought in the text."""
        is_topic = False
        for place, span in enumerate(self._spans):
            is_topic = "about" in span.cues or (is_topic and not span.cues - {"not", "or", "and"})
            is_free = span.is_unknown and place not in filters.used
            if is_topic and is_free and self._dataset.roles.message:
                filters.keyword(place, stem_of(span.said))
                self._remarks.append(say("remark.in_the_text", said=span.said))

    def _take_groups(self, filters: Filters) -> None:
        groups: list[Group] = []
        left = filters.left
        for place, span in left:
            grain = next((grain for grain in get_args(Grain) if grain in span.cues), None)
            column, lead = span.column, self._spans[place - 1].cues if place else frozenset()
            if column and (measure := self._measure(column, lead, filters)):
                self._parts["measure"] = measure
            elif grain and (time := self._dating.column_for(span)):
                groups = [group for group in groups if group.column != time]
                groups.append(Group(column=time, grain=grain))
            elif column and column.kind is ColumnKind.TIME:
                if not any(self._spans[at].cues & set(get_args(Grain)) for at, _ in left):
                    groups += [Group(column=column.name, grain="day")] if "by" in lead else []
            elif column and (column.name not in self._dataset.roles.prose or lead & {"by", "most"}):
                groups.append(Group(column=column.name))
            elif not column:
                continue
            filters.used.add(place)
            if column and span.is_guess and column.name not in self._dataset.roles.prose:
                self._remarks.append(say("remark.guessed", said=span.said, meant=column.name))
        # In "a priority of high" the column only says what "high" is.
        settled = {
            c.column
            for _, c in filters.conditions()
            if c.test in ("is", "=") and len(c.values) == 1 and not (c.negated or c.is_alternative)
        }
        if not self._wants("most", "least", "which"):
            settled |= {c.column for _, c in filters.conditions() if c.test == "has"}
        settled |= {c.column for _, c in filters.conditions() if c.test in COMPARISONS.values()}
        if not self._wants("by", "breakdown") and not any(group.grain for group in groups):
            groups = [group for group in groups if group.column not in settled]
        if groups:
            self._parts["groups"] = tuple(dict.fromkeys(groups))

    def _measure(self, column: Column, lead: frozenset[str], filters: Filters) -> Aggregate | None:
        if "measure" in self._parts or "by" in lead:
            return None
        if lead & {"count", "distinct"} and column.kind is not ColumnKind.NUMBER:
            is_counted = column.name not in self._dataset.roles.prose or "distinct" in lead
            return Aggregate(function="distinct", column=column.name) if is_counted else None
        functions: Sequence[Function] = get_args(Function)[:-1]
        for function in functions if column.kind is ColumnKind.NUMBER else ():
            for place, span in filters.left:
                if function in span.cues:
                    filters.used.add(place)
                    return Aggregate(function=function, column=column.name)
        return None

    def _take_shape(self, filters: Filters, conditions: list[tuple[int, Condition]]) -> None:
        parts = self._parts
        if dated_by := [*self._dating.columns.values()]:
            parts["dated_by"] = dated_by[-1]
        # Tickets that are not resolved yet belong to no month of "resolved per month".
        filtered = {self._dataset.roles.time, *(condition.column for _, condition in conditions)}
        for column in dict.fromkeys(each for each in dated_by if each not in filtered):
            conditions.append((0, Condition(column=column, test="is empty", negated=True)))
        if conditions:
            parts["conditions"] = tuple(condition for _, condition in conditions)
        stated = self._cues | {RANKINGS[cue] for cue in self._cues & set(RANKINGS)}
        if order := next((order for order in ORDERS if order in stated), None):
            parts["order"] = order
        for place, span in filters.left:
            is_whole = span.number and span.number.isdecimal() and int(span.number)
            if is_whole and "limit" not in parts and (order or not self._wants("count", "share")):
                parts["limit"] = min(int(str(span.number)), MAX_LIMIT)
                filters.used.add(place)
        if self._wants("share"):
            self._take_whole(conditions)

    def _take_whole(self, conditions: list[tuple[int, Condition]]) -> None:
        """In "what share of Incidents was urgent in May", the verb parts the whole from the part.

        A period holds for both.
        """
        time = self._dataset.roles.time
        for verb in (n for n, span in enumerate(self._spans) if span.cues & {"is", "have"}):
            whole = [c for n, c in conditions if n < verb or (c.column and c.column == time)]
            part = [condition for _, condition in conditions if condition not in whole]
            if whole and part:
                self._parts |= {"conditions": (*whole, *part), "out_of": len(whole)}
                return

    def _action(self, filters: Filters) -> Operation | None:
        parts, wants = self._parts, self._wants
        conditions: Sequence[Condition] = parts.get("conditions", ())
        if "topic" in parts:
            return Operation.SEARCH
        if wants("schema") and not conditions:
            return Operation.SCHEMA
        if "measure" in parts:
            return Operation.MEASURE
        if (
            wants("summary")
            and not wants("count", "share")
            and not (wants("by", "most", "least", "who") and "groups" in parts)
        ):
            parts.pop("groups", None)
            return Operation.SUMMARY
        if wants("examples", "newest", "oldest") and not wants("count", "share"):
            parts.pop("groups", None)
            return Operation.EXAMPLES
        if "groups" not in parts and (group := self._implied_group(conditions, filters.named)):
            parts["groups"] = (Group(column=group),)
        if "groups" in parts:
            return Operation.BREAKDOWN
        if wants("count", "share", "sum", "exists"):
            return Operation.COUNT
        return Operation.EXAMPLES if wants("search", "show") else None

    def _implied_group(self, conditions: Sequence[Condition], named: list[Column]) -> str | None:
        """For "refunds versus returns", and for "what are the commonest issues?"."""
        several = [c.column for c in conditions if len(c.values) > 1 or c.is_alternative]
        is_contest = self._wants("versus") or (self._wants("more") and self._wants("or"))
        is_listing = self._wants("which") and not self._wants("count", "share")
        if several and (is_contest or (is_listing and named)):
            is_mixed = any(condition.is_alternative for condition in conditions)
            return self._dataset.roles.intent if is_mixed else several[0]
        if self._wants("who"):
            names = [column.name for column in self._dataset.columns]
            if people := [
                name for kind in ("agent", "customer") for name in column_roles.named(kind, names)
            ]:
                return people[0]
        is_open = self._wants("breakdown") or (
            self._wants("most", "least") and not self._wants("show")
        )
        is_open = is_open or (self._wants("most", "least") and "limit" in self._parts)
        return natural_group(self._dataset, conditions) if is_open else None


def natural_group(dataset: Dataset, conditions: Sequence[Condition]) -> str | None:
    """What to break the rows down by when the question does not say."""
    settled = {each.column for each in conditions if len(each.values) == 1 and not each.negated}
    roles = dataset.roles
    labels = [column.name for column in dataset.columns if len(column.counts) > 1]
    if dataset.nests_intents and roles.intent in settled:
        return roles.intent
    choices = (roles.category, roles.intent, *labels)
    return next((column for column in choices if column and column not in settled), None)


def _names_data(span: Span) -> bool:
    """Tags do not count: there are hundreds, and most are everyday words."""
    return bool(span.column) or any(m.entry.column.kind is not ColumnKind.TAGS for m in span.values)


def _runs(spans: Sequence[Span], spotter: Tagger) -> tuple[str, ...]:
    """Words that stand side by side are named together."""
    runs: list[list[Span]] = []
    for span in spans:
        if runs and runs[-1][-1].end == span.start:
            runs[-1].append(span)
        else:
            runs.append([span])
    words = spotter.words
    return tuple(
        spotter.text[words[run[0].start].start : words[run[-1].end - 1].end] for run in runs
    )
