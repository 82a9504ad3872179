"""Turns HTML tables into Markdown tables, which have one header row and no merged cells."""

import re
from dataclasses import dataclass
from itertools import takewhile

from bs4 import BeautifulSoup, Tag

from shopclerk.models.errors import TooLarge
from shopclerk.models.limits import MAX_TABLE_CELLS, SMALL_AT_ANY_RATIO
from shopclerk.rag import plain_text

PARTS = ["thead", "tbody", "tfoot", "tr", "td", "th", "caption"]
MAX_COLSPAN = 1000


@dataclass(frozen=True, eq=False)
class HtmlCell:
    text: str
    is_heading: bool = False
    is_bold: bool = False
    rows: int = 1


Row = list[HtmlCell]
EMPTY = HtmlCell("")


def unwrap_layout(page: BeautifulSoup) -> None:
    """Turns a table that only arranges the page into plain blocks."""
    for table in page.select("table"):
        is_column = all(len(row.find_all(["td", "th"])) < 2 for row in table.find_all("tr"))
        holds_page = table.select_one("table, td h1, td h2, td h3")
        if is_column or holds_page or table.get("role") == "presentation":
            own = [part for part in table.find_all(PARTS) if part.find_parent("table") is table]
            for part in (table, *own):
                part.name = "div"


class TableConverter:
    """The tables of one page. The converter notes each cell's Markdown, and then asks for all."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}
        self._cells = 0
        self._repeated = 0

    def note_cell(self, cell: Tag, markdown: str) -> None:
        self._texts[id(cell)] = " ".join(markdown.split())

    def to_markdown(self, table: Tag) -> str:
        rows = [row for row in self._grid(table) if any(cell.text for cell in row)]
        titles = list(takewhile(_spans_table, rows))
        header, body = _split_header(rows[len(titles) :])
        if len(header) == 2 and body and all(plain_text.is_question(row[0].text) for row in body):
            entries = (f"**{question.text}**\n\n{answer.text}" for question, answer in body)
            return "\n\n".join([*(row[0].text for row in titles), *entries])
        # A label across the table heads the rows below it, and a sentence is a note on them.
        lines, notes, group = [], [], ""
        for place, row in enumerate(body, 1):
            if not _spans_table(row):
                lines.append([group, *(cell.text for cell in row)])
                self._spend(0, len(group))
            elif (
                place == len(body)
                or not plain_text.is_label(row[0].text)
                or _spans_table(body[place])
            ):
                notes.append(row[0].text)
            else:
                group = row[0].text
        lines = [["", *header], ["---"] * (len(header) + 1), *lines]
        first = 0 if any(line[0] for line in lines[2:]) else 1
        drawn = "\n".join(f"| {' | '.join(line[first:])} |" for line in lines) if header else ""
        return "\n\n".join([*(row[0].text for row in titles), drawn, *notes])

    def _grid(self, table: Tag) -> list[Row]:
        """Rows of equal width, in which a merged cell stands at each place that it covers."""
        rows = table.find_all("tr")
        grid: list[dict[int, HtmlCell]] = [{} for _ in rows]
        for top, row in enumerate(rows):
            left = 0
            for element in row.find_all(["td", "th"]):
                while left in grid[top]:
                    left += 1
                # A span ends with its thead or tbody, and one of 0 reaches that far.
                span = _span(element, "rowspan") or len(rows)
                reach = range(top, min(top + span, len(rows)))
                below = [at for at in reach if rows[at].parent is row.parent]
                width = min(_span(element, "colspan") or 1, MAX_COLSPAN)
                cell = self._cell(element, len(below))
                self._spend(len(below) * width, (len(below) * width - 1) * len(cell.text))
                for at in below:
                    grid[at] |= dict.fromkeys(range(left, left + width), cell)
        width = max((max(row, default=-1) + 1 for row in grid), default=0)
        self._spend(sum(width - len(row) for row in grid), 0)
        return [[row.get(column, EMPTY) for column in range(width)] for row in grid]

    def _cell(self, element: Tag, rows: int) -> HtmlCell:
        in_head = (
            element.parent is not None and getattr(element.parent.parent, "name", "") == "thead"
        )
        is_heading = element.name == "th" or in_head
        return HtmlCell(self._texts.get(id(element), ""), is_heading, bool(element.strong), rows)

    def _spend(self, cells: int, repeated_characters: int) -> None:
        self._cells += cells
        self._repeated += repeated_characters
        if self._cells > MAX_TABLE_CELLS or self._repeated > SMALL_AT_ANY_RATIO:
            raise TooLarge("The tables are too large once merged cells are filled in. Split them.")


def _span(cell: Tag, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", str(cell.get(attribute, "")))
    return int(digits[1]) if digits else 1


def _spans_table(row: Row) -> bool:
    return row[0] is row[-1]


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Each column's name, and the rows below the names. A table may have no names."""
    if not rows:
        return [], []
    marked = list(takewhile(lambda row: _is_header(row) and not _spans_table(row), rows))
    depth = len(marked) if len(marked) < len(rows) else 1
    if not marked:
        # A heading that is merged downwards, or over others, shows how deep the header is.
        is_grouped = len(set(rows[0])) < len(rows[0])
        depth = 0 if _is_data(rows[0]) else max(c.rows for c in rows[0]) if is_grouped else 1
    names = (
        " ".join(dict.fromkeys(row[column].text for row in rows[:depth])).strip()
        for column in range(len(rows[0]))
    )
    return list(names), rows[depth:]


def _is_header(row: Row) -> bool:
    return all(cell.is_heading for cell in row if cell.text)


def _is_data(first: Row) -> bool:
    """Whether a first row is a name and its value, as in "Monday | 9 to 5"."""
    name, *values = first
    if not name.text or all(cell.is_bold for cell in values):
        return False
    has_figure = len(values) == 1 and any(map(str.isdigit, values[0].text))
    is_named = name.is_heading or name.is_bold or name.text.endswith((":", "：", "?", "？"))
    return has_figure or (is_named and len(values) == 1)
