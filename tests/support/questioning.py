"""A shop with a small export, and the ways to question it."""

import asyncio
import csv
from dataclasses import dataclass

from shopclerk.agent.analyst.tables import tables_of
from shopclerk.analytics.building import BuildOptions
from shopclerk.models.caller import Caller
from shopclerk.models.datasets import ColumnRoles
from shopclerk.tools import MCP_TOOLS
from shopclerk.tools.definition import Call

DANA = Caller.analyst("dana").but(is_admin=True)
HEADER = ["message", "answer", "category", "intent", "Priority", "language", "tag_1", "tag_2"]
HEADER += ["created", "hours"]
KINDS = [
    (5, "I want my money back for order", "REFUND", "get_refund", "High", "en", "Money", "Angry"),
    (3, "Where is the refund for order", "REFUND", "track_refund", "Low", "en", "Money", ""),
    (4, "Bitte stornieren Sie Bestellung", "ORDER", "cancel_order", "High", "de", "", ""),
    (6, "My parcel never arrived, order", "SHIPPING", "lost_parcel", "Medium", "en", "Angry", ""),
    (2, "The app crashes when I open order", "APP", "report_bug", "Low", "en", "Bug", "Angry"),
]
ROWS = [
    [f"{text} {100 + n}", "We are on it.", *labels, f"2025-0{n + 1}-15 10:00", str(n + 1)]
    for count, text, *labels in KINDS
    for n in range(count)
]
_BUILT = {}
"""The files of the small export as a home's first data set. Copying is quicker than building."""


def write_csv(file, rows=(HEADER, *ROWS), encoding="utf-8", **dialect):
    with file.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return file


@dataclass
class Questioning:
    application: object

    def add(self, file=None, name="help", dates=None, **roles):
        home, datasets = self.application.home, self.application.services.datasets
        folder = home / "datasets" / name
        is_usual = not (file or dates or roles or folder.parent.exists())
        file = file or write_csv(home.parent / "help.csv")
        if is_usual and name in _BUILT:
            folder.mkdir(parents=True)
            for file_name, content in _BUILT[name].items():
                (folder / file_name).write_bytes(content)
            return datasets.open(DANA, name).dataset
        added = datasets.add(DANA, str(file), name, BuildOptions(ColumnRoles(**roles), dates))
        if is_usual:
            _BUILT[name] = {each.name: each.read_bytes() for each in folder.iterdir()}
        return added

    def use(self, tool, caller=DANA, **arguments):
        found = next(each for each in MCP_TOOLS if each.name == tool)
        return found.run(Call(self.application.services, caller), arguments)

    def rows(self, sql, **arguments):
        return [list(row) for row in self.use("query_tickets", sql=sql, **arguments).rows]

    def index(self, name="help", on_progress=lambda share: None):
        services = self.application.services
        return services.dataset_search.index(DANA, services.datasets.open(DANA, name), on_progress)

    def ask(self, *questions, session="talk", caller=DANA, **options):
        """The answer to the last."""

        async def ask_all():
            talk = self.application.services.conversations.start(caller, session)
            for question in questions:
                finding = await self.application.analyst.respond(
                    caller, talk.id, question, **options
                )
            if self.application.provider:
                await self.application.provider.close()
            return finding

        return asyncio.run(ask_all())


def result_of(finding):
    """The line after the one that says what was counted."""
    return finding.text.splitlines()[1]


def table_of(finding):
    return [list(row) for row in tables_of(finding.steps)[-1].rows]
