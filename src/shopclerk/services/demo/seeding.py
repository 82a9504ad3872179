"""The demo shop, and the mark that keeps it apart from a real one."""

import re
import tomllib
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from random import Random
from typing import Any

from sqlalchemy import Connection

from shopclerk.data import DATA
from shopclerk.db import key_values
from shopclerk.db.database import Database, lock
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, ReplyDetails
from shopclerk.models.errors import BadSetting
from shopclerk.models.intent import Intent
from shopclerk.models.requests import RequestRefund
from shopclerk.models.shop import ShopFile
from shopclerk.models.tickets import Ticket
from shopclerk.services.actions.proposals import Proposals
from shopclerk.services.conversations import conversation_queries, hand_off_queries
from shopclerk.services.conversations.replies import post_reply
from shopclerk.services.demo import demo_queries
from shopclerk.services.demo.conversation import DemoConversation
from shopclerk.services.demo.customers import FIRST_CUSTOMER, FIRST_ORDER, DemoCustomers
from shopclerk.services.demo.history import DemoHistory
from shopclerk.services.demo.script import script
from shopclerk.services.orders import shop_queries
from shopclerk.services.profiles.fact_queries import FactEntry, digest_of
from shopclerk.services.profiles.profiles import write_entries
from shopclerk.services.tickets import ticket_queries
from shopclerk.settings import ShopConfig

SEED = 7
RETURNS_ASKED_FOR = "demo_returns"
RELATIVE_TIME = re.compile(r'"today([+-]\d+)(?: (\d\d:\d\d))?"')


def mark_database(database: Database, *, demo: bool, now: datetime) -> None:
    """A database is a demo's or a shop's from its first use on, and the demo's is filled then."""
    wanted = "demo" if demo else "shop"
    with database.write() as connection:
        lock(connection, "claim")
        kind = key_values.get(connection, "kind")
        if kind is None:
            key_values.put(connection, "kind", wanted)
            if demo:
                _seed(connection, now)
        elif kind != wanted:
            advice = "holds a real shop, and the demo never opens one" if demo else "needs --demo"
            raise BadSetting(f"The database in SHOPCLERK_DATABASE_URL or SHOPCLERK_HOME {advice}.")


def ask_for_returns(database: Database, proposals: Proposals) -> None:
    """Gives staff something to do, once. These go through the rules, as a customer's would."""
    with database.write() as connection:
        lock(connection, "claim")
        if key_values.get(connection, RETURNS_ASKED_FOR):
            return
        key_values.put(connection, RETURNS_ASKED_FOR, "yes")
    for place, wish in enumerate(script().returns):
        caller = Caller.customer(f"U{FIRST_CUSTOMER + place}")
        request = RequestRefund(order_id=str(FIRST_ORDER + place), reason=wish.reason)
        proposals.confirm(caller, proposals.propose(caller, request).action_id)
    with database.write() as connection:
        demo_queries.empty_outbox(connection)


def _seed(connection: Connection, now: datetime) -> None:
    shop_file = ShopFile.model_validate(_read("orders.toml", now) | _read("catalogue.toml", now))
    shop_queries.save_customers(connection, shop_file.customers)
    shop_queries.save_products(connection, shop_file.products)
    shop_queries.save_orders(connection, shop_file.orders)

    history = _read("history.toml", now)
    for ticket in map(Ticket.model_validate, history["tickets"]):
        ticket_queries.save(connection, Caller.customer(str(ticket.customer_id)).owner, ticket)
    for row in history["conversations"]:
        owner, when = Caller.customer(row["customer_id"]).owner, row["time"]
        conversation = Conversation(
            id=row["id"], owner=owner, title=row["said"], started_at=when, updated_at=when
        )
        conversation_queries.add(connection, conversation.but(intent=Intent.PROFILE))
        said = conversation_queries.add_message(
            connection, conversation.id, "user", row["said"], when
        )
        details = ReplyDetails(intent=Intent.PROFILE)
        post_reply(connection, conversation.id, row["reply"], when, details)
        entries = (
            FactEntry(**fact, digest=digest_of(fact["value"]), message_id=said, updated_at=when)
            for fact in row["facts"]
        )
        write_entries(connection, row["customer_id"], entries)

    random = Random(SEED)
    customers = DemoCustomers(shop_file.products, random, now)
    shop_queries.save_customers(connection, [shopper.customer for shopper in customers.shoppers])
    shop_queries.save_orders(connection, [purchase.order for purchase in customers.purchases])
    config = ShopConfig.load(DATA / "demo" / "shop.toml")
    _store(connection, DemoHistory(customers, config.shop, random, now).conversations())


def _store(connection: Connection, demos: Sequence[DemoConversation]) -> None:
    histories = [(demo.conversation, demo.messages) for demo in demos]
    first_ids = demo_queries.add_conversations(connection, histories)
    demo_queries.add_unanswered(connection, [first_ids[e.id] for e in demos if e.is_unanswered])
    for demo in demos:
        if demo.ticket:
            ticket_queries.save(connection, demo.caller.owner, demo.ticket)
        if demo.hand_off:
            hand_off_queries.save(connection, demo.hand_off)


def _read(name: str, now: datetime) -> dict[str, Any]:
    """`today-3 14:05` in the file is that time three days ago, and `today+2` is a date."""

    def resolve(match: re.Match[str]) -> str:
        day = now.date() + timedelta(days=int(match[1]))
        if match[2]:
            return datetime.combine(day, time.fromisoformat(match[2]), UTC).isoformat()
        return day.isoformat()

    text = (DATA / "demo" / name).read_text(encoding="utf-8")
    return tomllib.loads(RELATIVE_TIME.sub(resolve, text))
