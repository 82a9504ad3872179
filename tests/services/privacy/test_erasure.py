"""What an erasure leaves behind: nothing personal, and all that staff need to finish their work."""

import json

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from shopclerk.logs import configure_logs
from shopclerk.models.caller import Caller, Role
from tests.support.desk import PASSWORD, Desk
from tests.support.guests import new_guest, prove
from tests.support.hand_offs import PERSON, Staff
from tests.support.platforms import SETTINGS, shopify_export, shopify_order, signed
from tests.support.questioning import Questioning
from tests.support.serving import client_of, eventually
from tests.support.shops import Chat, bearer, token_for
from tests.support.small_shop import ANN, STAFF, SmallShop, item, order, swap
from tests.test_mcp_server import calling

EMAIL = "zqaddress@example.com"


class Markers:
    """Gives each way in a word of its own, so that a leak names its source."""

    def __init__(self):
        self.planted = ["zqaddress"]

    def __getattr__(self, name):
        self.planted.append(word := f"zq{name.replace('_', '')}")
        return word


class Planting:
    """One person's dealings with a shop, through every way in that takes free text."""

    def __init__(self, shop, mailbox, tmp_path, customer_id):
        self.shop, self.mailbox, self.folder = shop, mailbox, tmp_path
        self.customer_id = customer_id
        self.mark, self.staff, self.records = Markers(), Staff(shop), SmallShop(shop.application)
        self.token = token_for(customer_id or "in-no-record", email=EMAIL)
        self.chat = Chat(shop.http, bearer(self.token))
        self.sent = []
        """What the shop may send again."""

    def post(self, path, body=None):
        response = self.shop.http.post(f"/api/{path}", json=body, headers=self.staff.headers)
        return response.raise_for_status().json()

    def over_mcp(self, *calls, token=None):
        results = calling(self.shop, *calls, token=token or self.token)
        assert not [each.content for each in results if each.is_error]
        return [each.structured_content for each in results]

    def by_the_shop(self):
        mark, id_ = self.mark, self.customer_id
        place = {"time": "2026-03-03T09:00:00Z", "location": mark.scan, "description": mark.signer}
        buyer = {"customer_id": id_, "email": EMAIL, "customer_name": f"Al {mark.order_name}"}
        buyer["address"] = {"line1": f"1 {mark.street} Road", "city": mark.city}
        orders = [
            *(order("pending", id=f"P100{n}", **buyer) for n in range(3)),
            *(order("delivered", id=f"D100{n}", **buyer) for n in range(3)),
            order("delivered", [item("vase-tall", price="9")], "V1000", **buyer),
            order("shipped", id="S1000", shipments=[{"checkpoints": [place]}], **buyer),
        ]
        account = {"id": id_, "email": EMAIL}
        customers = [account | {"name": mark.name, "address": {"line1": mark.home}}] if id_ else []
        file = self.folder / "export.csv"
        cells = {"Email": EMAIL, "Billing Name": mark.billed, "Shipping Address1": mark.exported}
        file.write_text(shopify_export(cells))
        hooked = shopify_order(
            **{"id": 2, "name": "#1002", "email": EMAIL, "customer": None},
            shipping_address={"address1": mark.hooked},
            billing_address={"name": mark.hooked_name},
        )
        self.sent = [
            lambda: self.records.push(*orders, customers=customers),
            lambda: self.records.load(file, overwrite=True),
            lambda: self.records.services.platform_webhooks.receive(
                "shopify", *signed("shopify", hooked)
            ),
        ]
        for send in self.sent:
            send()

    def in_chat(self):
        mark, chat = self.mark, self.chat
        chat.say(f"Please call me {mark.nickname.title()}")
        chat.say("Change the address of order P1000")
        moved = chat.say("Here it is", address={"line1": mark.form, "city": "Bend"})
        chat.say("yes")
        self.post(f"shop/actions/{moved['pending_action']['action_id']}/done", {"note": mark.done})
        cancelled = chat.say(f"Cancel order P1001, it is because of my {mark.reason}")
        chat.say("yes")
        action = cancelled["pending_action"]["action_id"]
        self.post(f"shop/actions/{action}/failed", {"note": mark.failed})
        body = {"message": f"Do you sell {mark.unanswered} spaceships?"}
        headers = chat.headers | {"Idempotency-Key": mark.key}
        asked = chat.http.post("/api/chat", json=body, headers=headers).json()
        path = f"/api/chat/session/{asked['conversation_id']}/messages/{asked['message_id']}/rating"
        chat.http.put(path, json={"rating": "down"}, headers=chat.headers).raise_for_status()
        gaps = self.shop.application.services.unanswered
        gaps.answer(STAFF, [asked["message_id"] - 1], "Do you sell spaceships?", "We do not.")
        list(chat.stream(f"{PERSON} about {mark.plea}"))
        self.staff.do("notes", chat, mark.note)
        self.staff.do("reply", chat, mark.reply)

    def as_a_guest(self):
        guest, relayed = new_guest(self.shop), Chat(self.shop.http, bearer(self.shop.key("shop")))
        guest.say(f"Hello, I am {self.mark.guest}")
        prove(guest, self.mailbox, "S1000", EMAIL)
        guest.say(f"{PERSON} about {self.mark.guests_request}")
        relayed.say(f"I prefer DHL. {self.mark.relayed} too", user_id=EMAIL)

    def by_tools(self):
        mark = self.mark
        wish = {"swaps": [swap("vase-tall", mark.variant)], "payment_method_id": mark.method}
        ticket, *returns, _, _ = self.over_mcp(
            ("create_support_ticket", {"subject": mark.subject, "description": mark.described}),
            ("request_refund", {"order_id": "D1000", "reason": mark.refund}),
            ("request_refund", {"order_id": "D1001"}),
            ("exchange_items", {"order_id": "V1000", **wish}),
            ("transfer_to_human", {"reason": mark.transfer}),
        )
        received, rejected = (each["action_id"] for each in returns)
        for id_ in (received, rejected):
            self.chat.post(f"/api/actions/{id_}/confirm").raise_for_status()
        self.post(f"staff/actions/{received}/receive", {"deduction": "1", "note": mark.received})
        self.post(f"staff/actions/{rejected}/reject", {"note": mark.rejected})
        self.staff.change(ticket["id"], note=mark.ticket_note).raise_for_status()
        self.shop.application.services.staff_replies.answer_ticket(STAFF, ticket["id"], mark.answer)

    def by_staff(self):
        mark = self.mark
        letter = {"kind": "send_notification", "subject": mark.heading, "message": mark.letter}
        override = {"rules": ["cancel_when"], "reason": mark.override}
        for body in (
            {"request": letter | {"order_id": "P1002"}},
            {"request": {"kind": "cancel_order", "order_id": "S1000"}, "override": override},
        ):
            self.post(f"actions/{self.post('staff/actions', body)['action_id']}/confirm")
        about = {"subject": mark.filed, "description": mark.phoned, "order_id": "D1002"}
        self.over_mcp(("create_support_ticket", about), token=self.shop.key("staff"))
        self.shop.application.services.staff.add("Mia", PASSWORD)
        with client_of(self.shop.url, follow_redirects=True) as http:
            Desk(http).sign_in("Mia")
            http.get(f"/staff/customers/{EMAIL}").raise_for_status()

    def by_the_analyst(self):
        analyst = Questioning(self.shop.application)
        analyst.rows(f"FROM tickets WHERE message LIKE '%{self.mark.query}%'")
        analyst.use("search_tickets", query="cancel")
        analyst.ask("Show me 20 examples")
        analyst.ask(f"How many tickets mention {EMAIL} or {self.mark.question}?")


