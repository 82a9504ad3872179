"""The long-term profile: a few facts, each in the customer's own words or from their records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Message
from shopclerk.models.profiles import Fact, FactKey, Profile, Statement
from shopclerk.models.shop import Order, OrderStatus
from shopclerk.models.value import Clock
from shopclerk.services.conversations import conversation_queries
from shopclerk.services.orders import action_queries, ownership
from shopclerk.services.orders.ledger import CurrentOrder
from shopclerk.services.profiles import fact_queries
from shopclerk.services.profiles.fact_queries import FactEntry, digest_of
from shopclerk.services.tickets import ticket_queries

MAX_VALUES_OF_A_KEY = 8
MAX_WORKED_OUT = 3
ORDERS_CONSIDERED = 50
TICKETS_CONSIDERED = 20
OFTEN = 2


class SourceMessage(NamedTuple):
    speaker: Caller
    message: Message
    history: Sequence[Message] = ()
    """The messages just before it."""


class Profiles:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def stated(self, caller: Caller) -> Profile:
        """Only what the customer or the analyst's user has said, which is quick to read."""
        with self._database.read() as connection:
            return _stated(connection, _owner(caller))

    def get(self, caller: Caller) -> Profile:
        customer_id = caller.require_customer()
        with self._database.read() as connection:
            profile = stated_profile(connection, customer_id)
            if not profile.enabled:
                return profile
            log = fact_queries.log(connection, caller.owner)
            worked_out = (
                *self._often_bought(connection, caller, log),
                *_problems(connection, caller, log),
            )
            return profile.but(facts=(*profile.facts, *worked_out))

    def erase(
        self, caller: Caller, keys: Iterable[FactKey] = FactKey, value: str | None = None
    ) -> None:
        with self._database.write() as connection:
            _erase(connection, _owner(caller), keys, value, self._clock())

    def switch(self, caller: Caller, *, enabled: bool) -> None:
        """Either way the profile starts empty, so nothing from the time in between gets in."""
        customer_id = caller.require_customer()
        with self._database.write() as connection:
            if fact_queries.is_switched_on(connection, caller.owner) != enabled:
                erase_profile(connection, customer_id, self._clock())
                fact_queries.switch(connection, caller.owner, enabled)

    def source(self, message_id: int, history: int = 0) -> SourceMessage | None:
        """A customer's message, unless it has been deleted or their memory is off."""
        with self._database.read() as connection:
            found = conversation_queries.message_with_owner(connection, message_id)
            if found is None:
                return None
            message, owner = found
            if not fact_queries.is_switched_on(connection, owner):
                return None
            before = conversation_queries.messages_before(connection, message_id, history)
        return SourceMessage(Caller.customer(owner.removeprefix("customer:")), message, before)

    def learn(self, said: SourceMessage, statements: Iterable[Statement]) -> None:
        entries = [
            FactEntry(
                key=statement.key,
                message_id=said.message.id,
                digest=digest_of(statement.value or statement.withdraws),
                value=statement.value or None,
                quote=statement.quote if statement.value else "",
                updated_at=self._clock(),
            )
            for statement in statements
            if statement.may_be_kept(said.message.text)
        ]
        if not entries:
            return
        owner = _owner(said.speaker)
        with self._database.write() as connection:
            fact_queries.lock_owner(connection, owner)
            # An id that is an address is erased whole, so no later entry would outweigh these.
            if "@" not in owner or conversation_queries.message_with_owner(
                connection, said.message.id
            ):
                _write(connection, owner, entries)

    def _often_bought(
        self, connection: Connection, caller: Caller, log: Sequence[FactEntry]
    ) -> list[Fact]:
        found = ownership.latest_orders(
            connection, ownership.open_to(caller, self._clock()), ORDERS_CONSIDERED
        )
        ledger = action_queries.on_orders(connection, (order.id for order in found))
        bought: dict[str, list[Order]] = defaultdict(list)
        for order in (CurrentOrder.of(each, ledger).order for each in found):
            if order.status not in (OrderStatus.CANCELLED, OrderStatus.REFUNDED):
                for name in dict.fromkeys(item.name for item in order.items):
                    if not _was_erased(log, FactKey.OFTEN_BUYS, name, order.placed_at):
                        bought[name].append(order)
        counts = Counter({name: len(orders) for name, orders in bought.items()})
        return [
            Fact(
                key=FactKey.OFTEN_BUYS, value=name, cites=tuple(order.id for order in bought[name])
            )
            for name, count in counts.most_common(MAX_WORKED_OUT)
            if count >= OFTEN
        ]


