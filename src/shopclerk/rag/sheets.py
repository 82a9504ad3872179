"""Reads sheets of questions and answers. Each question becomes the heading of its answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO

from shopclerk import spreadsheets
from shopclerk.models.errors import BadInput
from shopclerk.models.knowledge import TITLE_SEPARATOR
from shopclerk.rag.prose import escape
from shopclerk.spreadsheets import SEPARATORS, Row, delimited_rows, workbook_sheets

Rows = Sequence[Sequence[str]]

QUESTION = re.compile(r"^q$|\b(questions?|fragen?)\b|问题|問題|提问|^问$")
ANSWER = re.compile(r"^a$|\b(answers?|responses?|reply|antwort(en)?|r[ée]ponses?)\b|答|回复")
TOPIC = re.compile(r"\b(category|topic|section|kategorie|thema|cat[ée]gorie)\b|分类|类别")
NAME_LENGTH = 30
NO_COLUMNS = "No row names the columns. Head one column Question and another Answer."


@dataclass(frozen=True)
class Layout:
    first_row: int
    width: int
    question: int
    answer: int
    topic: int | None = None


def read_delimited(text: str) -> str:
    for separator in SEPARATORS:
        rows = _parse(text, separator, strict=False)
        if layout := _layout(rows):
            for number, row in enumerate(_parse(text, separator, strict=True), 1):
                if number > layout.first_row and any(row[layout.width :]):
                    raise BadInput(
                        f"Row {number} has more cells than the header. "
                        f"Put quotes around text that contains {separator!r}."
                    )
            return _to_markdown(rows, layout)
    raise BadInput(NO_COLUMNS)


def read_workbook(content: bytes) -> str:
    """Reads every sheet that has questions and answers."""
    found = workbook_sheets(BytesIO(content), fill_merged=False)
    sheets = [_as_text(sheet.rows()) for sheet in found]
    parts = [_to_markdown(rows, layout) for rows in sheets if (layout := _layout(rows))]
    if not parts:
        raise BadInput(NO_COLUMNS)
    return "\n\n".join(parts)


def _parse(content: str, separator: str, strict: bool) -> Rows:
    return _as_text(delimited_rows(StringIO(content, newline=""), separator, strict=strict))


def _as_text(rows: Iterable[Row]) -> Rows:
    return [list(map(spreadsheets.text, row)) for row in rows]


def _layout(rows: Rows) -> Layout | None:
    for number, row in enumerate(rows):
        question, answer = _column(row, QUESTION), _column(row, ANSWER)
        if question is not None and answer is not None and question != answer:
            return Layout(number + 1, len(row), question, answer, _column(row, TOPIC))
    return _layout_without_header(rows)


def _column(row: Sequence[str], pattern: re.Pattern[str]) -> int | None:
    """The shortest name that fits, so that "Question" wins over "Question ID"."""
    names = {
        column: cell.casefold().replace("_", " ")
        for column, cell in enumerate(row)
        if len(cell) <= NAME_LENGTH and not cell.endswith(("?", "？", ".", "。"))
    }
    fitting = [column for column, name in names.items() if pattern.search(name)]
    numbering = re.compile(r"\b(id|no|nr|number)\b|#|编号")
    return min(
        fitting, key=lambda c: (bool(numbering.search(names[c])), len(names[c])), default=None
    )


def _layout_without_header(rows: Rows) -> Layout | None:
    """Two columns need no names if the first is mostly questions."""
    columns = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    if len(columns) != 2:
        return None
    question, answer = columns
    pairs = {n: row for n, row in enumerate(rows) if len(row) > answer and row[answer]}
    asking = [number for number, row in pairs.items() if row[question].endswith(("?", "？"))]
    is_sheet = 2 * len(asking) > sum(map(any, rows))
    return Layout(0, answer + 1, question, answer) if is_sheet else None


def _to_markdown(rows: Rows, layout: Layout) -> str:
    header = rows[layout.first_row - 1] if layout.first_row else None
    blocks = []
    for row in rows[layout.first_row :]:
        cells: dict[int | None, str] = dict(enumerate(row))
        if row == header:
            continue
        # A blank question is a merged cell, so its answer goes on under the one above.
        if question := cells.get(layout.question):
            title = TITLE_SEPARATOR.join(filter(None, [cells.get(layout.topic), question]))
            blocks.append(f"# {escape(' '.join(title.split()))}")
        blocks += [escape(line.strip()) for line in cells.get(layout.answer, "").splitlines()]
    return "\n\n".join(blocks)