def on_disk(shop, databases):
    """Every byte and every name in the home, and every row of a database that is elsewhere."""
    files = [file for file in shop.application.home.rglob("*") if file.is_file()]
    found = {file.name: file.name.encode() + file.read_bytes() for file in files}
    found["the database"] = databases.stored_in(shop.application.home)
    return {name: content.lower() for name, content in found.items()}


@pytest.mark.parametrize(
    "customer_id", ["al", None, EMAIL], ids=["an account", "no account", "an address for an id"]
)
def test_no_typed_or_imported_word_is_left_anywhere_in_the_home(
    open_shop, start, mailbox, backend, databases, clock, tmp_path, customer_id
):
    open_shop(applied_by="shop", shop='email = "desk@shop.example"')
    shop = start(demo=False, **mailbox.settings, **backend.settings, **SETTINGS)
    configure_logs(shop.application.settings, shop.application.home / "logs", "CRITICAL")
    person = Planting(shop, mailbox, tmp_path, customer_id)
    asked = {"params": {"user_id": EMAIL}, "headers": person.staff.headers}
    person.by_the_shop()
    person.in_chat()
    person.as_a_guest()
    mailbox.refusals.append(f"550 No mailbox {EMAIL} here")
    backend.statuses.extend([500] * 100)
    person.by_tools()
    person.by_staff()
    eventually(lambda: "Zqnickname" in person.chat.get("/api/profile").text)
    eventually(lambda: "DHL" in shop.http.get("/api/profile", **asked).text)
    clock.advance(minutes=30)
    shop.application.services.inbox.index_messages()
    person.by_the_analyst()
    before = b"".join(on_disk(shop, databases).values())
    assert [word for word in person.mark.planted if word.encode() not in before] == []

    shop.http.delete("/api/customers/me", **asked).raise_for_status()
    for send in person.sent:
        send()

    after = on_disk(shop, databases).items()
    assert [(w, name) for w in person.mark.planted for name, it in after if w.encode() in it] == []


