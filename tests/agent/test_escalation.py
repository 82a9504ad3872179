import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hand_offs import PERSON, Staff, notifier
from tests.support.scripted_model import Fail, Say, call
from tests.support.serving import eventually
from tests.support.shops import tools_used

LATE_RETURN = "I want to return order 44702"


def test_each_kind_of_trouble_calls_a_person_with_its_priority(demo):
    staff = Staff(demo)
    troubles = [
        (PERSON, "asked", "normal"),
        ("转人工", "asked", "normal"),
        ("This is outrageous, I am absolutely furious with you!", "anger", "high"),
        ("I'm going to file a chargeback with my bank", "chargeback", "high"),
        ("Ich schalte jetzt meinen Anwalt ein.", "legal", "high"),
        ("Le chargeur a pris feu cette nuit", "safety", "urgent"),
    ]
    for number, (message, cause, priority) in enumerate(troubles):
        chat = demo.chat(f"shopper-{number}")
        answer = chat.say(message)
        thread = staff.thread(chat)

        assert answer["escalated"], message
        assert (thread["hand_off"]["cause"], thread["ticket"]["priority"]) == (cause, priority)
        assert thread["ticket"]["id"] in answer["reply"]


def test_ordinary_requests_and_a_calm_complaint_call_nobody(demo):
    chat = demo.chat()
    for message in ("Hello", "Where is order 45231?", "I want to complain, my mug arrived chipped"):
        assert not chat.say(message)["escalated"]
    assert Staff(demo).thread(chat)["hand_off"] is None


def test_asking_again_makes_no_second_notice_hand_off_or_ticket(demo):
    chat = demo.chat("U10023")
    chat.say(PERSON)
    first = Staff(demo).thread(chat)

    again = chat.say("I said I want to talk to a human")

    thread = Staff(demo).thread(chat)
    assert again["escalated"]
    assert len(notifier(chat)) == 1
    assert thread["hand_off"]["id"] == first["hand_off"]["id"]
    assert (thread["ticket"]["id"], len(thread["ticket"]["timeline"])) == (first["ticket"]["id"], 2)


def test_waiting_customer_can_still_ask_for_an_order_and_add_details(demo):
    chat = demo.chat()
    chat.say(PERSON)

    status = chat.say("Where is order 45231?")
    details = [chat.say(each) for each in ("blorp wibble frazzle", "Hello?", LATE_RETURN)]

    assert (status["mode"], status["escalated"]) == ("builtin", True)
    assert tools_used(status) == ["query_order_status"]
    assert all("called already" in each["reply"] for each in details)
    assert details[-1]["refusal"] == "return_window_days"
    assert len(notifier(chat)) == 1


def test_angry_question_gets_its_answer_as_well(demo):
    answer = demo.chat().say("Where is my order 45231?? This is outrageous, I am furious!")

    assert tools_used(answer) == ["query_order_status", "transfer_to_human"]
    assert "Order 45231" in answer["reply"]


def test_two_misses_running_call_a_person_but_two_apart_do_not(demo):
    chat = demo.chat()
    said = ("blorp wibble", "Where is order 45231?", "blorp wibble", "That is not what I asked")

    assert [chat.say(message)["escalated"] for message in said] == [False, False, False, True]
    assert Staff(demo).thread(chat)["hand_off"]["cause"] == "not_helped"


def test_off_topic_talk_is_no_miss(demo):
    chat = demo.chat()
    said = ("What's the weather in Paris tomorrow?", "Tell me a joke", "Who won the world cup?")
    assert not any(chat.say(message)["escalated"] for message in said)


@pytest.mark.parametrize(
    "plea", [LATE_RETURN, "Can't you make an exception?", "but my dog was ill all month", PERSON]
)
def test_refusal_calls_a_person_only_once_the_customer_presses(demo, plea):
    chat = demo.chat()
    refused = chat.say(LATE_RETURN)

    pressed = chat.say(plea)

    thread = Staff(demo).thread(chat)
    assert (refused["refusal"], refused["escalated"]) == ("return_window_days", False)
    assert "Ask me for a person" not in pressed["reply"]
    assert (thread["hand_off"]["cause"], thread["hand_off"]["order_id"]) == ("exception", "44702")
    assert "refused by the rule return_window_days" in thread["briefing"]["tried"]


