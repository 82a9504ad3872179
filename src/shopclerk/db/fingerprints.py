"""Fingerprints, by which an address or an id is recognised again without being kept readable."""

import hmac
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from shopclerk.db import key_values

SECRET = "secret:fingerprints"


@dataclass(frozen=True)
class Fingerprints:
    """Keyed with this database's own secret, so that they match no list of hashes elsewhere."""

    key: str

    @classmethod
    def for_writing(cls, connection: Connection) -> Self:
        return cls(key_values.secret(connection, SECRET))

    @classmethod
    def for_reading(cls, connection: Connection) -> Self:
        """Until the secret is made, no fingerprint is stored, and so any key will do."""
        return cls(key_values.get(connection, SECRET) or "")

    def of(self, text: str | None) -> str:
        return hmac.digest(self.key.encode(), text.encode(), "sha256").hex()[:32] if text else ""
