from concurrent.futures import ThreadPoolExecutor

from tests.support.serving import eventually
from tests.support.shops import Chat, bearer, token_for
from tests.support.small_shop import order


def keyed(shop, key, customer_id="ann"):
    return Chat(shop.http, bearer(token_for(customer_id)) | {"Idempotency-Key": key})


def test_retries_on_two_servers_make_one_turn(open_shop, start, database_url):
    open_shop(order("pending"), database_url=database_url)
    servers = [start(demo=False, database_url=database_url) for _ in range(2)]
    # FastAPI builds a route on first use, and mutes a warning meanwhile for all threads at once.
    for server in servers:
        server.chat("bob").say("Hello")
    tries = [keyed(server, "try-1") for server in servers * 2]

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda chat: chat.say("Cancel order #A1"), tries))
    *_, (event, streamed) = keyed(servers[0], "try-1").stream("Cancel order #A1")

    assert answers == [answers[0]] * 4
    assert (event, streamed) == ("done", answers[0])
    assert len(tries[0].messages()) == 2
    assert len(tries[0].get("/api/chat/sessions").json()["conversations"]) == 1


def test_key_belongs_to_one_caller_and_one_request_for_a_day(demo, clock):
    first = keyed(demo, "k", "U10086").say("Where is order 45231?")

    def other_request():
        return keyed(demo, "k", "U10086").post("/api/chat", json={"message": "Hello"})

    assert "not found" in keyed(demo, "k", "U10010").say("Where is order 45231?")["reply"]
    assert "has shipped" in first["reply"]
    assert other_request().status_code == 422
    clock.advance(hours=25)
    eventually(lambda: other_request().status_code == 200)
