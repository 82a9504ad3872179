"""The SQL for a plan that the simple tools cannot run. It is shown, so it is kept readable."""

from collections.abc import Sequence

from shopclerk.agent.analyst.parser.plan import Condition, Group, QueryPlan, alternatives
from shopclerk.analytics import sql
from shopclerk.analytics.snapshot import TEXT_LENGTH, sample_order
from shopclerk.models.datasets import ALL_TAGS, TABLE, TAG_SEPARATOR, Dataset

TAGS = f"string_split({ALL_TAGS}, '{TAG_SEPARATOR}')"
PERIODS = {
    "hour": "strftime({}, '%H:00')",
    "weekday": "strftime({}, '%u %A')",
    "day": "strftime({}, '%Y-%m-%d')",
    "week": "strftime({}, '%G-W%V')",
    "month": "strftime({}, '%Y-%m')",
    "quarter": "strftime({0}, '%Y-Q') || quarter({0})",
    "year": "strftime({}, '%Y')",
}
FUNCTIONS = {
    "average": "round(avg({}), 2)",
    "median": "median({})",
    "sum": "round(sum({}), 2)",
    "highest": "max({})",
    "lowest": "min({})",
    "distinct": "count(DISTINCT {})",
    "percent": "round(100 * count(*) / sum(count(*)) OVER (), 2)",
}


def count(plan: QueryPlan, dataset: Dataset) -> str:
    counted = _counted(plan.part, dataset)
    return f"SELECT {counted}, count(*) AS total FROM {TABLE}{_where(plan.whole, dataset)}"


def compared(plan: QueryPlan, dataset: Dataset, labels: Sequence[str]) -> str:
    """A row for each side, even if nothing passes it."""
    selects = (
        f"SELECT {sql.literal(label)} AS side, count(*) AS count FROM {TABLE}"
        f"{_where([*plan.whole, *plan.part, side], dataset)}"
        for label, side in zip(labels, plan.sides, strict=True)
    )
    return " UNION ALL ".join(selects)


def grouped(plan: QueryPlan, dataset: Dataset) -> str:
    """A row for each group, or a single one: the measure if there is one, and then the count."""
    listed, source = [_group(group) for group in plan.groups], TABLE
    named = [*(group.column for group in plan.groups), plan.measure and plan.measure.column]
    if ALL_TAGS in named:
        source += f", unnest({TAGS}) AS tags(tag)"
    if measure := plan.measure:
        column = "tag" if measure.column == ALL_TAGS else sql.name(measure.column)
        listed.append(f"{FUNCTIONS[measure.function].format(column)} AS {sql.name(str(measure))}")
    where, counted = [*plan.whole, *plan.part], list[Condition]()
    if plan.order == "least" and not plan.measure:
        # A group with no such row has the fewest, and the rows with no group are not one.
        grouping = [group.column for group in plan.groups]
        counted = [each for each in plan.part if each.column not in grouping]
        where = [each for each in where if each not in counted]
        where += [Condition(column=each, test="is empty", negated=True) for each in grouping]
    query = f"SELECT {', '.join([*listed, _counted(counted, dataset)])} FROM {source}"
    query += _where(where, dataset)
    if not plan.groups:
        return query
    places = ", ".join(str(place) for place in range(1, len(plan.groups) + 1))
    figure = f"{len(plan.groups) + 1} {'ASC' if plan.order == 'least' else 'DESC'}, "
    in_time_order = any(group.grain for group in plan.groups) and plan.order is None
    query += f" GROUP BY {places} ORDER BY {'' if in_time_order else figure}{places}"
    return query + (f" LIMIT {plan.limit}" if plan.limit else "")


def examples(plan: QueryPlan, dataset: Dataset, limit: int) -> str:
    roles = dataset.roles
    by_time = (plan.dated_by or roles.time) if plan.order in ("newest", "oldest") else None
    texts = roles.prose
    facts = [roles.category, roles.intent, *(each.column for each in plan.conditions), by_time]
    shown = [
        f"left({sql.name(column)}, {TEXT_LENGTH}) AS {sql.name(column)}"
        if column in texts
        else sql.name(column)
        for column in dict.fromkeys([*texts, *filter(None, facts)])
    ]
    order = sample_order(roles.intent or roles.category)
    if by_time:
        order = f"{sql.name(by_time)} {'DESC' if plan.order == 'newest' else 'ASC'}, rowid"
    skipped = f" OFFSET {plan.offset}" if plan.offset else ""
    return (
        f"SELECT {', '.join(shown) if texts else '*'} FROM {TABLE}"
        f"{_where([*plan.whole, *plan.part], dataset)} ORDER BY {order} LIMIT {limit}{skipped}"
    )


def _counted(conditions: Sequence[Condition], dataset: Dataset) -> str:
    only = f" FILTER ({_where(conditions, dataset).strip()})" if conditions else ""
    return f"count(*){only} AS count"


def _group(group: Group) -> str:
    if group.grain:
        return f"{PERIODS[group.grain].format(sql.name(group.column))} AS {group.grain}"
    return "tag" if group.column == ALL_TAGS else sql.name(group.column)


def _where(conditions: Sequence[Condition], dataset: Dataset) -> str:
    groups = [[_test(each, dataset) for each in group] for group in alternatives(conditions)]
    tests = [group[0] if len(group) == 1 else f"({' OR '.join(group)})" for group in groups]
    return f" WHERE {' AND '.join(tests)}" if tests else ""


def _test(condition: Condition, dataset: Dataset) -> str:
    column, values = condition.column or "", condition.values
    match condition.test:
        case "is":
            test = sql.one_of(column, values)
        case "has":
            test = f"list_has_any({TAGS}, [{', '.join(map(sql.literal, values))}])"
        case "contains":
            text = sql.name(column) if column else sql.customer_words(dataset.roles)
            test = " OR ".join(sql.mentions(text, value) for value in values)
            test = f"({test})" if len(values) > 1 else test
        case "is empty":
            return f"{sql.name(column)} IS {'NOT ' if condition.negated else ''}NULL"
        case "within":
            test = f"{sql.name(column)}::DATE BETWEEN {' AND '.join(map(sql.literal, values))}"
        case comparison:
            is_number = values[0].replace(".", "", 1).isdecimal()
            test = f"{sql.name(column)} {comparison} "
            test += values[0] if is_number else sql.literal(values[0])
    return f"({test}) IS NOT TRUE" if condition.negated else test
