"""What a question asks of a data set, in a form that can be shown, refined and run."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from shopclerk.models.datasets import KIND, LIVE, Dataset, RecordFilter, RecordKind
from shopclerk.models.value import Value

Test = Literal["is", "has", "contains", "is empty", "within", "=", "<", "<=", ">", ">="]
Grain = Literal["hour", "weekday", "day", "week", "month", "quarter", "year"]
Function = Literal["average", "median", "sum", "highest", "lowest", "distinct", "percent"]


class Operation(StrEnum):
    """What a question asks to be done with the rows."""

    COUNT = "count"
    COMPARISON = "comparison"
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
    """Any one is enough. For `within`, they are the first day and the last."""
    negated: bool = False
    is_alternative: bool = False
    """Joined to the condition before it by "or"."""
    is_whole: bool = False
    """It says what a share is taken of."""
    said: str = ""
    """The words of the question that it comes from."""

    def __str__(self) -> str:
        values = [f"“{value}”" if self.test == "contains" else value for value in self.values]
        test, joiner = {"is": ("=", " or "), "within": ("from", " to ")}.get(
            self.test, (self.test, " or ")
        )
        text = f"{self.column or 'message'} {test} {joiner.join(values)}".strip()
        return f"not ({text})" if self.negated else text


class Group(Value):
    """A column to group the rows by."""

    column: str
    grain: Grain | None = None

    def __str__(self) -> str:
        return self.grain or self.column


class Aggregate(Value):
    function: Function
    column: str = ""

    def __str__(self) -> str:
        return f"{self.function} {self.column}".strip()


class QueryPlan(Value):
    action: Operation
    kind: RecordKind | None = None
    """Which of the shop's own records it is about."""
    conditions: tuple[Condition, ...] = ()
    is_share: bool = False
    sides: tuple[Condition, ...] = ()
    """For a comparison: each is counted by itself."""
    groups: tuple[Group, ...] = ()
    measure: Aggregate | None = None
    limit: int | None = None
    offset: int = 0
    order: Literal["most", "least", "newest", "oldest"] | None = None
    dated_by: str | None = None
    """The column of dates that the question named, as "resolved last week" does."""
    topic: str = ""
    """What to search for."""

    @property
    def whole(self) -> list[Condition]:
        """The rows that a count is a share of."""
        of_kind = [Condition(column=KIND, test="is", values=(self.kind,))] if self.kind else []
        return [*of_kind, *(each for each in self.conditions if each.is_whole)]

    @property
    def part(self) -> list[Condition]:
        return [each for each in self.conditions if not each.is_whole]

    @property
    def columns(self) -> set[str]:
        parts = (*self.conditions, *self.sides, *self.groups, self.measure)
        return {part.column for part in parts if part and part.column}

    def selection(self, dataset: Dataset) -> RecordFilter | None:
        """The same filter for the simple tools, if they can express it."""
        if dataset.name == LIVE and not self.kind:
            return None
        fields = {dataset.roles.category: "category", dataset.roles.intent: "intent"}
        found = {
            fields[each.column]: each.values[0]
            for each in self.part
            if each.test == "is" and each.column in fields and len(each.values) == 1
            if not (each.negated or each.is_alternative)
        }
        return RecordFilter(**found) if len(found) == len(self.conditions) else None


def alternatives(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """A row passes if it meets one condition of each list."""
    groups: list[list[Condition]] = []
    for condition in conditions:
        if condition.is_alternative and groups:
            groups[-1].append(condition)
        else:
            groups.append([condition])
    return groups
