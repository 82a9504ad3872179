"""What the analyst's tools give back."""

from typing import Literal

from pydantic import Field

from shopclerk.models.datasets import (
    TABLE,
    ColumnRoles,
    DatasetRecord,
    QueryRows,
    RecordFilter,
    RecordKind,
)
from shopclerk.models.value import Value


class DatasetResult(Value):
    dataset: str


class CountResult(DatasetResult):
    kind: RecordKind | None = Field(description="For live: which records were counted.")


class Categories(CountResult):
    categories: tuple[str, ...] = Field(description="The commonest first.")
    counts: dict[str, int] | None
    total: int = Field(description="Of all the records.")


class Intents(CountResult):
    category: str | None
    intents: tuple[str, ...] = Field(description="The commonest first.")
    counts: dict[str, int] | None
    total: int = Field(description="Of the records in that category, or else of all.")


class RowCount(CountResult):
    count: int
    total: int
    pct: float = Field(description="The count as a percentage of the total.")
    filter: RecordFilter


class RecordList(RowCount):
    records: tuple[DatasetRecord, ...]


class CategorySummary(RowCount):
    intents: dict[str, int]
    samples: tuple[DatasetRecord, ...]


class ColumnFacts(Value):
    name: str
    type: str
    nulls: int
    examples: tuple[str, ...]
    distinct: int | None = Field(description="For a column of labels or tags.")


class DatasetSchema(DatasetResult):
    table: str = TABLE
    rows: int
    columns: tuple[ColumnFacts, ...]
    roles: ColumnRoles = Field(description="The columns that the other tools read.")
    notes: tuple[str, ...]
    source: str
    licence: str | None
    datasets: tuple[str, ...] = Field(description="All that there are, the default first.")


class QueryResult(QueryRows, DatasetResult):
    pass


class SearchHit(Value):
    source: str
    title: str
    text: str
    score: float
    answer: str | None
    category: str | None
    intent: str | None


class SearchHits(DatasetResult):
    passages: tuple[SearchHit, ...]
    status: Literal["ready", "indexing"]
    note: str | None = None
