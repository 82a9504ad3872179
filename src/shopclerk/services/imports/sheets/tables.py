"""Finds the tables of orders in a file, and settles how their dates and numbers are read."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from shopclerk.files.spreadsheets import Row, Sheet, read_sheets, text
from shopclerk.models.errors import BadInput
from shopclerk.models.imports import FileProblem, ImportOptions
from shopclerk.services.imports.checked_file import CheckedFile
from shopclerk.services.imports.sheets.cells import OrderTable
from shopclerk.services.imports.sheets.cut_off import ends_with_line_break, whole_rows
from shopclerk.services.imports.sheets.header import chosen_columns, find_layout, rate_header
from shopclerk.services.imports.sheets.workbooks import is_workbook, unpacked_sheets
from shopclerk.services.imports.shop_file import first_character
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary

HEADER_SEARCH_ROWS = 200
NO_HEADER = (
    "No row names a column of order numbers beside other columns of an order. "
    "Name it with --column 'HEADING=order_number'."
)
LOOK_ALIKE = (
    "The column {heading!r} is not read, since it may not mean {field}. "
    "If it does, set --column '{heading}={field}'."
)
MARKUP = "It is a web page or XML, whatever its name. Open it in a spreadsheet and save it as XLSX."

Found = tuple[OrderTable, Iterator[Row]]
"""A table, and the rows under its header."""


def find_tables(
    file: Path,
    options: ImportOptions,
    context: ImportContext,
    checked_file: CheckedFile,
    scratch: Path,
) -> list[Found]:
    """The checked file learns which sheets and columns are read."""
    chosen, is_text = chosen_columns(options.columns), not is_workbook(file)
    if is_text:
        sheets = read_sheets(file, lambda rows: rate_header(rows, chosen), _encoding(options))
    else:
        sheets = unpacked_sheets(file, options.sheet, scratch)
    found = [each for sheet in sheets if (each := _table_in(sheet, chosen, context))]
    found = [each for each in found if each[0].layout.is_certain] or found
    if not found:
        raise BadInput(MARKUP if first_character(file) == b"<" else NO_HEADER)
    for name in {sheet.name for sheet in sheets} - {table.name for table, _ in found}:
        checked_file.notes.append(f"The sheet {name!r} names no order numbers and is left out.")
    for table, _ in found:
        fields = {at: name.partition("#")[0] for name, at in table.layout.columns.items()}
        headings = enumerate(map(text, table.layout.header))
        checked_file.columns |= {name: fields.get(at, "") for at, name in headings if name}
        for heading, field in table.layout.look_alikes.items():
            message = LOOK_ALIKE.format(heading=heading, field=field)
            checked_file.warnings.add(FileProblem(message=message, sheet=table.name))
    for name in chosen.keys() - set(map(lookup_key, checked_file.columns)):
        checked_file.warnings.add(FileProblem(message=f"--column names {name!r}, which is absent."))
    if is_text and not ends_with_line_break(file):
        return [
            (table, whole_rows(table, rows, checked_file.warnings.add)) for table, rows in found
        ]
    return found


def settle_formats(tables: Sequence[OrderTable], options: ImportOptions) -> None:
    """A flag counts first, then the file's unmistakable values, then its language."""
    shown: set[Any] = {habit for table in tables for habit in table.shown}
    for table in tables:
        usual = vocabulary().languages[table.layout.language]
        dates = shown & {"dmy", "mdy"} or {usual.get("dates")}
        marks = shown & {"point", "comma"} or {usual.get("decimal")}
        table.dates = options.dates or (dates.pop() if len(dates) == 1 else None)
        table.decimal = options.decimal or (marks.pop() if len(marks) == 1 else None)
        table.has_thousandths |= options.decimal is not None
        table.reports_delivery |= table.layout.has("delivered_at")


def _table_in(sheet: Sheet, chosen: Mapping[str, str], context: ImportContext) -> Found | None:
    rows = sheet.rows()
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if (layout := find_layout(top, chosen)) is None:
        return None
    return OrderTable(sheet.name, layout, context), chain(top[layout.row :], rows)


def _encoding(options: ImportOptions) -> str | None:
    try:
        return options.encoding and codecs.lookup(options.encoding).name
    except LookupError:
        raise BadInput(f"--encoding: {options.encoding!r} is not an encoding.") from None
