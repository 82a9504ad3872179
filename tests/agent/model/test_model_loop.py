import json

import pytest

from tests.support.scripted_model import KEY, Fail, Say, call
from tests.support.shops import tools_used

SHIPPED = "Order 45231 has shipped with FedEx, under ZX991245US."
STORY = (
    "I placed order 45231 last week as a present for my aunt, and I would really like to know "
    "where the parcel is now and who carries it"
)


def tool_results(request):
    return [json.loads(m["content"]) for m in request["messages"] if m["role"] == "tool"]


def test_model_answers_from_a_tool_result(model, start_with_model):
    model.will(call("query_order_status", order_id="#45231"), SHIPPED)

    answer = start_with_model().chat().say("Where is order 45231?")

    assert (answer["reply"], answer["mode"], answer["message"]) == (SHIPPED, "model", "success")
    assert tools_used(answer) == ["query_order_status"]
    assert tool_results(model.requests[1])[0]["shipments"][0]["carrier"] == "FedEx"


def test_request_is_what_deepseek_expects(model, start_with_model):
    model.will("Hello!")

    start_with_model().chat().say("Hello")

    [request] = model.requests
    assert (request["model"], request["temperature"]) == ("deepseek-flash", 0.3)
    assert request["thinking"] == {"type": "disabled"}
    assert request["safety_check"] == {"level": "high"}
    assert (
        "You are Xiaozhi, the support agent of Juniper & Pine" in request["messages"][0]["content"]
    )


def test_safety_check_can_be_switched_off(model, start_with_model):
    model.will("Hello!")

    start_with_model(safety_check=False).chat().say("Hello")

    assert "safety_check" not in model.requests[0]


def test_other_servers_get_no_deepseek_fields_and_their_reasoning_back(model, start):
    model.deepseek = False
    model.will(
        Say(calls=[("list_orders", {})], reasoning="I should look."), "<think>So.</think>\nHere."
    )
    shop = start(openai_base_url=model.url, openai_api_key=KEY, openai_model="any", shortcuts=False)

    answer = shop.chat().say("Show my orders")

    assert answer["reply"] == "Here."
    assert model.requests[1]["messages"][-2]["reasoning_content"] == "I should look."


def test_prompt_starts_alike_for_every_customer(model, start_with_model):
    model.will("Hello!", "Hello!")
    shop = start_with_model()

    shop.chat("U10086").say("Hello")
    shop.chat("U10010").say("Good morning")

    first, second = model.requests
    assert (first["messages"][0], first["tools"]) == (second["messages"][0], second["tools"])


def test_prompt_follows_a_changed_configuration(model, start_with_model):
    model.will("Hello!", "Hello!")
    shop = start_with_model()
    services = shop.application.services
    shop.chat().say("Hello")

    services.live_config.replace(services.config.but(shop=services.config.shop.but(persona="Ida")))
    shop.chat().say("Hello")

    assert ["Ida" in each["messages"][0]["content"] for each in model.requests] == [False, True]


def test_model_has_no_tool_that_confirms_or_names_a_customer(model, start_with_model):
    model.will("Hello!")

    start_with_model().chat().say("Hello")

    offered = json.dumps(model.requests[0]["tools"])
    assert "cancel_order" in offered
    assert "confirm_action" not in offered
    assert "user_id" not in offered


def test_policy_question_is_retrieved_first_and_costs_one_call(model, start_with_model):
    model.will("We pay if the item is faulty. Otherwise you do.")

    answer = start_with_model(shortcuts=True).chat().say("Who bears the return shipping cost?")

    [request] = model.requests
    assert "you pay the postage yourself" in request["messages"][-1]["content"]
    assert [message["role"] for message in request["messages"]] == ["system", "user"]
    assert answer["sources"][0]["source"] == "returns.md"


def test_named_order_is_looked_up_first_and_costs_one_call(model, start_with_model):
    model.will(SHIPPED)

    answer = start_with_model(shortcuts=True).chat().say(STORY)

    [request] = model.requests
    assert "ZX991245US" in request["messages"][-1]["content"]
    assert (answer["reply"], tools_used(answer)) == (SHIPPED, ["query_order_status"])