def stated_profile(connection: Connection, customer_id: str) -> Profile:
    return _stated(connection, Caller.customer(customer_id).owner)


def write_entries(connection: Connection, customer_id: str, entries: Iterable[FactEntry]) -> None:
    _write(connection, Caller.customer(customer_id).owner, entries)


def erase_profile(
    connection: Connection, customer_id: str, now: datetime, *, keeps_id: bool = True
) -> None:
    """Leaves no digest of a value. Without the id, not even the time of the erasure stays."""
    owner = Caller.customer(customer_id).owner
    _erase(connection, owner, FactKey, None, now)
    if keeps_id:
        fact_queries.drop_digests(connection, owner)
    else:
        fact_queries.drop_owner(connection, owner)


def _erase(
    connection: Connection, owner: str, keys: Iterable[FactKey], value: str | None, now: datetime
) -> None:
    """No message so far, whose job may still be queued, can bring the fact back."""
    latest, digest = conversation_queries.last_message_id(connection), digest_of(value)
    entries = [FactEntry(key=key, message_id=latest, digest=digest, updated_at=now) for key in keys]
    _write(connection, owner, entries)


def _owner(caller: Caller) -> str:
    if not caller.is_analyst:
        caller.require_customer()
    return caller.owner


def _stated(connection: Connection, owner: str) -> Profile:
    current = _fold(fact_queries.log(connection, owner))
    return Profile(
        enabled=fact_queries.is_switched_on(connection, owner),
        facts=tuple(Fact.model_validate(entry, from_attributes=True) for entry in current),
    )


def _write(connection: Connection, owner: str, entries: Iterable[FactEntry]) -> None:
    """Also drops the words behind every value that no longer holds."""
    fact_queries.lock_owner(connection, owner)
    for entry in entries:
        fact_queries.add(connection, owner, entry)
    log = fact_queries.log(connection, owner)
    current = _fold(log)
    for entry in log:
        if entry.value is None or entry in current:
            continue
        fact_queries.drop(connection, owner, entry)
        is_rival = any((e.key, e.message_id) == (entry.key, entry.message_id) for e in current)
        if not (entry.key.holds_several or is_rival):
            # It still replaced whatever came before it, also in a job that has yet to finish.
            fact_queries.add(connection, owner, entry.but(value=None, digest="", quote=""))


def _fold(log: Iterable[FactEntry]) -> list[FactEntry]:
    current: list[FactEntry] = []
    for entry in log:
        replaces_all = not entry.digest or (entry.value and not entry.key.holds_several)
        current = [
            each
            for each in current
            if each.key is not entry.key or not (replaces_all or each.digest == entry.digest)
        ]
        if entry.value:
            current.append(entry)
            of_the_key = [each for each in current if each.key is entry.key]
            for oldest in of_the_key[:-MAX_VALUES_OF_A_KEY]:
                current.remove(oldest)
    return current


def _problems(connection: Connection, caller: Caller, log: Sequence[FactEntry]) -> list[Fact]:
    return [
        Fact(key=FactKey.PAST_PROBLEM, value=ticket.subject, cites=(ticket.id,))
        for ticket in ticket_queries.latest(connection, caller.owner, TICKETS_CONSIDERED)
        if ticket.is_complaint
        and not ticket.conversation_was_deleted
        and not _was_erased(log, FactKey.PAST_PROBLEM, ticket.subject, ticket.created_at)
    ][:MAX_WORKED_OUT]


def _was_erased(log: Iterable[FactEntry], key: FactKey, value: str, since: datetime | None) -> bool:
    """Records from before an erasure no longer count towards that fact."""
    return any(
        entry.key is key
        and entry.digest in ("", digest_of(value))
        and (since is None or since <= entry.updated_at)
        for entry in log
    )
