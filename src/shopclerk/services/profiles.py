"""The long-term profile: a few facts about a customer, each in their own words."""

from collections.abc import Iterable

from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Message
from shopclerk.models.profile import FactKey, Profile, Statement
from shopclerk.models.value import Clock
from shopclerk.store import conversations, facts
from shopclerk.store.database import Database

MAX_VALUE_LENGTH = 120
MAX_QUOTE_LENGTH = 300


class Profiles:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def get(self, caller: Caller) -> Profile:
        customer_id = caller.require_customer()
        with self._database.read() as connection:
            return Profile(facts=tuple(facts.current(connection, customer_id)))

    def erase(self, caller: Caller, keys: Iterable[FactKey] = FactKey) -> None:
        """Messages sent before now, whose jobs may still be queued, cannot bring a key back."""
        customer_id = caller.require_customer()
        with self._database.write() as connection:
            latest = conversations.last_message_id(connection)
            for key in keys:
                facts.erase(connection, customer_id, key, latest, self._clock())

    def source(self, message_id: int) -> tuple[Caller, Message] | None:
        """A customer's message and its author, unless the conversation has been deleted."""
        with self._database.read() as connection:
            found = conversations.message_with_owner(connection, message_id)
        if found is None:
            return None
        message, owner = found
        return Caller.customer(owner.removeprefix("customer:")), message

    def learn(self, caller: Caller, message: Message, statements: Iterable[Statement]) -> None:
        """Keeps only what is short and is backed by words that the message really holds."""
        said = _comparable(message.text)
        backed = {
            statement.key: statement.but(value=statement.value or None)
            for statement in statements
            if 0 < len(statement.quote) <= MAX_QUOTE_LENGTH
            and _comparable(statement.quote) in said
            and len(statement.value or "") <= MAX_VALUE_LENGTH
        }
        with self._database.write() as connection:
            for statement in backed.values():
                facts.state(
                    connection, caller.require_customer(), statement, message.id, self._clock()
                )


def _comparable(text: str) -> str:
    return " ".join(text.casefold().split())
