"""Reads a workbook of questions and answers, with each cell as a spreadsheet program shows it.

Order sheets and data sets need values, and get them far faster from `spreadsheets`. An answer is
quoted to customers, so it needs its number format, its link, and whether it was withdrawn.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise, product
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

import openpyxl
import xlrd
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.escape import unescape

from shopclerk.models.errors import BadInput
from shopclerk.rag import sheets, superscripts
from shopclerk.rag.cell_formats import shown
from shopclerk.rag.plain_text import with_address

ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
CHUNK_BYTES = 64 * 1024
HYPERLINK = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


@dataclass
class SheetGrid:
    """One sheet's filled cells, by row and column, each counted from 0."""

    name: str = ""
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    merged: list[tuple[range, range]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def put(self, row: int, column: int, text: str, link: str | None = None) -> None:
        if text := superscripts.resolve(text).strip():
            is_linked = link and text != sheets.WITHDRAWN
            self.cells[row, column] = with_address(text, str(link)) if is_linked else text

    def rows(self) -> sheets.Rows:
        """Without empty rows and columns. A merged cell counts at each place that it covers."""
        rows: dict[int, dict[int, str]] = defaultdict(dict)
        for (row, column), text in self.cells.items():
            rows[row][column] = "" if ERROR.fullmatch(text) else text
        columns = sorted({column for _, column in self.cells})
        for down, across in self.merged:
            if text := rows.get(down[0], {}).get(across[0], ""):
                for row in filter(rows.__contains__, down):
                    rows[row] |= {column: text for column in columns if column in across}
        # A column that says which rows are drafts counts even when it is hidden.
        hidden_columns = self.hidden_columns - {
            column for (_, column), text in self.cells.items() if sheets.names_a_status(text)
        }
        for row, cells in rows.items():
            for column, text in cells.items():
                is_hidden = row in self.hidden_rows or column in hidden_columns
                if text and (is_hidden or sheets.WITHDRAWN in text):
                    left = "" if is_hidden else text.replace(sheets.WITHDRAWN, "").strip()
                    cells[column] = left if any(map(str.isalnum, left)) else sheets.WITHDRAWN
        return [[rows[row].get(column, "") for column in columns] for row in sorted(rows)]


def read_workbook(content: bytes) -> str:
    """Reads every visible sheet that has questions and answers."""
    return sheets.read_tables(grid.rows() for grid in read_grids(content))


def read_grids(content: bytes) -> Iterator[SheetGrid]:
    """The visible sheets. Goes by the content, since exports are often named .xls regardless."""
    try:
        if not is_zipfile(BytesIO(content)):
            yield from _xls_grids(content)
            return
        with ZipFile(BytesIO(content)) as archive:
            is_ods = "content.xml" in archive.namelist()
            yield from _ods_grids(archive.open("content.xml")) if is_ods else _xlsx_grids(content)
    except MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own.
        raise BadInput(
            "The file is damaged, has a password, or is not a workbook. "
            "Open it, and save it again as .xlsx."
        ) from error


def _styled(text: str, *, is_struck: object, is_raised: object) -> str:
    """A stretch of a cell's text in one font."""
    if is_struck and text.strip():
        return sheets.WITHDRAWN
    return superscripts.mark(text) if is_raised else text


def _xlsx_grids(content: bytes) -> Iterator[SheetGrid]:
    # The library gives a cell's result or its formula, and a link may be in the formula.
    results = openpyxl.load_workbook(BytesIO(content), data_only=True, rich_text=True)
    formulas = openpyxl.load_workbook(BytesIO(content), read_only=True)
    if not results.worksheets:
        raise ValueError("The library finds no sheets in a Strict Open XML file.")
    for sheet in results.worksheets:
        if sheet.sheet_state != "visible":
            continue
        grid = SheetGrid(sheet.title)
        formulas[sheet.title].reset_dimensions()
        for written in (cell for row in formulas[sheet.title].iter_rows() for cell in row):
            if written.value is None:
                continue
            cell = sheet.cell(written.row, written.column)
            link = cell.hyperlink.target if cell.hyperlink else None
            text = "" if cell.data_type == "e" else shown(cell.value, cell.number_format)
            if written.data_type == "f" and (found := HYPERLINK.search(str(written.value))):
                text, link = text or found[1], found[1]
            runs = [
                (run.text, run.font) if isinstance(run, TextBlock) else (run, cell.font)
                for run in (cell.value if isinstance(cell.value, CellRichText) else [text])
            ]
            text = "".join(
                _styled(run, is_struck=font.strike, is_raised=font.vertAlign == "superscript")
                for run, font in runs
            )
            grid.put(written.row - 1, written.column - 1, unescape(text), link)
        for area in sheet.merged_cells.ranges:
            down = range(area.min_row - 1, area.max_row)
            grid.merged.append((down, range(area.min_col - 1, area.max_col)))
        grid.hidden_rows = {row - 1 for row, size in sheet.row_dimensions.items() if size.hidden}
        for columns in sheet.column_dimensions.values():
            if columns.hidden and columns.min and columns.max:
                grid.hidden_columns.update(range(columns.min - 1, columns.max))
        yield grid


def _xls_grids(content: bytes) -> Iterator[SheetGrid]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True)
    for sheet in book.sheets():
        if sheet.visibility:
            continue
        grid = SheetGrid(sheet.name)
        for row in range(sheet.nrows):
            for column in range(sheet.row_len(row)):
                link = sheet.hyperlink_map.get((row, column))
                address = str(link.url_or_path) if link and link.type == "url" else None
                grid.put(row, column, _xls_text(book, sheet, row, column), address)
        for top, bottom, left, right in sheet.merged_cells:
            grid.merged.append((range(top, bottom), range(left, right)))
        grid.hidden_rows = {row for row, size in sheet.rowinfo_map.items() if size.hidden}
        grid.hidden_columns = {column for column, size in sheet.colinfo_map.items() if size.hidden}
        yield grid


