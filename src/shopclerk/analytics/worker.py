"""Runs SQL that a person or a model wrote. It is a process of its own: see `sandbox`.

Each line of its input is a request, and each line of its output the answer, both in JSON.
"""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

import duckdb

MAX_ROWS = 500
MAX_BYTES = 60_000
MAX_CELL_LENGTH = 4000
MAX_ERROR_LENGTH = 600
MAX_PROCESS_BYTES = 1536 * 1024**2
TABLE_FUNCTIONS = {"unnest", "range", "generate_series"}
LOCKED_DOWN: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": "512MB",
    "temp_directory": "",
    "lock_configuration": True,
}
ONE_SELECT = "Send exactly one SELECT statement. The data cannot be changed."


class QueryRejected(Exception):
    pass


def connect(file: str, **settings: Any) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(file, read_only=True, config=settings | LOCKED_DOWN)


_connection = lru_cache(maxsize=1)(connect)


def run(file: str, query: str, seconds: float) -> dict[str, Any]:
    # The time limit here is for a worker whose parent has died.
    limits = {"max_execution_time": int(seconds * 2000), "threads": 4}
    with _connection(file, **limits).cursor() as cursor:
        _check(cursor, query)
        result = cursor.sql(query)
        as_read = (
            f"#{place}::TIMESTAMP" if kind.id == "timestamp with time zone" else f"#{place}"
            for place, kind in enumerate(result.types, 1)
        )
        found = result.limit(MAX_ROWS + 1).project(", ".join(as_read))
        rows: list[list[Any]] = []
        size, truncated = 0, False
        for row in found.fetchall():
            cells = [_plain(cell) for cell in row]
            short = [c[:MAX_CELL_LENGTH] if isinstance(c, str) else c for c in cells]
            size += len(json.dumps(short, ensure_ascii=False).encode())
            is_full = len(rows) == MAX_ROWS or size > MAX_BYTES
            truncated = truncated or is_full or short != cells
            if is_full:
                break
            rows.append(short)
        return {"columns": result.columns, "rows": rows, "truncated": truncated}


def _check(cursor: duckdb.DuckDBPyConnection, query: str) -> None:
    """By DuckDB's own parser, so that a keyword inside a string is only text."""
    statements = cursor.extract_statements(query)
    quoted = query.replace("'", "''")
    [(tree,)] = cursor.execute(f"SELECT json_serialize_sql('{quoted}')").fetchall()
    parsed = json.loads(tree)
    if len(statements) != 1 or parsed["error"]:
        raise QueryRejected(ONE_SELECT)
    nodes = list(_nodes(parsed))
    own = {each["key"].lower() for node in nodes for each in node.get("cte_map", {}).get("map", ())}
    for node in nodes:
        kind = str(node.get("type"))
        if kind.endswith("_QUERY_NODE"):
            raise QueryRejected(ONE_SELECT)
        if kind == "BASE_TABLE" and node["table_name"].lower() not in {"tickets", *own}:
            raise QueryRejected(f"There is no table {node['table_name']}. The only one is tickets.")
        if kind == "TABLE_FUNCTION" and node["function"]["function_name"] not in TABLE_FUNCTIONS:
            name = node["function"]["function_name"]
            raise QueryRejected(f"{name} is not allowed. Select from the table tickets.")


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(branch)


def _plain(cell: Any) -> Any:
    match cell:
        case None | int() | str():
            return cell
        case float() | Decimal():
            return float(cell) if math.isfinite(cell) else None
        case list() | tuple() | dict():
            return json.dumps(cell, ensure_ascii=False, default=str)
        case _:
            return str(cell)


def serve() -> None:
    # DuckDB's own limit covers joins and sorts, but not a single value such as range(1000000000).
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_PROCESS_BYTES, MAX_PROCESS_BYTES))
    print(flush=True)
    for line in sys.stdin:
        try:
            answer = run(**json.loads(line))
        except (MemoryError, duckdb.OutOfMemoryException):
            answer = {"error": "The query needs too much memory. Filter or group it further."}
        except (QueryRejected, duckdb.Error, RecursionError) as error:
            answer = {"error": " ".join(str(error).split())[:MAX_ERROR_LENGTH]}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve()
