"""Text and rows from files as people save them: any encoding and separator, or a workbook."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from io import BytesIO, StringIO
from itertools import islice, pairwise, product
from pathlib import Path
from typing import BinaryIO

import chardet
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from shopclerk.files.size_limits import check_zip
from shopclerk.models.errors import BadInput, TooLarge
from shopclerk.models.limits import MAX_SHEET_CELLS, MAX_UNPACKED_TABLE_BYTES

Cell = str | float
"""Only a workbook's numbers are floats. Its dates are ISO text."""
Row = list[Cell]

# Given every encoding to choose from, the library takes a short French text for Polish.
ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "gb18030",
    "big5",
]
NOT_TEXT = "The file is not text in any known encoding. Save it as UTF-8."
WORD = re.compile(rb'[^\s,;"]+')
SEPARATORS = ",;\t|"
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SAMPLE_BYTES = 1024 * 1024
SAMPLE_ROWS = 50
MAX_CELL_LENGTH = 4 * 1024 * 1024


@dataclass(frozen=True)
class Sheet:
    name: str
    """Empty for a text file."""
    rows: Callable[[], Iterator[Row]]
    """From row 1 on, empty ones included. Each call reads afresh."""


def read_sheets(
    file: Path, rate: Callable[[list[Row]], int] | None = None, encoding: str | None = None
) -> list[Sheet]:
    """A workbook's visible sheets, or a text file as one sheet. Raises BadInput with the cause.

    The encoding and separator are those that give the first rows the best `rate`.
    """
    try:
        with file.open("rb") as stream:
            if stream.peek().startswith(WORKBOOK_MARKS):
                return workbook_sheets(stream)
            encodings = [encoding] if encoding else _encodings_of(stream)
    except OSError as error:
        raise BadInput(f"{error.strerror}.") from error

    def rows(encoding: str, separator: str, strict: bool) -> Iterator[Row]:
        try:
            with file.open(encoding=encoding, newline="") as lines:
                if lines.read(1) != "\ufeff":
                    lines.seek(0)
                yield from _delimited_rows(lines, separator, strict=strict)
        except UnicodeError as error:
            raise BadInput(f"Not all of the file is in {encoding}. Save it as UTF-8.") from error

    def rating(form: tuple[str, str]) -> int:
        sample = islice(filter(any, rows(*form, strict=False)), SAMPLE_ROWS)
        return (rate or _regularity)(list(sample))

    return [Sheet("", partial(rows, *max(product(encodings, SEPARATORS), key=rating), strict=True))]


def decode(content: bytes) -> str:
    try:
        return content.decode(_encodings_of(BytesIO(content))[0]).removeprefix("\ufeff")
    except UnicodeError as error:
        raise BadInput(NOT_TEXT) from error


def split_rows(content: str, separator: str, *, strict: bool) -> list[list[str]]:
    rows = _delimited_rows(StringIO(content, newline=""), separator, strict=strict)
    return [list(map(text, row)) for row in rows]


def _delimited_rows(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            yield list(map(str.strip, row))
    except csv.Error as error:
        if "end of data" in str(error):
            cause = "The file is cut off inside a cell, or a quotation mark is never closed."
            raise BadInput(cause) from error
        raise BadInput(f"A quotation mark is misplaced by line {reader.line_num}.") from error


def workbook_sheets(stream: BinaryIO) -> list[Sheet]:
    """Each of the cells that were merged has their value."""
    check_zip(stream, MAX_UNPACKED_TABLE_BYTES)
    try:
        book = CalamineWorkbook.from_filelike(stream)
    except CalamineError as error:
        raise _refusal(error) from error

    def rows(name: str) -> Iterator[Row]:
        try:
            sheet = book.get_sheet_by_name(name)
        except CalamineError as error:
            raise _refusal(error) from error
        if sheet.start is None:
            return iter(())
        margin: Row = [""] * sheet.start[1]
        cells = (margin + list(map(_cell, row)) for row in sheet.iter_rows())
        return _filled(cells, sheet.merged_cell_ranges or [])

    return [
        Sheet(sheet.name, partial(rows, sheet.name))
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]


def text(cell: Cell) -> str:
    """A spreadsheet keeps 15 digits of a number, so a longer one comes out as `1.2E+17`."""
    return cell if isinstance(cell, str) else f"{cell:.15G}"


def _refusal(error: CalamineError) -> BadInput:
    if "limit exceeded" in str(error).lower():
        return TooLarge(
            f"A sheet spans more than {MAX_SHEET_CELLS:,} cells. Clear any that are far out."
        )
    return BadInput("The file is damaged, has a password, or is not a workbook.")


def _encodings_of(stream: BinaryIO) -> list[str]:
    """The likeliest first."""
    guesses = chardet.detect_all(
        _telling_sample(stream),
        ignore_threshold=True,
        include_encodings=ENCODINGS,
        compat_names=False,
    )
    if not (encodings := [guess["encoding"] for guess in guesses if guess["encoding"]]):
        raise BadInput(NOT_TEXT)
    return encodings


def _telling_sample(stream: BinaryIO) -> bytes:
    """The first words that are not plain ASCII. Among many figures, a few names would be lost."""
    while sample := stream.read(SAMPLE_BYTES):
        if b"\0" in sample:
            return sample
        if not (sample := sample + stream.readline()).isascii():
            return b"".join(word + b"\n" for word in WORD.findall(sample) if not word.isascii())
    return b""


def _regularity(rows: list[Row]) -> int:
    """A table's rows are as wide as each other."""
    return sum(
        len(row) - 1 for row, below in pairwise([*rows, *rows[:1]]) if len(row) == len(below)
    )


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def _filled(
    rows: Iterable[Row], merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]
) -> Iterator[Row]:
    waiting = sorted(merged, reverse=True)
    spans: list[tuple[int, int, int, Cell]] = []
    for number, row in enumerate(rows):
        while waiting and waiting[-1][0][0] <= number:
            (_, left), (bottom, right) = waiting.pop()
            spans += [(bottom, left, right, value) for value in row[left : left + 1]]
        spans = [span for span in spans if span[0] >= number]
        for _, left, right, value in spans:
            row[left : right + 1] = [value] * len(row[left : right + 1])
        yield row
