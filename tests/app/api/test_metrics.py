import asyncio
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Mode, Step
from shopclerk.models.intent import Intent
from shopclerk.models.metrics import Measure, MetricSeries
from shopclerk.services.background import job_queries
from shopclerk.services.background.metrics import Meter
from shopclerk.services.background.runner import JobRunner
from tests.support.scripted_model import Fail, Say
from tests.support.serving import eventually
from tests.support.shops import bearer, token_for

STAFF = Caller.staff("test")


def scrape(shop):
    """Gives a function that adds up a metric's samples with those labels."""
    response = shop.http.get("/metrics", headers=bearer(shop.key("staff"))).raise_for_status()
    families = text_string_to_metric_families(response.text)
    samples = [sample for family in families for sample in family.samples]

    def total(name, **labels):
        named = (each for each in samples if each.name == f"shopclerk_{name}")
        return sum(each.value for each in named if labels.items() <= each.labels.items())

    return total


def test_only_a_staff_key_reads_a_real_shops_metrics(start):
    shop = start(demo=False)
    callers = [{}, bearer(token_for("U1")), bearer(shop.key("shop")), bearer(shop.key("staff"))]

    statuses = [shop.http.get("/metrics", headers=each).status_code for each in callers]

    assert statuses == [401, 403, 403, 200]


def test_turns_of_every_process_add_up(start, database_url):
    first, second = (start(demo=False, database_url=database_url) for _ in range(2))
    made_up = Step(name="wire_money", arguments={}, result={"error": "bad_input"})
    first.application.services.meter.turn(Intent.QUESTION, Mode.MODEL, "answered", 1.5, [made_up])
    scrape(first)
    second.application.services.meter.turn(Intent.QUESTION, Mode.MODEL, "answered", 90, [])

    total = scrape(second)

    assert total("turns_total", intent="question", mode="model", outcome="answered") == 2
    assert [total("turn_seconds_bucket", le=le) for le in ("1.0", "2.0", "+Inf")] == [0, 1, 2]
    assert total("turn_seconds_sum") == 91.5
    assert total("tool_calls_total", tool="other", result="refused") == 1


@pytest.mark.parametrize("streamed", [False, True])
def test_tokens_are_counted_by_model_and_purpose(start_with_model, model, streamed):
    shop = start_with_model()
    model.will(Fail(503), Say("I can help with that."))
    chat = shop.chat()

    message = "Can you help me choose a present?"
    list(chat.stream(message)) if streamed else chat.say(message)

    total = scrape(shop)
    spent = {"model": "deepseek-flash", "purpose": "reply"}
    tokens = [total("model_tokens_total", kind=kind, **spent) for kind in ("in", "out", "cached")]
    assert tokens == [100, 10, 64]
    assert total("model_calls_total", result="overloaded", **spent) == 1
    assert total("errors_total") == 0


def test_chat_and_mcp_calls_are_counted_and_a_refusal_is_no_error(demo):
    demo.chat().say("Where is order 45231?")
    demo.chat().say("Cancel order 45231")
    look_up = {"name": "query_order_status", "arguments": {"order_id": "none-such"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": look_up}
    demo.http.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"})
    assert demo.http.get("/no-such-page").status_code == 404

    total = scrape(demo)

    assert total("turns_total") == total("turn_seconds_count") == 2
    assert total("turns_total", intent="cancel_order", mode="builtin", outcome="refused") == 1
    assert total("tool_calls_total", tool="query_order_status", via="chat", result="ok") >= 1
    assert total("tool_calls_total", tool="query_order_status", via="mcp", result="refused") == 1
    assert total("errors_total") == 0


def test_failing_model_is_an_error_and_a_fallback(start_with_model, model):
    shop = start_with_model()
    model.will(Fail(402))

    shop.chat().say("Where is order 45231?")

    total = scrape(shop)
    assert total("errors_total") == total("errors_total", source="model") == 1
    assert total("model_calls_total", result="balance") == 1
    assert total("turns_total", outcome="fallback") == 1


def test_jobs_model_calls_are_booked_under_the_job(start_with_model, model):
    shop = start_with_model(small_model="deepseek-v4-pro", shortcuts=True)
    model.will("Noted.")

    shop.chat().say("I prefer DHL")

    spent = {"model": "deepseek-v4-pro", "purpose": "distil", "kind": "out"}
    assert eventually(lambda: scrape(shop)("model_tokens_total", **spent)) == 10


def test_counts_outlast_a_database_that_fails_and_its_5xx_is_an_error(start):
    shop = start(demo=False)
    key, meter = bearer(shop.key("staff")), shop.application.services.meter

    def fail(_connection, _cursor, statement, *_):
        if "tallies" in statement:
            raise OperationalError(statement, None, OSError("The disk failed."))

    event.listen(Engine, "before_cursor_execute", fail)
    try:
        meter.turn(Intent.QUESTION, Mode.BUILTIN, "answered", 0.1, [])
        assert shop.http.get("/metrics", headers=key).status_code == 503
    finally:
        event.remove(Engine, "before_cursor_execute", fail)

    total = scrape(shop)
    assert (total("turns_total"), total("errors_total", source="http")) == (1, 1)


def test_backlog_is_the_due_jobs_and_a_failed_one_is_an_error(open_shop, clock, database_url):
    application = open_shop(database_url=database_url).application
    now = clock()
    runner = JobRunner(application.database, lambda: now, application.services.meter)

    async def fail(job):
        raise OSError("It broke.")

    async def run_and_stop():
        async with application.services.meter.running():
            await runner.run_due()

    runner.register("fragile", fail)
    before = application.services.meter.read(STAFF).jobs.size
    with application.database.write() as connection:
        for kind, minutes in (("fragile", -90), ("orphan", -60), ("later", 60)):
            job_queries.add(connection, kind, "", now + timedelta(minutes=minutes))
    asyncio.run(run_and_stop())

    reading = Meter(application.database, application.services.live_config, lambda: now).read(STAFF)
    assert reading.totals == {MetricSeries(Measure.ERRORS, ("job",)): 1}
    assert (reading.jobs.size, reading.jobs.longest_wait) == (before + 1, timedelta(minutes=60))
