"""Reads the files that a shop keeps its policies in, as Markdown."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

from shopclerk.files.isolation import read_isolated
from shopclerk.files.size_limits import check_unpacked_size, check_zip
from shopclerk.files.spreadsheets import decode
from shopclerk.models.errors import BadInput
from shopclerk.models.limits import (
    DOCUMENT_BUDGET,
    MAX_UNPACKED_DOCUMENT_BYTES,
    PDF_BUDGET,
    ReadLimits,
)
from shopclerk.rag import plain_text, sheets
from shopclerk.rag.html import read_html
from shopclerk.rag.pdf import read_pdf
from shopclerk.rag.word import read_word
from shopclerk.rag.workbooks import read_workbook

Reader = Callable[[bytes], str]


def read_document(file: Path) -> str:
    """Raises BadInput with the cause, worded to follow the file's name."""
    try:
        content = file.read_bytes()
    except OSError as error:
        raise BadInput(f"{error.strerror}.") from error
    return read_content(file.name, content)


def read_content(name: str, content: bytes) -> str:
    reader = READERS.get(Path(name).suffix.lower())
    if reader is None:
        raise BadInput(f"Save it as one of these kinds of file: {' '.join(READERS)}")
    if not content:
        raise BadInput("The file is empty.")
    markdown = reader(content)
    check_unpacked_size(len(content), len(markdown))
    return markdown


def _read_packed(reader: Reader, budget: ReadLimits, content: bytes) -> str:
    """For the kinds in which a small file can take any amount of memory and time."""
    check_zip(BytesIO(content), MAX_UNPACKED_DOCUMENT_BYTES)
    # The file and its pictures are each held once, and a catalogue may be mostly pictures.
    memory = budget.memory + 2 * len(content)
    return read_isolated(partial(reader, content), ReadLimits(memory, budget.seconds))


READERS: dict[str, Reader] = {
    **dict.fromkeys([".md", ".markdown"], decode),
    ".txt": lambda content: plain_text.to_markdown(decode(content)),
    **dict.fromkeys([".html", ".htm"], lambda content: read_html(decode(content))),
    ".pdf": partial(_read_packed, read_pdf, PDF_BUDGET),
    ".docx": partial(_read_packed, read_word, DOCUMENT_BUDGET),
    **dict.fromkeys([".csv", ".tsv"], lambda content: sheets.read_delimited(decode(content))),
    **dict.fromkeys(
        [".xlsx", ".xls", ".ods"], partial(_read_packed, read_workbook, DOCUMENT_BUDGET)
    ),
}
