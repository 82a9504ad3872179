"""Runs a plan with the tools, and says what came of it. The tables go with the steps."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from babel.lists import format_list

from shopclerk.agent.analyst.parser import sql_writer
from shopclerk.agent.analyst.parser.follow_ups import DEFAULT_EXAMPLES
from shopclerk.agent.analyst.parser.logic import later_states
from shopclerk.agent.analyst.parser.periods import Period
from shopclerk.agent.analyst.parser.plan import Condition, Group, Operation, QueryPlan
from shopclerk.agent.analyst.parser.shape import natural_group
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.analyst.wording import (
    counts_people,
    day,
    in_words,
    rows_of,
    size_of,
    statement,
)
from shopclerk.agent.tool_use import ToolCalls
from shopclerk.analytics.column_roles import words
from shopclerk.analytics.stemming import beginning
from shopclerk.models.analysis import DatasetSchema, QueryResult, RowCount, SearchHits
from shopclerk.models.datasets import ALL_TAGS, Dataset, kind_with, percent
from shopclerk.models.value import Value
from shopclerk.tools import analyst as tools
from shopclerk.tools.definition import Tool

NAMED_IN_A_SENTENCE = 3
TYPICAL = 6


@dataclass
class PlanRunner:
    work: ToolCalls
    dataset: Dataset
    recorded: Mapping[str, Period]
    wait_for_index: Callable[[], object] | None = None
    """Without it, a search that comes too early says so and makes do with keywords."""
    count: int | None = None
    """The answer, when it is one count."""

    def answer(self, plan: QueryPlan) -> str:
        """What was counted, what came of it, and what to bear in mind."""
        if plan.action in (Operation.SEARCH, Operation.SCHEMA):
            return self._search(plan) if plan.action is Operation.SEARCH else self._schema()
        result = {
            Operation.COUNT: self._count_with_intents,
            Operation.COMPARISON: self._comparison,
            Operation.BREAKDOWN: self._breakdown,
            Operation.MEASURE: self._measure,
            Operation.EXAMPLES: self._examples,
            Operation.SUMMARY: self._summary,
        }[plan.action](plan)
        return "\n".join([statement(plan, self.dataset), result, *self._remarks(plan)])

    def _remarks(self, plan: QueryPlan) -> Iterator[str]:
        dataset = self.dataset
        for each in (*plan.conditions, *plan.sides):
            column = dataset.column(each.column)
            if column and each.negated and each.test == "is":
                kind = plan.kind and kind_with(column.name)
                of_other_kind = dataset.rows - dataset.only(kind).rows if kind else 0
                if column.nulls > of_other_kind:
                    yield say("remark.with_empty", column=column.name)
            if not plan.sides and (later := later_states(each, dataset)):
                yield say("remark.without_later", labels=_all([f"“{label}”" for label in later]))
            # A period with no records at all may only be one that the export does not cover.
            if each.test == "within" and (recorded := self.recorded.get(each.column or "")):
                first, last = map(date.fromisoformat, each.values)
                if not recorded.overlaps(Period(first, last)):
                    yield say(
                        "remark.outside",
                        column=each.column,
                        first=day(recorded.first),
                        last=day(recorded.last),
                    )

    def _use(self, tool: Tool[..., Value], **arguments: Any) -> Any:
        given = {name: value for name, value in arguments.items() if value}
        return self.work.use(tool, given | {"dataset": self.dataset.name})

    def _rows(self, sql: str) -> Sequence[Sequence[Any]]:
        found: QueryResult = self._use(tools.query_tickets, sql=sql)
        return found.rows

    def _counted(self, plan: QueryPlan) -> tuple[int, int]:
        if selection := plan.selection(self.dataset):
            found: RowCount = self._use(tools.count_records, **dict(selection), kind=plan.kind)
            return found.count, found.total
        [(count, total)] = self._rows(sql_writer.count(plan, self.dataset))
        return count, total

    def _count(self, plan: QueryPlan) -> str:
        self.count, total = self._counted(plan)
        if not plan.part:
            return say("answer.total", total=total, rows=rows_of(plan))
        return _share(plan, self.count, total)

    def _count_with_intents(self, plan: QueryPlan) -> str:
        return self._count(plan) + self._intents(plan)

    def _intents(self, plan: QueryPlan) -> str:
        """The shop's own category `returns` holds both requests and questions about refunds."""
        roles = self.dataset.roles
        named = [
            each.values for each in plan.part if each.column == roles.category and not each.negated
        ]
        is_plain = len(named) == 1 and roles.intent and roles.intent not in plan.columns
        if not (is_plain and plan.kind == "conversation" and roles.intent):
            return ""
        if len(self.dataset.intents(named[0][0])) < 2:
            return ""
        split = plan.but(groups=(Group(column=roles.intent),), measure=None, limit=None, order=None)
        these = [f"{_label(row[:-1])} ({row[-1]:,})" for row in self._groups(split)[0]]
        text = say("answer.intents", column=roles.intent, rows=rows_of(plan), these=_all(these))
        return f"\n{text}" if these else ""

    def _comparison(self, plan: QueryPlan) -> str:
        labels = [
            " or ".join(side.values) if side.test in ("is", "has") else side.said or in_words(side)
            for side in plan.sides
        ]
        rows = self._rows(sql_writer.compared(plan, self.dataset, labels))
        return say("answer.sides", these=", ".join(f"{label}: {count:,}" for label, count in rows))

    def _breakdown(self, plan: QueryPlan) -> str:
        rows, is_complete = self._groups(plan)
        if not rows:
            return say("answer.none")
        by = " and ".join("tag" if str(g) == ALL_TAGS else str(g) for g in plan.groups)
        labelled = [row for row in rows if None not in row] or rows
        ranked = sorted(labelled, key=lambda row: row[-1], reverse=plan.order != "least")
        leaders = [f"{_label(row[:-1])} ({row[-1]:,})" for row in ranked[:NAMED_IN_A_SENTENCE]]
        is_dated = any(group.grain for group in plan.groups)
        fewest = "answer.least_of_any" if is_dated else "answer.least"
        ranking = say(fewest if plan.order == "least" else "answer.most", these=_all(leaders))
        size = say("answer.groups" if is_complete else "answer.by", by=by, count=len(labelled))
        is_ranked = is_complete or plan.order or not is_dated
        return f"{size} {ranking}" if is_ranked else size

    def _groups(self, plan: QueryPlan) -> tuple[Sequence[Sequence[Any]], bool]:
        roles, selection = self.dataset.roles, plan.selection(self.dataset)
        by = [group.column for group in plan.groups]
        if selection and not (plan.limit or plan.order == "least"):
            if by == [roles.category] and not plan.conditions:
                counts = self._use(tools.list_categories, with_counts=True, kind=plan.kind).counts
                return list(counts.items()), len(counts) < tools.MAX_LISTED
            if by == [roles.intent] and not selection.intent:
                found = self._use(
                    tools.list_intents,
                    category=selection.category,
                    with_counts=True,
                    kind=plan.kind,
                )
                return list(found.counts.items()), len(found.counts) < tools.MAX_LISTED
        result = self._use(tools.query_tickets, sql=sql_writer.grouped(plan, self.dataset))
        return result.rows, not (result.truncated or len(result.rows) == plan.limit)

    def _measure(self, plan: QueryPlan) -> str:
        assert plan.measure
        rows = [
            row for row in self._rows(sql_writer.grouped(plan, self.dataset)) if row[-2] is not None
        ]
        if not rows:
            return say("answer.none")
        if counts_people(plan) and not plan.groups:
            [(people, count)] = rows
            text = say("answer.people", value=people, count=count, rows=rows_of(plan))
            return text + self._intents(plan)
        if not plan.groups:
            key = "answer.distinct" if plan.measure.function == "distinct" else "answer.measure"
            return say(key, measure=plan.measure, column=plan.measure.column, value=rows[0][-2])
        rows = [row for row in rows if None not in row] or rows
        ranked = sorted(rows, key=lambda row: row[-2], reverse=plan.order != "least")
        unit = "%" if plan.measure.function == "percent" else ""
        leaders = [
            f"{_label(row[:-2])} ({row[-2]:,}{unit})" for row in ranked[:NAMED_IN_A_SENTENCE]
        ]
        key = "answer.lowest" if plan.order == "least" else "answer.highest"
        return say(key, these=_all(leaders))

    def _examples(self, plan: QueryPlan) -> str:
        limit = min(plan.limit or DEFAULT_EXAMPLES, tools.MAX_RECORDS)
        selection = plan.selection(self.dataset)
        if selection and self.dataset.roles.message and plan.order not in ("newest", "oldest"):
            found = self._use(
                tools.filter_records,
                **dict(selection),
                limit=limit,
                offset=plan.offset,
                kind=plan.kind,
            )
            count, shown = found.count, len(found.records)
        else:
            count, _ = self._counted(plan)
            shown = count and len(self._rows(sql_writer.examples(plan, self.dataset, limit)))
        if not shown:
            return say("answer.no_more" if count else "answer.none")
        return say("answer.examples", shown=shown, count=count, rows=rows_of(plan))

    def _summary(self, plan: QueryPlan) -> str:
        dataset, limit = self.dataset, min(plan.limit or TYPICAL, tools.MAX_RECORDS)
        selection = plan.selection(dataset)
        if selection and plan.conditions and dataset.roles.message:
            found = self._use(
                tools.summarize_category, **dict(selection), sample_size=limit, kind=plan.kind
            )
            intents = [f"{name} ({count:,})" for name, count in found.intents.items()]
            most = say("answer.most", these=_all(intents[:NAMED_IN_A_SENTENCE]))
            parts = [_share(plan, found.count, found.total), most if len(intents) > 1 else ""]
            return " ".join(filter(None, [*parts, say("answer.typical")]))
        parts = [self._count(plan)]
        if self.count and (column := natural_group(dataset, plan.conditions)):
            parts.append(self._breakdown(plan.but(groups=(Group(column=column),), limit=None)))
        if self.count:
            self._rows(sql_writer.examples(plan, dataset, limit))
            parts.append(say("answer.some"))
        return " ".join(parts)

    def _search(self, plan: QueryPlan) -> str:
        if plan.conditions:
            return f"{say('remark.filtered_search')} {self._with_the_words(plan)}"
        if self.wait_for_index:
            self.wait_for_index()
        wanted = (plan.limit or DEFAULT_EXAMPLES) + plan.offset
        found: SearchHits = self._use(tools.search_tickets, query=plan.topic, k=wanted)
        if found.status == "indexing":
            return f"{found.note} {self._with_the_words(plan)}"
        if not found.passages:
            return say("answer.nothing_about", topic=plan.topic)
        return say("answer.found", count=len(found.passages), topic=plan.topic)

    def _with_the_words(self, plan: QueryPlan) -> str:
        """Examples that hold each longer word of the topic."""
        typed = plan.topic.split() if plan.topic.isascii() else [plan.topic]
        stems = [beginning(word.strip(".,;:!?")) for word in typed if len("".join(words(word))) > 3]
        found = (
            Condition(column=None, test="contains", values=(s,)) for s in stems or [plan.topic]
        )
        limit = min(plan.limit or DEFAULT_EXAMPLES, tools.MAX_RECORDS)
        query = sql_writer.examples(
            plan.but(conditions=(*plan.conditions, *found)), self.dataset, limit
        )
        shown = len(self._rows(query))
        return say("answer.with_the_words", shown=shown) if shown else say("answer.none")

    def _schema(self) -> str:
        schema: DatasetSchema = self._use(tools.get_schema)
        return say("answer.schema", size=size_of(self.dataset), columns=len(schema.columns))


def _share(plan: QueryPlan, count: int, total: int) -> str:
    if not total:
        return say("answer.none")
    pct = percent(count, total)
    return say("answer.count", count=count, total=total, rows=rows_of(plan), pct=pct)


def _label(values: Sequence[object]) -> str:
    return " / ".join(say("answer.empty") if value is None else str(value) for value in values)


def _all(names: Sequence[str]) -> str:
    return format_list(names, locale="en")
