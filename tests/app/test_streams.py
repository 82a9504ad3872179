import pytest

from shopclerk.models.errors import Unavailable
from tests.support.shops import bearer, events_of

FAILURES = [
    (KeyError("a detail of ours"), (500, "internal_error")),
    (Unavailable("The database is away."), (503, "unavailable")),
]


def raising(error):
    def fail(*_arguments):
        raise error

    return fail


@pytest.mark.parametrize(("error", "told"), FAILURES)
def test_streamed_turn_that_fails_ends_with_an_error_event(demo, monkeypatch, error, told):
    monkeypatch.setattr(demo.application.services.turns, "store", raising(error))

    *_, (event, data) = demo.chat().stream("Where is order 45231?")

    assert (event, data["code"], data["error"]) == ("error", *told)
    assert "a detail of ours" not in data["message"]
    scrape = demo.http.get("/metrics", headers=bearer(demo.key("staff"))).text
    assert 'shopclerk_errors_total{source="http"} 1.0' in scrape


@pytest.mark.parametrize(("error", "told"), FAILURES)
def test_conversations_events_end_with_an_error_event_too(demo, monkeypatch, error, told):
    chat = demo.chat()
    chat.say("Hello")
    monkeypatch.setattr(demo.application.services.message_poller, "wait", raising(error))
    path = f"/api/chat/session/{chat.conversation_id}/events"

    with demo.http.stream("GET", path, headers=chat.headers) as stream:
        [(event, data)] = events_of(stream)

    assert (event, data["code"], data["error"]) == ("error", *told)


def test_revoked_key_hears_no_more_of_a_conversation(demo):
    chat, key = demo.chat(), demo.key("staff")
    chat.say("Hello")
    path = f"/api/chat/session/{chat.conversation_id}/events"

    with demo.http.stream("GET", path, headers=bearer(key)) as stream:
        demo.application.services.access.revoke_key(key)
        chat.say("Where is order 45231?")
        event, data = next(events_of(stream))

    assert (event, data["code"]) == ("error", 401)