def test_unnamed_order_and_named_product_are_looked_up_first(model, start_with_model):
    model.will(SHIPPED, "The white one costs $45.00.", "Which order?")
    shop = start_with_model(shortcuts=True)

    parcel = shop.chat().say("I'm still waiting for my headphones")
    price = shop.chat().say("How much is the desk lamp?")
    guest = shop.chat(None).say("I'm still waiting for my headphones")

    assert [each["mode"] for each in (parcel, price, guest)] == ["model"] * 3
    assert list(map(tools_used, (parcel, price, guest))) == [["list_orders"], ["get_product"], []]


def test_question_about_returning_an_item_comes_with_the_policy(model, start_with_model):
    model.will("You have 30 days.")

    answer = start_with_model(shortcuts=True).chat().say("Can I still return the mugs?")

    assert (answer["mode"], tools_used(answer)[0]) == ("model", "search_knowledge_base")


def test_order_of_another_customer_is_not_looked_up_first(model, start_with_model):
    model.will("Let me see.")

    answer = start_with_model(shortcuts=True).chat("U10010").say(STORY)

    assert "ZX991245US" not in json.dumps(model.requests)
    assert tools_used(answer) == []


def test_model_that_fails_after_a_look_ahead_leaves_the_answer_of_no_model(
    model, start_with_model, demo
):
    model.will(Fail(402))

    answer = start_with_model(shortcuts=True).chat().say(STORY)

    alone = demo.chat().say(STORY)
    assert answer["message"] == "fallback"
    assert (answer["reply"], answer["used_tools"]) == (alone["reply"], alone["used_tools"])


def test_earlier_turns_and_the_order_in_focus_reach_the_model(model, start_with_model):
    model.will(call("query_order_status", order_id="45231"), SHIPPED, "FedEx has ZX991245US.")
    chat = start_with_model().chat()
    chat.say("Where is order 45231?")

    answer = chat.say("Which carrier is delivering it?")

    messages = model.requests[-1]["messages"]
    assert [message["content"] for message in messages[1:3]] == ["Where is order 45231?", SHIPPED]
    assert '"order_under_discussion":"45231"' in messages[3]["content"]
    assert answer["mode"] == "model"


def test_long_history_is_cut_by_whole_turns(model, start_with_model):
    model.will("One.", "Two.", "Three.")
    chat = start_with_model().chat()

    for _ in range(3):
        chat.say("Where is my order? " + "I am still waiting for my parcel. " * 120)

    roles = [message["role"] for message in model.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize(
    "arguments", ['{"order_id": "452', "order_id=45231", '{"id": "45231"}', "[]"]
)
def test_malformed_arguments_go_back_for_another_try(model, start_with_model, arguments, streams):
    model.will(
        Say(calls=[("query_order_status", arguments)]),
        call("query_order_status", order_id=45231),
        SHIPPED,
    )
    chat = start_with_model().chat()

    answer = list(chat.stream("Where is 45231?"))[-1][1] if streams else chat.say("Where is 45231?")

    assert tool_results(model.requests[1])[0]["error"] == "bad_input"
    assert answer["reply"] == SHIPPED


@pytest.mark.parametrize(("settings", "limit"), [({}, 5), ({"max_model_calls": 2}, 2)])
def test_model_that_never_stops_is_cut_off(model, start_with_model, settings, limit):
    model.will(*(call("query_order_status", order_id="45231") for _ in range(9)))

    answer = start_with_model(**settings).chat().say("Where is order 45231?")

    assert len(model.requests) == limit
    assert answer["message"] == "fallback"
    assert answer["reply"].count("ZX991245US") == 1


def test_code_writes_the_reply_to_a_proposal_and_a_yes_needs_no_model(model, start_with_model):
    model.will(Say("Reply yes to keep it.", calls=[("cancel_order", {"order_id": "45298"})]))
    shop = start_with_model()
    chat = shop.chat()

    preview = chat.say("Please cancel the lamp")
    assert preview["reply"].startswith(preview["pending_action"]["summary"])
    assert shop.order("45298")["status"] == "pending"

    assert "is cancelled" in chat.say("yes")["reply"]
    assert shop.order("45298")["status"] == "cancelled"
    assert len(model.requests) == 1
