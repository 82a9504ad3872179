"""Runs a plan with the tools, and says what came of it. The tables go with the steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from babel.lists import format_list

from shopclerk.agent.analyst.parser import sql_writer
from shopclerk.agent.analyst.parser.filters import stem_of
from shopclerk.agent.analyst.parser.follow_ups import DEFAULT_EXAMPLES
from shopclerk.agent.analyst.parser.parsing import natural_group
from shopclerk.agent.analyst.parser.plan import Condition, Group, Operation, QueryPlan
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.tool_use import ToolCalls
from shopclerk.analytics.column_roles import words
from shopclerk.models.analysis import DatasetSchema, QueryResult, RowCount, SearchHits
from shopclerk.models.datasets import ALL_TAGS, Dataset, percent
from shopclerk.models.value import Value
from shopclerk.tools import analyst as tools
from shopclerk.tools.definition import Tool

NAMED_IN_A_SENTENCE = 3
TYPICAL = 6


@dataclass
class PlanRunner:
    work: ToolCalls
    dataset: Dataset
    wait_for_index: Callable[[], object] | None = None
    """Without it, a search that comes too early says so and makes do with keywords."""
    count: int | None = None
    """The answer, when it is one count."""
    conditions: Sequence[Condition] = ()
    """Those of the examples, which a search may have added to."""

    def answer(self, plan: QueryPlan) -> str:
        return {
            Operation.COUNT: self._count,
            Operation.BREAKDOWN: self._breakdown,
            Operation.MEASURE: self._measure,
            Operation.EXAMPLES: self._examples,
            Operation.SUMMARY: self._summary,
            Operation.SEARCH: self._search,
            Operation.SCHEMA: self._schema,
        }[plan.action](plan)

    def _use(self, tool: Tool[..., Value], **arguments: Any) -> Any:
        given = {name: value for name, value in arguments.items() if value}
        return self.work.use(tool, given | {"dataset": self.dataset.name})

    def _rows(self, sql: str) -> Sequence[Sequence[Any]]:
        found: QueryResult = self._use(tools.query_tickets, sql=sql)
        return found.rows

    def _counted(self, plan: QueryPlan) -> tuple[int, int]:
        if not plan.out_of and (selection := plan.selection(self.dataset)):
            found: RowCount = self._use(tools.count_records, **dict(selection))
            return found.count, found.total
        [(count, total)] = self._rows(sql_writer.count(plan, self.dataset))
        return count, total

    def _count(self, plan: QueryPlan) -> str:
        self.count, total = self._counted(plan)
        if not plan.conditions:
            return say("answer.total", total=total)
        return _share(self.count, total)

    def _breakdown(self, plan: QueryPlan) -> str:
        rows, is_complete = self._groups(plan)
        if not rows:
            return say("answer.none")
        by = " and ".join("tag" if str(g) == ALL_TAGS else str(g) for g in plan.groups)
        labelled = [row for row in rows if None not in row] or rows
        ranked = sorted(labelled, key=lambda row: row[-1], reverse=plan.order != "least")
        leaders = [f"{_label(row[:-1])} ({row[-1]:,})" for row in ranked[:NAMED_IN_A_SENTENCE]]
        ranking = say(
            "answer.least" if plan.order == "least" else "answer.most", these=_all(leaders)
        )
        size = say("answer.groups" if is_complete else "answer.by", by=by, count=len(rows))
        return f"{size} {ranking}"

    def _groups(self, plan: QueryPlan) -> tuple[Sequence[Sequence[Any]], bool]:
        roles, selection = self.dataset.roles, plan.selection(self.dataset)
        by = [group.column for group in plan.groups]
        if selection and not (plan.limit or plan.order == "least"):
            if by == [roles.category] and not plan.conditions:
                counts = self._use(tools.list_categories, with_counts=True).counts
                return list(counts.items()), len(counts) < tools.MAX_LISTED
            if by == [roles.intent] and not (selection.intent or selection.keyword):
                found = self._use(tools.list_intents, category=selection.category, with_counts=True)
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
        if not plan.groups:
            key = "answer.distinct" if plan.measure.function == "distinct" else "answer.measure"
            return say(key, measure=plan.measure, column=plan.measure.column, value=rows[0][-2])
        ranked = sorted(rows, key=lambda row: row[-2], reverse=plan.order != "least")
        leaders = [f"{_label(row[:-2])} ({row[-2]:,})" for row in ranked[:NAMED_IN_A_SENTENCE]]
        key = "answer.lowest" if plan.order == "least" else "answer.highest"
        return say(key, measure=plan.measure, these=_all(leaders))

    def _examples(self, plan: QueryPlan) -> str:
        limit = min(plan.limit or DEFAULT_EXAMPLES, tools.MAX_RECORDS)
        selection, self.conditions = plan.selection(self.dataset), plan.conditions
        if selection and self.dataset.roles.message and plan.order not in ("newest", "oldest"):
            found = self._use(
                tools.filter_records, **dict(selection), limit=limit, offset=plan.offset
            )
            count, shown = found.count, len(found.records)
        else:
            count, _ = self._counted(plan)
            shown = count and len(self._rows(sql_writer.examples(plan, self.dataset, limit)))
        if not shown:
            return say("answer.no_more" if count else "answer.none")
        return say("answer.examples", shown=shown, count=count)

    def _summary(self, plan: QueryPlan) -> str:
        dataset, limit = self.dataset, min(plan.limit or TYPICAL, tools.MAX_RECORDS)
        selection = plan.selection(dataset)
        if selection and not selection.keyword and plan.conditions and dataset.roles.message:
            found = self._use(tools.summarize_category, **dict(selection), sample_size=limit)
            intents = [f"{name} ({count:,})" for name, count in found.intents.items()]
            most = say("answer.most", these=_all(intents[:NAMED_IN_A_SENTENCE]))
            parts = [_share(found.count, found.total), most if len(intents) > 1 else ""]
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
            return f"{say('remark.filtered_search')} {self._examples(by_keywords(plan))}"
        if self.wait_for_index:
            self.wait_for_index()
        wanted = (plan.limit or DEFAULT_EXAMPLES) + plan.offset
        found: SearchHits = self._use(tools.search_tickets, query=plan.topic, k=wanted)
        if found.status == "indexing":
            return f"{found.note} {self._examples(by_keywords(plan))}"
        if not found.passages:
            return say("answer.nothing_about", topic=plan.topic)
        return say("answer.found", count=len(found.passages), topic=plan.topic)

    def _schema(self, _plan: QueryPlan) -> str:
        schema: DatasetSchema = self._use(tools.get_schema)
        return say("answer.schema", rows=schema.rows, columns=len(schema.columns))


def by_keywords(plan: QueryPlan) -> QueryPlan:
    """Examples that hold each longer word of the topic."""
    typed = plan.topic.split() if plan.topic.isascii() else [plan.topic]
    stems = [stem_of(word.strip(".,;:!?")) for word in typed if len("".join(words(word))) > 3]
    keywords = (Condition(column=None, test="contains", values=(s,)) for s in stems or [plan.topic])
    return plan.but(action=Operation.EXAMPLES, conditions=(*plan.conditions, *keywords))


def _share(count: int, total: int) -> str:
    return say("answer.count", count=count, total=total, pct=percent(count, total))


def _label(values: Sequence[object]) -> str:
    return " / ".join(say("answer.empty") if value is None else str(value) for value in values)


def _all(names: Sequence[str]) -> str:
    return format_list(names, locale="en")
