"""Turns a source into a snapshot: one file with one cleaned and typed table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from shopclerk.analytics import casting, column_roles, sql
from shopclerk.analytics.sources import Source
from shopclerk.models.datasets import (
    ALL_TAGS,
    KIND,
    TABLE,
    TAG_SEPARATOR,
    Column,
    ColumnKind,
    ColumnRoles,
    IntentCount,
)
from shopclerk.models.errors import BadInput
from shopclerk.models.imports import DateOrder

SETTINGS: dict[str, Any] = {"memory_limit": "512MB", "threads": 2, "TimeZone": "UTC"}
MAX_LABELS = 500
MAX_TAGS = 5000
MAX_LABEL_WORDS = 5
EXAMPLES = 5
EXAMPLE_LENGTH = 80
NUMBERED_TAG = re.compile(r"tag[ _-]?\d+", re.IGNORECASE)
SEPARATOR = sql.literal(TAG_SEPARATOR)


@dataclass(frozen=True)
class BuildOptions:
    roles: ColumnRoles = field(default_factory=ColumnRoles)
    date_order: DateOrder | None = None
    types: Mapping[str, str] | None = None
    """For a source that knows them. Its other columns are text, and it may have no rows."""
    has_kinds: bool = False
    """It holds both conversations and tickets."""


@dataclass(frozen=True)
class BuiltSnapshot:
    rows: int
    columns: tuple[Column, ...]
    roles: ColumnRoles
    cells: tuple[IntentCount, ...]
    notes: tuple[str, ...]


def build(source: Source, file: Path, scratch: Path, options: BuildOptions) -> BuiltSnapshot:
    try:
        with duckdb.connect(scratch / "staging.duckdb") as connection:
            for setting, value in SETTINGS.items():
                connection.execute(f"SET {setting} = {sql.literal(value)}")
            source(connection, scratch)
            return _Builder(connection, options).write(file)
    except duckdb.Error as error:
        raise BadInput(f"It cannot be read. {str(error).splitlines()[0]}") from None


class _Builder:
    def __init__(self, connection: DuckDBPyConnection, options: BuildOptions) -> None:
        self._connection = connection
        self._options = options
        self._names: list[str] = connection.sql("FROM source").columns
        self._given = column_roles.checked(options.roles, self._names)
        self._notes: list[str] = []
        self._lengths: dict[str, float] = {}
        self._kinds: dict[str, ColumnKind] = {}

    def write(self, file: Path) -> BuiltSnapshot:
        # Zendesk writes a dash in an empty cell.
        blank = "nullif(nullif(trim({0}, E' \\t\\r\\n\u00a0'), ''), '-') AS {0}"
        cleaned = ", ".join(blank.format(sql.name(name)) for name in self._names)
        self._rows(f"CREATE TABLE staged AS SELECT {cleaned} FROM source")
        [(rows,)] = self._rows("SELECT count(*) FROM staged")
        if not rows and self._options.types is None:
            raise BadInput("There are no rows below the header.")

        values = {name: self._value(name) for name in self._names if not self._is_padding(name)}
        if (time := self._given.time) and self._kinds.get(time) is not ColumnKind.TIME:
            causes = (note for note in self._notes if note.startswith(f"{time} is kept"))
            raise BadInput(f"--time: {next(causes, f'{time} does not hold times.')}")
        if tags := self._tags(list(values)):
            values[ALL_TAGS], self._kinds[ALL_TAGS] = tags, ColumnKind.TAGS
        listed = ", ".join(f"{value} AS {sql.name(name)}" for name, value in values.items())
        self._rows(f"ATTACH {sql.literal(file)} AS snapshot")
        self._rows(f"CREATE TABLE snapshot.{TABLE} AS SELECT {listed} FROM staged")
        self._rows("USE snapshot")

        types = self._rows(f"SELECT column_name, column_type FROM (DESCRIBE {TABLE})")
        columns = tuple(self._described(name, kind) for name, kind in types)
        roles, notes = column_roles.assign(self._given, columns, self._lengths)
        self._notes += notes
        prose = roles.prose
        columns = tuple(
            c.but(kind=ColumnKind.TEXT, counts={}) if c.name in prose else c for c in columns
        )
        return BuiltSnapshot(rows, columns, roles, self._cells(roles), tuple(self._notes))

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(query).fetchall()

    def _is_padding(self, name: str) -> bool:
        """A column with neither a name nor a value."""
        is_unnamed = re.fullmatch(r"column_\d+", name)
        return bool(is_unnamed) and self._rows(f"SELECT count({name}) FROM staged") == [(0,)]

    def _value(self, name: str) -> str:
        """The column's expression in the snapshot. Settles its kind too."""
        column, given = sql.name(name), self._given
        is_label = name in (given.category, given.intent)
        stays_text = is_label or name in given.prose
        if not stays_text and (cast := self._cast(name)):
            self._kinds[name] = ColumnKind.TIME if cast.type == "TIMESTAMP" else ColumnKind.NUMBER
            return cast.of(column)
        column = f"replace({column}, '\u00a0', ' ')"  # Or a keyword with a space would miss it.
        [(length,)] = self._rows(
            f"SELECT coalesce(avg(len(string_split(v, ' ')) + (strlen(v) - length(v)) / 4), 0) "
            f"FROM (SELECT {column} AS v FROM staged WHERE v IS NOT NULL LIMIT 10000)"
        )
        self._lengths[name], self._kinds[name] = length, ColumnKind.TEXT
        if length > MAX_LABEL_WORDS and not is_label:
            return column
        spellings = self._rows(
            f"SELECT {column}, count(*) AS n FROM staged WHERE {column} IS NOT NULL "
            f"GROUP BY 1 ORDER BY n DESC, 1 LIMIT {MAX_LABELS + 1}"
        )
        if len(spellings) > MAX_LABELS and not is_label:
            return column
        self._kinds[name] = ColumnKind.LABEL
        if name in column_roles.named("priority", [name]):
            return f"lower({column})"
        return _in_one_spelling(column, [spelling for spelling, _ in spellings])

    @cached_property
    def _fitting(self) -> dict[str, list[casting.ColumnCast]]:
        return {name: casting.fitting(self._connection, "staged", name) for name in self._names}

    @cached_property
    def _date_order(self) -> DateOrder | None:
        """One export writes all its dates alike, so a column that shows the order settles it."""
        shown = {casts[0].order for casts in self._fitting.values() if len(casts) == 1} - {None}
        return self._options.date_order or (shown.pop() if len(shown) == 1 else None)

    def _cast(self, name: str) -> casting.ColumnCast | None:
        if (types := self._options.types) is not None:
            return (
                casting.ColumnCast(types[name], f"{{0}}::{types[name]}") if name in types else None
            )
        is_dated = name == self._given.time or column_roles.says_when(name)
        if is_dated and (counted := casting.counted_time(self._connection, "staged", name)):
            return counted
        casts = self._fitting[name]
        if not casts and (odd := casting.odd_one_out(self._connection, "staged", name)):
            self._notes.append(f"{name} is kept as text, because of values such as {odd[:40]!r}.")
        if len(casts) > 1:
            casts = [cast for cast in casts if cast.order == self._date_order]
            if not casts:
                self._notes.append(
                    f"{name} is kept as text, because its dates can be read with the day or the "
                    "month first. Add the file again with --dates dmy or --dates mdy."
                )
        return casts[0] if casts else None

    def _tags(self, names: Sequence[str]) -> str | None:
        columns = [name for name in names if NUMBERED_TAG.fullmatch(name)]
        columns = columns or [name for name in names if name.lower() == ALL_TAGS]
        texts = [name for name in names if self._kinds[name] in (ColumnKind.TEXT, ColumnKind.LABEL)]
        columns = columns or list(column_roles.named("tags", texts))[:1]
        if not columns:
            return None
        self._kinds |= dict.fromkeys(columns, ColumnKind.TEXT)
        self._lengths |= dict.fromkeys(columns, 0)
        joined = f"concat_ws(',', {', '.join(map(sql.name, columns))})"
        # Zendesk parts its tags by spaces, and so never has another separator.
        parted = self._rows(f"SELECT 1 FROM staged WHERE regexp_matches({joined}, '[,;|]') LIMIT 1")
        between = r"\s*[,;|]\s*" if parted or len(columns) > 1 else r"\s+"
        tags = f"string_split_regex({joined}, '{between}')"
        once = f"list_filter({tags}, lambda t, i: t != '' AND list_position({tags}, t) = i)"
        return f"nullif(array_to_string({once}, {SEPARATOR}), '')"

    def _described(self, name: str, sql_type: str) -> Column:
        column, kind = sql.name(name), self._kinds[name]
        [(nulls,)] = self._rows(f"SELECT count(*) - count({column}) FROM {TABLE}")
        value = (
            f"unnest(string_split({column}, {SEPARATOR}))" if kind is ColumnKind.TAGS else column
        )
        values = f"SELECT {value} AS v FROM {TABLE} WHERE {column} IS NOT NULL"
        counts: dict[str, int] = {}
        if kind in (ColumnKind.LABEL, ColumnKind.TAGS):
            counted = f"SELECT v, count(*) AS n FROM ({values}) GROUP BY v ORDER BY n DESC, v"
            counts = dict(self._rows(f"{counted} LIMIT {MAX_TAGS}"))
        found = counts or dict.fromkeys(str(v) for (v,) in self._rows(f"{values} LIMIT 50"))
        examples = tuple(each[:EXAMPLE_LENGTH] for each in list(found)[:EXAMPLES])
        return Column(
            name=name, type=sql_type, kind=kind, nulls=nulls, examples=examples, counts=counts
        )

    def _cells(self, roles: ColumnRoles) -> tuple[IntentCount, ...]:
        pair = ", ".join(sql.name(c) if c else "NULL" for c in (roles.category, roles.intent))
        listed = f"{pair}, {KIND if self._options.has_kinds else 'NULL'}, count(*)"
        found = self._rows(f"SELECT {listed} FROM {TABLE} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3")
        return tuple(IntentCount(category=c, intent=i, kind=k, count=n) for c, i, k, n in found)


def _in_one_spelling(column: str, commonest_first: Sequence[str]) -> str:
    """`Billing` and `billing` are one label, or a breakdown would list it twice."""
    usual: dict[str, str] = {}
    cases = [
        f"WHEN {sql.literal(spelling)} THEN {sql.literal(usual[spelling.casefold()])}"
        for spelling in commonest_first
        if usual.setdefault(spelling.casefold(), spelling) != spelling
    ]
    return f"CASE {column} {' '.join(cases)} ELSE {column} END" if cases else column
