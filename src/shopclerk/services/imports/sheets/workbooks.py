"""Unpacks a workbook of orders in a child process, since a small one can take any memory."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from shopclerk.files.isolation import read_isolated
from shopclerk.files.spreadsheets import WORKBOOK_MARKS, Row, Sheet, read_sheets
from shopclerk.models.errors import BadInput
from shopclerk.models.limits import WORKBOOK_BUDGET
from shopclerk.services.imports.sheets.shown_cells import as_shown
from shopclerk.services.imports.spool import batches
from shopclerk.services.imports.vocabulary import lookup_key

ROWS_AT_ONCE = 250


def is_workbook(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.peek().startswith(WORKBOOK_MARKS)


def unpacked_sheets(file: Path, wanted: str | None, scratch: Path) -> list[Sheet]:
    """The visible sheets, or the one that is wanted. Their rows wait in the scratch folder."""
    names = read_isolated(partial(_unpack, file, wanted, scratch), WORKBOOK_BUDGET)
    return [Sheet(name, partial(_rows, scratch / str(at))) for at, name in enumerate(names)]


def _unpack(file: Path, wanted: str | None, scratch: Path) -> list[str]:
    sheets = read_sheets(file)
    names = ", ".join(sheet.name for sheet in sheets)
    if wanted and not (
        sheets := [sheet for sheet in sheets if lookup_key(sheet.name) == lookup_key(wanted)]
    ):
        raise BadInput(f"There is no sheet {wanted!r}, only {names}.")
    for at, sheet in enumerate(as_shown(file, sheets)):
        with (scratch / str(at)).open("wb") as stream:
            for batch in batches(sheet.rows(), ROWS_AT_ONCE):
                pickle.dump(batch, stream)
    return [sheet.name for sheet in sheets]


def _rows(file: Path) -> Iterator[Row]:
    with file.open("rb") as stream, suppress(EOFError):
        while True:
            yield from pickle.load(stream)
