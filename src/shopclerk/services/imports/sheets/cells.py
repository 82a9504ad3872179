"""One row of an order sheet, and its cells as ids, amounts and times."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from itertools import compress
from typing import Any

from babel.numbers import get_currency_precision

from shopclerk.files.spreadsheets import Cell, Row, text
from shopclerk.models.imports import DateOrder, DecimalMark, FileProblem
from shopclerk.models.money import ZERO
from shopclerk.services.imports import amounts, times
from shopclerk.services.imports.sheets.header import LINE_AMOUNTS, ORDER_AMOUNTS, TIMES, SheetLayout
from shopclerk.services.imports.sheets.shown_cells import ERRORS
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary

KINDS = {
    **dict.fromkeys([*LINE_AMOUNTS, *ORDER_AMOUNTS], "amount"),
    "quantity": "quantity",
    **dict.fromkeys(TIMES, "time"),
    **dict.fromkeys(["email", "billing_email"], "email"),
    **dict.fromkeys(["status", "fulfilment_status"], "status"),
}
IDS = {"order_number", "platform_id", "customer_id", "tracking_number", "postal_code"}
MAX_SHOWN_LENGTH = 60
MAX_BLANK_LENGTH = 10
WRAPPERS = "='`"
DAMAGED = "was damaged by a spreadsheet, which cut off its last digits"

_AS_A_NUMBER = re.compile(r"\d+\.00?|[1-9]\d{0,2}(?:[,\xa0\u202f]\d{3})+")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\u200b\ufeff]")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d?|\d[.,]\d+[eE]\d\d")
_EMAIL = re.compile(r"(?:mailto:|[^<>@]*<)?([^@\s<>,;\x00]+@[^@\s<>,;\x00]+?)>?(?:[,;] ?\S+@.*)?")


class BadCell(Exception):
    """An error in one cell, which stops the reading of its order."""

    def __init__(self, finding: FileProblem) -> None:
        self.finding = finding


@dataclass(eq=False)
class OrderTable:
    """A sheet of orders, with the habits that its rows have shown."""

    name: str
    layout: SheetLayout
    context: ImportContext
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    shown: set[str | None] = field(default_factory=set)
    """The orders of day and month, and the decimal marks, that some cell proves."""
    by_line: set[str] = field(default_factory=set)
    """The amounts that differ between an order's rows, and so are not the whole order's."""
    has_thousandths: bool = False
    """Its amounts may have three decimal places, so that `500.000` can be 500 even in yen."""
    has_exponents: bool = False
    """Some amount is written like `1.2E+02`."""
    reports_delivery: bool = False
    cut_after: int | None = None
    """The last whole row of the order in which the file is cut off."""

    @cached_property
    def slots(self) -> list[str]:
        """The ends of the fields' names, where items stand side by side."""
        numbers = {int(name.partition("#")[2]) for name in self.layout.columns if "#" in name}
        return [f"#{number}" for number in sorted(numbers)] or [""]

    @cached_property
    def tells_payment(self) -> bool:
        return self.layout.has("payment_status", "paid")

    def cells_of(self, rows: Sequence[Row]) -> list[dict[str, str]]:
        """Each row's cells that are not empty, by field."""
        names = self.layout.columns
        columns = (self._column(rows, name, at) for name, at in names.items())
        return [
            dict(compress(zip(names, cells, strict=True), cells))
            for cells in zip(*columns, strict=True)
        ]

    def _column(self, rows: Sequence[Row], name: str, at: int) -> list[str]:
        cells = _as_text([row[at] for row in rows], name)
        if name == "discount" and "%" in text(self.layout.header[at]):
            return [f"{cell}%" if cell[-1:].isdigit() else cell for cell in cells]
        return cells

    @cached_property
    def kinds(self) -> dict[str, str]:
        return {name: _kind_of(name) for name in self.layout.columns}


