import httpx
import jwt
import pytest

from tests.support.shops import SECRET, Chat, bearer, token_for
from tests.support.small_shop import order

HELLO = {"message": "Where is order A1?"}


@pytest.fixture
def shop(open_shop, start):
    open_shop(order("shipped", shipments=[{"tracking_number": "TRACK12345"}]))
    return start(demo=False)


def test_real_shop_does_not_believe_a_bare_user_id(shop):
    assert shop.http.post("/api/chat", json=HELLO | {"user_id": "ann"}).status_code == 401
    assert shop.http.get("/api/orders/A1?user_id=ann").status_code == 401


def test_token_covers_only_its_own_customer(shop):
    def status(user_id):
        body = HELLO | {"user_id": user_id}
        return shop.http.post("/api/chat", json=body, headers=bearer(token_for("bob"))).status_code

    assert (status("bob"), status("ann"), status("ann@example.com")) == (200, 403, 403)


@pytest.mark.parametrize(
    "authorization",
    [
        f"Bearer {token_for('ann', secret=SECRET[::-1])}",
        f"Bearer {token_for('ann', exp=1)}",
        f"Bearer {token_for('')}",
        f"Bearer {jwt.encode({'sub': 'ann'}, SECRET)}",
        f"Bearer {jwt.encode({'sub': 'ann', 'exp': 2**32}, None, 'none')}",
        "Bearer sck_made_up",
        "Basic YW5uOg==",
    ],
    ids=["forged", "expired", "nobody", "endless", "unsigned", "key", "basic"],
)
def test_bad_credential_is_refused_and_not_taken_for_a_guest(shop, authorization):
    response = shop.http.post("/api/chat", json=HELLO, headers={"Authorization": authorization})

    assert (response.status_code, response.json()["error"]) == (401, "not_signed_in")


@pytest.mark.parametrize(
    "question", ["Where is order {}?", "Cancel order {}", "Track parcel TRACK1234{}"]
)
def test_another_customers_order_gets_the_answer_of_one_that_does_not_exist(shop, question):
    theirs, absent = ("5", "6") if "TRACK" in question else ("A1", "A2")

    replies = [shop.chat("bob").say(question.format(key))["reply"] for key in (theirs, absent)]

    assert replies[0] == replies[1].replace(absent, theirs)
    assert "not found" in replies[0]


def test_another_customers_records_are_not_found(shop):
    ann, bob = shop.chat("ann"), shop.chat("bob")
    ann.say("Hello")
    session = f"/api/chat/session/{ann.conversation_id}"

    responses = [
        bob.get("/api/orders/A1"),
        bob.get(session),
        bob.get(f"{session}/events"),
        shop.http.delete(session, headers=bob.headers),
        bob.post("/api/chat", json=HELLO | {"conversation_id": ann.conversation_id}),
    ]

    assert [response.status_code for response in responses] == [404] * 5
    assert ann.get("/api/orders/%23A1").json()["items"][0]["price"] == "20.00"


@pytest.mark.parametrize("role", ["shop", "staff"])
def test_key_speaks_for_the_named_customer_and_chat_gets_no_more_than_their_rights(shop, role):
    def reply(**extras):
        return Chat(shop.http, bearer(shop.key(role))).say(HELLO["message"], **extras)["reply"]

    assert "has shipped" in reply(user_id="ann")
    assert "has shipped" in reply(user_id="Ann@example.com")
    assert "not found" in reply(user_id="bob")
    assert "sign in" in reply()


def test_revoked_key_stops_working(shop):
    key = shop.key("staff")
    assert shop.http.get("/api/orders/A1", headers=bearer(key)).status_code == 200

    shop.clerk.services.access.revoke_key(key)

    assert shop.http.get("/api/orders/A1", headers=bearer(key)).status_code == 401


def test_guests_cookie_keeps_their_conversation_from_others(shop):
    guest = shop.chat(None)
    list(guest.stream("Hello"))
    session = f"/api/chat/session/{guest.conversation_id}"

    assert guest.get(session).status_code == 200
    assert httpx.get(shop.url + session).status_code == 404
    assert [guest.get(path).status_code for path in ("/api/profile", "/api/customers/me")] == [
        401,
        401,
    ]


def test_every_staff_and_shop_route_refuses_those_below_it(shop):
    credentials = {
        "guest": {},
        "customer": bearer(token_for("ann")),
        "shop": bearer(shop.key("shop")),
    }
    bodies = {
        "/api/shop": {},
        "/api/staff/actions": {"request": {"kind": "cancel_order", "order_id": "A1"}},
    }
    checked = 0

    for path, methods in shop.http.get("/openapi.json").json()["paths"].items():
        for method in methods if path.startswith(("/api/staff", "/api/shop")) else ():
            for who, headers in credentials.items():
                if who != "shop" or path.startswith("/api/staff"):
                    body = bodies.get(path, {"note": "x", "text": "x"})
                    response = shop.http.request(method, path, json=body, headers=headers)
                    assert response.status_code in (401, 403), (method, path, who)
                    checked += 1

    assert checked >= 30


def test_caller_over_the_rate_gets_429_and_others_do_not(start):
    demo = start(rate_limit="2/minute")

    def ask(user_id):
        return demo.http.post("/api/chat", json={"message": "Hello", "user_id": user_id})

    responses = [ask("U10086"), ask("U10086"), ask("U10086"), ask("U10010")]

    assert [response.status_code for response in responses] == [200, 200, 429, 200]
    assert int(responses[2].headers["Retry-After"]) > 0
