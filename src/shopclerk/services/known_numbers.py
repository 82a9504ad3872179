"""Tells order and tracking numbers from the card numbers that they may look like."""

from datetime import datetime

from shopclerk.models.caller import Caller
from shopclerk.models.secret_words import IsKnown
from shopclerk.store import owned
from shopclerk.store.database import Database


def known_numbers(database: Database, caller: Caller, now: datetime) -> IsKnown:
    """Those of the orders that are open to the caller."""
    scope = owned.open_to(caller, now)

    def is_known(number: str) -> bool:
        with database.read() as connection:
            order = owned.order(connection, scope, number)
            return bool(order or owned.order_of_parcel(connection, scope, number))

    return is_known
