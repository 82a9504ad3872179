"""Reads a workbook of questions and answers, with each cell as a spreadsheet program shows it.

Order sheets and data sets need values, and get them far faster from `spreadsheets`. An answer is
quoted to customers, so it needs its number format and its link too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import product
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

import openpyxl
import xlrd
from openpyxl.utils.escape import unescape

from shopclerk.models.errors import BadInput
from shopclerk.rag import sheets
from shopclerk.rag.cell_formats import shown
from shopclerk.rag.plain_text import with_address

HYPERLINK = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


@dataclass
class SheetGrid:
    """One sheet's filled cells, by row and column."""

    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    merged: list[tuple[range, range]] = field(default_factory=list)

    def put(self, row: int, column: int, text: str, link: str | None = None) -> None:
        if text:
            self.cells[row, column] = with_address(text, link) if link else text

    def rows(self) -> sheets.Rows:
        """Without empty rows and columns. A merged cell counts at each place that it covers."""
        rows: dict[int, dict[int, str]] = defaultdict(dict)
        for (row, column), text in self.cells.items():
            rows[row][column] = text
        columns = sorted({column for _, column in self.cells})
        for down, across in self.merged:
            if text := self.cells.get((down[0], across[0]), ""):
                for row in filter(rows.__contains__, down):
                    rows[row] |= {column: text for column in columns if column in across}
        return [[rows[row].get(column, "") for column in columns] for row in sorted(rows)]


def read_workbook(content: bytes) -> str:
    """Reads every visible sheet that has questions and answers."""
    try:
        grids = list(_grids(content))
    except MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own.
        raise BadInput(
            "The file is damaged, has a password, or is not a workbook. "
            "Open it, and save it again as .xlsx."
        ) from error
    return sheets.read_tables(grid.rows() for grid in grids)


def _grids(content: bytes) -> Iterator[SheetGrid]:
    """Goes by the content, since exports are often named .xls whatever they are."""
    if not is_zipfile(BytesIO(content)):
        return _xls_grids(content)
    with ZipFile(BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _ods_grids(_parse_xml(archive.read("content.xml")))
    return _xlsx_grids(content)


def _xlsx_grids(content: bytes) -> Iterator[SheetGrid]:
    # The library gives a cell's result or its formula, and a link may be in the formula.
    results = openpyxl.load_workbook(BytesIO(content), data_only=True)
    formulas = openpyxl.load_workbook(BytesIO(content), read_only=True)
    if not results.worksheets:
        raise ValueError("The library finds no sheets in a Strict Open XML file.")
    for sheet in results.worksheets:
        if sheet.sheet_state != "visible":
            continue
        grid = SheetGrid()
        formulas[sheet.title].reset_dimensions()
        for written in (cell for row in formulas[sheet.title].iter_rows() for cell in row):
            if written.value is None:
                continue
            cell = sheet.cell(written.row, written.column)
            link = cell.hyperlink.target if cell.hyperlink else None
            text = "" if cell.data_type == "e" else shown(cell.value, cell.number_format)
            if written.data_type == "f" and (found := HYPERLINK.search(str(written.value))):
                text, link = text or found[1], found[1]
            grid.put(written.row, written.column, unescape(text), link)
        for area in sheet.merged_cells.ranges:
            down, across = (
                range(area.min_row, area.max_row + 1),
                range(area.min_col, area.max_col + 1),
            )
            grid.merged.append((down, across))
        yield grid


def _xls_grids(content: bytes) -> Iterator[SheetGrid]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True)
    for sheet in book.sheets():
        if sheet.visibility:
            continue
        grid = SheetGrid()
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                value: object = None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value
                if cell.ctype == xlrd.XL_CELL_DATE:
                    value = xlrd.xldate_as_datetime(float(cell.value), book.datemode)
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    value = bool(value)
                style = book.xf_list[sheet.cell_xf_index(row, column)]
                text = shown(value, book.format_map[style.format_key].format_str or "General")
                link = sheet.hyperlink_map.get((row, column))
                grid.put(
                    row,
                    column,
                    text,
                    str(link.url_or_path) if link and link.type == "url" else None,
                )
        for top, bottom, left, right in sheet.merged_cells:
            grid.merged.append((range(top, bottom), range(left, right)))
        yield grid


def _ods_grids(document: Element) -> Iterator[SheetGrid]:
    """OpenDocument stores each cell's text as it is shown."""
    hidden = {
        style.get("name", "")
        for style in document.iterfind(".//style")
        if any(properties.get("display", "") == "false" for properties in style)
    }
    for table in document.iterfind(".//table"):
        if table.get("style-name", "") in hidden:
            continue
        grid, down = SheetGrid(), range(0)
        for row in table.iterfind(".//table-row"):
            down, across = _following(down, row, "number-rows-repeated"), range(0)
            for cell in row:
                across = _following(across, cell, "number-columns-repeated")
                if not (text := "\n".join(map(_ods_text, cell.iterfind("p"))).strip()):
                    continue
                link = HYPERLINK.search(cell.get("formula", ""))
                for place in product(down, across):
                    grid.put(*place, text, link[1] if link else None)
                grid.merged.append(
                    (
                        _following(range(down[0]), cell, "number-rows-spanned"),
                        _following(range(across[0]), cell, "number-columns-spanned"),
                    )
                )
        yield grid


def _following(before: range, element: Element, length: str) -> range:
    return range(before.stop, before.stop + int(element.get(length, 1)))


def _parse_xml(xml: bytes) -> Element:
    """Names lose their prefixes, which tell nothing apart here."""

    def local(name: str) -> str:
        return name.rpartition(":")[2]

    tree, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: tree.start(
        local(tag), {local(name): value for name, value in attributes.items()}
    )
    parser.EndElementHandler = lambda tag: tree.end(local(tag))
    parser.CharacterDataHandler = tree.data
    parser.Parse(xml, True)
    return tree.close()


def _ods_text(element: Element) -> str:
    text = (element.text or "") + "".join(_ods_text(part) + (part.tail or "") for part in element)
    if element.tag == "a":
        return with_address(text, element.get("href", ""))
    return {"s": " ", "tab": " ", "line-break": "\n"}.get(element.tag, text)
