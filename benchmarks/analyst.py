"""Measures the analyst with no model: its answers, what it declines, and what its search finds.

python benchmarks/analyst.py [DATA_FOLDER] [--only answers|scope|search] [--home FOLDER]
"""

import argparse
import asyncio
import csv
import random
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loguru import logger

from shopclerk.agent.analyst.analyst import AnalystAnswer
from shopclerk.agent.analyst.routing import AnalystRoute
from shopclerk.agent.analyst.tables import tables_of
from shopclerk.analytics.building import BuildOptions
from shopclerk.analytics.snapshot import Snapshot
from shopclerk.models.caller import Caller
from shopclerk.settings import Settings
from shopclerk.wiring import Application, build_application

HERE = Path(__file__).parent
NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)
ROWS = 3000
USER = Caller.analyst("benchmark").but(is_admin=True)
FIGURE = re.compile(r"\d+(?:[,.]\d+)*")
BATCHES = ("first", "second", "third", "fourth", "fifth", "sixth")
PUBLIC = {"bitext": "bitext/bitext.parquet", "tickets": "tickets/tickets.csv"}


def read(name: str) -> dict[str, Any]:
    return tomllib.loads((HERE / "analyst_data" / f"{name}.toml").read_text(encoding="utf-8"))


def write_export(file: Path, export: Mapping[str, Any]) -> None:
    dice = random.Random(1)

    def cell(kind: Any, row: int) -> str:
        if kind == "id":
            return str(1000 + row)
        if kind == "person":
            return f"buyer{dice.randrange(900)}@example.com"
        if kind == "time":
            return f"{NOW - timedelta(minutes=dice.randrange(300_000)):{export['time_format']}}"
        if kind == "amount":
            amount = f"{dice.uniform(1, 120):.2f}"
            return amount.replace(".", ",") if export["separator"] == ";" else amount
        if isinstance(kind, dict):
            return ",".join(dice.sample(kind["tags"], dice.randrange(3)))
        return str(dice.choice(kind))

    with file.open("w", encoding=export["encoding"], newline="") as stream:
        writer = csv.writer(stream, delimiter=export["separator"])
        writer.writerow(export["columns"])
        writer.writerows([cell(k, row) for k in export["columns"].values()] for row in range(ROWS))


def verdict(case: Mapping[str, Any], finding: AnalystAnswer, snapshot: Snapshot) -> str:
    """Right, declined or wrong. To decline is right where the data cannot tell."""

    def truth(query: str) -> list[tuple[Any, ...]]:
        return snapshot.fetch(f"WITH t AS (FROM tickets) {query}")

    def count(where: str) -> int:
        return int(truth(f"SELECT count(*) FROM t WHERE {where}")[0][0])

    has_figures = any(step.name != "search_tickets" for step in finding.steps)
    if finding.route == case.get("route") or ("declines" in case and not has_figures):
        return "right"
    if not has_figures:
        return "declined"
    # The first line says what was counted.
    result = finding.text.splitlines()[1]
    figures = [float(each.replace(",", "")) for each in FIGURE.findall(result)]
    rows = [tuple(row) for table in tables_of(finding.steps) for row in table.rows]
    if "where" in case:
        counts = [count(case[key]) for key in ("where", "of") if key in case]
        is_right = figures[: len(counts)] == counts
    elif "value" in case:
        is_right = float(truth(case["value"])[0][0]) in figures[:2]
    elif "sides" in case:
        is_right = [row[-1] for row in rows] == [count(side) for side in case["sides"]]
    elif "rows" in case:
        wanted = truth(case["rows"])
        is_right = {row[: len(wanted[0])] for row in rows if row[-1]} == set(wanted)
    else:
        is_right = False
    return "right" if is_right else "wrong"


async def ask(
    application: Application, dataset: str, question: str, session: str | None = None
) -> AnalystAnswer:
    conversation = application.services.conversations.start(USER, session)
    return await application.analyst.respond(USER, conversation.id, question, dataset=dataset)


async def answers(application: Application, data: Path) -> None:
    add_public(application, data)
    for name, export in read("exports").items():
        write_export(file := application.home / f"{name}.csv", export)
        application.services.datasets.add(USER, str(file), name, BuildOptions())
    for batch in BATCHES:
        verdicts: Counter[str] = Counter()
        for name, cases in read(batch).items():
            for case in cases:
                if "ask" in case:
                    session = str(random.random())
                question = case.get("ask") or case["then"]
                finding = await ask(application, name, question, session)
                result = verdict(case, finding, application.services.datasets.open(USER, name))
                verdicts[result] += 1
                if result != "right":
                    print(f"  {result}: {question}\n    {' '.join(finding.text.split())[:300]}")
        print(f"{batch} batch of {verdicts.total()}: {dict(verdicts)}")


def off_topic(data: Path) -> list[str]:
    with (data / "clinc150" / "off_topic.csv").open(encoding="utf-8") as stream:
        return [row["text"] for row in csv.DictReader(stream)]


def add_public(application: Application, data: Path) -> None:
    for name in PUBLIC.keys() - set(application.services.datasets.names(USER)):
        application.services.datasets.add(USER, str(data / PUBLIC[name]), name, BuildOptions())


async def scope(application: Application, data: Path) -> None:
    add_public(application, data)
    requests = off_topic(data)[::4]
    routes = Counter([(await ask(application, "tickets", request)).route for request in requests])
    about_data = routes[AnalystRoute.STRUCTURED] + routes[AnalystRoute.OPEN_ENDED]
    print(
        f"{len(requests)} off-topic requests: {about_data} are taken for data questions, ", end=""
    )
    print(f"{routes[AnalystRoute.OUT_OF_SCOPE]} are declined")


async def search(application: Application, data: Path) -> None:
    add_public(application, data)
    for name, topics in read("topics").items():
        snapshot = application.services.datasets.open(USER, name)
        application.services.dataset_search.index(USER, snapshot, lambda _share: None)
        for kind, queries in (("on topic", topics), ("off topic", off_topic(data)[::8])):
            found = (
                application.services.dataset_search.search(USER, snapshot, query, 1)
                for query in queries
            )
            print(f"{name}, {kind}: {sum(bool(f.hits) for f in found)} of {len(queries)} find any")


def main() -> None:
    parts = {part.__name__: part for part in (answers, scope, search)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=HERE.parent.parent / "shared/data")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--home", type=Path, help="Keeps the search indexes between runs.")
    options = parser.parse_args()
    logger.remove()
    with TemporaryDirectory() as scratch:
        application = build_application(
            Settings(home=options.home or Path(scratch)), demo=True, clock=lambda: NOW
        )
        for name in [options.only] if options.only else parts:
            asyncio.run(parts[name](application, options.data))
        asyncio.run(application.close())


if __name__ == "__main__":
    main()
