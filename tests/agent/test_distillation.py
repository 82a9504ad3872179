import json
import threading

import pytest

from tests.support.scripted_model import Say
from tests.support.serving import eventually
from tests.support.shops import bearer


def facts(chat):
    return {fact["key"]: fact["value"] for fact in chat.get("/api/profile").json()["facts"]}


def settle(shop):
    """Waits until no job is left."""

    def queued():
        with shop.clerk.database.read() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM jobs").scalar()

    eventually(lambda: not queued())


def finding(key, value, quote, **options):
    return Say(json.dumps({"facts": [{"key": key, "value": value, "quote": quote}]}), **options)


def test_fact_is_distilled_after_the_reply_and_reaches_any_later_conversation(
    model, start_with_model
):
    gate = threading.Event()
    model.will("Noted.", "Hello!")
    model.json_replies.append(finding("city", "Austin", "I live in Austin", gate=gate))
    shop = start_with_model(small_model="deepseek-v4-pro")
    chat = shop.chat("U10010")

    chat.say("I live in Austin and I prefer morning deliveries")
    assert facts(chat) == {}
    gate.set()
    settle(shop)

    [fact] = chat.get("/api/profile").json()["facts"]
    assert (fact["heading"], fact["quote"]) == ("personal_details", "I live in Austin")
    request = model.json_requests[0]
    assert (request["model"], request["temperature"]) == ("deepseek-v4-pro", 0.1)
    assert request["response_format"] == {"type": "json_object"}
    assert "safety_check" not in request
    shop.chat("U10010").say("Hello")
    assert '"profile":{"city":"Austin"}' in model.requests[-1]["messages"][-1]["content"]


def test_later_statement_wins_although_the_first_job_finishes_last(model, start_with_model):
    gate = threading.Event()
    model.will("Noted.", "Noted.")
    model.json_replies.extend(
        [finding("carrier", "DHL", "I prefer DHL", gate=gate), finding("carrier", "UPS", "use UPS")]
    )
    shop = start_with_model()
    chat = shop.chat("U10010")
    chat.say("I prefer DHL")
    eventually(lambda: model.json_requests)

    chat.say("not DHL any more, use UPS")
    eventually(lambda: facts(chat))
    gate.set()
    settle(shop)

    assert facts(chat) == {"carrier": "UPS"}


@pytest.mark.parametrize(
    "answer",
    [
        finding("carrier", "DHL", "Shall I note DHL"),
        finding("password", "x", "my order"),
        finding("name", "x" * 500, "my order"),
        finding("carrier", "DHL", "my order", finish="length"),
        Say('{"facts": [{"key": "carr'),
    ],
    ids=["assistant's words", "unknown key", "too long", "cut off", "not JSON"],
)
def test_bad_finding_leaves_the_profile_as_it_was(model, start_with_model, clock, answer):
    model.will("Shall I note DHL?")
    model.json_replies.append(answer)
    shop = start_with_model()
    chat = shop.chat()
    before = facts(chat)

    chat.say("Where is my order?")
    eventually(lambda: model.json_requests)
    settle(shop)

    assert facts(chat) == before


def test_queued_job_cannot_bring_an_erased_fact_back(model, start_with_model):
    gate = threading.Event()
    model.will("Noted.")
    model.json_replies.append(finding("carrier", "DHL", "I prefer DHL", gate=gate))
    shop = start_with_model()
    chat = shop.chat()
    chat.say("I prefer DHL")

    shop.http.delete("/api/profile", headers=chat.headers).raise_for_status()
    gate.set()
    settle(shop)

    assert facts(chat) == {}


def test_guests_and_off_topic_talk_are_not_distilled(model, start_with_model):
    model.will("Noted.")
    shop = start_with_model()

    shop.chat(None).say("I prefer DHL")
    shop.chat().say("Who won the World Cup in 2018?")
    settle(shop)

    assert model.json_requests == []


def test_one_fact_can_be_erased(demo):
    left = demo.http.delete(
        "/api/profile?key=carrier&user_id=U10086", headers=bearer(demo.key("shop"))
    )

    assert {fact["key"] for fact in left.json()["facts"]} == {"name", "delivery_time"}
