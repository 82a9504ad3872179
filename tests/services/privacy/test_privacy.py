from concurrent.futures import ThreadPoolExecutor

import pytest

from shopclerk.models.errors import Busy
from tests.support.hand_offs import PERSON, Staff
from tests.support.serving import eventually
from tests.support.small_shop import ANN, NEW_HOME, STAFF, order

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


@pytest.mark.parametrize("by", ["the customer", "staff", "retention"])
def test_deleted_conversation_is_overwritten_at_once(open_shop, start, databases, clock, by):
    open_shop()
    shop = start(demo=False)
    chat, services = shop.chat("ann"), shop.application.services
    chat.say("Do you sell zebrawood?")
    services.inbox.index_messages()
    assert b"zebrawood" in databases.stored_in(shop.application.home)

    if by == "retention":
        clock.advance(days=2)
        services.conversations.remove_idle(1)
    else:
        services.conversations.delete(STAFF if by == "staff" else ANN, chat.conversation_id)

    assert b"zebrawood" not in databases.stored_in(shop.application.home)


@pytest.mark.sqlite
def test_chat_goes_on_while_a_deletion_waits_for_a_long_reader(open_shop, start, databases):
    open_shop()
    shop = start(demo=False)
    chat, conversations = shop.chat("ann"), shop.application.services.conversations
    chat.say("Do you sell zebrawood?")

    with ThreadPoolExecutor() as pool, shop.application.database.read() as reader:
        reader.exec_driver_sql("SELECT count(*) FROM messages").all()
        deletion = pool.submit(conversations.delete, ANN, chat.conversation_id)
        eventually(lambda: not conversations.latest(ANN, 1))
        for _ in range(5):
            shop.chat("bob").say("Hello")
        assert not deletion.done()

    assert b"zebrawood" not in databases.stored_in(shop.application.home)


@pytest.mark.parametrize("who", ["ann", None])
@pytest.mark.parametrize("steps", [("delete", "resolve"), ("resolve", "delete")])
def test_ticket_keeps_a_deleted_conversations_words_only_until_it_is_resolved(
    open_shop, start, databases, backend, who, steps
):
    open_shop()
    shop = start(demo=False, **backend.settings)
    chat, staff = shop.chat(who), Staff(shop)
    chat.say(f"{PERSON} about my zebrawood lamp")
    [ticket] = staff.get("tickets")["tickets"]
    eventually(lambda: staff.thread(chat)["hand_off"]["briefing"])

    for step in steps:
        eventually(lambda: all(d["status"] == "sent" for d in staff.get("outbox")["deliveries"]))
        assert "zebrawood" in str(staff.get("tickets"))
        if step == "resolve":
            staff.change(ticket["id"], status="resolved").raise_for_status()
        else:
            path = f"/api/chat/session/{chat.conversation_id}"
            shop.http.delete(path, headers=chat.headers).raise_for_status()

    assert b"zebrawood" not in databases.stored_in(shop.application.home)
