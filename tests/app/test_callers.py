import re

import httpx
import jwt
import pytest

from shopclerk.tools import MCP_TOOLS
from tests.support.shops import SECRET, Chat, bearer, token_for
from tests.support.small_shop import order
from tests.support.who_may import ROUTES, TOOLS

HELLO = {"message": "Where is order A1?"}
REFUSAL = re.compile("not_signed_in|is not open to|does not cover|not found")


@pytest.fixture
def shop(open_shop, start):
    open_shop(order("shipped", shipments=[{"tracking_number": "TRACK12345"}]))
    return start(demo=False)


def is_let_in(route, response):
    """The API hides another's record as missing. The desk sends strangers to its sign-in."""
    assert response.status_code < 500, route
    if " /staff" in route:
        is_sent_away = response.headers.get("location", "").startswith("/staff?next=")
        return response.status_code not in (401, 403) and not is_sent_away
    return response.status_code not in (401, 403, 404) or "code_rejected" in response.text


def test_every_route_and_tool_is_open_to_those_in_the_table_and_no_others(walk):
    assert walk.routes.keys() == ROUTES.keys(), "Say who may use it, in tests/support/who_may.py"
    assert {tool.name for tool in MCP_TOOLS} == TOOLS.keys()
    let_in = {name: set() for name in [*TOOLS, *ROUTES]}

    for tool, (_, arguments) in TOOLS.items():
        for who in walk.callers:
            if not REFUSAL.search(walk.call(who, tool, arguments)):
                let_in[tool].add(who)
    for route, (_, request) in ROUTES.items():
        for who in walk.callers:
            if is_let_in(route, walk.request(who, route, **request)):
                let_in[route].add(who)

    wrong = {name: let_in[name] ^ allowed for name, (allowed, _) in (TOOLS | ROUTES).items()}
    assert {name: callers for name, callers in wrong.items() if callers} == {}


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


def test_another_customer_cannot_write_into_a_conversation(shop):
    theirs = shop.chat("ann").say("Hello")["conversation_id"]

    response = shop.chat("bob").post("/api/chat", json=HELLO | {"conversation_id": theirs})

    assert response.status_code == 404


@pytest.mark.parametrize("role", ["shop", "staff"])
def test_key_speaks_for_the_named_customer_and_chat_gets_no_more_than_their_rights(shop, role):
    def reply(**extras):
        return Chat(shop.http, bearer(shop.key(role))).say(HELLO["message"], **extras)["reply"]

    assert "has shipped" in reply(user_id="ann")
    assert "has shipped" in reply(user_id="Ann@example.com")
    assert "not found" in reply(user_id="bob")
    assert "sign in" in reply()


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
