"""Times counts and group-bys through the analyst's tools, beside pandas, on Bitext repeated.

python benchmarks/analytics.py [DATA_FOLDER] [--rows N ...]

Each side runs in a process of its own, so that its memory is its own.
"""

import argparse
import multiprocessing
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).parent.parent
REPEATS = 7
TARGET = 5

Answers = dict[str, tuple[float, Any]]


def write_rows(source: Path, file: Path, rows: int) -> None:
    """A number in each message keeps the copies from being compressed into one."""
    import duckdb

    table = duckdb.read_parquet(str(source))
    copies = -(-rows // len(table))
    table.query(
        "t",
        "SELECT t.* REPLACE (instruction || ' #' || range AS instruction) "
        f"FROM range({copies}), t LIMIT {rows}",
    ).write_parquet(str(file))


def timed(questions: dict[str, Callable[[], Any]]) -> Answers:
    found = {}
    for name, question in questions.items():
        answer, seconds = question(), []
        for _ in range(REPEATS):
            start = time.perf_counter()
            question()
            seconds.append(time.perf_counter() - start)
        found[name] = median(seconds), answer
    return found


def peak_megabytes() -> float:
    """Of this process and its living children, which is where SQL runs. Linux only."""
    children = [
        n for f in Path("/proc/self/task").glob("*/children") for n in f.read_text().split()
    ]
    statuses = (Path(f"/proc/{each}/status").read_text() for each in ("self", *children))
    return sum(int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses) / 1024


def open_application(home: Path) -> Any:
    from shopclerk.settings import Settings
    from shopclerk.wiring import build_application

    return build_application(Settings(home=home))


def add(file: Path) -> tuple[float, float]:
    from shopclerk.analytics.building import BuildOptions
    from shopclerk.models.caller import Caller

    datasets, start = open_application(file.parent / "home").services.datasets, time.perf_counter()
    datasets.add(Caller.admin("benchmark"), str(file), "rows", BuildOptions())
    return time.perf_counter() - start, peak_megabytes()


def with_tools(file: Path) -> tuple[Answers, float]:
    from shopclerk.models.caller import Caller
    from shopclerk.tools import analyst
    from shopclerk.tools.definition import Call

    call = Call(open_application(file.parent / "home").services, Caller.staff("benchmark"))

    def query(sql: str) -> Any:
        return analyst.query_tickets.run(call, {"sql": sql}).rows

    def groups(columns: str) -> dict[tuple[str, ...], int]:
        rows = query(f"SELECT {columns}, count(*) FROM tickets GROUP BY ALL")
        return {row[:-1]: row[-1] for row in rows}

    in_account = {"category": "account", "with_counts": True}
    questions = {
        "count an intent": lambda: analyst.count_records.run(call, {"intent": "GET_REFUND"}).count,
        "count by category": lambda: (
            analyst.list_categories.run(call, {"with_counts": True}).counts
        ),
        "intents of a category": lambda: analyst.list_intents.run(call, in_account).counts,
        "count a keyword": lambda: analyst.count_records.run(call, {"keyword": "Invoice"}).count,
        "SQL count": lambda: query("SELECT count(*) FROM tickets WHERE flags = 'BL'")[0][0],
        "SQL group by two": lambda: groups("category, intent"),
    }
    return timed(questions), peak_megabytes()


def with_pandas(file: Path) -> tuple[Answers, float, float]:
    import pandas

    start = time.perf_counter()
    frame = pandas.read_parquet(file)
    loading = time.perf_counter() - start
    questions = {
        "count an intent": lambda: int((frame.intent.str.lower() == "get_refund").sum()),
        "count by category": lambda: frame.category.value_counts().to_dict(),
        "intents of a category": lambda: (
            frame.intent[frame.category.str.lower() == "account"].value_counts().to_dict()
        ),
        "count a keyword": lambda: int(
            frame.instruction.str.lower().str.contains("invoice", regex=False).sum()
        ),
        "SQL count": lambda: int((frame["flags"] == "BL").sum()),
        "SQL group by two": lambda: frame.groupby(["category", "intent"]).size().to_dict(),
    }
    return timed(questions), peak_megabytes(), loading


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--rows", type=int, nargs="+", default=[26_872, 1_000_000])
    options = parser.parse_args()
    for rows in options.rows:
        with TemporaryDirectory() as folder:
            file = Path(folder, "rows.parquet")
            apart(write_rows, options.data / "bitext" / "bitext.parquet", file, rows)
            adding, adding_memory = apart(add, file)
            ours, our_memory = apart(with_tools, file)
            theirs, their_memory, loading = apart(with_pandas, file)
        print(f"{rows:,} rows: added once in {adding:.1f} s and {adding_memory:.0f} MB")
        print(f"  pandas loads them at each start in {loading:.1f} s")
        print(f"  peak memory: tools {our_memory:.0f} MB, pandas {their_memory:.0f} MB")
        for name, (seconds, answer) in ours.items():
            their_seconds, their_answer = theirs[name]
            assert answer == their_answer, name
            ratio = their_seconds / seconds
            missed = "" if ratio >= TARGET or rows < 10**6 else f"  (below {TARGET}×)"
            times = f"{seconds * 1000:8.1f} ms, pandas {their_seconds * 1000:8.1f} ms"
            print(f"  {name:22}{times}: {ratio:6.1f}×{missed}", flush=True)


if __name__ == "__main__":
    main()
