"""What the readers of the platforms' webhooks share."""

import hmac
import re
from base64 import b64encode
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, model_validator

from shopclerk.models.imports import ImportedOrder
from shopclerk.models.value import Value
from shopclerk.services.imports.amounts import storable
from shopclerk.services.imports.sheets.cells import email_in
from shopclerk.services.imports.totals import MAX_NAME_LENGTH

Sum = Annotated[Decimal, AfterValidator(storable)]
Text = Annotated[str, AfterValidator(lambda text: text[:MAX_NAME_LENGTH])]
LenientEmail = Annotated[str | None, AfterValidator(lambda text: email_in(text or ""))]
MOVEMENT_ID = re.compile(r"\bact_[0-9a-f]{24}(-\d{1,6})?\b")


def _movement_id_in(text: str) -> str | None:
    found = MOVEMENT_ID.search(text)
    return found[0] if found else None


MovementNote = Annotated[str | None, AfterValidator(_movement_id_in)]
"""Of the words that staff wrote on a refund, only the id of one of Shopclerk's is kept."""


class Payload(Value):
    """The part of a platform's record that is read. Nulls and blanks count as absent."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, record: Any) -> Any:
        return without_blanks(record) if isinstance(record, dict) else record


def without_blanks(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if value not in (None, "", [], {})}


def fragment(platform_id: str, fields: dict[str, Any], guessed: tuple[str, ...]) -> ImportedOrder:
    """For a message that adds to an order, and names it only by the platform's id."""
    order = {"id": platform_id, "platform_id": platform_id, "currency": "XXX", "status": "pending"}
    return ImportedOrder.model_validate(
        {"order": order | fields, "guessed": guessed, "is_fragment": True}
    )


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    """Both platforms send the HMAC-SHA256 of the body's bytes, in base64."""
    expected = b64encode(hmac.digest(secret.encode(), body, "sha256"))
    return hmac.compare_digest(expected, signature.strip().encode(errors="replace"))
