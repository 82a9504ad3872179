"""Puts a plan into plain words: as what was counted, as a question, and as a filter."""

from collections.abc import Callable, Sequence
from datetime import date

from babel.dates import format_date

from shopclerk.agent.analyst.parser.follow_ups import DEFAULT_EXAMPLES
from shopclerk.agent.analyst.parser.plan import Condition, Operation, QueryPlan, alternatives
from shopclerk.agent.analyst.parser.vocabulary import say, table
from shopclerk.analytics.column_roles import named
from shopclerk.models.datasets import ALL_TAGS, KIND, OWN_COLUMNS, Dataset


def statement(plan: QueryPlan, dataset: Dataset) -> str:
    """The sentence that comes before any figure."""
    return _sentence("statement", plan, dataset)


def as_question(plan: QueryPlan, dataset: Dataset) -> str:
    return _sentence("question", plan, dataset)


def as_filter(plan: QueryPlan) -> str:
    whole, part = (_joined(conditions, str) for conditions in (plan.whole, plan.part))
    if any(each.is_whole for each in plan.conditions):
        return say("talk.among", part=part, whole=whole)
    return " and ".join(filter(None, [whole, part]))


def rows_of(plan: QueryPlan) -> str:
    return say(f"rows.{plan.kind or 'any'}")


def size_of(dataset: Dataset) -> str:
    sizes = {kind: dataset.only(kind).rows for kind in OWN_COLUMNS}
    named = sizes if any(sizes.values()) else {"any": dataset.rows}
    return " and ".join(f"{count:,} {say(f'rows.{kind}')}" for kind, count in named.items())


def counts_people(plan: QueryPlan) -> bool:
    measure = plan.measure
    is_distinct = measure and measure.function == "distinct"
    return bool(measure and is_distinct and any(named("customer", [measure.column])))


def in_words(condition: Condition) -> str:
    key = condition.test + (" not" if condition.negated else "")
    values = [f"“{value}”" for value in condition.values]
    if condition.test not in ("is", "has", "contains"):
        values = [day(value) if "-" in value[1:] else value for value in condition.values]
    if condition.test == "within" and len(set(values)) == 1:
        key = "on"
    elif condition.test in ("<", ">=") and "-" in condition.values[0][1:]:
        key = f"{key} day"
    column = _name(condition.column or "message")
    return str(table("replies")["test"][key]).format(
        *values, column=column, any=" or ".join(values)
    )


def day(value: str | date) -> str:
    return format_date(date.fromisoformat(str(value)), "d MMMM y", locale="en")


def _sentence(section: str, plan: QueryPlan, dataset: Dataset) -> str:
    whole = [each for each in plan.conditions if each.is_whole]
    key = str(plan.action)
    if plan.action is Operation.COUNT and whole and plan.part:
        key = "share"
    elif plan.sides and all(side.column == KIND and not side.said for side in plan.sides):
        key = "kinds"
    elif plan.measure and plan.measure.function in ("distinct", "percent"):
        key = "people" if counts_people(plan) else plan.measure.function
    groups = [
        say("talk.grain", grain=g.grain, column=_name(g.column))
        if g.grain and g.column != dataset.roles.time
        else _name(str(g))
        for g in plan.groups
    ]
    return say(
        f"{section}.{key}",
        rows=rows_of(plan),
        where=_where(plan.part if key == "share" else plan.conditions),
        whole=_where(whole),
        by=say("talk.by", groups=" and ".join(groups)) if groups else "",
        sides=say("talk.versus" if section == "question" else "talk.again").join(
            map(in_words, plan.sides)
        ),
        function=plan.measure and plan.measure.function,
        column=plan.measure and _name(plan.measure.column),
        limit=plan.limit or DEFAULT_EXAMPLES,
        topic=plan.topic,
        order=say("talk.order", order=plan.order) if plan.order else "",
    )


def _where(conditions: Sequence[Condition]) -> str:
    return say("talk.where", filter=_joined(conditions, in_words)) if conditions else ""


def _joined(conditions: Sequence[Condition], worded: Callable[[Condition], str]) -> str:
    groups = alternatives(conditions)
    texts = [" or ".join(map(worded, group)) for group in groups]
    return " and ".join(
        f"({text})" if len(group) > 1 and len(groups) > 1 else text
        for group, text in zip(groups, texts, strict=True)
    )


def _name(column: str) -> str:
    return "tag" if column == ALL_TAGS else column
