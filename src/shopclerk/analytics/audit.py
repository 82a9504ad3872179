"""The log of every SQL query, a line of JSON each."""

import json
import re
from datetime import datetime
from pathlib import Path

from filelock import FileLock

STRING = re.compile(r"'(?:[^']|'')*'?")


class AuditLog:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = FileLock(file.with_name(f".{file.name}.lock"))

    def write(self, time: datetime, caller: str, dataset: str, sql: str, rows: int | None) -> None:
        """No rows means that it was refused. The cause stays out, since it may quote the data."""
        entry = {"time": time.isoformat(), "caller": caller, "dataset": dataset, "sql": sql}
        outcome = {"outcome": "refused" if rows is None else "answered", "rows": rows}
        self._file.parent.mkdir(exist_ok=True)
        with self._lock, self._file.open("a", encoding="utf-8", errors="replace") as stream:
            print(json.dumps(entry | outcome, ensure_ascii=False), file=stream)

    def blank_strings(self, dataset: str) -> None:
        """Keeps who asked what and when, without the words that they looked for."""
        if not self._file.exists():
            return
        draft, about = self._file.with_suffix(".draft"), f'"dataset": "{dataset}"'
        with self._lock:
            with self._file.open(encoding="utf-8") as old, draft.open("w", encoding="utf-8") as new:
                for line in old:
                    start, mark, rest = line.partition('"sql": ')
                    sql, end, outcome = rest.rpartition('", "outcome"')
                    sql = STRING.sub("'…'", sql) if about in start else sql
                    new.write(start + mark + sql + end + outcome)
            draft.replace(self._file)
