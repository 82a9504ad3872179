"""The base of every value that crosses a layer, with the times and ids that values carry."""

import hashlib
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict

Clock = Callable[[], datetime]
ERASED = "[erased]"


def utc_now() -> datetime:
    return datetime.now(UTC)


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def new_reference(prefix: str) -> str:
    """Short enough to read out or to write on a parcel, with no letters that look like digits."""
    return f"{prefix}-{''.join(secrets.choice('23456789ABCDEFGHJKMNPQRSTVWXYZ') for _ in range(8))}"


def sha256_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def comparable(text: str) -> str:
    """Without the differences of letter case and spacing."""
    return " ".join(text.casefold().split())


def _assume_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 2200:
        raise ValueError("the year must be from 1970 to 2200; leave an unknown time out")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_assume_utc)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return self.model_copy(update=changes)
