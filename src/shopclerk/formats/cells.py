"""One row of an order sheet, and its cells as ids, amounts and times."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from shopclerk.formats import amounts, times
from shopclerk.formats.layout import LINE_AMOUNTS, ORDER_AMOUNTS, TIMES, Layout
from shopclerk.formats.stages import Context
from shopclerk.formats.vocabulary import key, vocabulary
from shopclerk.models.imports import DateOrder, DecimalMark, Finding
from shopclerk.models.money import ZERO
from shopclerk.spreadsheets import Cell, text

KINDS = {
    **dict.fromkeys([*LINE_AMOUNTS, *ORDER_AMOUNTS], "amount"),
    **dict.fromkeys(TIMES, "time"),
    **dict.fromkeys(["email", "billing_email"], "email"),
    **dict.fromkeys(["status", "fulfilment_status"], "status"),
}
MAX_SHOWN_LENGTH = 60
DAMAGED = "was damaged by a spreadsheet, which cut off its last digits"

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

    @cached_property
    def kinds(self) -> dict[str, str]:
        return {name: KINDS.get(name.partition("#")[0], "text") for name in self.layout.columns}


@dataclass(slots=True)
class SheetRow:
    """A getter raises BadCell, and gives `None` for a blank or for the likes of "n/a"."""

    table: Table
    number: int
    cells: dict[str, Cell]

    def text(self, name: str) -> str:
        return plain(self.cells[name]) if name in self.cells else ""

    def value(self, name: str) -> str | None:
        written = self.text(name)
        return None if is_blank(written) else written

    def email(self, name: str) -> str | None:
        if (written := self.value(name)) is None:
            return None
        if (address := email_in(written)) is None:
            raise self.error(name, "is not an e-mail address")
        return address

    def amount(self, name: str) -> Decimal | None:
        cell = self.cells.get(name)
        if cell is None:
            return None
        try:
            if isinstance(cell, float):
                return amounts.storable(Decimal(text(cell)))
            return amounts.storable(amounts.amount(plain(cell), self.table.decimal))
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


def plain(cell: Cell) -> str:
    """Without what exports put around a value so that a spreadsheet leaves it as text."""
    written = text(cell)
    if written.startswith('="') and written.endswith('"'):
        return written[2:-1].strip()
    return written[1:].strip() if written.startswith(("'", "`")) else written


def is_blank(written: str) -> bool:
    return not written or (len(written) < 12 and key(written) in vocabulary().blank)


def is_damaged(written: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(written))


def email_in(written: str) -> str | None:
    match = len(written) < 500 and _EMAIL.fullmatch(unicodedata.normalize("NFKC", written).strip())
    return match[1].lower() if match else None
