"""The cells of a workbook that show something other than their value.

The reader of workbooks gives `00123` as 123, `10%` as 0.1 and `#REF!` as an empty cell.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZipFile, is_zipfile

from shopclerk.files.spreadsheets import Cell, Row, Sheet, text
from shopclerk.rag.cell_formats import shown

ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
"""`#N/A` is not among them, since it means that a look-up found nothing."""
BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
CHUNK_BYTES = 1024 * 1024
OVERLAP_BYTES = 16 * 1024
"""More than a cell with the longest formula takes."""

_TELLING_FORMAT = re.compile(r"0{2,30}|[#0][^;]*%.*")
_TELLING_TEXT = re.compile(r"0\d+|[-−]?\d[\d.,]*\s?%")
_NUMBER = re.compile(rb"-?\d+(\.\d+)?([Ee]-\d+)?")
_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"([^<]*)(?:<f[^<]*(?:</f>)?)?<v>([^<]{1,40})</v>')

Marks = dict[int, dict[int, str]]
"""What a cell shows, by row and column, each counted from 0."""


def as_shown(file: Path, sheets: list[Sheet]) -> list[Sheet]:
    marks = _xlsx_marks(file, sheets) if _is_excel_archive(file) else _other_marks(file)
    return [
        replace(sheet, rows=partial(_rows, sheet, marks[sheet.name]))
        if marks.get(sheet.name)
        else sheet
        for sheet in sheets
    ]


def _is_excel_archive(file: Path) -> bool:
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        return "content.xml" not in archive.namelist()


def _other_marks(file: Path) -> dict[str, Marks]:
    """Of an ODS or XLS file, which is read a second time as documents are."""
    # Its libraries take time and memory to load, which an XLSX file should not pay for.
    from shopclerk.rag.workbooks import read_grids

    marks: dict[str, Marks] = defaultdict(lambda: defaultdict(dict))
    for grid in read_grids(file.read_bytes()):
        for (row, column), mark in grid.cells.items():
            if mark in ERRORS or _TELLING_TEXT.fullmatch(mark):
                marks[grid.name][row][column] = mark
    return marks


def _xlsx_marks(file: Path, sheets: list[Sheet]) -> dict[str, Marks]:
    with ZipFile(file) as archive:
        parts, formats = _parts(archive), _formats(archive)
        return {s.name: _marks(archive, parts[s.name], formats) for s in sheets if s.name in parts}


def _rows(sheet: Sheet, marks: Marks) -> Iterator[Row]:
    for number, row in enumerate(sheet.rows()):
        for column, mark in marks.get(number, {}).items():
            if column < len(row):
                row[column] = _shown(row[column], mark)
        yield row


def _shown(cell: Cell, mark: str) -> Cell:
    if mark.startswith("#"):
        return mark
    if isinstance(cell, str):
        return cell
    if "%" in mark:
        # The text is rounded, and its sign may be a mere label: 10% is stored as 0.1 or as 10.
        figure = Decimal(re.findall(r"\d+(?:\.\d+)?", f"{mark} 0".replace(",", "."))[0])
        readings = Decimal(text(cell)).scaleb(2), Decimal(text(cell))
        return f"{min(readings, key=lambda each: abs(abs(each) - figure)):f}%"
    return mark if text(cell).isdigit() else cell


def _xml(archive: ZipFile, part: str) -> Element:
    """Empty for a part that other kinds of workbook do not have."""
    try:
        return fromstring(archive.read(part))
    except (KeyError, ParseError):
        return Element("none")


def _parts(archive: ZipFile) -> dict[str, str]:
    """Where each sheet is in the archive."""
    links = _xml(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): PurePosixPath("/xl", link.get("Target", "")) for link in links}
    parts = {
        sheet.get("name", ""): str(targets.get(value, "")).lstrip("/")
        for sheet in _xml(archive, "xl/workbook.xml").iterfind(".//{*}sheet")
        for name, value in sheet.items()
        if name.endswith("}id")
    }
    return {name: part for name, part in parts.items() if part in archive.namelist()}


def _formats(archive: ZipFile) -> dict[bytes, str]:
    """Those with leading zeros or a percent sign, by the attribute that gives a cell each."""
    styles = _xml(archive, "xl/styles.xml")
    codes = BUILT_IN_FORMATS | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/*")
    }
    used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {
        b' s="%d"' % at: code for at, code in enumerate(used) if _TELLING_FORMAT.fullmatch(code)
    }


def _marks(archive: ZipFile, part: str, formats: Mapping[bytes, str]) -> Marks:
    """Searching for a few attributes is many times faster than parsing every cell again."""
    wanted = re.compile(rb' (?:t="e"|s="\d+")' if formats else rb' t="e"')
    marks: Marks = defaultdict(dict)
    with archive.open(part) as stream:
        xml = b""
        while chunk := stream.read(CHUNK_BYTES):
            xml = xml[-OVERLAP_BYTES:] + chunk
            for found in wanted.finditer(xml):
                if found[0] not in formats and found[0] != b' t="e"':
                    continue
                start = xml.rfind(b"<", max(found.start() - 100, 0), found.start())
                if start >= 0 and (cell := _CELL.match(xml, start)):
                    row, column = int(cell[2]) - 1, _column(cell[1])
                    if b' t="e"' in cell[3]:
                        marks[row][column] = cell[4].decode(errors="replace")
                    elif _NUMBER.fullmatch(cell[4]):
                        marks[row][column] = shown(float(cell[4]), formats[found[0]])
    return marks


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters))) - 1
