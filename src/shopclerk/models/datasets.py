"""A table of support records that staff can question, and what is known of its columns."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal

from shopclerk.models.value import Moment, Value

LIVE = "live"
TABLE = "tickets"
ALL_TAGS = "tags_all"
TAG_SEPARATOR = ", "

KIND = "kind"
"""The column of `live` that tells its two kinds of record apart."""
RecordKind = Literal["conversation", "ticket"]
OWN_COLUMNS: dict[RecordKind, tuple[str, ...]] = {
    "conversation": ("intent", "outcome", "rating", "hand_off_cause", "turns"),
    "ticket": ("status", "priority", "assignee", "subject"),
}


def kind_with(column: str) -> RecordKind | None:
    """The kind of record in `live` that has this column, if only one does."""
    return next((kind for kind, columns in OWN_COLUMNS.items() if column in columns), None)


class ColumnKind(StrEnum):
    LABEL = "label"
    """Few and short values, such as a queue or a priority."""
    TAGS = "tags"
    NUMBER = "number"
    TIME = "time"
    TEXT = "text"


class Column(Value):
    name: str
    type: str
    kind: ColumnKind
    nulls: int
    examples: tuple[str, ...]
    counts: dict[str, int] = {}
    """Of each label or tag, the commonest first."""


class ColumnRoles(Value):
    """Which column plays which part."""

    message: str | None = None
    subject: str | None = None
    answer: str | None = None
    category: str | None = None
    intent: str | None = None
    time: str | None = None

    @property
    def prose(self) -> list[str]:
        return [column for column in (self.subject, self.message, self.answer) if column]


class IntentCount(Value):
    """The rows that share a category and an intent."""

    category: str | None
    intent: str | None
    count: int
    kind: RecordKind | None = None


class DatasetOrigin(Value):
    source: str
    """A file's name, or a repository's on the hub."""
    licence: str | None = None
    state: str = ""
    """Of a source that changes, at the time of the copy."""
    notes: tuple[str, ...] = ()
    """For whoever reads it, such as what could not be read as it may have been meant."""


class Dataset(DatasetOrigin):
    name: str
    version: str
    added_at: Moment
    rows: int
    columns: tuple[Column, ...]
    roles: ColumnRoles
    cells: tuple[IntentCount, ...]

    def column(self, name: str | None) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    def only(self, kind: RecordKind) -> "Dataset":
        """The same, with the counts of one kind of record."""
        cells = tuple(cell for cell in self.cells if cell.kind == kind)
        return self.but(cells=cells, rows=sum(cell.count for cell in cells))

    def categories(self) -> dict[str, int]:
        return _totals((cell.category, cell.count) for cell in self.cells)

    def intents(self, category: str | None = None) -> dict[str, int]:
        cells = (cell for cell in self.cells if category in (None, cell.category))
        return _totals((cell.intent, cell.count) for cell in cells)

    @property
    def nests_intents(self) -> bool:
        """Each intent belongs to one category, so that the two are one classification."""
        pairs = [cell.intent for cell in self.cells if cell.intent and cell.category]
        return bool(pairs) and len(pairs) == len(set(pairs))


def _totals(counts: Iterable[tuple[str | None, int]]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for name, count in counts:
        if name is not None:
            totals[name] += count
    return dict(sorted(totals.items(), key=lambda total: (-total[1], total[0])))


class RecordFilter(Value):
    """A filter whose names are spelled as in the data set."""

    category: str | None = None
    intent: str | None = None
    keyword: str | None = None


class DatasetRecord(Value):
    subject: str | None = None
    message: str | None = None
    answer: str | None = None
    category: str | None = None
    intent: str | None = None


class QueryRows(Value):
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    truncated: bool = False


def percent(count: int, total: int) -> float:
    return round(100 * count / total, 2) if total else 0.0
