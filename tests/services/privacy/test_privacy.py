import pytest

from shopclerk.models.errors import Busy
from tests.support.serving import eventually
from tests.support.small_shop import ANN, NEW_HOME, order

PERSONAL = ("ann@example.com", "Old Road", "New Road", "Annie", "my divorce", "arrived broken")


@pytest.fixture
def ann(open_shop, start, backend):
    open_shop(order("pending"), order("delivered", id="A2"))
    shop = start(demo=False, **backend.settings)
    ann = shop.chat("ann")
    for message in (
        "Please call me Annie",
        "Change the address of order A1 to 2 New Road, Bend, OR 97701",
        "yes",
        "Cancel order A1, it is because of my divorce",
        "yes",
        "The lamp in order A2 arrived broken",
    ):
        ann.say(message)
    eventually(lambda: "Annie" in ann.get("/api/profile").text and len(backend.calls) == 3)
    ann.shop = shop
    return ann


def test_export_holds_everything_and_nobody_elses(ann):
    ann.shop.chat("bob").say("Hello, this is private")

    export = ann.get("/api/customers/me/export")

    assert [words for words in PERSONAL if words not in export.text] == []
    assert all(export.json().values())
    assert "private" not in export.text


def test_erasure_leaves_only_the_money_records(ann, databases):
    bob = ann.shop.chat("bob")
    bob.say("Hello")
    payments = ann.shop.order("A1")["payments"]

    ann.http.delete("/api/customers/me", headers=ann.headers).raise_for_status()

    stored = databases.stored_in(ann.shop.application.home)
    assert [words for words in PERSONAL if words.encode() in stored] == []
    assert ann.shop.order("A1").items() >= {"status": "cancelled", "payments": payments}.items()
    assert ann.get("/api/profile").json()["facts"] == []
    assert len(bob.messages()) == 2


def test_erasure_waits_for_an_address_that_the_shop_still_needs(open_shop):
    shop = open_shop(order("pending"), applied_by="shop")
    shop.do("change_order_address", address=NEW_HOME)

    with pytest.raises(Busy):
        shop.services.privacy.erase(ANN)


def test_retention_takes_the_mail_that_quotes_a_conversation_with_it(open_shop, clock):
    shop = open_shop()
    chat = shop.services.conversations.start(ANN)
    with shop.application.database.write() as connection:
        for about in (chat.id, "T-OTHER"):
            shop.services.outbox.mail(connection, about, about, "ann@example.com", "Re", "Hello")

    clock.advance(days=31)
    shop.services.conversations.remove_idle(30)

    assert [each.about for each in shop.outbox()] == ["T-OTHER"]


def test_retention_removes_conversations_that_have_been_idle(start, clock):
    demo = start(retention_days=30)
    old, recent = demo.chat(), demo.chat()
    old.say("Hello")
    clock.advance(days=20)
    recent.say("Hello")

    clock.advance(days=11)

    eventually(lambda: old.get(f"/api/chat/session/{old.conversation_id}").status_code == 404)
    assert len(recent.messages()) == 2
