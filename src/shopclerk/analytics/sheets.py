"""Finds the table in a sheet as people save it, and reads it a row at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from shopclerk.data import in_any_language
from shopclerk.files import spreadsheets
from shopclerk.models.errors import BadInput
from shopclerk.text.patterns import either

Row = Sequence[str]
Progress = Callable[[float], None]

ROWS_SAMPLED = 50
ROWS_PER_REPORT = 5000
MAX_COLUMNS = 500
HAS_WORDS = re.compile(r"\w")
TOTAL = re.compile(either(in_any_language("analyst", "total_row")), re.IGNORECASE)


def read_table(file: Path, on_progress: Progress) -> Iterator[Row]:
    """The header, and then each row: of the fullest sheet, and of any with the same header."""
    sheets = spreadsheets.read_sheets(file)
    sheets.sort(key=lambda sheet: -sum(map(_filled, islice(_texts(sheet), ROWS_PER_REPORT))))
    tables = [_from_header_on(_texts(sheet)) for sheet in sheets]
    header = next(tables[0], None) if tables else None
    if header is None:
        return
    yield header
    alike = (table for table in tables[1:] if next(table, None) == header)
    size, read = file.stat().st_size, 0
    for number, row in enumerate(chain(tables[0], chain.from_iterable(alike)), 1):
        read += sum(map(len, row)) + len(row)
        if number % ROWS_PER_REPORT == 0:
            on_progress(min(read / size, 1))
        yield row


def _texts(sheet: spreadsheets.Sheet) -> Iterator[Row]:
    return ([spreadsheets.text(cell) for cell in row] for row in sheet.rows())


def _filled(row: Row) -> int:
    """A title that is merged over several cells counts once."""
    return len(set(row) - {""})


def _says_anything(row: Row) -> bool:
    return any(map(HAS_WORDS.search, row))


def _is_total(row: Row) -> bool:
    """Such a word, and beside it nothing but figures."""
    return bool(TOTAL.fullmatch(row[0])) and not any(map(str.isalpha, "".join(row[1:])))


def _from_header_on(rows: Iterable[Row]) -> Iterator[Row]:
    """Without titles above the header, empty rows, totals, and repeats of the header."""
    numbered = ((number, row) for number, row in enumerate(rows, 1) if _says_anything(row))
    sample = list(islice(numbered, ROWS_SAMPLED))
    if not sample:
        return
    filled = [_filled(row) for _, row in sample]
    enough = sorted(filled)[len(filled) // 2]
    first = next(place for place, count in enumerate(filled) if count >= min(enough, 3))
    header = sample[first][1]
    if len(header) > MAX_COLUMNS:
        raise BadInput(f"There are more than {MAX_COLUMNS} columns.")
    yield header
    for number, row in chain(sample[first + 1 :], numbered):
        if any(row[len(header) :]):
            raise BadInput(
                f"Row {number} has more cells than the header. "
                "Put quotes around text that contains the separator."
            )
        if row != header and not _is_total(row):
            yield row[: len(header)]
