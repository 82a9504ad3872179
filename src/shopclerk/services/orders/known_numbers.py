"""Tells order and tracking numbers from the card numbers that they may look like."""

from datetime import datetime

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller
from shopclerk.models.masking.secret_words import IsKnown
from shopclerk.services.orders import ownership


def known_numbers(database: Database, caller: Caller, now: datetime) -> IsKnown:
    """Those of the orders that are open to the caller."""
    scope = ownership.open_to(caller, now)

    def is_known(number: str) -> bool:
        with database.read() as connection:
            order = ownership.order(connection, scope, number)
            return bool(order or ownership.order_of_parcel(connection, scope, number))

    return is_known
