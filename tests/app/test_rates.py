import signal
from contextlib import ExitStack

import pytest

from shopclerk.app import throttle
from shopclerk.services.auth.rate_limits import REDIS_PAUSE
from shopclerk.services.auth.staff import MAX_TRIES_FOR_PAIR
from tests.support.desk import Desk
from tests.support.redis import RedisServer
from tests.support.serving import eventually
from tests.support.shops import bearer, token_for
from tests.support.who_may import API, DESK_PAGES

CUSTOMER, OTHER = bearer(token_for("U10086")), bearer(token_for("U10010"))


@pytest.fixture
def redis():
    with RedisServer() as server:
        yield server


def say(shop, headers, **body):
    return shop.http.post("/api/chat", json={"message": "Hello", **body}, headers=headers)


def statuses(*responses):
    return [response.status_code for response in responses]


def test_caller_over_the_rate_is_told_how_long_to_wait_and_can_still_read(start, clock):
    shop = start(rate_limit="2/hour")

    *allowed, refused = (say(shop, CUSTOMER) for _ in range(3))

    assert statuses(*allowed, refused, say(shop, OTHER)) == [200, 200, 429, 200]
    assert refused.json()["error"] == "too_many_requests"
    assert 0 < int(refused.headers["Retry-After"]) <= 3600
    assert shop.http.get("/api/chat/sessions", headers=CUSTOMER).status_code == 200
    clock.advance(minutes=30)
    assert say(shop, CUSTOMER).status_code == 429
    clock.advance(minutes=30)
    assert say(shop, CUSTOMER).status_code == 200


def test_guests_count_by_address_and_an_ipv6_network_is_one_address(start):
    shop = start(rate_limit="1/hour")

    def as_new_guest(address):
        shop.http.cookies.clear()
        return say(shop, {"X-Forwarded-For": address})

    addresses = ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2", "2001:db8::1", "2001:db8::2"]
    assert statuses(*map(as_new_guest, addresses)) == [200, 429, 200, 200, 429]


def test_shops_backend_has_each_customers_rate_and_a_higher_one_for_its_guests(start):
    shop = start(rate_limit="1/hour")
    key = bearer(shop.key("shop"))

    named = [say(shop, key, user_id=each) for each in ("U10086", "U10010", "U10086")]
    unnamed = [say(shop, key) for _ in range(throttle.CALLERS_TO_A_KEY + 1)]

    assert statuses(*named, say(shop, CUSTOMER)) == [200, 200, 429, 429]
    assert statuses(*unnamed) == [200] * throttle.CALLERS_TO_A_KEY + [429]


def test_customers_tool_calls_count_as_messages_and_the_handshake_does_not(start):
    shop = start(rate_limit="1/hour")
    headers = CUSTOMER | {"Accept": "application/json, text/event-stream"}

    def send(method):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"name": "list_orders"}}
        return shop.http.post("/mcp", json=body, headers=headers)

    methods = ["ping", "tools/list", "tools/call", "tools/call"]
    assert statuses(*map(send, methods)) == [200, 200, 200, 429]


def test_every_route_but_the_fixed_pages_is_under_a_rate(walk, monkeypatch):
    monkeypatch.setattr("shopclerk.services.auth.rate_limits.RateCounts.count", lambda *_: 7)

    unlimited = [
        (route, who)
        for route, (_, request) in (API | DESK_PAGES).items()
        for who in ("guest", "revoked key", "desk admin" if " /staff" in route else "staff key")
        if walk.request(who, route, **request).headers.get("Retry-After") != "7"
    ]

    assert unlimited == []


def test_desks_guesses_at_a_password_and_its_model_calls_are_limited(start):
    shop = start(rate_limit="1/hour")
    desk = Desk(shop.http)

    guesses = [desk.sign_in("Mia") for _ in range(MAX_TRIES_FOR_PAIR + 1)]
    desk.post("/staff/demo")
    draft = desk.post(f"/staff/inbox/{say(shop, CUSTOMER).json()['conversation_id']}/draft")
    question = desk.post("/staff/analyst/ask", question="How many tickets are there?")

    assert statuses(*guesses[-2:], draft, question) == [401, 429, 200, 429]
    assert all(int(refused.headers["Retry-After"]) > 0 for refused in (guesses[-1], question))


def test_requests_have_a_rate_of_their_own(start, monkeypatch):
    monkeypatch.setattr(throttle, "FEWEST_REQUESTS_A_MINUTE", 2)
    shop = start(rate_limit="1/day")

    for headers, within in ((CUSTOMER, 200), (bearer("sck_wrong"), 401)):
        responses = [shop.http.get("/api/profile", headers=headers) for _ in range(3)]
        assert statuses(*responses) == [within, within, 429]


def test_two_servers_share_a_rate_through_redis_and_outlast_its_absence(redis, start, clock):
    one, two = (start(rate_limit="2/hour", redis_url=redis.url) for _ in range(2))
    third = bearer(token_for("U10000"))

    shared = [say(shop, CUSTOMER) for shop in (one, two, one, two)]
    redis.stop()
    apart = [say(shop, OTHER) for shop in (one, one, one, two)]
    redis.start()
    clock.advance(seconds=REDIS_PAUSE.total_seconds())
    shared_again = [say(shop, third) for shop in (one, two, one, two)]

    assert statuses(*shared) == statuses(*shared_again) == [200, 200, 429, 429]
    assert 0 < int(shared[-1].headers["Retry-After"]) <= 3600
    assert statuses(*apart) == [200, 200, 429, 200]


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
def test_chat_goes_on_when_redis_is_silent(redis, start):
    shop = start(rate_limit="1/hour", redis_url=redis.url)
    redis.process.send_signal(signal.SIGSTOP)

    assert statuses(say(shop, CUSTOMER), say(shop, CUSTOMER)) == [200, 429]


def test_streams_are_limited_for_a_caller_and_the_process_and_closing_frees_a_place(start):
    shop = start(max_streams=10)
    customers = [bearer(token_for(f"C{number}")) for number in range(11)]
    feeds = [
        f"/api/chat/session/{say(shop, each).json()['conversation_id']}/events"
        for each in customers
    ]

    with ExitStack() as stack:

        def open_stream(number, path=None):
            stream = shop.http.stream("GET", path or feeds[number], headers=customers[number])
            return stack.enter_context(stream)

        assert open_stream(0, "/api/chat/session/none/events").status_code == 404
        first = eventually(lambda: (each := open_stream(0)).is_success and each)
        turn = shop.http.post("/api/chat/stream", json={"message": "Hi"}, headers=customers[0])
        assert statuses(open_stream(0), open_stream(0, "/mcp/sse"), turn) == [429] * 3

        over_mcp = open_stream(1, "/mcp/sse")
        assert statuses(over_mcp, *map(open_stream, range(2, 10))) == [200] * 9
        refused = open_stream(10)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert say(shop, customers[10]).status_code == 200

        for stream, number in ((first, 10), (over_mcp, 0)):
            stream.close()
            eventually(lambda number=number: open_stream(number).is_success)
