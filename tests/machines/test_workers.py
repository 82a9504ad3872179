from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from shopclerk.models.caller import Role
from tests.support.process import ServerProcess
from tests.support.serving import client_of, eventually
from tests.support.shops import bearer, token_for
from tests.support.small_shop import ANN, order


@pytest.mark.faults
def test_two_workers_share_a_conversation_and_metrics_count_both(open_shop, database_url):
    shop = open_shop(order("shipped"), database_url=database_url)
    staff = bearer(shop.services.access.create_key(Role.STAFF)[1])
    conversation_id = shop.services.conversations.start(ANN).id
    question = {"message": "Where is order A1?", "conversation_id": conversation_id}
    # Each worker keeps this limit for itself, so two answers are one from each.
    settings = {"rate_limit": "1/hour", "database_url": database_url}
    statuses = []

    def ask(_):
        with client_of(server.url, headers=bearer(token_for("ann"))) as http:
            return http.post("/api/chat", json=question).status_code

    def both_have_answered():
        with ThreadPoolExecutor(8) as pool:
            statuses.extend(pool.map(ask, range(8)))
        return statuses.count(200) == 2

    def turns_counted():
        with client_of(server.url, headers=staff) as http:
            families = text_string_to_metric_families(http.get("/metrics").text)
        turns = next(each for each in families if each.name == "shopclerk_turns")
        return sum(sample.value for sample in turns.samples)

    with ServerProcess(shop.application.home, workers=2, **settings) as server:
        eventually(both_have_answered, seconds=120)
        eventually(lambda: turns_counted() == 2)

    assert set(statuses) == {200, 429}
    messages = shop.services.conversations.messages(ANN, conversation_id, 9)
    assert [message.role for message in messages] == ["user", "assistant"] * 2
