import json
import re

from tests.support.scripted_model import Fail, Say, call
from tests.support.serving import eventually
from tests.support.small_shop import order

FOR_CODE = ["Where is my order 45231?", "Wo bleibt meine Bestellung 45231?", "订单45231到哪了"]
FOR_CODE += [
    "Thanks a lot!",
    "Merci beaucoup",
    "OK thanks, that's all",
    "Can you check order 45231?",
]
FOR_THE_MODEL = ["Tell me a joke", "Cancel order 45298", "the blue one", "I want to return 45107"]
FOR_THE_MODEL += ["What's the address on order 45231?", "Where is 45231? Cancel it."]
FOR_THE_MODEL += ["¿Dónde está mi pedido 45231?", "Thanks, and the lamp?", "Where is my refund?"]


def context(request):
    return json.loads(re.match("<context>(.*)</context>", request["messages"][-1]["content"])[1])


def test_code_answers_only_what_it_cannot_mistake(model, start_with_model):
    model.will(*["Hm."] * len(FOR_THE_MODEL))
    shop = start_with_model(shortcuts=True)

    modes = {said: shop.chat().say(said)["mode"] for said in (*FOR_CODE, *FOR_THE_MODEL)}

    assert modes == dict.fromkeys(FOR_CODE, "builtin") | dict.fromkeys(FOR_THE_MODEL, "model")
    assert len(model.verify_requests) == len(FOR_THE_MODEL)


def test_answer_to_the_models_question_goes_to_the_model(model, start_with_model):
    model.will("Which order?", call("cancel_order", order_id="45298"), "Shall I ask staff?", "OK.")
    shop = start_with_model(shortcuts=True)
    chat = shop.chat()
    chat.say("I want to cancel something")
    assert chat.say("45298")["pending_action"]
    chat.say("Is the lamp dimmable?")

    assert chat.say("yes")["reply"] == "OK."
    assert shop.order("45298")["status"] == "pending"


def test_thanks_that_may_accept_the_models_offer_go_to_the_model(model, start_with_model):
    model.will("Shall I ask staff?", "Anything else?")
    chat = start_with_model(shortcuts=True).chat()
    chat.say("Is the lamp dimmable?")

    assert [chat.say(said)["mode"] for said in ("Great, thanks", "Thanks")] == ["model", "builtin"]


def test_plain_thanks_are_not_searched_for_facts(model, start_with_model):
    shop = start_with_model(shortcuts=True)

    shop.chat().say("Thanks a lot")
    shop.run_jobs()

    assert model.json_requests == []


def test_angry_request_is_seen_by_the_model_and_calls_staff(model, start_with_model):
    model.will("It is with FedEx.")

    answer = start_with_model().chat().say("Where is order 45231? I will get my lawyer involved.")

    assert (answer["reply"].startswith("It is with FedEx."), answer["escalated"]) == (True, True)


def test_model_is_told_a_language_only_when_the_customer_asked_for_one(model, start_with_model):
    model.will("Llega el 20 de marzo.", "Gern.")
    chat = start_with_model().chat()

    chat.say("¿Cuándo llega mi pedido?")
    chat.say("Please answer in German")

    assert [context(each).get("reply_in") for each in model.requests] == [None, "German"]


def test_second_request_comes_up_once_the_first_is_settled(model, start_with_model):
    model.will(
        call("cancel_order", order_id="45298", later=["return 45107"]),
        call("request_refund", order_id="45107"),
    )
    chat = start_with_model().chat()
    chat.say("Cancel 45298 and return 45107")

    second = chat.say("yes")

    assert context(model.requests[1])["still_to_do"] == ["return 45107"]
    assert second["reply"].startswith("Order 45298 is cancelled")
    assert second["pending_action"]["order_id"] == "45107"
    assert chat.say("yes")["pending_action"] is None
    assert len(model.requests) == 2


def test_second_proposal_in_one_turn_is_put_off_and_outlasts_a_no(model, start_with_model):
    both = [("cancel_order", {"order_id": "45298"}), ("request_refund", {"order_id": "45107"})]
    model.will(Say(calls=both), "Which items shall go back?")
    chat = start_with_model().chat()

    first = chat.say("Cancel 45298 and return 45107")

    assert sum("action_id" in step["result"] for step in first["used_tools"]) == 1
    assert chat.say("no")["reply"].endswith("Which items shall go back?")


def test_second_request_is_offered_after_the_first_is_confirmed_by_button(model, start_with_model):
    model.will(call("cancel_order", order_id="45298", later=["return 45107"]))
    chat = start_with_model().chat()
    action_id = chat.say("Cancel 45298 and return 45107")["pending_action"]["action_id"]

    chat.post(f"/api/actions/{action_id}/confirm").raise_for_status()

    outcome = chat.messages()[-1]
    assert outcome["text"].endswith("Now for your other request.")
    assert outcome["workings"]["choices"] == ["return 45107"]


def test_yes_takes_effect_although_the_model_then_fails(model, start_with_model):
    model.will(call("cancel_order", order_id="45298", later="return 45107"), Fail(402))
    chat = start_with_model().chat()
    chat.say("Cancel 45298 and return 45107")

    answer = chat.say("yes")

    assert answer["reply"].startswith("Order 45298 is cancelled")
    assert (answer["pending_action"], len(answer["choices"])) == (None, 1)


def test_guest_needs_no_proof_until_an_order_is_opened(model, open_shop, start_with_model, mailbox):
    open_shop(order("pending", id="A1001"))
    cancel = call("cancel_order", order_id="A1001")
    model.will("Hello!", call("list_orders"), "We sell lamps.", *["They cost $999."] * 2, cancel)
    chat = start_with_model(demo=False, **mailbox.settings).chat(None)
    assert chat.say("Can I cancel orders here?")["reply"] == "Hello!"

    assert "order number" in chat.say("Please cancel my order")["reply"]
    assert "e-mail address" in chat.say("A1001")["reply"]
    chat.say("ann@example.com")
    assert chat.say("What do you sell?")["reply"] == "We sell lamps."
    assert chat.say("What do they cost?")["message"] == "fallback"
    code = re.search(r"\b\d{6}\b", eventually(lambda: mailbox.letters)[0].get_content())[0]
    answer = chat.say(code)

    assert answer["pending_action"]["order_id"] == "A1001"
    assert code not in json.dumps([model.requests, model.verify_requests, chat.messages()])
