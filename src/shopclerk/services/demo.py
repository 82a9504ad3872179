"""The demo shop, and the mark that keeps it apart from a real one."""

import re
import tomllib
from datetime import UTC, datetime, time, timedelta
from typing import Any

from sqlalchemy import Connection

from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Conversation, Workings
from shopclerk.models.errors import BadSetting
from shopclerk.models.intent import Intent
from shopclerk.models.shop import ShopFile
from shopclerk.models.ticket import Ticket
from shopclerk.services.profiles import write_entries
from shopclerk.settings import DATA
from shopclerk.store import conversations, marks, shop, tickets
from shopclerk.store.database import Database, lock
from shopclerk.store.facts import Entry, digest_of

RELATIVE_TIME = re.compile(r'"today([+-]\d+)(?: (\d\d:\d\d))?"')


def claim(database: Database, *, demo: bool, now: datetime) -> None:
    """A database is a demo's or a shop's from its first use on, and the demo's is filled then."""
    wanted = "demo" if demo else "shop"
    with database.write() as connection:
        lock(connection, "claim")
        kind = marks.get(connection, "kind")
        if kind is None:
            marks.put(connection, "kind", wanted)
            if demo:
                _seed(connection, now)
        elif kind != wanted:
            advice = "holds a real shop, and the demo never opens one" if demo else "needs --demo"
            raise BadSetting(f"The database in SHOPCLERK_DATABASE_URL or SHOPCLERK_HOME {advice}.")


def _seed(connection: Connection, now: datetime) -> None:
    shop_file = ShopFile.model_validate(_read("orders.toml", now) | _read("catalogue.toml", now))
    shop.save_customers(connection, shop_file.customers)
    shop.save_products(connection, shop_file.products)
    shop.save_orders(connection, shop_file.orders)

    history = _read("history.toml", now)
    for ticket in map(Ticket.model_validate, history["tickets"]):
        tickets.save(connection, Caller.customer(str(ticket.customer_id)).owner, ticket)
    for talk in history["conversations"]:
        owner, when = Caller.customer(talk["customer_id"]).owner, talk["time"]
        conversation = Conversation(
            id=talk["id"], owner=owner, title=talk["said"], started_at=when, updated_at=when
        )
        conversations.add(connection, conversation)
        said = conversations.add_message(connection, conversation.id, "user", talk["said"], when)
        workings = Workings(intent=Intent.PROFILE)
        conversations.add_message(
            connection, conversation.id, "assistant", talk["reply"], when, workings
        )
        entries = (
            Entry(**fact, digest=digest_of(fact["value"]), message_id=said, updated_at=when)
            for fact in talk["facts"]
        )
        write_entries(connection, talk["customer_id"], entries)


def _read(name: str, now: datetime) -> dict[str, Any]:
    """`today-3 14:05` in the file is that time three days ago, and `today+2` is a date."""

    def resolve(match: re.Match[str]) -> str:
        day = now.date() + timedelta(days=int(match[1]))
        if match[2]:
            return datetime.combine(day, time.fromisoformat(match[2]), UTC).isoformat()
        return day.isoformat()

    text = (DATA / "demo" / name).read_text(encoding="utf-8")
    return tomllib.loads(RELATIVE_TIME.sub(resolve, text))