def test_exception_that_is_not_needed_calls_nobody(demo):
    answer = demo.chat().say("Could you make an exception and cancel my order 45298?")

    assert answer["pending_action"]["kind"] == "cancel_order"
    assert not answer["escalated"]


def test_yes_to_staff_never_confirms_an_older_proposal(demo):
    chat, staff = demo.chat(), Staff(demo)
    chat.say("Cancel order 45298")
    staff.do("reply", chat, "Would you like a discount instead?")

    assert chat.say("yes")["mode"] == "human"
    staff.do("release", chat)
    chat.say("yes")

    assert demo.order("45298")["status"] == "pending"


@pytest.mark.parametrize("streams", [False, True])
def test_models_text_is_dropped_when_staff_reply_while_it_writes(start_with_model, model, streams):
    shop, gate = start_with_model(), threading.Event()
    chat = shop.chat()
    model.will("Hello!", Say("Let me think about that.", gate=gate))
    chat.say("Hello")

    with ThreadPoolExecutor() as pool:
        asked = "Can you recommend a gift?  Where is order 45231?"
        turn = pool.submit(lambda: [*chat.stream(asked)][-1][1] if streams else chat.say(asked))
        eventually(lambda: len(model.requests) == 2)
        Staff(shop).do("reply", chat, "I'll take it from here.")
        gate.set()
        answer = turn.result()

    assert (answer["reply"], answer["mode"], answer["message_id"]) == ("", "human", None)
    assert [each["role"] for each in chat.messages()] == ["user", "assistant", "staff", "user"]


@pytest.mark.parametrize("late", ["What is the order number?", "I'm transferring you now."])
def test_models_text_is_dropped_even_if_staff_have_handed_back_again(start_with_model, model, late):
    shop, gate = start_with_model(), threading.Event()
    chat, staff = shop.chat(), Staff(shop)
    chat.say(PERSON)
    model.will(Say(late, gate=gate))

    with ThreadPoolExecutor() as pool:
        turn = pool.submit(chat.say, "Where is order 45231?")
        eventually(lambda: model.requests)
        staff.do("reply", chat, "I have sorted it.")
        staff.do("release", chat)
        gate.set()

    assert (turn.result()["reply"], turn.result()["escalated"]) == ("", False)
    assert chat.messages()[-1]["text"] == "Where is order 45231?"


def test_models_call_for_a_person_gives_one_notice(start_with_model, model):
    shop = start_with_model()
    chat = shop.chat()
    model.will(*[call("transfer_to_human", reason="Wants to talk it over")] * 2)

    first, second = chat.say("Where is order 45231?"), chat.say("Where is order 45231?")

    assert (first["escalated"], first["message"], second["escalated"]) == (True, "success", True)
    assert [each["text"] for each in notifier(chat)] == [first["reply"]]
    assert Staff(shop).thread(chat)["hand_off"]["cause"] == "referred"


def test_old_request_makes_no_second_hand_off_after_a_hand_back(start_with_model, model):
    shop = start_with_model()
    chat, staff = shop.chat(), Staff(shop)
    chat.say(PERSON)
    staff.do("reply", chat, "All sorted.")
    staff.do("notes", chat, "A secret remark")
    staff.do("release", chat)
    model.will(call("transfer_to_human", reason="They asked earlier"), "Shall I call them again?")

    answer = chat.say("Where is order 45231?")

    assert not answer["escalated"]
    assert staff.thread(chat)["hand_off"]["status"] == "released"
    sent = json.dumps(model.requests[0]["messages"])
    assert "[A member of staff wrote:] All sorted." in sent
    assert "secret remark" not in sent
    assert chat.say(PERSON)["escalated"]


def test_small_model_words_the_briefing_and_the_record_stands_in(start_with_model, model):
    shop = start_with_model(small_model="deepseek-v4-pro")
    staff = Staff(shop)
    model.json_replies.extend([Say('{"wants": "Wants a call back."}'), Fail(400)])

    def briefing_of(customer_id):
        chat = shop.chat(customer_id)
        chat.say(PERSON)
        return eventually(lambda: staff.thread(chat)["hand_off"]["briefing"])

    written, recorded = briefing_of("U10086"), briefing_of("U10023")

    assert (written["wants"], written["by_model"]) == ("Wants a call back.", True)
    assert "Preferred carrier: SF Express" in written["profile"]
    assert (recorded["wants"], recorded["by_model"]) == (f"“{PERSON}”", False)
    assert model.json_requests[0]["model"] == "deepseek-v4-pro"
