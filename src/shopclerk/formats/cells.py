"""One row of an order sheet, and its cells as ids, amounts and times."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache

from shopclerk.formats import amounts, times
from shopclerk.formats.layout import LINE_AMOUNTS, ORDER_AMOUNTS, TIMES, Layout
from shopclerk.formats.stages import Context
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.imports import DateOrder, DecimalMark, Finding
from shopclerk.models.money import ZERO
from shopclerk.spreadsheets import Cell, Row, text

KINDS = {
    **dict.fromkeys([*LINE_AMOUNTS, *ORDER_AMOUNTS], "amount"),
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
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


@dataclass
class Table:
    """A sheet of orders, with the habits that its rows have shown."""

    name: str
    layout: Layout
    context: Context
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    by_line: set[str] = field(default_factory=set)
    """The amounts that differ between an order's rows, and so are not the whole order's."""
    reports_delivery: bool = False

    @cached_property
    def slots(self) -> list[str]:
        """The ends of the fields' names, where items stand side by side."""
        numbers = {int(name.partition("#")[2]) for name in self.layout.columns if "#" in name}
        return [f"#{number}" for number in sorted(numbers)]

    def cells_of(self, row: Row) -> dict[str, str]:
        cells = {
            name: cell
            if isinstance(cell, str) and cell[0] not in WRAPPERS
            else plain(cell, self.kinds[name])
            for name, column in self.layout.columns.items()
            if (cell := row[column]) != ""
        }
        together = "".join(cells.values())
        if not (together.isprintable() and unicodedata.is_normalized("NFC", together)):
            cells = {name: _printable(cell) for name, cell in cells.items()}
        for name in cells.keys() & IDS:
            if not cells[name].isalnum() and _AS_A_NUMBER.fullmatch(cells[name]):
                cells[name] = "".join(filter(str.isdigit, cells[name].partition(".")[0]))
        return (
            {name: cell for name, cell in cells.items() if cell} if "" in cells.values() else cells
        )

    @cached_property
    def telling(self) -> list[tuple[str, str]]:
        """The fields whose cells show the sheet's habits, with their kinds."""
        return [each for each in self.kinds.items() if each[1] in ("amount", "time", "status")]

    @cached_property
    def kinds(self) -> dict[str, str]:
        return {name: KINDS.get(name.partition("#")[0], "text") for name in self.layout.columns}


@dataclass(slots=True)
class SheetRow:
    """A getter raises BadCell, and gives `None` for a blank or for the likes of "n/a"."""

    table: Table
    number: int
    cells: dict[str, str]
    """Those that are not empty, by field."""
    fingerprint: int = 0
    """Of the whole row, with the columns that are not read."""

    def text(self, name: str) -> str:
        return self.cells.get(name, "")

    def value(self, name: str) -> str | None:
        written = self.cells.get(name)
        if written is None or len(written) > MAX_BLANK_LENGTH or written.isdigit():
            return written
        return None if key(written) in vocabulary().blank else written

    def email(self, name: str) -> str | None:
        if (written := self.value(name)) is None:
            return None
        if (address := email_in(written)) is None:
            raise self.error(name, "is not an e-mail address")
        return address

    def amount(self, name: str) -> Decimal | None:
        if name not in self.cells:
            return None
        try:
            return amounts.amount(self.cells[name], self.table.decimal)
        except ValueError as error:
            if self.value(name) is None:
                return None
            if key(self.text(name)) in vocabulary().free:
                return ZERO
            raise self.error(name, str(error)) from None

    def time(self, name: str) -> datetime | None:
        written = self.value(name)
        if written is None or not written.strip("0-: "):
            return None
        try:
            return times.moment(written, self.table.dates, self.table.context.zone)
        except ValueError as error:
            raise self.error(name, str(error)) from None

    def finding(self, name: str, message: str) -> Finding:
        """The message follows the cell's text, if it has any."""
        shown = " ".join(self.text(name).split())[:MAX_SHOWN_LENGTH]
        return Finding(
            message=f"{shown!r} {message}." if shown else f"{message}.",
            sheet=self.table.name,
            row=self.number,
            column=self.table.layout.name_of(name),
        )

    def error(self, name: str, message: str) -> BadCell:
        return BadCell(self.finding(name, message))


def plain(cell: Cell, kind: str) -> str:
    """Without what exports put around a value so that a spreadsheet leaves it as text."""
    if isinstance(cell, float):
        if kind != "amount":
            return text(cell)
        # Never with three decimal places, which could be taken for thousands.
        return f"{cell:.4f}".removesuffix("00")
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1].strip()
    return cell[1:].strip() if cell.startswith(("'", "`")) else cell


def _printable(cell: str) -> str:
    return unicodedata.normalize("NFC", _CONTROLS.sub("", cell)).strip()


def is_damaged(written: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(written))


@lru_cache(maxsize=64)
def email_in(written: str) -> str | None:
    match = len(written) < 500 and _EMAIL.fullmatch(unicodedata.normalize("NFKC", written).strip())
    return match[1].lower() if match else None
