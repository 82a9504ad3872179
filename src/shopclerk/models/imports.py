"""What an import is told, what it reads, and what it reports."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, ValidationError
from pydantic_core import from_json, to_json

from shopclerk.models.errors import BadInput, describe_problems
from shopclerk.models.money import Currency
from shopclerk.models.shop import Customer, Order, OrderStatus
from shopclerk.models.value import Value

MAX_LISTED = 50

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
OnProgress = Callable[[str, int, int | None], None]
"""Takes what is being done, how many are done, and how many there are if that is known."""


class OrderSettings(Value):
    """`[orders]` in shop.toml."""

    model_config = ConfigDict(extra="forbid")

    stale_after_hours: float = Field(default=24, ge=0, le=876_000)
    """A reply from older data says how old it is. With 0, none does."""
    statuses: dict[str, OrderStatus] = {}
    """The shop's own names for statuses, in files and in webhooks."""


class ImportOptions(Value):
    """The flags of `shopclerk import`. Each settles what a file leaves open."""

    columns: dict[str, str] = {}
    statuses: dict[str, str] = {}
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    currency: Currency | None = None
    sheet: str | None = None
    encoding: str | None = None
    overwrite: bool = False

    @classmethod
    def typed(cls, columns: Iterable[str], statuses: Iterable[str], **others: object) -> Self:
        """Columns and statuses are given as `NAME=MEANING`."""
        pairs = {"columns": _pairs("--column", columns), "statuses": _pairs("--status", statuses)}
        try:
            return cls.model_validate(pairs | {name: v for name, v in others.items() if v})
        except ValidationError as error:
            raise BadInput(describe_problems(error.errors(), "--{}".format)[0]) from None


def _pairs(flag: str, typed: Iterable[str]) -> dict[str, str]:
    pairs = {}
    for pair in filter(str.strip, typed):
        name, _, meaning = pair.rpartition("=")
        if not (name.strip() and meaning.strip()):
            raise BadInput(f"{flag}: write {pair!r} as NAME=MEANING.")
        pairs[name] = meaning
    return pairs


class ImportedOrder(Value):
    """An order as one file or webhook shows it. Fields that are not set keep their value."""

    order: Order
    buyer: Customer | None = None
    guessed: tuple[str, ...] = ()
    """Fields that the source does not state, but that a new order cannot do without.

    `refunds` stands for that part of the payments. `paid` says that the amount paid is only the
    total of an order that is called paid.
    """
    is_fragment: bool = False
    """It adds to an order, and is too little to make one from."""
    lacks_items: bool = False
    """The file is cut off inside the order, or its lines come to less than its own sums."""
    lacks_refunds: bool = False
    """The source says that part of the order was refunded, and not how much."""


def numbers_of(order_id: str, platform_id: str | None) -> set[str]:
    """All that an order may be stored under. A spreadsheet may have dropped its leading zeros."""
    return set(filter(None, (order_id, order_id.lstrip("0"), platform_id)))


class DumpedOrder(NamedTuple):
    """A valid order in its JSON form, which spares a large import building it twice."""

    fields: dict[str, Any]
    text: str

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        return cls(fields, to_json(fields).decode())


class DumpedImport:
    """A valid ImportedOrder, as it waits between checking and writing."""

    def __init__(self, record: bytes) -> None:
        imported = from_json(record)
        self.record = record
        self.order = DumpedOrder.of(imported["order"])
        self.buyer: dict[str, Any] | None = imported.get("buyer")
        self.is_fragment: bool = imported.get("is_fragment", False)
        self.numbers = numbers_of(imported["order"]["id"], imported["order"].get("platform_id"))


class FileProblem(Value):
    """An error or a warning, and where in the file it is."""

    message: str
    sheet: str = ""
    row: int | None = None
    column: str = ""

    def __str__(self) -> str:
        place = [
            self.sheet and f"sheet {self.sheet}",
            self.row and f"row {self.row}",
            self.column and (f"column {self.column}" if self.row else self.column),
        ]
        return ": ".join(filter(None, [", ".join(map(str, filter(None, place))), self.message]))


class FileProblems:
    """Counts all, and keeps the first."""

    def __init__(self) -> None:
        self.count = 0
        self.listed: list[FileProblem] = []

    def add(self, finding: FileProblem) -> None:
        self.count += 1
        if len(self.listed) < MAX_LISTED:
            self.listed.append(finding)

    def lines(self) -> list[str]:
        more = self.count - len(self.listed)
        return [*map(str, self.listed), *([f"… and {more:,} more"] if more else [])]


class BadFile(BadInput):
    def __init__(self, name: str, errors: FileProblems) -> None:
        heading = f"{name} has {errors.count:,} error(s), so nothing changed:"
        super().__init__("\n  ".join([heading, *errors.lines()]))
        self.errors = errors


class ImportReport(Value):
    customers: int = 0
    products: int = 0
    orders: int = Field(default=0, description="New, changed and unchanged ones together.")
    new_orders: int = 0
    changed_orders: int = 0
    outdated_orders: int = Field(default=0, description="Left out: what is stored is newer.")
    changes: tuple[str, ...] = Field(default=(), description="The first few, an order each.")
    replaced_orders: tuple[str, ...] = Field(
        default=(), description="Each stored order that only overwriting changes, and how."
    )
    warnings: tuple[str, ...] = ()
    why_no_orders: str | None = Field(default=None, description="Set if no order came in.")

    def explained(self, offered: int, drafts: int = 0) -> Self:
        """With the reason, if none of the orders that were offered came in."""
        if self.orders or (not offered and not drafts and (self.customers or self.products)):
            return self
        counts = {
            "older than what is stored": self.outdated_orders,
            "left out, as the warnings say": offered - self.outdated_orders,
            "still in draft": drafts,
        }
        reasons = [
            f"{count:,} {'is' if count == 1 else 'are'} {reason}"
            for reason, count in counts.items()
            if count
        ]
        why = "; ".join(reasons) or "there is none to read"
        return self.but(why_no_orders=f"No order came in: {why}.")
