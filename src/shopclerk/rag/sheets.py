"""Reads sheets of questions and answers. Each question becomes the heading of its answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bs4 import BeautifulSoup

from shopclerk.files.spreadsheets import SEPARATORS, split_rows
from shopclerk.models.errors import BadInput
from shopclerk.models.knowledge import TITLE_SEPARATOR
from shopclerk.rag.html import read_html
from shopclerk.rag.plain_text import document_words, escape, is_label, unwrap

Row = Sequence[str]
Rows = Sequence[Row]

QUESTION = re.compile(document_words("question_column"))
ANSWER = re.compile(document_words("answer_column"))
TOPIC = re.compile(document_words("topic_column"))
NUMBERING = re.compile(document_words("number_column"))
STATUS = re.compile(document_words("status_column"))
LIVE, NOT_LIVE = re.compile(document_words("live")), re.compile(document_words("not_live"))
YES, NO = re.compile(document_words("ticked")), re.compile(document_words("not_ticked"))
WITHDRAWN = "\ufdd2"
"""Stands for hidden or struck-out text. An empty question would go on with the one above."""
BLOCK_TAG = re.compile(r"</?(p|div|br|[ou]l|li|h[1-6]|table)(\s[^<>]*)?/?>", re.I)
HTML = re.compile(rf"{BLOCK_TAG.pattern}|</[a-z]+>|<img\s|&(#\w+|[a-z]{{2,8}});", re.I)
TITLE_MARKS = re.compile(r"^#+ |(?<!\\)\*\*", re.M)
ANY_NAME = re.compile(r"[^\W\d]+([ -][^\W\d]+)?")
QUESTION_MARKS = ("?", "？")
NAME_LENGTH = 30
HEADER_ROWS = 20
NOTE = "Note"
NO_COLUMNS = "No row names the columns. Head one column Question and another Answer."


@dataclass(frozen=True)
class FaqColumns:
    first_row: int
    width: int
    pairs: Sequence[tuple[int, int]]
    """The columns of a question and its answer. A sheet may have a pair for each language."""
    topic: int | None = None


def read_delimited(text: str) -> str:
    for separator in SEPARATORS:
        rows = split_rows(text, separator, strict=False)
        if layout := _layout(rows):
            for number, row in enumerate(split_rows(text, separator, strict=True), 1):
                if number > layout.first_row and any(row[layout.width :]):
                    raise BadInput(
                        f"Row {number} has more cells than the header. "
                        f"Put quotes around text that contains {separator!r}."
                    )
            return _to_markdown(rows, layout)
    raise BadInput(NO_COLUMNS)


def read_tables(tables: Iterable[Rows]) -> str:
    """Reads each table that has questions and answers."""
    parts = [_to_markdown(rows, layout) for rows in tables if (layout := _layout(rows))]
    if not parts:
        raise BadInput(NO_COLUMNS)
    return "\n\n".join(parts)


def names_a_status(cell: str) -> bool:
    name = cell.casefold()
    return bool(STATUS.fullmatch(name) or LIVE.fullmatch(name))


def _layout(rows: Rows) -> FaqColumns | None:
    rows = [[cell.strip(WITHDRAWN) for cell in row] for row in rows]
    for number, row in enumerate(rows):
        questions, answers = _columns(row, QUESTION), _columns(row, ANSWER)
        if not questions and answers and number < HEADER_ROWS:
            named = (column for column, cell in enumerate(row) if ANY_NAME.fullmatch(cell))
            questions = [c for c in named if _holds_questions(rows[number + 1 :], c)][:1]
        if questions and answers and row[questions[0]] != row[answers[0]]:
            pairs = [(questions[0], answers[0])]
            for question in sorted(questions[1:]):
                if question + 1 in answers[1:] and _holds_questions(rows[number + 1 :], question):
                    pairs.append((question, question + 1))
            return FaqColumns(number + 1, len(row), pairs, next(iter(_columns(row, TOPIC)), None))
    return _layout_by_content(rows)


def _columns(row: Row, pattern: re.Pattern[str]) -> list[int]:
    """The shortest name first, so that "Question" wins over "Question ID"."""
    names = {
        column: cell.casefold().replace("_", " ")
        for column, cell in enumerate(row)
        if len(cell) <= NAME_LENGTH and not cell.endswith((*QUESTION_MARKS, ".", "。"))
    }
    fitting = [column for column, name in names.items() if pattern.search(name)]
    return sorted(fitting, key=lambda c: (bool(NUMBERING.search(names[c])), len(names[c])))


def _holds_questions(rows: Rows, column: int) -> bool:
    cells = [row[column] for row in rows if len(row) > column and row[column]]
    return 2 * sum(cell.endswith(QUESTION_MARKS) for cell in cells) > len(cells)


def _layout_by_content(rows: Rows) -> FaqColumns | None:
    """Two columns need no known names if one is mostly questions."""
    columns = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    if len(columns) != 2:
        return None
    question, answer = sorted(columns, key=lambda column: not _holds_questions(rows, column))
    first = next((n for n, row in enumerate(rows) if len(set(row) - {""}) == 2), len(rows))
    if first < len(rows) and all(ANY_NAME.fullmatch(rows[first][column]) for column in columns):
        first += 1
    answered = [row for row in rows[first:] if len(row) > columns[1] and row[answer]]
    asking = sum(row[question].endswith(QUESTION_MARKS) for row in answered)
    is_sheet = 2 * asking > sum(map(any, rows[first:]))
    return FaqColumns(first, columns[1] + 1, [(question, answer)]) if is_sheet else None


def _to_markdown(rows: Rows, layout: FaqColumns) -> str:
    return "\n\n".join(block for pair in layout.pairs for block in _blocks(rows, layout, *pair))


def _blocks(rows: Rows, layout: FaqColumns, questions: int, answers: int) -> Iterator[str]:
    """A row with no question of its own, or with the one above, goes on with that answer."""
    header = rows[layout.first_row - 1] if layout.first_row else None
    section, title, is_live = "", "", True
    for row in rows[layout.first_row :]:
        cells: dict[int | None, str] = dict(enumerate(row))
        question, answer = cells.get(questions, ""), cells.get(answers, "")
        if question:
            is_live = question != WITHDRAWN
        if not _is_published(header or (), row):
            is_live = is_live and not question
            continue
        if row == header or not is_live:
            continue
        # A label that is merged across the sheet heads the rows below, and a sentence is a note.
        if question and question == answer and not is_label(question):
            title = ""
            yield f"# {escape(unwrap(section)) or NOTE}"
        elif question and question == answer:
            section = question
            continue
        elif question:
            parts = filter(
                None, [cells.get(layout.topic, "").strip(WITHDRAWN) or section, question]
            )
            above, title = title, " ".join(TITLE_SEPARATOR.join(map(_plain, parts)).split())
            if title != above:
                yield f"# {escape(title)}"
        if HTML.search(answer):
            page = answer if BLOCK_TAG.search(answer) else answer.replace("\n", "<p>")
            yield TITLE_MARKS.sub("", read_html(page))  # The question stays the answer's title.
        else:
            yield from (escape(line.strip()) for line in answer.strip(WITHDRAWN).splitlines())


def _plain(cell: str) -> str:
    return BeautifulSoup(f"<p>{cell}", "lxml").get_text() if HTML.search(cell) else cell


def _is_published(header: Row, row: Row) -> bool:
    """Not if it has "Status: Draft", "Published: No" or "Archived: Yes"."""
    for name, value in zip(map(str.casefold, header), map(str.casefold, row), strict=False):
        name = name.replace("_", " ").removeprefix("is ").strip("?")
        if (
            (STATUS.search(name) and NOT_LIVE.fullmatch(value))
            or (LIVE.fullmatch(name) and (NO.fullmatch(value) or NOT_LIVE.fullmatch(value)))
            or (NOT_LIVE.fullmatch(name) and YES.fullmatch(value))
        ):
            return False
    return True
