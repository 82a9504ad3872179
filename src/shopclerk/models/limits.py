"""The limits on input that no setting changes. docs/settings-and-limits.md states them."""

from typing import NamedTuple


class ReadLimits(NamedTuple):
    """The most that reading one file may take."""

    memory: int
    seconds: float


MIB = 1024 * 1024

MAX_BODY_BYTES = 2 * MIB
MAX_PUSH_BYTES = 16 * MIB
MAX_DOCUMENT_UPLOAD_BYTES = 32 * MIB
MAX_IMPORT_UPLOAD_BYTES = 256 * MIB

MAX_UNPACKED_DOCUMENT_BYTES = 64 * MIB
MAX_UNPACKED_TABLE_BYTES = 1024 * MIB
MAX_PACKING_RATIO = 200
SMALL_AT_ANY_RATIO = 8 * MIB
MAX_SHEET_CELLS = 100_000_000
"""Calamine's own limit, on the rectangle around a sheet's filled cells."""
MAX_TABLE_CELLS = 1_000_000
"""In the tables of one web page or Word file, once merged cells are counted singly."""

PDF_BUDGET = ReadLimits(memory=200 * MIB, seconds=60)
DOCUMENT_BUDGET = ReadLimits(memory=384 * MIB, seconds=60)
WORKBOOK_BUDGET = ReadLimits(memory=2048 * MIB, seconds=600)

MAX_NESTING = 200
"""Pydantic's JSON parser stops at about this depth too."""
TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
