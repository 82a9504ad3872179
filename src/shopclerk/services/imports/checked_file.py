"""A file that has been read and checked, and now waits to be written."""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from shopclerk.models.imports import FileProblems
from shopclerk.services.imports.spool import Spool


@dataclass
class CheckedFile:
    """A file that was read without errors, with its records waiting on disk."""

    name: str
    exported_at: datetime
    overwrite: bool = False
    platform: str | None = None
    is_shop_file: bool = True
    """Its records are the shop's word, whereas a sheet may be an old export."""
    latest_time: datetime | None = None
    """The last event that it mentions, so it cannot have been exported before."""
    customers: Spool = field(default_factory=Spool)
    products: Spool = field(default_factory=Spool)
    orders: Spool = field(default_factory=Spool)
    columns: dict[str, str] = field(default_factory=dict)
    """The field that each column was read as, or nothing."""
    drafts: int = 0
    """How many of its orders no customer has placed. They are not among the orders."""
    assumptions: list[str] = field(default_factory=list)
    """What the file leaves open, and how it was read."""
    notes: list[str] = field(default_factory=list)
    """What is left out, and which features the file cannot support."""
    warnings: FileProblems = field(default_factory=FileProblems)
    errors: FileProblems = field(default_factory=FileProblems)

    @property
    def kind(self) -> str:
        if self.is_shop_file:
            return "shop file"
        return f"{self.platform} export" if self.platform else "order sheet"

    def close(self) -> None:
        for spool in (self.customers, self.products, self.orders):
            spool.close()


def as_record(value: BaseModel) -> bytes:
    """Fields that are not set stay so, since those keep their stored value."""
    return value.model_dump_json(exclude_unset=True).encode()
