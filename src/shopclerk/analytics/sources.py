"""Makes any source look alike: a view named `source` whose columns all hold text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from shopclerk.analytics import sql
from shopclerk.analytics.sheets import Progress, Row, read_table
from shopclerk.files.isolation import read_isolated
from shopclerk.files.size_limits import check_nesting, check_unpacked_size
from shopclerk.files.spreadsheets import WORKBOOK_MARKS
from shopclerk.models.datasets import TAG_SEPARATOR
from shopclerk.models.errors import BadInput
from shopclerk.models.limits import WORKBOOK_BUDGET

Source = Callable[[DuckDBPyConnection, Path], None]
"""Makes the view, with a folder for its scratch files."""

SHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
TYPED = {
    ".parquet": "read_parquet({}, hive_partitioning = false)",
    **dict.fromkeys(
        [".jsonl", ".ndjson", ".json"], "read_json({}, sample_size = -1, hive_partitioning = false)"
    ),
}


def from_file(file: Path, on_progress: Progress) -> Source:
    """Raises BadInput with the cause, worded to follow the file's name."""
    suffix = file.suffix.lower()
    if suffix not in SHEETS and suffix not in TYPED:
        raise BadInput(f"Save it as one of these kinds of file: {' '.join([*SHEETS, *TYPED])}")
    if not file.stat().st_size:
        raise BadInput("The file is empty.")
    if suffix in SHEETS and _is_workbook(file):
        # A workbook is held in memory whole, and a small one can take any amount.
        return _from_csv(
            lambda clean: read_isolated(partial(_write_workbook_csv, file, clean), WORKBOOK_BUDGET)
        )
    if suffix in SHEETS:
        return from_rows(read_table(file, on_progress))
    return lambda connection, _scratch: _view_typed(connection, file, TYPED[suffix])


def _is_workbook(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.peek().startswith(WORKBOOK_MARKS)


def from_rows(rows: Iterable[Row]) -> Source:
    """The first row is the header."""
    return _from_csv(partial(_write_csv, rows))


def _write_csv(rows: Iterable[Row], clean: Path) -> list[str]:
    """Writes the rows below the header, and returns the columns' names."""
    rest = iter(rows)
    names = _distinct(next(rest, ()))
    if not names:
        raise BadInput("There are no rows.")
    with clean.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        csv.writer(stream).writerows(rest)
    return names


def _write_workbook_csv(file: Path, clean: Path) -> list[str]:
    return _write_csv(read_table(file, lambda _share: None), clean)


def _from_csv(write: Callable[[Path], list[str]]) -> Source:
    def make_view(connection: DuckDBPyConnection, scratch: Path) -> None:
        names = write(clean := scratch / "rows.csv")
        types = ", ".join(f"{sql.literal(name)}: 'VARCHAR'" for name in names)
        connection.execute(
            f"CREATE TEMP VIEW source AS FROM read_csv({_path(clean)}, columns = {{{types}}}, "
            "header = false, auto_detect = false, delim = ',', quote = '\"', escape = '\"', "
            "new_line = '\\r\\n', null_padding = true, parallel = false, "
            "max_line_size = 16000000, hive_partitioning = false)"
        )

    return make_view


def _view_typed(connection: DuckDBPyConnection, file: Path, reader: str) -> None:
    try:
        if file.suffix.lower() == ".parquet":
            sizes = f"SELECT total_uncompressed_size FROM parquet_metadata({_path(file)})"
            unpacked = sum(size for (size,) in connection.sql(sizes).fetchall())
            check_unpacked_size(file.stat().st_size, unpacked)
        else:
            check_nesting(file)
        table = connection.sql(f"FROM {reader.format(_path(file))}")
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].replace(str(file.absolute()), file.name)
        raise BadInput(f"The file is damaged or of another kind. {cause}") from None
    flat = [
        each
        for name, kind in zip(table.columns, table.types, strict=True)
        for each in _flattened(name, sql.name(name), kind)
    ]
    names = _distinct([name for name, _ in flat])
    listed = (f"{text} AS {sql.name(name)}" for name, (_, text) in zip(names, flat, strict=True))
    connection.execute(
        f"CREATE TEMP VIEW source AS SELECT {', '.join(listed)} FROM {reader.format(_path(file))}"
    )


def _flattened(name: str, value: str, kind: DuckDBPyType) -> Iterator[tuple[str, str]]:
    """An object's fields become columns, as `via.channel` does in a Zendesk export."""
    if kind.id == "struct":
        for field, its_kind in kind.children:
            assert isinstance(its_kind, DuckDBPyType)
            yield from _flattened(f"{name}_{field}", f"{value}.{sql.name(field)}", its_kind)
    elif str(kind) == "VARCHAR[]":
        yield name, f"array_to_string({value}, {sql.literal(TAG_SEPARATOR)})"
    elif kind.id in ("list", "map") or str(kind) == "JSON":
        yield name, f"to_json({value}) ->> '$'"
    else:
        yield name, f"CAST({value} AS VARCHAR)"


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\x00", "").split()) or f"column_{place}"
        # DuckDB's own name for a row's number, which samples and the search rely on.
        while name.lower() in names or name.lower() == "rowid":
            name = f"{name}_{place}"
        names[name.lower()] = name
    return list(names.values())


def _path(file: Path) -> str:
    """DuckDB would read brackets and stars in a name as a pattern."""
    return sql.literal(re.sub(r"[\[*?]", r"[\g<0>]", str(file.absolute())))
