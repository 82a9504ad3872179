"""The analyst's tools. Each reads one data set, and names it in its result."""

from typing import Annotated

from pydantic import Field

from shopclerk.analytics.snapshot import Snapshot
from shopclerk.models.analysis import (
    Categories,
    CategorySummary,
    ColumnFacts,
    DatasetSchema,
    Intents,
    QueryResult,
    RecordList,
    RowCount,
    SearchHit,
    SearchHits,
)
from shopclerk.models.datasets import (
    ALL_TAGS,
    LIVE,
    TABLE,
    TAG_SEPARATOR,
    ColumnKind,
    Dataset,
    RecordFilter,
    RecordKind,
    percent,
)
from shopclerk.tools.definition import STAFF, Call, tool

MAX_RECORDS = 50
MAX_HITS = 20
MAX_LISTED = 500
MAX_LABELS_SHOWN = 30


def _name(description: str) -> object:
    return Field(max_length=300, description=description)


DatasetName = Annotated[
    str | None, _name("The data set's name. Default: the one added last, or else live.")
]
Category = Annotated[str | None, _name("Only this category, in any letter case. Default: all.")]
IntentName = Annotated[str | None, _name("Only this intent, in any letter case. Default: all.")]
Keyword = Annotated[str | None, _name("Only messages that contain this text, in any letter case.")]
Kind = Annotated[
    RecordKind | None, Field(description="For live: which records. Default: conversation.")
]
WithCounts = Annotated[bool, Field(description="Also give the number of records in each.")]

analyst_tool = tool(roles=STAFF, about_a_customer=False)


@analyst_tool
def list_categories(
    call: Call, with_counts: WithCounts = False, dataset: DatasetName = None, kind: Kind = None
) -> Categories:
    """The categories in a data set of support records."""
    snapshot = _open_one_kind(call, dataset, kind)
    counts = _first(snapshot.dataset.categories())
    return Categories(
        dataset=snapshot.dataset.name,
        kind=snapshot.kind,
        categories=tuple(counts),
        counts=counts if with_counts else None,
        total=snapshot.dataset.rows,
    )


@analyst_tool
def list_intents(
    call: Call,
    category: Category = None,
    with_counts: WithCounts = False,
    dataset: DatasetName = None,
    kind: Kind = None,
) -> Intents:
    """The intents in a data set, or in one of its categories. With counts: their distribution."""
    snapshot = _open_one_kind(call, dataset, kind)
    selection = snapshot.select(category)
    counts = _first(snapshot.dataset.intents(selection.category))
    return Intents(
        dataset=snapshot.dataset.name,
        kind=snapshot.kind,
        category=selection.category,
        intents=tuple(counts),
        counts=counts if with_counts else None,
        total=snapshot.count(selection),
    )


@analyst_tool
def count_records(
    call: Call,
    category: Category = None,
    intent: IntentName = None,
    keyword: Keyword = None,
    dataset: DatasetName = None,
    kind: Kind = None,
) -> RowCount:
    """How many records pass all the given filters, and what share of the data set that is."""
    snapshot = _open_one_kind(call, dataset, kind)
    return _count(snapshot, snapshot.select(category, intent, keyword))


@analyst_tool
def filter_records(
    call: Call,
    category: Category = None,
    intent: IntentName = None,
    keyword: Keyword = None,
    limit: Annotated[int, Field(ge=1, description=f"How many; at most {MAX_RECORDS}.")] = 5,
    offset: Annotated[
        int, Field(ge=0, le=10**9, description="How many to skip, to get further examples.")
    ] = 0,
    dataset: DatasetName = None,
    kind: Kind = None,
) -> RecordList:
    """Examples of the records that pass the filters, spread across intents. Always the same."""
    snapshot = _open_one_kind(call, dataset, kind)
    selection = snapshot.select(category, intent, keyword)
    records = snapshot.sample(selection, min(limit, MAX_RECORDS), offset)
    return RecordList(**dict(_count(snapshot, selection)), records=tuple(records))


@analyst_tool
def summarize_category(
    call: Call,
    category: Category = None,
    intent: IntentName = None,
    sample_size: Annotated[
        int, Field(ge=1, description=f"How many typical records; at most {MAX_RECORDS}.")
    ] = 8,
    dataset: DatasetName = None,
    kind: Kind = None,
) -> CategorySummary:
    """What to write a summary from: counts by intent, and typical messages with their answers."""
    snapshot = _open_one_kind(call, dataset, kind)
    selection = snapshot.select(category, intent)
    intents = snapshot.dataset.intents(selection.category)
    return CategorySummary(
        **dict(_count(snapshot, selection)),
        intents=_first(
            {name: n for name, n in intents.items() if selection.intent in (None, name)}
        ),
        samples=tuple(snapshot.typical(selection, min(sample_size, MAX_RECORDS))),
    )


