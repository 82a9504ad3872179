"""What a question asks of a data set, in a form that can be shown, refined and run."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from shopclerk.models.datasets import Dataset, RecordFilter
from shopclerk.models.value import Value

Test = Literal["is", "has", "contains", "is empty", "in month", "=", "<", "<=", ">", ">="]
Grain = Literal["hour", "weekday", "day", "week", "month", "quarter", "year"]
Function = Literal["average", "median", "sum", "highest", "lowest", "distinct"]


class Operation(StrEnum):
    """What a question asks to be done with the rows."""

    COUNT = "count"
    BREAKDOWN = "breakdown"
    MEASURE = "measure"
    EXAMPLES = "examples"
    SUMMARY = "summary"
    SEARCH = "search"
    SCHEMA = "schema"


class Condition(Value):
    """One filter on the rows."""

    column: str | None
    """None for the customer's words: the subject and the message."""
    test: Test
    values: tuple[str, ...] = ()
    """Any one is enough."""
    negated: bool = False
    is_alternative: bool = False
    """Joined to the condition before it by "or"."""
    said: str = ""
    """The words of the question that it comes from."""

    def __str__(self) -> str:
        values = [f"“{value}”" if self.test == "contains" else value for value in self.values]
        test = {"is": "="}.get(self.test, self.test)
        text = f"{self.column or 'message'} {test} {' or '.join(values)}".strip()
        return f"not ({text})" if self.negated else text


class Group(Value):
    """A column to group the rows by."""

    column: str
    grain: Grain | None = None

    def __str__(self) -> str:
        return self.grain or self.column


class Aggregate(Value):
    function: Function
    column: str

    def __str__(self) -> str:
        return f"{self.function} {self.column}"


class QueryPlan(Value):
    action: Operation
    conditions: tuple[Condition, ...] = ()
    out_of: int = 0
    """For a share: how many of the first conditions say what the whole is."""
    groups: tuple[Group, ...] = ()
    measure: Aggregate | None = None
    limit: int | None = None
    offset: int = 0
    order: Literal["most", "least", "newest", "oldest"] | None = None
    dated_by: str | None = None
    """The column of dates that the question named, as "resolved last week" does."""
    topic: str = ""
    """What to search for."""

    def selection(self, dataset: Dataset) -> RecordFilter | None:
        """The same filter for the simple tools, if they can express it."""
        roles, found = dataset.roles, dict[str, str]()
        fields = {
            ("is", roles.category): "category",
            ("is", roles.intent): "intent",
            ("contains", None): "keyword",
        }
        for each in self.conditions:
            field = fields.get((each.test, each.column))
            is_plain = len(each.values) == 1 and not (each.negated or each.is_alternative)
            if field is None or field in found or not is_plain:
                return None
            found[field] = each.values[0]
        return RecordFilter(**found)


def in_words(conditions: Sequence[Condition]) -> str:
    groups = [" or ".join(map(str, group)) for group in alternatives(conditions)]
    return " and ".join(f"({g})" if " or " in g and len(groups) > 1 else g for g in groups)


def alternatives(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """A row passes if it meets one condition of each list."""
    groups: list[list[Condition]] = []
    for condition in conditions:
        if condition.is_alternative and groups:
            groups[-1].append(condition)
        else:
            groups.append([condition])
    return groups
