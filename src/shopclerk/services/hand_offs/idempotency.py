"""Knows a reply or a note that staff send again, because the first try's answer was lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Message
from shopclerk.models.errors import BadInput
from shopclerk.models.hand_offs import Note
from shopclerk.models.tickets import TicketEvent
from shopclerk.models.value import sha256_of
from shopclerk.services.background import receipt_queries

WITHOUT_KEY_WITHIN = timedelta(minutes=10)

Entry = TypeVar("Entry", Message, Note)


@dataclass(frozen=True)
class StaffSubmission:
    """One request of staff's to store a text. Ask it only while its place is locked."""

    caller: Caller
    place: str
    """Where the text goes, and as what."""
    text: str
    key: str | None
    """The client's own name for the request, which is the same on each try."""

    def stored_among(
        self, connection: Connection, entries: Sequence[Entry], now: datetime
    ) -> Entry | None:
        """What its first try added to the place's entries. If nothing, store it as of `now`."""
        own = (self.caller.short_name, self.text)
        alike = [each for each in entries if (each.author, each.text) == own]
        last = entries[-1].created_at if alike and alike[-1] is entries[-1] else None
        first_try = self._first_try(connection, last, now)
        return next((each for each in reversed(alike) if each.created_at == first_try), None)

    def repeats(self, connection: Connection, last: TicketEvent | None, now: datetime) -> bool:
        """Whether it is on a ticket's timeline already, whose `last` entry is given."""
        is_alike = last and (last.author, last.text) == (self.caller.name, self.text)
        return (
            self._first_try(connection, last.time if last and is_alike else None, now) is not None
        )

    def _first_try(
        self, connection: Connection, same_as_last: datetime | None, now: datetime
    ) -> datetime | None:
        """When it was stored before. A key that is new is noted as used `now`.

        With no key, it can repeat only the place's last entry. `same_as_last` is that entry's
        time, if the caller wrote it in these very words.
        """
        if self.key is None:
            is_recent = same_as_last and now - same_as_last < WITHOUT_KEY_WITHIN
            return same_as_last if is_recent else None
        used_key = sha256_of(repr((self.caller.name, self.key)))
        request = sha256_of(repr((self.caller.name, self.key, self.place, self.text)))
        if moment := receipt_queries.taken_at(connection, request, now):
            return moment
        if receipt_queries.taken_at(connection, used_key, now):
            raise BadInput("That Idempotency-Key has been used for a different request.")
        receipt_queries.add(connection, used_key, now)
        receipt_queries.add(connection, request, now)
        return None
