import json
import threading

import pytest

from tests.support.hand_offs import Staff
from tests.support.scripted_model import Say
from tests.support.serving import eventually
from tests.support.shops import bearer


def facts(chat):
    return {
        fact["key"]: fact["value"]
        for fact in chat.get("/api/profile").json()["facts"]
        if fact["quote"]
    }


def settle(shop):
    """Waits until no job is left but those that repeat."""

    def queued():
        with shop.application.database.read() as connection:
            return connection.exec_driver_sql(
                "SELECT count(*) FROM jobs WHERE subject != ''"
            ).scalar()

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

    chat.say("I live in Austin, so I always order online")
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
        finding("city", "Ulm", "I live in Ulm", finish="length"),
        finding("past_problem", "late", "my order"),
        Say('{"facts": [{"key": "carr'),
    ],
    ids=["assistant's words", "unknown key", "too long", "cut off", "worked out", "not JSON"],
)
def test_bad_finding_leaves_the_profile_as_it_was(model, start_with_model, clock, answer):
    model.will("Shall I note DHL?")
    model.json_replies.append(answer)
    shop = start_with_model()
    chat = shop.chat()
    before = facts(chat)

    chat.say("I live in Ulm. Where is my order?")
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
    model.will("I see.", "I can only help with the shop.")
    shop = start_with_model()

    shop.chat(None).say("I prefer DHL")
    shop.chat().say("Who won the World Cup in 2018?")
    settle(shop)

    assert model.json_requests == []


def test_one_fact_can_be_erased(demo):
    left = demo.http.delete(
        "/api/profile?key=carrier&user_id=U10086", headers=bearer(demo.key("shop"))
    )

    assert {fact["key"] for fact in left.json()["facts"]} == {
        "name",
        "delivery_time",
        "past_problem",
    }


@pytest.mark.parametrize(
    ("message", "learnt"),
    [
        ("I always prefer DHL, and please call me Sam", {"carrier": "DHL", "name": "Sam"}),
        ("以后请用顺丰发货", {"carrier": "SF Express"}),
        ("Ich trage Schuhgröße 42", {"shoe_size": "42"}),
        ("Je préfère être livrée le soir", {"delivery_time": "evening"}),
    ],
)
def test_common_kinds_are_learnt_with_no_model(demo, message, learnt):
    chat = demo.chat("U10010")

    chat.say(message)
    settle(demo)

    assert facts(chat) == learnt


def test_message_that_cannot_hold_a_fact_costs_no_call(model, start_with_model):
    shop = start_with_model(shortcuts=True)

    shop.chat().say("Where is my order 45231?")
    settle(shop)

    assert model.json_requests == []


def test_built_in_replies_follow_the_name_language_and_length(demo):
    first = demo.chat("U10023")
    for wish in (
        "Call me Lili",
        "Please keep your answers short",
        "Please always answer in German",
    ):
        first.say(wish)
    settle(demo)
    later = demo.chat("U10023")

    assert "Hallo, Lili!" in later.say("Hello")["reply"]
    tracking = later.say("Where is order 45260?")["reply"]
    assert ("wurde versandt" in tracking, "Letzte Meldung" in tracking) == (True, False)


def test_carrier_preference_is_noted_for_staff(demo):
    chat = demo.chat()
    chat.say("I want to talk to a human")

    ticket = Staff(demo).thread(chat)["ticket"]

    assert ticket["preferred_carrier"] == "SF Express"


def test_forget_that_takes_back_the_last_statement_only(demo):
    chat = demo.chat()
    chat.say("I wear shoe size 42")

    assert "Shoe size" in chat.say("forget that")["reply"]
    settle(demo)

    assert facts(chat).keys() == {"name", "carrier", "delivery_time"}


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ("Forget my carrier preference", {"name", "delivery_time"}),
        ("Please forget that I prefer SF Express", {"name", "delivery_time"}),
        ("Forget everything you know about me", set()),
    ],
)
def test_named_facts_are_forgotten_in_chat(demo, message, left):
    chat = demo.chat()

    chat.say(message)
    settle(demo)

    assert facts(chat).keys() == left


BOTH = {"carrier", "shoe_size"}


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ("Delete my preferences", set()),
        ("Please clear my profile", set()),
        ("Delete all my preferences", set()),
        ("Please don't keep notes on me", set()),
        ("Lösche meine Vorlieben", set()),
        ("Efface mes préférences", set()),
        ("删除我的偏好", set()),
        ("Forget everything except my carrier", {"carrier"}),
        ("Delete my preferences, but not my shoe size", {"shoe_size"}),
        ("Forget my carrier but keep my shoe size", {"shoe_size"}),
        ("Remove DHL from my preferences", {"shoe_size"}),
        ("Forget the shoe size that you saved about me", {"carrier"}),
        ("Forget my favourite colour", BOTH),
    ],
)
def test_request_to_forget_erases_just_what_it_covers(open_shop, start, message, left):
    open_shop()
    shop = start(demo=False)
    chat = shop.chat("ann")
    chat.say("I prefer DHL")
    chat.say("I wear shoe size 42")
    settle(shop)
    assert facts(chat).keys() == BOTH

    chat.say(message)
    settle(shop)

    assert facts(chat).keys() == left


def test_memory_that_is_off_keeps_nothing_and_says_so(demo):
    chat = demo.chat()
    demo.http.put("/api/profile", json={"enabled": False}, headers=chat.headers)

    assert "is off" in chat.say("I always prefer DHL")["reply"]

    switched_on = demo.http.put("/api/profile", json={"enabled": True}, headers=chat.headers)
    assert switched_on.json() == {"enabled": True, "facts": []}


def test_card_number_is_masked_before_it_is_stored_or_sent(model, start_with_model, databases):
    model.will("Please do not send card numbers.")
    model.will_distil(("payment_method", "card", "I always pay with •••• 1111"))
    shop = start_with_model()
    chat = shop.chat("U10010")

    chat.say("I always pay with 4111 1111 1111 1111, did the payment for my order go through?")
    settle(shop)

    assert "•••• 1111" in chat.messages()[0]["text"]
    stored = databases.stored_in(shop.application.home)
    assert b"4111 " not in stored + json.dumps([model.requests, model.json_requests]).encode()
    assert facts(chat) == {}


def test_long_conversation_goes_on_from_a_summary_and_whole_turns(model, start_with_model):
    model.will(*["Hello!"] * 12)
    model.json_replies.append(Say('{"summary": "They greeted us."}'))
    shop = start_with_model()
    chat = shop.chat("U10010")

    for _ in range(12):
        chat.say("Hello")
        settle(shop)

    messages = model.requests[-1]["messages"]
    assert '"earlier_in_this_conversation":"They greeted us."' in messages[-1]["content"]
    assert [message["role"] for message in messages[1:]] == ["user", "assistant"] * 4 + ["user"]
    assert (
        chat.get(f"/api/chat/session/{chat.conversation_id}").json()["summary"]
        == "They greeted us."
    )
    assert len(chat.messages()) == 24