def _xls_text(book: xlrd.Book, sheet: xlrd.sheet.Sheet, row: int, column: int) -> str:
    cell, style = sheet.cell(row, column), book.xf_list[sheet.cell_xf_index(row, column)]
    value: object = cell.value
    if cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(int(cell.value))
    elif cell.ctype == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(float(cell.value), book.datemode)
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    number_format = book.format_map[style.format_key].format_str or "General"
    text = value if isinstance(value, str) else shown(value, number_format)
    changes = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), [])]
    runs = [
        (text[start:end], book.font_list[font])
        for (start, font), (end, _) in pairwise([*changes, (len(text), 0)])
    ]
    return "".join(
        _styled(run, is_struck=font.struck_out, is_raised=font.escapement == 1)
        for run, font in runs
    )


Styles = defaultdict[str, dict[str, str]]
"""The properties of each of an OpenDocument file's styles, by its name."""


def _ods_grids(xml: IO[bytes]) -> Iterator[SheetGrid]:
    """OpenDocument stores each cell's text as it is shown."""
    styles: Styles = defaultdict(dict)
    grid, down, columns = SheetGrid(), range(0), range(0)
    for element in _elements(xml):
        is_hidden = element.get("visibility", "visible") != "visible"
        if element.tag == "style":
            styles[element.get("name", "")] = dict(p for part in element for p in part.items())
        elif element.tag == "table-column":
            columns = _following(columns, element, "number-columns-repeated")
            grid.hidden_columns.update(columns if is_hidden else ())
        elif element.tag == "table-row":
            down = _following(down, element, "number-rows-repeated")
            grid.hidden_rows.update(down if is_hidden and any(element.itertext()) else ())
            _put_ods_row(grid, down, element, styles)
            element.clear()  # A sheet of orders may be too long to hold as a tree.
        elif element.tag == "table":
            grid.name = element.get("name", "")
            if styles[element.get("style-name", "")].get("display") != "false":
                yield grid
            grid, down, columns = SheetGrid(), range(0), range(0)


def _put_ods_row(grid: SheetGrid, down: range, row: Element, styles: Styles) -> None:
    across = range(0)
    for cell in row:
        across = _following(across, cell, "number-columns-repeated")
        style = styles[cell.get("style-name", "")]
        if not (text := "\n".join(_ods_text(p, style, styles) for p in cell.findall("p")).strip()):
            continue
        link = HYPERLINK.search(cell.get("formula", ""))
        for place in product(down, across):
            grid.put(*place, text, link[1] if link else None)
        rows = _following(range(down[0]), cell, "number-rows-spanned")
        columns = _following(range(across[0]), cell, "number-columns-spanned")
        if len(rows) * len(columns) > 1:
            grid.merged.append((rows, columns))


def _following(before: range, element: Element, length: str) -> range:
    return range(before.stop, before.stop + int(element.get(length, 1)))


def _elements(xml: IO[bytes]) -> Iterator[Element]:
    """Each as it ends. Names lose their prefixes, which tell nothing apart here."""

    def local(name: str) -> str:
        return name.rpartition(":")[2]

    tree, parser, ended = TreeBuilder(), expat.ParserCreate(), list[Element]()
    parser.StartElementHandler = lambda tag, attributes: tree.start(
        local(tag), {local(name): value for name, value in attributes.items()}
    )
    parser.EndElementHandler = lambda tag: ended.append(tree.end(local(tag)))
    parser.CharacterDataHandler = tree.data
    chunk = None
    while chunk != b"":
        parser.Parse(chunk := xml.read(CHUNK_BYTES), not chunk)
        yield from ended
        ended.clear()


def _ods_text(element: Element, inherited: dict[str, str], styles: Styles) -> str:
    style = inherited | styles[element.get("style-name", "")]
    is_struck = style.get("text-line-through-style", "none") != "none"
    is_raised = re.match("super|[1-9]", style.get("text-position", ""))
    text = _styled(element.text or "", is_struck=is_struck, is_raised=is_raised)
    for part in element:
        tail = _styled(part.tail or "", is_struck=is_struck, is_raised=is_raised)
        text += _ods_text(part, style, styles) + tail
    if element.tag == "a":
        return with_address(text, element.get("href", ""))
    return {"s": " ", "tab": " ", "line-break": "\n"}.get(element.tag, text)