def test_requests_that_wait_for_staff_can_be_finished_at_the_same_amounts(open_shop):
    delivered = [order("delivered", id=each) for each in ("A1", "A2")]
    shop = open_shop(*delivered, order("pending", id="A3"), rules='approval_above = { USD = "1" }')
    refund = shop.do("request_refund", payment_method_id="gift")
    cheaper = shop.do("exchange_items", order_id="A2", swaps=[swap("shirt-s", "shirt-plain")])
    cancellation = shop.do("cancel_order", order_id="A3")

    still_open = shop.services.privacy.erase(ANN).still_open

    assert len(still_open) == 3
    assert "on order A1 with a refund of 100.00 USD waits for approval" in still_open[0]
    for each in (refund, cheaper, cancellation):
        if each.status == "awaiting_approval":
            shop.decide("approve", each)
    for each in (refund, cheaper):
        shop.decide("receive", each)
    assert shop.net() == {"card": "100.00", "gift": "-100.00"}
    assert (shop.net("A2"), shop.net("A3")) == ({"card": "90.00"}, {})


def test_shop_still_hears_of_and_finishes_the_refund_of_a_buyer_with_no_account(open_shop, backend):
    its_order = order("pending", customer_id=None, email=EMAIL)
    shop = open_shop(its_order, applied_by="shop", **backend.settings)
    buyer, key = Caller.customer("al", EMAIL), Caller.key(Role.SHOP, "backend")
    action = shop.do("cancel_order", buyer, reason="my eviction")

    shop.services.privacy.erase(buyer)

    [webhook] = shop.outbox()
    told = json.loads(webhook.body)["data"]
    assert (webhook.status, told["refund"], told["request"]["reason"]) == ("queued", "100.00", "")
    [to_do] = shop.services.action_review.to_do(key, 10, 0)
    assert to_do.action_id == told["action_id"] == action.action_id
    assert shop.services.action_review.mark_done(key, action.action_id).status == "done"


@pytest.mark.parametrize(
    "change", [{"note": "Another story"}, {"actor": "staff:kim"}, {"event": "declined"}]
)
def test_record_takes_no_change_but_an_erasures(open_shop, database_url, change):
    shop = open_shop(order("pending"), database_url=database_url)
    shop.use("cancel_order")
    entry = json.dumps(shop.record()[0].model_dump(mode="json") | change)

    with (
        pytest.raises(DBAPIError, match="append-only"),
        shop.application.database.write() as connection,
    ):
        connection.execute(text("UPDATE record SET entry = :entry"), {"entry": entry})
