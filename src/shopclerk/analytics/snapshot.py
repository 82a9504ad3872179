"""One version of a data set, and the fixed questions that the tools put to it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shopclerk.analytics import column_roles, sql
from shopclerk.models.datasets import (
    KIND,
    TABLE,
    ColumnKind,
    Dataset,
    DatasetRecord,
    RecordFilter,
    RecordKind,
)
from shopclerk.models.errors import BadInput, Unavailable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SEED = 7
TEXT_LENGTH = 600
TYPICAL_POOL = 300
LISTED_IN_FULL = 30


class Snapshot:
    """One version of a data set, open for queries."""

    def __init__(self, dataset: Dataset, folder: Path) -> None:
        self.dataset = dataset
        self.folder = folder
        self.file = folder / f"{dataset.version}.duckdb"
        self.kind: RecordKind | None = None

    @cached_property
    def _connection(self) -> "DuckDBPyConnection":
        import duckdb

        from shopclerk.analytics.worker import connect

        try:
            return connect(str(self.file))
        except duckdb.Error as error:
            raise Unavailable(
                f"The data set {self.dataset.name} has just changed, or is damaged. Ask again."
            ) from error

    def only(self, kind: RecordKind) -> "Snapshot":
        """A view in which the fixed questions see one kind of record."""
        view = copy(self)
        view.dataset, view.kind, view._connection = self.dataset.only(kind), kind, self._connection
        return view

    def days(self) -> Iterator[tuple[str, date, date]]:
        """Each column of dates, with its first day and its last."""
        for column in self.dataset.columns:
            if column.kind is ColumnKind.TIME and column.examples:
                day = f"{sql.name(column.name)}::DATE"
                [(first, last)] = self.fetch(f"SELECT min({day}), max({day}) FROM {TABLE}")
                yield column.name, first, last

    def cursor(self) -> "DuckDBPyConnection":
        """Only for SQL that Shopclerk itself wrote."""
        return self._connection.cursor()

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            return cursor.execute(query).fetchall()

    def select(
        self, category: str | None = None, intent: str | None = None, keyword: str | None = None
    ) -> RecordFilter:
        """A name that does not exist is an error that lists the nearest, and never a zero."""
        dataset = self.dataset
        category = category and self._valid("category", category, list(dataset.categories()))
        intent = intent and self._valid("intent", intent, list(dataset.intents()))
        if intent and dataset.nests_intents and intent not in dataset.intents(category):
            raise BadInput(
                f"The intent {intent} is not in the category {category} of {dataset.name}. "
                f"That has: {', '.join(dataset.intents(category))}."
            )
        if keyword and not dataset.roles.message:
            raise BadInput(f"{dataset.name} has no column of messages to find a keyword in.")
        return RecordFilter(category=category, intent=intent, keyword=keyword)

    def _valid(self, role: str, wanted: str, names: Sequence[str]) -> str:
        if found := column_roles.spelled_as(wanted, names):
            return found
        dataset = self.dataset
        records = f"the {self.kind}s of {dataset.name}" if self.kind else dataset.name
        parts = [f"There is no {role} {wanted!r} in {records}."]
        other, others = ("an intent", dataset.intents())
        if role == "intent":
            other, others = ("a category", dataset.categories())
        if found := column_roles.spelled_as(wanted, list(others)):
            parts.append(f"{found} is {other}.")
        if names:
            parts.append(f"The nearest are: {', '.join(column_roles.nearest(wanted, names))}.")
        if 5 < len(names) <= LISTED_IN_FULL:
            parts.append(f"All: {', '.join(sorted(names))}.")
        raise BadInput(" ".join(parts))

    def count(self, selection: RecordFilter) -> int:
        if selection.keyword:
            [(count,)] = self.fetch(f"SELECT count(*) FROM {TABLE} WHERE {self._where(selection)}")
            return int(count)
        return sum(
            cell.count
            for cell in self.dataset.cells
            if selection.category in (None, cell.category)
            and selection.intent in (None, cell.intent)
        )

    def sample(self, selection: RecordFilter, limit: int, offset: int = 0) -> list[DatasetRecord]:
        """Always the same ones, dealt from each intent in turn."""
        roles = self.dataset.roles
        order = sample_order(roles.intent or roles.category)
        chosen = self.fetch(
            f"SELECT rowid FROM {TABLE} WHERE {self._where(selection)} "
            f"ORDER BY {order} LIMIT {limit} OFFSET {offset}"
        )
        return self.records([row for (row,) in chosen])

    def typical(self, selection: RecordFilter, limit: int) -> list[DatasetRecord]:
        """From each intent in turn, the messages whose words the most others share."""
        pool = {record.message: record for record in self.sample(selection, TYPICAL_POOL)}
        ranked: list[tuple[int, DatasetRecord]] = []
        for intent in dict.fromkeys(record.intent for record in pool.values()):
            group = [record for record in pool.values() if record.intent == intent]
            ranked += enumerate(_most_typical(group, limit))
        return [record for _, record in sorted(ranked, key=lambda each: each[0])][:limit]

    def records(self, rows: Sequence[int], showing: str = "") -> list[DatasetRecord]:
        """A long text is cut short, around the word to show if that would be cut off."""
        roles, fields = self.dataset.roles, list(DatasetRecord.model_fields)
        listed = ", ".join(
            _excerpt(sql.name(column), showing) if column else "NULL"
            for column in (getattr(roles, field) for field in fields)
        )
        found = {
            row: DatasetRecord(**dict(zip(fields, cells, strict=True)))
            for row, *cells in self.fetch(
                f"SELECT rowid, {listed} FROM {TABLE} WHERE {among(rows)}"
            )
        }
        return [found[row] for row in rows]

    def _where(self, selection: RecordFilter) -> str:
        roles = self.dataset.roles
        pairs = ((roles.category, selection.category), (roles.intent, selection.intent))
        tests = [sql.one_of(column, [value]) for column, value in pairs if column and value]
        if self.kind:
            tests.append(sql.one_of(KIND, [self.kind]))
        if selection.keyword:
            tests.append(sql.contains(sql.customer_words(roles), selection.keyword))
        return " AND ".join(tests) or "true"


def sample_order(spread_over: str | None) -> str:
    shuffled = f"hash(rowid + {SEED})"
    if spread_over is None:
        return shuffled
    return (
        f"row_number() OVER (PARTITION BY {sql.name(spread_over)} ORDER BY {shuffled}), {shuffled}"
    )


def among(rows: Sequence[int]) -> str:
    return f"rowid IN ({', '.join(map(str, rows))})" if len(rows) else "false"


def _excerpt(text: str, word: str) -> str:
    at = f"instr(lower({text}), {sql.literal(word)})"
    around = f"'…' || substr({text}, {at} - {TEXT_LENGTH // 2}, {TEXT_LENGTH - 1})"
    return f"if({at} + {len(word)} > {TEXT_LENGTH}, {around}, left({text}, {TEXT_LENGTH}))"


def _most_typical(records: Sequence[DatasetRecord], limit: int) -> list[DatasetRecord]:
    """A word counts for less each time that it is used, so that the picks differ."""
    left = {record: set(re.findall(r"\w+", (record.message or "").lower())) for record in records}
    weights = {word: float(n) for word, n in Counter(w for ws in left.values() for w in ws).items()}
    picked: list[DatasetRecord] = []
    while left and len(picked) < limit:
        best = max(left, key=lambda r: sum(weights[w] for w in left[r]) / (len(left[r]) + 5))
        for word in left.pop(best):
            weights[word] /= 2
        picked.append(best)
    return picked
