import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from loguru import logger

from tests.support.scripted_model import Fail, Say, call
from tests.support.serving import eventually
from tests.support.shops import bearer

QUESTION = "Where is order 45231?"
REPLY = "Let me look into that."
SPENT = "the day's model budget is spent"


def test_builtin_responder_answers_once_any_server_has_spent_the_budget(model, start_with_model):
    one, two = (start_with_model(daily_model_tokens=1) for _ in range(2))
    model.will(REPLY)
    logged = []
    logger.add(logged.append)

    answers = [one.chat().say(QUESTION) for _ in range(2)]
    eventually(lambda: two.http.get("/health").json()["status"] == "degraded")
    after_a_restart = start_with_model(daily_model_tokens=1)
    answers += [shop.chat().say(QUESTION) for shop in (two, after_a_restart)]

    assert {(each["mode"], each["message"]) for each in answers} == {("builtin", "fallback")}
    assert all("has shipped" in each["reply"] for each in answers)
    assert len(model.requests) == 1
    health = two.http.get("/health").json()["model"]
    assert (health["status"], health["cause"]) == ("paused", SPENT)
    assert any(SPENT in line for line in logged)


def test_background_calls_count_and_are_stopped_too(model, start_with_model):
    shop = start_with_model(daily_model_calls=1, shortcuts=True)
    conversation = shop.chat().say(QUESTION)["conversation_id"]
    draft = f"/api/staff/conversations/{conversation}/draft"

    drafts = [shop.http.post(draft, headers=bearer(shop.key("staff"))) for _ in range(2)]

    assert all(each.json()["text"] for each in drafts)
    assert len(model.json_requests) + len(model.requests) == 1
    assert shop.http.get("/health").json()["model"]["cause"] == SPENT


def test_budget_begins_again_at_the_shops_midnight(model, open_shop, start_with_model, clock):
    open_shop(shop='timezone = "Asia/Shanghai"')
    clock.ahead += datetime(2031, 3, 1, 15, tzinfo=UTC) - clock()
    shop = start_with_model(demo=False, daily_model_calls=2)
    model.will(REPLY, REPLY)

    def mode_after(**time):
        clock.advance(**time)
        return shop.chat("ann").say(QUESTION)["mode"]

    modes = [mode_after(), mode_after(minutes=30), mode_after(minutes=31)]

    assert modes == ["model", "builtin", "model"]


def test_budget_holds_when_many_chat_at_once_on_two_servers(model, start_with_model):
    servers = [start_with_model(daily_model_calls=5) for _ in range(2)]
    gate = threading.Event()
    model.will(*[Say(REPLY, gate=gate)] * 20)

    with ThreadPoolExecutor(20) as pool:
        turns = [pool.submit(server.chat().say, QUESTION) for server in servers * 10]
        # No call ends before each turn has either begun one or been answered without.
        eventually(lambda: len(model.requests) + sum(turn.done() for turn in turns) == 20)
        gate.set()

    assert (len(model.requests), model.verify_requests) == (5, [])
    assert {turn.result()["message"] for turn in turns} == {"fallback"}


def test_retries_and_calls_after_a_tool_stop_at_the_budget(model, start_with_model):
    shop = start_with_model(daily_model_calls=2)
    model.will(Fail(503), call("query_order_status", order_id="45231"), REPLY)

    answer = shop.chat().say(QUESTION)

    assert (len(model.requests), answer["message"]) == (2, "fallback")
    assert "has shipped" in answer["reply"]


def test_call_that_the_turns_own_limit_stops_costs_no_budget(model, start_with_model):
    shop = start_with_model(daily_model_calls=3, max_model_calls=1)
    model.will(call("query_order_status", order_id="45231"), REPLY)

    assert [shop.chat().say(QUESTION)["mode"] for _ in range(2)] == ["builtin", "model"]
