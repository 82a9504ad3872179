"""Timing, and the tables that benchmarks/README.md holds."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def resident_megabytes(process_id: int) -> float:
    pages = Path(f"/proc/{process_id}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(process_id: int) -> float:
    user, system = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def print_table(corner: str, columns: Sequence[str], rows: Mapping[str, Sequence[float]]) -> None:
    print(f"\n| {' | '.join([corner, *columns])} |\n|{'---|' * (len(columns) + 1)}")
    for label, figures in rows.items():
        cells = (f"{each:,.0f}" if each >= 10 else f"{each:.1f}" for each in figures)
        print(f"| {' | '.join([label, *cells])} |", flush=True)


def print_columns(corner: str, columns: Mapping[str, Mapping[str, float]]) -> None:
    labels = next(iter(columns.values()))
    rows = {label: [column[label] for column in columns.values()] for label in labels}
    print_table(corner, list(columns), rows)