@dataclass(slots=True)
class SheetRow:
    """One row. A getter raises BadCell, and gives `None` for a blank or the likes of "n/a"."""

    table: OrderTable
    number: int
    cells: dict[str, str]
    """Those that are not empty, by field."""
    fingerprint: int = 0
    """Of the whole row, with the columns that are not read."""
    currency: str = "XXX"
    """Its order's, once that is known."""

    def text(self, name: str) -> str:
        return self.cells.get(name, "")

    def value(self, name: str) -> str | None:
        written = self.cells.get(name)
        if written is None or len(written) > MAX_BLANK_LENGTH or written.isdigit():
            return written
        return None if lookup_key(written) in vocabulary().blank else written

    def email(self, name: str) -> str | None:
        if (written := self.value(name)) is None:
            return None
        if (address := email_in(written)) is None:
            raise self.error(name, "is not an e-mail address")
        return address

    def amount(self, name: str) -> Decimal | None:
        if name not in self.cells:
            return None
        is_whole = _has_no_decimals(self.currency) and not self.table.has_thousandths
        try:
            return amounts.amount(self.cells[name], self.table.decimal, is_whole=is_whole)
        except ValueError as error:
            if self.value(name) is None:
                return None
            if lookup_key(self.text(name)) in vocabulary().free:
                return ZERO
            raise self.error(name, str(error)) from None

    def time(self, name: str) -> datetime | None:
        written = self.value(name)
        if written is None or not written.strip("0-: "):
            return None
        zone = self.table.layout.zones.get(name, self.table.context.zone)
        try:
            return times.read_time(written, self.table.dates, zone)
        except ValueError as error:
            raise self.error(name, str(error)) from None

    def finding(self, name: str, message: str) -> FileProblem:
        """The message follows the cell's text, if it has any."""
        shown = " ".join(self.text(name).split())[:MAX_SHOWN_LENGTH]
        return FileProblem(
            message=f"{shown!r} {message}." if shown else f"{message}.",
            sheet=self.table.name,
            row=self.number,
            column=self.table.layout.name_of(name),
        )

    def error(self, name: str, message: str) -> BadCell:
        return BadCell(self.finding(name, message))


def _as_text(column: list[Any], name: str) -> list[str]:
    """Most columns need no tidying, and the others repeat themselves."""
    distinct = set(column)
    if _are_tidy(distinct, name):
        return column
    tidied = {cell: _tidied(cell, name) for cell in distinct}
    return [tidied[cell] for cell in column]


def _are_tidy(cells: set[Any], name: str) -> bool:
    if float in set(map(type, cells)) or not cells.isdisjoint(ERRORS):
        return False
    together = "".join(cells)
    return (
        together.isprintable()
        and unicodedata.is_normalized("NFC", together)
        and not any(mark in together for mark in (WRAPPERS + ".," if name in IDS else WRAPPERS))
    )


def _tidied(cell: Cell, name: str) -> str:
    """Without what exports put around a value so that a spreadsheet leaves it as text."""
    if isinstance(cell, float):
        # A number never gets three decimal places, which could be taken for thousands.
        is_number = _kind_of(name) in ("amount", "quantity")
        return f"{cell:.4f}".removesuffix("00") if is_number else text(cell)
    if cell in ERRORS and _kind_of(name) == "text":
        return ""
    if cell.startswith('="') and cell.endswith('"'):
        cell = cell[2:-1]
    elif cell.startswith(("'", "`")):
        cell = cell[1:]
    cell = unicodedata.normalize("NFC", _CONTROLS.sub("", cell)).strip()
    if name in IDS and _AS_A_NUMBER.fullmatch(cell):
        return "".join(filter(str.isdigit, cell.partition(".")[0]))
    return cell


@cache
def _has_no_decimals(currency: str) -> bool:
    return get_currency_precision(currency) == 0


def _kind_of(name: str) -> str:
    return KINDS.get(name.partition("#")[0], "text")


def is_damaged(written: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(written))


@lru_cache(maxsize=64)
def email_in(written: str) -> str | None:
    match = len(written) < 500 and _EMAIL.fullmatch(unicodedata.normalize("NFKC", written).strip())
    return match[1].lower() if match else None
