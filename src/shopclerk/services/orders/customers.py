"""Customers' accounts, as they stand after Shopclerk's own decisions."""

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.emails import normal_email
from shopclerk.models.errors import BadInput, Forbidden, NotFound, NotSignedIn
from shopclerk.models.fields import as_customer_id
from shopclerk.models.shop import Customer
from shopclerk.services.orders import action_queries, ownership, shop_queries
from shopclerk.services.orders.ledger import current_customer


class Customers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, caller: Caller) -> Customer | None:
        with self._database.read() as connection:
            customer = shop_queries.customer(connection, caller.require_customer())
            if customer is None:
                return self._from_orders(connection, caller)
            return current_customer(
                customer, action_queries.ledger_of_customers(connection, customer.id)
            )

    def get(self, caller: Caller) -> Customer:
        customer = self.find(caller)
        if customer is None:
            raise NotFound("customer", caller.require_customer())
        return customer

    def speak_for(self, caller: Caller, user_id: str | None) -> Caller:
        """Narrows a key to one customer. Any other credential covers only its own id."""
        if user_id is None or user_id == caller.customer_id:
            return caller
        if caller.role is Role.GUEST:
            raise NotSignedIn("A user_id needs a credential that covers it.")
        if not caller.covers_everyone:
            raise Forbidden("This credential does not cover that user_id.")
        if (user_id := as_customer_id(user_id)) is None:
            raise BadInput("A user_id of 0 is nobody. Leave it out for a guest.")
        with self._database.read() as connection:
            matches = shop_queries.customer_ids_for(connection, user_id)
        if len(matches) > 1:
            raise BadInput(f"Several customers have that address. Use an id: {', '.join(matches)}.")
        if matches:
            return caller.but(customer_id=matches[0])
        # The shop may speak for someone who has only ordered as a guest, or is not imported yet.
        email = normal_email(user_id) if "@" in user_id else None
        return caller.but(customer_id=email or user_id, email=email)

    def first(self, limit: int) -> list[Customer]:
        """For the demo's customer picker."""
        with self._database.read() as connection:
            return shop_queries.all_customers(connection, limit)

    def _from_orders(self, connection: Connection, caller: Caller) -> Customer | None:
        """Many exports name no customers, and say who bought only on each order."""
        scope = ownership.of_customer(caller.require_customer(), caller.email)
        for order in ownership.latest_orders(connection, scope, 1):
            if order.customer_name:
                return Customer(
                    id=caller.require_customer(),
                    name=order.customer_name,
                    email=order.email,
                    address=order.address,
                )
        return None
