import pytest
from prometheus_client.parser import text_string_to_metric_families

from shopclerk.models.conversation import Mode, Step
from shopclerk.models.intent import Intent
from tests.support.scripted_model import Fail, Say
from tests.support.shops import bearer, token_for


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
    first.clerk.services.meter.turn(Intent.QUESTION, Mode.MODEL, "answered", 1.5, [made_up])
    scrape(first)
    second.clerk.services.meter.turn(Intent.QUESTION, Mode.MODEL, "answered", 90, [])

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
