import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scripted_model import Say, call
from tests.support.serving import eventually
from tests.support.shops import events_of


def test_policy_question_is_answered_from_the_cited_policy(demo):
    question = {"user_id": "U10086", "message": "Who bears the return shipping cost?"}

    answer = demo.http.post("/api/chat", json=question).json()

    assert "you pay the postage yourself" in answer["reply"]
    assert answer["sources"][0]["source"] == "returns.md"
    expected = {"code": 200, "message": "success", "intent": "question", "mode": "builtin"}
    assert answer.items() >= (expected | {"escalated": False, "pending_action": None}).items()


@pytest.mark.parametrize(
    "body",
    [
        b"{}",
        b"[",
        b'{"message": ""}',
        b'{"message": " \\n\\u200b\\u0000"}',
        b'{"message": "\\ud800"}',
        b'{"message": "%b"}' % (b"a" * 8001),
    ],
    ids=lambda body: body[:30],
)
@pytest.mark.parametrize("path", ["/api/chat", "/api/chat/stream"])
def test_blank_long_or_broken_message_gets_422(demo, path, body):
    response = demo.http.post(path, content=body, headers={"content-type": "application/json"})

    assert response.status_code == response.json()["code"] == 422
    assert response.json()["error"] == "bad_input"


@pytest.mark.parametrize(
    "text",
    ["a" * 8000, "1-" * 4000, "退" * 8000, "to 1, " * 1333, "{shop} {0} %s", "😀"],
    ids=lambda text: text[:9],
)
def test_odd_message_within_the_limit_is_answered_even_inside_a_task(demo, text):
    chat = demo.chat()
    chat.say("Change the address of order 45298")

    assert chat.say(text)["reply"]


def test_stream_sends_steps_then_text_then_the_stored_answer(demo):
    chat = demo.chat()

    events = list(chat.stream("Where is order 45231?"))

    assert [event for event, _ in events] == ["step", "delta", "done"]
    assert events[1][1]["text"] == events[2][1]["reply"] == chat.messages()[-1]["text"]


def test_turn_is_stored_even_if_the_client_leaves_the_stream(model, start_with_model):
    gate = threading.Event()
    model.will("Hello!", call("list_orders"), Say("One moment. Here it is.", gate=gate))
    chat = start_with_model().chat()
    chat.say("Hello")

    events = chat.stream("Good morning")
    next(events)
    events.close()
    gate.set()

    eventually(lambda: chat.messages()[-1]["text"] == "One moment. Here it is.")


def test_conversation_and_its_focus_survive_a_restart(start, database_url):
    before = start(database_url=database_url).chat()
    before.say("Where is order 45231?")

    after = start(database_url=database_url).chat()
    after.conversation_id = before.conversation_id

    assert "FedEx" in after.say("which carrier is delivering it?")["reply"]
    assert [message["role"] for message in after.messages()] == ["user", "assistant"] * 2


def test_simultaneous_turns_of_a_conversation_run_one_after_another(model, start_with_model):
    model.will(*["Hello!"] * 5)
    chat = start_with_model().chat()
    chat.say("Hello")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(chat.say, ["Hello"] * 4))

    assert [len(request["messages"]) for request in model.requests] == [2, 4, 6, 8, 10]


def test_conversations_are_listed_and_can_be_deleted(demo):
    chat = demo.chat("U10010")
    chat.say("Hello")
    path = f"/api/chat/session/{chat.conversation_id}"
    assert [each["title"] for each in chat.get("/api/chat/sessions").json()["conversations"]] == [
        "Hello"
    ]

    demo.http.delete(path, headers=chat.headers).raise_for_status()

    assert chat.get(path).status_code == 404


def test_staff_decision_reaches_the_open_conversation(demo):
    chat = demo.chat("U10047")
    action_id = chat.say("Cancel order 45301")["pending_action"]["action_id"]
    assert "approve" in chat.say("yes")["reply"]
    path = f"/api/chat/session/{chat.conversation_id}/events"

    with demo.http.stream("GET", path, headers=chat.headers) as stream:
        staff = {"Authorization": f"Bearer {demo.key('staff')}"}
        demo.http.post(f"/api/staff/actions/{action_id}/approve", headers=staff).raise_for_status()
        _, message = next(events_of(stream))

    assert "Order 45301 is cancelled" in message["text"]


def test_markup_in_a_reply_stays_text(model, start_with_model):
    model.will("**Hi** <img src=x onerror=alert()> [a](javascript:alert()) ![b](/c.png)")

    html = start_with_model().chat().say("Hello")["html"]

    assert "<strong>Hi</strong>" in html
    assert "<img" not in html
    assert 'href="javascript' not in html
