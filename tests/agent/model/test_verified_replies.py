import json

import pytest

from tests.support.scripted_model import Blank, Fail, Say, call
from tests.support.small_shop import order

WRONG, RIGHT = "It is with UPS.", "It is with FedEx."
LOOK = call("query_order_status", order_id="45231")
POLICY = "You can return goods within 30 days."
SEARCH = call("search_knowledge_base", query="How long do I have to return an item?")


def test_verifier_gets_the_sources_and_the_reply_as_data_and_is_paid_for(model, start_with_model):
    model.will(LOOK, RIGHT)
    shop = start_with_model()

    shop.chat().say("Who has order 45231?")

    [request] = model.verify_requests
    case = json.loads(request["messages"][1]["content"])
    assert ("tools" in request, request["response_format"]) == (False, {"type": "json_object"})
    assert (case["conversation"], case["reply"]) == ([{"user": "Who has order 45231?"}], RIGHT)
    assert case["sources"]["records"][0]["result"]["shipments"][0]["carrier"] == "FedEx"
    assert shop.application.services.meter.used_today().calls == 3


def test_failed_reply_is_rewritten_with_the_reason_and_never_streamed(model, start_with_model):
    model.will(Say("Good news. It is here.", calls=[("list_orders", {})]), WRONG, LOOK, RIGHT)
    model.will_find_unsupported(WRONG)

    events = list(start_with_model().chat().stream("Who has order 45231?"))

    assert [data["text"] for name, data in events if name == "delta"] == [RIGHT]
    assert (events[-1][1]["reply"], events[-1][1]["message"]) == (RIGHT, "success")
    assert f'"in":["{WRONG}"]' in model.requests[2]["messages"][-1]["content"]


def test_reply_that_code_stops_costs_no_verdict_and_is_rewritten_once(model, start_with_model):
    model.will(LOOK, "It is ZX000111US.", "It is ZX000222US.")

    answer = start_with_model().chat().say("Where is order 45231?")

    assert (answer["message"], model.verify_requests) == ("fallback", [])
    assert "ZX991245US" in answer["reply"]


def test_only_an_empty_list_passes_a_reply(model, start_with_model):
    verdicts = ["{}", '{"unsupported": null}', '{"unsupported": ""}', '{"unsupported": {}}', "[]"]
    verdicts += ['{"unsupported": "none"}', "It is all supported."]
    model.verdicts.extend([*map(Say, verdicts), Fail(402)])
    shop = start_with_model()

    for _ in range(len(model.verdicts)):
        model.will(LOOK, WRONG)
        answer = shop.chat().say("Where is order 45231?")
        assert (answer["message"], "FedEx" in answer["reply"]) == ("fallback", True)


def test_verdict_that_never_comes_ends_with_the_turns_deadline(model, start_with_model):
    model.will("We are open all night.")
    model.verdicts.append(Blank(endless=True))

    answer = start_with_model(turn_timeout=1).chat().say("Are you open?")

    assert (answer["message"], "all night" in answer["reply"]) == ("fallback", False)


def test_fallback_previews_nothing_and_offers_staff(model, start_with_model):
    model.will(*["I have cancelled it."] * 2)
    chat = start_with_model().chat()

    answer = chat.say("Cancel order 45298")

    assert (answer["message"], answer["pending_action"]) == ("fallback", None)
    assert "cancelled" not in answer["reply"]
    assert chat.say(answer["choices"][0])["escalated"]


def test_fallback_answers_the_thing_asked_and_offers_staff_for_the_rest(model, start_with_model):
    shop = start_with_model(shortcuts=True)

    for said, told, offers_staff in [
        ("How much did I pay for 45231?", "$179.00", False),
        ("What address is 45231 going to?", "418 Alder Street", False),
        ("I'm still waiting for my headphones", "ZX991245US", False),
        ("I'm still waiting for my parcel", "45231", True),
        ("Where is 45231? And cancel 45298.", "ZX991245US", True),
    ]:
        model.will(*["It costs $987.65."] * 2)
        answer = shop.chat().say(said)
        assert told in answer["reply"], said
        assert (bool(answer["choices"]), answer["pending_action"]) == (offers_staff, None), said


def test_fallback_gives_the_tracking_link(model, open_shop, start_with_model):
    link = "https://carrier.example/t/JD7001"
    parcel = {"carrier": "DHL", "tracking_number": "JD7001", "tracking_url": link}
    open_shop(order("shipped", id="A1001", shipments=[parcel]))
    model.will(*["See https://carrier.example/t/other."] * 2)

    answer = start_with_model(demo=False).chat("ann").say("Is there a link to follow A1001?")

    assert (answer["message"], link in answer["reply"]) == ("fallback", True)


def test_fallback_calls_a_passage_of_the_models_own_search_the_nearest(model, start_with_model):
    model.will(SEARCH, *["You have 99 days."] * 2)

    answer = start_with_model().chat().say("Tell me a joke")

    assert "nearest" in answer["reply"]
    assert answer["sources"][0]["text"] in answer["reply"]


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        (POLICY, None, POLICY),
        ("You have 99 days.", POLICY, POLICY),
        ("Do you want a gift?", "You have 99 days.", "I couldn't answer"),
    ],
)
def test_question_beside_a_change_is_answered_above_the_preview(
    model, start_with_model, first, second, shown
):
    model.will(
        SEARCH, call("cancel_order", order_id="45298", answer=first), *filter(None, [second])
    )

    answer = start_with_model().chat().say("Cancel 45298. And how long do I have for returns?")

    assert answer["reply"].startswith(shown)
    assert answer["pending_action"]["summary"] in answer["reply"]
    assert answer["reply"].endswith("yes or no.")
    assert answer["used_tools"][-1]["arguments"] == {"order_id": "45298"}
