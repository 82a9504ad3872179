"""The tables that go with an answer. They come from its steps, whoever chose those."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from shopclerk.agent.analyst.parser.sql_writer import FUNCTIONS
from shopclerk.models.conversations import Step
from shopclerk.models.datasets import percent

LONG_TEXT = 60
MAX_BARS = 30


@dataclass(frozen=True)
class ResultTable:
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    is_truncated: bool = False

    @cached_property
    def figures(self) -> list[int]:
        """The places of the columns that hold numbers."""
        kinds = (
            {type(cell) for cell in column} - {type(None)}
            for column in zip(*self.rows, strict=True)
        )
        return [place for place, its in enumerate(kinds) if its and its <= {int, float}]

    @property
    def holds_prose(self) -> bool:
        cells = (cell for row in self.rows for cell in row if isinstance(cell, str))
        return "message" in self.columns or any(len(cell) > LONG_TEXT for cell in cells)

    def bars(self) -> list[tuple[str, float]]:
        """A label and a figure for each row, if a chart of them would help."""
        figures = [place for place in self.figures if place]
        if not figures or self.holds_prose or not 1 < len(self.rows) <= MAX_BARS:
            return []
        # A column named like "average rating" is the figure, and the count stands beside it.
        counted = self.columns[-1] == "count" and self.columns[-2].split(" ")[0] not in FUNCTIONS
        first = figures[-1] if counted else figures[0]
        bars = [(" / ".join(map(shown, row[:first])), row[first] or 0) for row in self.rows]
        return bars if all(figure >= 0 for _, figure in bars) else []


def shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.2f}"
    if type(cell) is int:
        return f"{cell:,}" if abs(cell) > 9999 else str(cell)
    # Exports often hold a line break as a backslash and an n.
    return "–" if cell is None else " ".join(str(cell).replace("\\n", " ").split())


def tables_of(steps: Sequence[Step]) -> list[ResultTable]:
    """A look at the columns is only shown when it is all that was done."""
    done = [step for step in steps if not step.failed]
    telling = [step for step in done if step.name != "get_schema"] or done
    return [table for step in telling for table in _tables(step.name, step.result) if table.rows]


def _tables(tool: str, result: Mapping[str, Any]) -> Iterator[ResultTable]:
    match tool:
        case "list_categories":
            yield _counts("category", result["categories"], result["counts"], result["total"])
        case "list_intents":
            yield _counts("intent", result["intents"], result["counts"], result["total"])
        case "filter_records":
            yield _records(result["records"])
        case "summarize_category":
            if len(intents := result["intents"]) > 1:
                yield _counts("intent", list(intents), intents, result["count"])
            yield _records(result["samples"])
        case "search_tickets":
            hits = (hit | {"message": hit["text"]} for hit in result["passages"])
            fields = ("score", "title", "message", "answer", "category")
            yield _records([{field: hit[field] or None for field in fields} for hit in hits])
        case "get_schema":
            columns = (
                each | {"examples": ", ".join(each["examples"][:5])} for each in result["columns"]
            )
            yield _records(list(columns))
        case "query_tickets":
            table = ResultTable(result["columns"], result["rows"], result["truncated"])
            if len(table.rows) > 1 or len(table.figures) < len(table.columns):
                yield table


def _counts(
    kind: str, names: Sequence[str], counts: Mapping[str, int] | None, total: int
) -> ResultTable:
    if counts is None:
        return ResultTable([kind], [[name] for name in names])
    return ResultTable(
        [kind, "count", "%"], [[n, counts[n], percent(counts[n], total)] for n in names]
    )


def _records(records: Sequence[Mapping[str, Any]]) -> ResultTable:
    fields = [f for f in (records[0] if records else ()) if any(r[f] is not None for r in records)]
    return ResultTable(fields, [[record[field] for field in fields] for record in records])
