import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from shopclerk.models.errors import Unavailable
from shopclerk.services.conversations import conversation_queries
from tests.support.scripted_model import Say
from tests.support.serving import eventually
from tests.support.shops import Chat, bearer, token_for
from tests.support.small_shop import ANN, order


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


def test_retry_may_name_the_conversation_that_its_first_try_started(demo):
    chat = keyed(demo, "k", "U10086")

    assert chat.say("Hello") == chat.say("Hello")
    assert len(chat.messages()) == 2


@pytest.fixture
def shop(open_shop, start, mailbox):
    small_shop = open_shop(order("pending", id="A1001"))
    return small_shop, start(demo=False, **mailbox.settings)


@pytest.fixture
def cut_off(monkeypatch):
    """Sends a message whose turn does all its work, and then dies before it is stored."""

    def die(*_, **__):
        raise Unavailable("Cut off.")

    def cut_off(chat, message):
        body = {"message": message, "conversation_id": chat.conversation_id}
        with monkeypatch.context() as patch:
            patch.setattr(conversation_queries, "add_message", die)
            assert chat.post("/api/chat", json=body).status_code == 503

    return cut_off


def test_retried_request_and_yes_refund_once_and_say_so(shop, cut_off):
    small_shop, chat = shop[0], shop[1].chat("ann")
    chat.say("Hello")
    for message in ("Cancel order A1001", "yes"):
        cut_off(chat, message)
        answer = chat.say(message)

    events = [entry.event for entry in small_shop.record()]
    assert events == ["proposed", "superseded", "proposed", "confirmed", "applied"]
    assert small_shop.net("A1001") == {}
    assert "cancelled" in answer["reply"]


@pytest.mark.parametrize(
    "message", ["I want to complain, the courier of order A1001 was rude", "Get me a human"]
)
def test_retried_call_for_staff_adds_nothing_to_its_ticket(shop, cut_off, message):
    small_shop, chat = shop[0], shop[1].chat("ann")
    chat.say("Hello")
    cut_off(chat, message)
    [first] = small_shop.services.tickets.of(ANN)

    chat.say(message)

    assert small_shop.services.tickets.of(ANN) == [first]


def test_retried_code_is_not_called_wrong(shop, cut_off, mailbox):
    guest = shop[1].chat(None)
    guest.say("Cancel order A1001. My e-mail is ann@example.com")
    code = re.search(r"\d{6}", eventually(lambda: mailbox.letters)[0].get_content())[0]
    cut_off(guest, code)

    assert guest.say(code)["pending_action"]["order_id"] == "A1001"


def test_turn_that_outlived_its_lease_is_not_stored_beside_its_retry(
    model, start_with_model, clock
):
    gate = threading.Event()
    model.will(Say("Hello at last!", gate=gate), "Hello again!")
    stalled, other = start_with_model(), start_with_model()
    retry = keyed(other, "k", "U10086")
    other.chat().say("Get me a human")  # Builds the route, as above.

    with ThreadPoolExecutor() as pool:
        first = pool.submit(keyed(stalled, "k", "U10086").post, "/api/chat", json={"message": "Hi"})
        eventually(lambda: model.requests)
        second = pool.submit(retry.say, "Hi")
        eventually(lambda: clock.advance(seconds=11) or len(model.requests) == 2)
        second.result()
        gate.set()

    assert first.result().json()["error"] == "busy"
    assert [message["text"] for message in retry.messages()] == ["Hi", "Hello again!"]
