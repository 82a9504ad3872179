import re

import httpx
import pytest

from tests.support.serving import eventually
from tests.support.shops import Chat, bearer
from tests.support.small_shop import order

ANNS = {"order_id": "#A1001", "email": "Ann@example.com"}


@pytest.fixture
def shop(open_shop, start, mailbox):
    open_shop(order("pending", id="A1001"), order("pending", id="A1002"))
    return start(demo=False, **mailbox.settings)


def mailed_code(mailbox):
    eventually(lambda: mailbox.letters)
    return re.search(r"\d{6}", mailbox.letters.pop().get_content())[0]


def wrong(code):
    return f"{(int(code) + 1) % 10**6:06}"


def verify(shop, code):
    return shop.http.post("/api/guest/verify", json={"code": code}).status_code


def test_code_opens_that_one_order_to_that_one_guest_for_a_while(shop, mailbox, clock):
    shop.http.post("/api/guest/code", json=ANNS)
    code = mailed_code(mailbox)
    assert shop.http.get("/api/orders/A1001").status_code == 404
    assert httpx.post(f"{shop.url}/api/guest/verify", json={"code": code}).status_code == 401

    assert (verify(shop, code), verify(shop, code)) == (200, 401)
    assert [shop.http.get(f"/api/orders/{id_}").status_code for id_ in ("A1001", "A1002")] == [
        200,
        404,
    ]
    assert httpx.get(f"{shop.url}/api/orders/A1001").status_code == 404

    clock.advance(minutes=61)
    assert shop.http.get("/api/orders/A1001").status_code == 404


def test_reply_is_the_same_whether_or_not_the_order_exists(shop, mailbox):
    tries = [ANNS | {"order_id": "Z9"}, ANNS | {"email": "bob@example.com"}, ANNS]

    replies = {shop.http.post("/api/guest/code", json=body).text for body in tries}

    assert len(replies) == 1
    assert [letter.recipients for letter in eventually(lambda: mailbox.letters)] == [
        ["ann@example.com"]
    ]


def test_code_allows_few_tries(shop, mailbox):
    shop.http.post("/api/guest/code", json=ANNS)
    code = mailed_code(mailbox)

    assert [verify(shop, wrong(code)) for _ in range(5)] == [401] * 5
    assert verify(shop, code) == 401


def test_code_expires(shop, mailbox, clock):
    shop.http.post("/api/guest/code", json=ANNS)
    code = mailed_code(mailbox)

    clock.advance(minutes=11)

    assert verify(shop, code) == 401


def test_fresh_cookies_do_not_buy_more_codes_for_an_address(shop):
    statuses = [httpx.post(f"{shop.url}/api/guest/code", json=ANNS).status_code for _ in range(11)]

    assert statuses == [200] * 10 + [429]


def test_guest_proves_and_cancels_in_chat_and_the_code_is_kept_nowhere(shop, mailbox):
    guest = shop.chat(None)
    assert "order number" in guest.say("I want to cancel my order")["reply"]
    assert "e-mail address" in guest.say("A1001")["reply"]
    assert "six-digit code" in guest.say("ann@example.com")["reply"]
    code = mailed_code(mailbox)
    assert "wrong" in guest.say(wrong(code))["reply"]

    assert guest.say(f"it is {code}")["pending_action"]["order_id"] == "A1001"
    guest.say("yes")

    assert shop.order("A1001")["status"] == "cancelled"
    assert code not in str(guest.messages())
    assert code not in shop.http.get("/api/staff/outbox", headers=bearer(shop.key("staff"))).text
    assert "e-mail address" in guest.say("Where is order A1002?")["reply"]


def test_visitors_whom_one_key_relays_do_not_share_a_proof(shop, mailbox):
    key = bearer(shop.key("shop"))
    first, second = Chat(shop.http, key), Chat(shop.http, key)
    first.say("Where is order A1001? My e-mail is ann@example.com")

    assert "pending" in first.say(mailed_code(mailbox))["reply"]
    assert "pending" not in second.say("Where is order A1001?")["reply"]


def test_with_no_mail_a_guest_is_offered_staff(demo):
    guest = demo.chat(None)
    assert guest.post("/api/guest/code", json=ANNS).json()["error"] == "no_mail"

    assert guest.say("Where is order 45231?")["choices"] == ["Talk to a person"]
    assert guest.say("yes")["escalated"]
    guest.say("visitor@example.com")

    (ticket,) = guest.say("What is the status of my ticket?")["used_tools"][0]["result"]["tickets"]
    assert (ticket["email"], ticket["order_id"]) == ("visitor@example.com", None)
    assert "Where is order 45231?" in ticket["timeline"][0]["text"]
