"""A hundred orders and about as many messages, lived through for real, that are then copied."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from shopclerk.app import build_app
from shopclerk.data import DATA
from shopclerk.db.tables import metadata
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation
from shopclerk.models.inbox import InboxFilter
from shopclerk.models.money import ZERO
from shopclerk.models.queues import Queue
from shopclerk.models.tickets import TicketChange, TicketFilter
from shopclerk.models.value import utc_now
from shopclerk.services.conversations import conversation_queries
from shopclerk.settings import Settings
from shopclerk.wiring import DATABASE_FILE, Application, LocalModels, build_application
from tests.support.desk import PASSWORD
from tests.support.serving import served
from tests.support.shops import SECRET, Clock, Running
from tests.support.small_shop import HOME, PRODUCTS, STAFF, SmallShop, item, order

SIZE = 100
# Each copy has its own in place of these two.
NUMBER = "7777777"
SURNAME = "Zzyzx"
GIVEN_NAMES = ["Ada", "Ben", "Cleo", "Dirk", "Elif", "Femi", "Gus", "Hana", "Ivo", "June", "Kai"]
CUSTOMERS = 3 * len(GIVEN_NAMES)
WHOLESALER = "wholesaler"
LONG_CONVERSATION = "conv_long"
ADMIN = "Mia"
PERSON = "I want to talk to a person"
RETURN = ["I want to return order {order}, I don't need it any more", "yes"]

# By the place of the order that they are about. The first third have not shipped.
TALKS = {
    0: ["Hello", "Please cancel order {order}, I ordered it by mistake", "yes", "Thanks!"],
    1: ["Cancel order {order}, it is no longer needed"],
    2: ["Hi", "When will order {order} ship?", "Which payment methods do you take?", "Thank you"],
    40: ["Hello", "Where is my order {order}?", "Can you track parcel JP{order}?", "Thanks, bye"],
    41: ["你好", "我的订单 {order} 到哪了？", "退货运费由谁承担？", "谢谢"],
    42: ["Guten Tag", "Wo ist meine Bestellung {order}?", "Wie lange dauert der Versand?", "Danke"],
    43: ["Where is order {order}?", "It is a birthday present and I need it by Friday", PERSON],
    44: ["Please always ship with DHL", "I wear size M", "What do you know about me?", "Thanks"],
    70: ["How long do I have to return something?", *RETURN, "When do I get my refund?"],
    71: ["Hello", *RETURN, "Thank you"],
    72: ["The lamp in order {order} arrived broken, I want to complain", "Any news on my ticket?"],
}
# The second is dear enough to need approval.
RETURNED = {70: [item("lamp-white")], 71: [item("desk-oak", price="950.00")]}
GUESTS = [
    ["Hi there", "Do you ship abroad?", "Do I have to pay customs duties?", "Great, thanks"],
    ["Do you offer gift wrapping?", "Who pays for return shipping?"],
    ["Is there a warranty on the desk?", "Do you have a showroom in " + SURNAME + "?"],
]

RANDOM_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{7}(?=[0-9a-f]{17}(?![0-9a-f]))")
REFERENCE = re.compile(r"\b[A-Z]+-([2-9A-Z]{8})\b")

Rows = dict[str, list[dict[str, Any]]]
"""By table, as the driver gives them."""


class Pattern(NamedTuple):
    waiting: Rows
    """Before staff have done their part."""
    settled: Rows


def open_shop(application: Application) -> None:
    """Adds what a shop has only once."""
    for file in sorted((DATA / "policies").glob("*.md")):
        application.services.knowledge.add(file.name, file.read_text("utf-8"))
    application.services.staff.add(ADMIN, PASSWORD, is_admin=True)
    SmallShop(application).push(
        products=PRODUCTS, customers=[_customer(WHOLESALER, "Wholesale Ltd")]
    )
    owner, now = Caller.customer(WHOLESALER).owner, utc_now()
    endless = Conversation(id=LONG_CONVERSATION, owner=owner, started_at=now, updated_at=now)
    with application.database.write() as connection:
        conversation_queries.add(connection, endless.but(title="Where is my order?"))


def live_through(home: Path, models: LocalModels) -> Pattern:
    clock = Clock()
    settings = Settings(home=home, identity_secret=SECRET, rate_limit="999/second", _env_file=None)
    application = build_application(settings, clock=clock, models=models)
    open_shop(application)
    orders = [_order(place) for place in range(SIZE)]
    customers = [
        _customer(f"C{NUMBER}{place:02}", f"{GIVEN_NAMES[place % len(GIVEN_NAMES)]} {SURNAME}")
        for place in range(CUSTOMERS)
    ]
    SmallShop(application).push(*orders, customers=customers)
    with served(build_app(application)) as url, httpx.Client(base_url=url, timeout=600) as http:
        _talk(Running(application, url, http), orders)
    with application.database.write() as connection:
        application.services.alerts.notify(
            connection, NUMBER, "example", orders[0]["id"], "Look at this"
        )

    def rows() -> Rows:
        clock.advance(minutes=1)
        application.services.inbox.index_messages()
        return _rows(home / DATABASE_FILE)

    with closing(application.database):
        waiting = rows()
        _settle(application)
        return Pattern(waiting, rows())


def _customer(id_: str, name: str) -> dict[str, Any]:
    card = {"id": "card", "kind": "credit_card"}
    email = f"{id_}@example.com"
    return {"id": id_, "name": name, "email": email, "address": HOME, "payment_methods": [card]}


def _order(place: int) -> dict[str, Any]:
    id_, status = f"{NUMBER}{place:02}", ("pending", "shipped", "delivered")[place * 3 // SIZE]
    parcel = {"tracking_number": f"JP{id_}", "carrier": "UPS"}
    return order(
        status,
        RETURNED.get(place),
        id=id_,
        customer_id=f"C{NUMBER}{place % CUSTOMERS:02}" if place < SIZE - 1 else WHOLESALER,
        placed_at=utc_now() - timedelta(days=6, minutes=place),
        shipments=[] if status == "pending" else [parcel],
    )


def _talk(shop: Running, orders: list[dict[str, Any]]) -> None:
    for place, said in TALKS.items():
        chat = shop.chat(orders[place]["customer_id"])
        for message in said:
            chat.say(message.format(order=orders[place]["id"]))
    for said, rating in zip(GUESTS, ("up", None, "down"), strict=True):
        chat = shop.chat(None)
        *_, last = map(chat.say, said)
        path = f"/api/chat/session/{chat.conversation_id}/messages/{last['message_id']}/rating"
        shop.http.put(path, json={"rating": rating}).raise_for_status()
    chat = shop.chat(WHOLESALER)
    chat.conversation_id = LONG_CONVERSATION
    chat.say(f"Where is order {orders[-1]['id']}?")


def _settle(application: Application) -> None:
    services = application.services
    for queue, decide in (
        (Queue.APPROVE, lambda id_: services.action_review.approve(STAFF, id_, "", None)),
        (Queue.CARRY_OUT, lambda id_: services.action_review.mark_done(STAFF, id_, "")),
        (Queue.RECEIVE, lambda id_: services.action_review.receive(STAFF, id_, None, ZERO, "")),
        (Queue.CARRY_OUT, lambda id_: services.action_review.mark_done(STAFF, id_, "")),
    ):
        for action in services.action_queues.queue(STAFF, queue, "", SIZE, 0):
            decide(action.id)
    for entry in services.inbox.page(STAFF, InboxFilter(), SIZE, 0).conversations:
        services.staff_replies.reply(
            STAFF, entry.conversation_id, "I have asked the carrier for you."
        )
        services.staff_replies.resolve(STAFF, entry.conversation_id)
    for ticket in services.tickets.find(STAFF, TicketFilter(), SIZE, 0):
        resolved = TicketChange(status="resolved", assignee=ADMIN)
        services.staff_replies.update_ticket(STAFF, ticket.id, resolved)
    for alert in services.alerts.open(STAFF):
        services.alerts.dismiss(STAFF, alert.id)


def _rows(file: Path) -> Rows:
    """Those that belong in each copy, with `NUMBER` in every id that must differ between copies."""
    with closing(sqlite3.connect(file)) as connection:
        connection.row_factory = sqlite3.Row
        tables = {
            table.name: [dict(row) for row in connection.execute(f'SELECT * FROM "{table.name}"')]
            for table in metadata.sorted_tables
            if table.name not in ("marks", "jobs", "documents", "passages", "staff_accounts")
        }
    text = RANDOM_ID.sub(NUMBER, json.dumps(tables))
    references = "|".join(set(REFERENCE.findall(text)))
    tables = json.loads(re.sub(references, rf"\g<0>{NUMBER}", text, flags=re.IGNORECASE))
    for name in tables.keys() - {"messages"}:
        own = (row for row in tables[name] if "message_id" in row or NUMBER in str(row))
        tables[name] = [row for row in own if row.get("id") != LONG_CONVERSATION]
    return tables
