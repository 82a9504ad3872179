"""From a question to a plan, with no model. A word that no rule accounts for is a doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from typing import Any

from shopclerk.agent.analyst.parser import shape, subjects
from shopclerk.agent.analyst.parser.date_columns import date_columns, event_column
from shopclerk.agent.analyst.parser.filters import FilterReader
from shopclerk.agent.analyst.parser.lexicon import Lexicon
from shopclerk.agent.analyst.parser.logic import as_share, doubt_logic_of_groups, joined
from shopclerk.agent.analyst.parser.plan import Aggregate, Condition, Operation, QueryPlan
from shopclerk.agent.analyst.parser.sentence import LINKS, Doubt, Sentence
from shopclerk.agent.analyst.parser.tagger import Tagger
from shopclerk.agent.analyst.parser.vocabulary import composed, cut, vocabulary_of
from shopclerk.analytics import column_roles
from shopclerk.models.datasets import ALL_TAGS

MAX_WORDS = 60
TALLYING = (Operation.COUNT, Operation.COMPARISON, Operation.BREAKDOWN, Operation.MEASURE)
HARMLESS = (
    *LINKS, "rows", "people", "show", "which", "who", "comma", "but", "whole",
    "follow", "instead", "only", "run", "of_which",
)  # fmt: skip
"""No figure changes by them, once the rules have had their turn."""
ACCOUNTED_FOR = {
    Operation.COUNT: ("total", "exists"),
    Operation.COMPARISON: ("total", "exists", "compare", "more", "fewer", "breakdown"),
    Operation.BREAKDOWN: ("total", "breakdown", "compare", "topics"),
    Operation.MEASURE: ("total", "breakdown", "compare"),
    Operation.EXAMPLES: ("examples", "search", "more", "some"),
    Operation.SUMMARY: ("summary", "examples", "staff", "topics", "some"),
    Operation.SEARCH: ("examples", "search", "summary", "exists", "more", "some"),
    Operation.SCHEMA: ("schema", "count"),
    None: ("more",),
}


@dataclass(frozen=True)
class ParsedQuestion:
    """One question, taken alone."""

    action: Operation | None
    """None when it gives only a filter, as "what about cancellations?" does."""
    parts: dict[str, Any]
    """The fields of a plan that it states."""
    doubts: tuple[Doubt, ...]
    """With any of these, the parts are only what was understood."""
    cues: frozenset[str]
    unknown: tuple[str, ...]
    """The words that neither the vocabulary nor the data set has."""
    names_data: int
    """How often it names a column or a value, counting usual columns that the data set lacks."""
    sole_event: str | None
    """The column of dates that it names, if it names nothing else."""
    language: str

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(self.parts.get("conditions", ()))

    @property
    def asks_for_a_sum(self) -> bool:
        """Of earlier answers, as in "what is the total of the last two?"."""
        return {"total", "earlier"} <= self.cues and not (self.parts or self.unknown)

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
    vocabulary = vocabulary_of(cut(text)[:MAX_WORDS])
    words = cut(text, vocabulary.language)
    s = Sentence(Tagger(text, words[:MAX_WORDS], vocabulary, lexicon, today))
    if len(words) > MAX_WORDS:
        s.doubt("too_long")
    cues = {kind for span in s.all for kind in span.kinds}
    before_forget = takewhile(lambda span: "forget" not in span.kinds, s.all)
    if any(span.cues & {"rows", "people"} for span in before_forget):
        cues.discard("forget")  # In "customers forget their password" it is they who do.
    if s.take(0, "and"):
        cues.add("follow")
    telling = [s[place] for place in s.free if not s.is_a(place, *HARMLESS)]

    parts = {name: part for name, part in _parts(s).items() if part}
    action = _action(s, parts)
    if action in TALLYING and "follow" not in cues:
        subjects.doubt_other_things(s)
    unknown = s.runs({place for place in s.free if not s[place].kinds})
    _account(s, action, parts.get("conditions", ()))

    names = sum(any(m.entry.column.name != ALL_TAGS for m in span.matches) for span in s.spans)
    names += sum(column_roles.is_usual_column(each) for each in unknown if action in TALLYING)
    return ParsedQuestion(
        action=action,
        parts=parts,
        doubts=tuple(dict.fromkeys(s.doubts)),
        cues=frozenset(cues),
        unknown=tuple(unknown),
        names_data=names,
        sole_event=event_column(telling[0], s.dataset) if len(telling) == 1 else None,
        language=vocabulary.language,
    )


def _parts(s: Sentence) -> dict[str, Any]:
    """Each rule takes its words, and leaves the others to the next."""
    topic = _topic(s)
    kind = None if topic else subjects.record_kind(s)
    reader = FilterReader(s, kind)
    clauses = [*reader.mentions(), *reader.numbers()]
    dates = date_columns(s, kind)
    clauses += [*reader.periods(dates), *reader.labels(), *reader.presences()]
    clauses, sides = joined(s, clauses)
    conditions = [clause.condition for clause in clauses]
    measure = shape.measure(s)
    groups = shape.groups(s, dates, conditions)
    if person := subjects.people(s, conditions):
        if measure:
            s.doubt("several")
        measure = person

    share = next(s.find("share"), None) if not (measure or sides) else None
    if share is not None and conditions and not groups:
        conditions = as_share(s, clauses, share)
        s.take_all("share", "among")
    elif groups and not conditions and all(group.column != ALL_TAGS for group in groups):
        measure = Aggregate(function="percent") if share is not None else measure
        s.free -= {share}
    if sides and (groups or measure):
        s.doubt("several")
    if measure and measure.function == "distinct":
        doubt_logic_of_groups(s, conditions)

    # Tickets that are not resolved yet belong to no month of "resolved per month".
    dated_by = min(set(dates.values()) - {s.dataset.roles.time}, default=None)
    if dated_by and all(each.column != dated_by for each in (*conditions, *sides)):
        conditions.append(Condition(column=dated_by, test="is empty", negated=True))
    order = shape.order(s, groups, measure)
    return {
        "topic": topic,
        "kind": kind,
        "conditions": conditions,
        "is_share": share is not None and not groups,
        "sides": sides,
        "measure": measure,
        "groups": groups,
        "dated_by": dated_by,
        "order": order,
        "limit": shape.limit(s, is_ordered=order is not None),
    }


def _topic(s: Sentence) -> str | None:
    """What follows "about" is searched for, unless labels say it all."""
    lead = next(s.find("about"), next(s.find("search"), len(s.spans)))
    # A period at the end is a filter.
    end = len(s.spans) - 1
    rest = range(s.after(lead), (s.before(end) if s.is_a(end, "period") else end) + 1)
    is_vague = any(not s[at].kinds for at in rest) and not s.has("mention")
    is_sought = is_vague and s.has("search", "examples", "show", "summary", "exists")
    is_sought = is_sought or (bool(rest) and s.has("search") and s.is_a(lead, "about"))
    if not (is_sought and s.dataset.roles.message) or s.has("count", "share", "breakdown"):
        return None
    s.free -= set(rest)
    return s.said(rest[0], rest[-1])


def _action(s: Sentence, parts: Mapping[str, Any]) -> Operation | None:
    is_listing = s.is_a(0, "which") and s.is_a(1, "rows") and "conditions" in parts
    signs = {
        Operation.SEARCH: "topic" in parts,
        Operation.SCHEMA: s.has("schema") and "conditions" not in parts,
        Operation.COMPARISON: "sides" in parts,
        Operation.MEASURE: "measure" in parts,
        Operation.BREAKDOWN: "groups" in parts,
        Operation.COUNT: s.has("count", "share", "total", "exists", "versus"),
        Operation.SUMMARY: s.has("summary"),
        Operation.EXAMPLES: s.has("examples", "search", "show") or "order" in parts or is_listing,
    }
    return next((action for action, is_shown in signs.items() if is_shown), None)


def _account(s: Sentence, action: Operation | None, conditions: Sequence[Condition]) -> None:
    """Whatever is left after this is a reason to give no figure."""
    s.take_all(*HARMLESS, *ACCOUNTED_FOR[action])
    if action in TALLYING:
        s.take(next(s.find("count"), -1), "count")
    if any("handed_off" in each.values for each in conditions):
        s.take_all("to_staff")
    # "How many do we still have?" leaves out the state that it asks about.
    states = (s.lexicon.column_of("status"), "outcome")
    if any(each.column in states or each.test == "is empty" for each in conditions):
        s.take_all("now")
    s.take(0, "now")
    # After a noun of its own, "them" is not about the question before.
    s.free -= {at for at in s.find("those") if at < min(s.places("rows"), default=at + 1)}
    if s.has("and"):
        s.take_all("both")
    if s.has("period"):
        s.free -= {at for at in s.find("new") if s.is_a(at + 1, "rows")}
    s.doubts += [Doubt("unknown", words) for words in s.runs(s.free)]