@analyst_tool
def get_schema(call: Call, dataset: DatasetName = None) -> DatasetSchema:
    """A data set's columns, with types, null counts, example values and notes on querying it."""
    found = _open(call, dataset).dataset
    columns = (
        ColumnFacts(
            **column.model_dump(include={"name", "type", "nulls"}),
            examples=tuple(column.counts)[:MAX_LABELS_SHOWN] or column.examples[:3],
            distinct=len(column.counts) or None,
        )
        for column in found.columns
    )
    return DatasetSchema(
        **found.model_dump(include={"rows", "roles", "source", "licence"}),
        dataset=found.name,
        columns=tuple(columns),
        notes=(*_usage_notes(found), *found.notes),
        datasets=tuple(call.services.datasets.names(call.caller)),
    )


@analyst_tool
def query_tickets(
    call: Call,
    sql: Annotated[
        str, Field(max_length=10_000, description="One SELECT on the table tickets, for DuckDB.")
    ],
    dataset: DatasetName = None,
) -> QueryResult:
    """Run one read-only SELECT, for what the other tools cannot count or filter. It gives at most
    500 rows. Read get_schema first."""
    snapshot = _open(call, dataset)
    rows = call.services.dataset_search.query(call.caller, snapshot, sql)
    return QueryResult(**dict(rows), dataset=snapshot.dataset.name)


@analyst_tool
def search_tickets(
    call: Call,
    query: Annotated[str, Field(max_length=1000, description="What it is about, in any language.")],
    k: Annotated[int, Field(ge=1, description=f"How many; at most {MAX_HITS}.")] = 5,
    dataset: DatasetName = None,
) -> SearchHits:
    """Find records by their words and by meaning, across languages. It cannot count them."""
    snapshot = _open(call, dataset)
    about = snapshot.dataset
    found = call.services.dataset_search.search(call.caller, snapshot, query, min(k, MAX_HITS))
    if found.indexed < 1:
        note = (
            f"Still indexing {about.name}: {int(found.indexed * 100)}% is done. Ask again "
            "shortly. A search by keyword works meanwhile."
        )
        return SearchHits(dataset=about.name, passages=(), status="indexing", note=note)
    hits = (
        SearchHit(
            **record.model_dump(include={"answer", "category", "intent"}),
            source=about.source,
            title=record.subject or record.intent or record.category or "",
            text=record.message or "",
            score=round(score, 3),
        )
        for record, score in found.hits
    )
    nothing = None if found.hits else "Nothing in the data set is about that."
    return SearchHits(dataset=about.name, passages=tuple(hits), status="ready", note=nothing)


def _open(call: Call, name: str | None) -> Snapshot:
    return call.services.datasets.open(call.caller, name)


def _open_one_kind(call: Call, name: str | None, kind: RecordKind | None) -> Snapshot:
    """Most tickets come from a conversation, so the two together would count a request twice."""
    snapshot = _open(call, name)
    return snapshot.only(kind or "conversation") if snapshot.dataset.name == LIVE else snapshot


def _count(snapshot: Snapshot, selection: RecordFilter) -> RowCount:
    count, dataset = snapshot.count(selection), snapshot.dataset
    return RowCount(
        dataset=dataset.name,
        kind=snapshot.kind,
        count=count,
        total=dataset.rows,
        pct=percent(count, dataset.rows),
        filter=selection,
    )


def _first(counts: dict[str, int]) -> dict[str, int]:
    return dict(list(counts.items())[:MAX_LISTED])


def _usage_notes(dataset: Dataset) -> list[str]:
    notes = [
        f"Write DuckDB's SQL, on the one table {TABLE}. Put double quotes around a column's name "
        "if it has a space or is a keyword.",
        "In SQL, = minds letter case and ILIKE does not. Empty cells are NULL. Priorities are in "
        "lower case.",
    ]
    if any(column.kind is ColumnKind.TAGS for column in dataset.columns):
        tags = f"string_split({ALL_TAGS}, '{TAG_SEPARATOR}')"
        notes.append(
            f"{ALL_TAGS} joins a row's tags. Count them with SELECT tag, count(*) FROM (SELECT "
            f"unnest({tags}) AS tag FROM {TABLE}) GROUP BY 1, "
            f"and filter by list_contains({tags}, …)."
        )
    return notes


ANALYST_TOOLS = (
    list_categories,
    list_intents,
    count_records,
    filter_records,
    summarize_category,
    get_schema,
    query_tickets,
    search_tickets,
)
