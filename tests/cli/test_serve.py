import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.process import ServerProcess
from tests.support.scripted_model import KEY, Say, call
from tests.support.serving import client_of, eventually
from tests.support.shops import Chat, bearer, token_for
from tests.support.small_shop import ANN

pytestmark = pytest.mark.faults

# Longer than a lease, and than the time that a server is commonly given to stop.
MODEL_SECONDS = 12
REPLY = "Hello! How can I help?"


def is_closed(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_turns_in_flight_and_ends_idle_streams(
    open_shop, model, workers, database_url
):
    shop, gate = open_shop(database_url=database_url), threading.Event()
    conversations = shop.services.conversations
    held = Say(REPLY, gate=gate)
    model.will(held, held, call("list_orders"), held)
    settings = {"deepseek_api_key": KEY, "deepseek_api_base": model.url, "shortcuts": "false"}
    settings |= {"database_url": database_url, "turn_timeout": 600}

    with (
        ThreadPoolExecutor() as pool,
        ServerProcess(shop.application.home, workers, **settings) as server,
        client_of(server.url) as http,
    ):
        plain, streamed, abandoned, idle = chats = [
            Chat(http, bearer(token_for("ann")), conversations.start(ANN).id) for _ in range(4)
        ]
        answer = pool.submit(plain.say, "Hello")
        events = pool.submit(list, streamed.stream("Hello"))
        eventually(lambda: len(model.requests) == 2)
        leaving = abandoned.stream("Hello")
        next(leaving)
        leaving.close()
        eventually(lambda: len(model.requests) == 4)
        feed = f"/api/chat/session/{idle.conversation_id}/events"

        with http.stream("GET", feed, headers=idle.headers) as listening:
            server.process.terminate()
            listening.raise_for_status().read()
        eventually(lambda: is_closed(server.port))
        threading.Timer(MODEL_SECONDS, gate.set).start()

        assert answer.result()["reply"] == events.result()[-1][1]["reply"] == REPLY
        server.process.wait(timeout=60)

    for chat in chats[:3]:
        stored = conversations.messages(ANN, chat.conversation_id, 10)
        assert [message.text for message in stored] == ["Hello", REPLY]
    assert "Traceback" not in server.console.read_text()
