"""The cells of an XLSX file that show an error such as `#REF!`.

The reader of workbooks gives them as empty, and a broken refund must not pass for none.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import ZipFile, is_zipfile

from shopclerk.spreadsheets import Row, Sheet

ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
"""`#N/A` is not among them, since it means that a look-up found nothing."""
CHUNK_BYTES = 1024 * 1024
OVERLAP_BYTES = 16 * 1024
"""More than a cell with the longest formula takes."""

_ERROR = re.compile(rb' t="e"[^<]{0,200}(?:<f[^<]*(?:</f>)?)?<v>(#[^<]{1,20})</v>')
_PLACE = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"')

Errors = dict[int, dict[int, str]]
"""By row and column, each counted from 0."""


def with_errors(file: Path, sheets: list[Sheet]) -> list[Sheet]:
    if not (sheets and sheets[0].name and is_zipfile(file)):
        return sheets
    with ZipFile(file) as archive:
        parts = _parts(archive)
        errors = {s.name: _errors_in(archive, parts[s.name]) for s in sheets if s.name in parts}
    return [
        replace(sheet, rows=partial(_rows, sheet, found))
        if (found := errors.get(sheet.name))
        else sheet
        for sheet in sheets
    ]


def _rows(sheet: Sheet, errors: Errors) -> Iterator[Row]:
    for number, row in enumerate(sheet.rows()):
        found = errors.get(number)
        yield [found.get(column, cell) for column, cell in enumerate(row)] if found else row


def _parts(archive: ZipFile) -> dict[str, str]:
    """Where each sheet is in the archive. Other kinds of workbook have no such list."""
    try:
        book = fromstring(archive.read("xl/workbook.xml"))
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    except (KeyError, ParseError):
        return {}
    targets = {link.get("Id"): PurePosixPath("/xl", link.get("Target", "")) for link in links}
    parts = {
        sheet.get("name", ""): str(targets.get(value, "")).lstrip("/")
        for sheet in book.iterfind(".//{*}sheet")
        for name, value in sheet.items()
        if name.endswith("}id")
    }
    return {name: part for name, part in parts.items() if part in archive.namelist()}


def _errors_in(archive: ZipFile, part: str) -> Errors:
    errors: Errors = defaultdict(dict)
    with archive.open(part) as stream:
        xml = b""
        while chunk := stream.read(CHUNK_BYTES):
            xml = xml[-OVERLAP_BYTES:] + chunk
            for error in _ERROR.finditer(xml):
                start = max(xml.rfind(b"<", 0, error.start()), 0)
                if place := _PLACE.search(xml, start, error.end()):
                    errors[int(place[2]) - 1][_column(place[1])] = error[1].decode(errors="replace")
    return errors


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters))) - 1
