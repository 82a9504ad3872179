"""Whatever the provider does, the customer gets a true answer."""

import pytest

from tests.support.scripted_model import Blank, Fail, Say, call
from tests.support.serving import free_port

QUESTION = "Where is order 45231?"


@pytest.fixture(params=["whole", "streamed"])
def ask(request):
    def ask(shop):
        if request.param == "whole":
            return shop.chat().say(QUESTION) | {"deltas": ""}
        events = list(shop.chat().stream(QUESTION))
        return events[-1][1] | {
            "deltas": "".join(data["text"] for e, data in events if e == "delta")
        }

    return ask


def assert_fell_back(answer):
    assert (answer["message"], answer["mode"]) == ("fallback", "builtin")
    assert answer["reply"].startswith("Order 45231 (Noise-Cancelling Headphones) has shipped.")


@pytest.mark.parametrize(
    ("status", "cause"),
    [(400, "refused the request"), (401, "key"), (402, "balance"), (422, "refused the request")],
)
def test_refusal_is_not_retried_and_health_names_the_cause(model, start_with_model, status, cause):
    model.will(Fail(status))
    shop = start_with_model()

    assert_fell_back(shop.chat().say(QUESTION))
    assert len(model.requests) == 1
    assert cause in shop.http.get("/health").json()["model"]["cause"]


def test_retired_model_name_is_reported(start_with_model):
    shop = start_with_model(deepseek_model="deepseek-chat")

    assert_fell_back(shop.chat().say(QUESTION))
    assert "model's name" in shop.http.get("/health").json()["model"]["cause"]


@pytest.mark.parametrize(
    "fault",
    [Fail(429), Fail(500), Blank(), Say(""), Say("It is", finish="insufficient_system_resource")],
    ids=repr,
)
def test_passing_fault_is_retried(model, start_with_model, ask, fault):
    model.will(fault, "Let me see.")

    assert ask(start_with_model())["reply"] == "Let me see."


def test_unreachable_server_brings_the_built_in_answer(start_with_model):
    assert_fell_back(
        start_with_model(deepseek_api_base=f"http://127.0.0.1:{free_port()}").chat().say(QUESTION)
    )


def test_endless_keep_alives_end_at_the_deadline(model, start_with_model, ask):
    model.will(Blank(endless=True))
    shop = start_with_model(turn_timeout=0.5)

    assert_fell_back(ask(shop))
    assert "deadline" in shop.http.get("/health").json()["model"]["cause"]


@pytest.mark.parametrize("finish", ["length", "content_filter", "aborted", "never"])
def test_cut_off_or_withdrawn_text_is_not_the_answer(model, start_with_model, ask, finish):
    model.will(Say("Let me see. Your order is", finish=finish))

    assert_fell_back(ask(start_with_model()))


@pytest.mark.parametrize(
    "markup",
    [
        '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="list_orders">',
        '<tool_call>\n{"name": "list_orders"}\n</tool_call>',
        '{\n"name": "list_orders",\n"arguments": {}\n}',
    ],
    ids=["dsml", "tag", "json"],
)
def test_tool_call_written_as_text_is_never_shown(model, start_with_model, ask, markup):
    model.will(*[f"One moment. {markup}"] * 2)

    answer = ask(start_with_model())

    assert_fell_back(answer)
    assert not set("<{") & set(answer["deltas"])


def test_invention_is_withheld_and_the_real_result_is_told(model, start_with_model, ask):
    model.will(
        call("query_order_status", order_id="45231"),
        *["It has shipped. The number is ZX000111US. Bye."] * 2,
    )

    answer = ask(start_with_model())

    assert_fell_back(answer)
    assert "ZX000111US" not in answer["deltas"]
    assert len(answer["used_tools"]) == 1


def test_calls_stop_for_a_while_after_repeated_failures(model, start_with_model, clock):
    model.will(*[Fail(402)] * 5, "Back again.")
    shop = start_with_model()

    for _ in range(7):
        assert_fell_back(shop.chat().say(QUESTION))
    assert (len(model.requests), shop.http.get("/health").json()["model"]["status"]) == (
        5,
        "paused",
    )

    clock.advance(seconds=31)
    assert shop.chat().say(QUESTION)["reply"] == "Back again."
    assert shop.http.get("/health").json()["status"] == "ok"


def test_number_that_the_model_made_up_does_not_come_back_as_not_found(model, start_with_model):
    model.will(
        call("query_order_status", order_id="1234567890"), *["Order 1234567890 is fine."] * 2
    )

    assert_fell_back(start_with_model().chat().say(QUESTION))
