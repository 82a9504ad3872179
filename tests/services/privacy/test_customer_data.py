"""Whose a conversation is, as an export and an erasure see it."""

import re
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller
from tests.support.guests import new_guest, prove
from tests.support.hand_offs import PERSON
from tests.support.serving import eventually
from tests.support.shops import Chat, bearer, token_for
from tests.support.small_shop import STAFF, SmallShop, order

FRIEND = "kim@example.com"


@pytest.fixture
def shop(open_shop, start, mailbox):
    open_shop(
        order("pending", id="A1001"),
        order("pending", id="B2001", customer_id="bob"),
        order("pending", id="B2002", customer_id="bob", email=FRIEND),
    )
    shop = start(demo=False, **mailbox.settings)
    shop.staff = bearer(shop.key("staff"))
    return shop


def export(shop, who):
    response = shop.http.get(
        "/api/customers/me/export", params={"user_id": who}, headers=shop.staff
    )
    return response.raise_for_status().text


def erase(shop, who):
    response = shop.http.delete("/api/customers/me", params={"user_id": who}, headers=shop.staff)
    return response.raise_for_status().json()


def exists(shop, chat):
    path = f"/api/staff/conversations/{chat.conversation_id}"
    return shop.http.get(path, headers=shop.staff).status_code == 200


def tickets(shop):
    return shop.http.get("/api/staff/tickets", headers=shop.staff).text


def signed_in(shop, customer_id, email):
    return Chat(shop.http, bearer(token_for(customer_id, email=email)))


def test_address_that_a_guest_types_gives_their_conversation_to_nobody(shop):
    guest = new_guest(shop)
    guest.say(f"{PERSON}, it is about my eviction")
    guest.say("bob@example.com")
    assert "bob@example.com" in tickets(shop)

    assert "eviction" not in export(shop, "bob")
    review = shop.application.services.privacy.review(STAFF.but(customer_id="bob"))
    assert "these tickets stay: T-" in review.warning
    erase(shop, "bob")

    assert exists(shop, guest)
    assert "eviction" in tickets(shop)


@pytest.fixture(params=["by a token", "by a code"])
def friend(request, shop, mailbox):
    if request.param == "by a token":
        friend = signed_in(shop, "kim", FRIEND)
    else:
        prove(friend := new_guest(shop), mailbox, "B2002", FRIEND)
    assert friend.say("Cancel order B2002, because of my eviction")["pending_action"]
    friend.say("yes")
    friend.say(f"{PERSON} about my eviction and order B2002")
    return friend


def test_friend_whose_address_is_on_an_order_keeps_their_own_words(shop, friend):
    assert "eviction" in export(shop, FRIEND)

    bobs = export(shop, "bob")
    erase(shop, "bob")

    assert ("cancel_order" in bobs, "eviction" in bobs) == (True, False)
    assert exists(shop, friend)
    assert "eviction" in tickets(shop)


def test_erasing_the_friend_takes_only_their_address_off_the_order(shop, friend, databases):
    assert erase(shop, FRIEND)["other_accounts"] == ["bob"]
    SmallShop(shop.application).push(order("pending", id="B2002", customer_id="bob", email=FRIEND))

    stored = databases.stored_in(shop.application.home)
    assert (FRIEND.encode() in stored, b"eviction" in stored) == (False, False)
    assert shop.order("B2002")["address"]["line1"] == "1 Old Road"


def test_accounts_that_share_an_address_each_have_only_their_own(shop, mailbox):
    twin = {"id": "twin", "email": "BOB@Example.com"}
    its_order = order("pending", id="T3001", customer_id="twin", email=twin["email"])
    SmallShop(shop.application).push(its_order, customers=[twin])
    chat, as_guest = shop.chat("twin"), new_guest(shop)
    chat.say(f"{PERSON} about my eviction")
    prove(as_guest, mailbox, "T3001", "bob@example.com")
    as_guest.say(f"{PERSON} about my eviction")

    assert "eviction" not in export(shop, "bob")
    assert erase(shop, "bob")["other_accounts"] == ["twin"]

    twins = export(shop, "twin")
    assert (chat.conversation_id in twins, as_guest.conversation_id in twins) == (True, True)
    assert shop.order("T3001")["email"] == "bob@example.com"


def test_each_chat_on_a_shared_browser_is_its_provers(shop, mailbox, clock):
    earlier = new_guest(shop)
    earlier.say("Hello")
    anns, anns_next, bobs, later = (Chat(shop.http, earlier.headers) for _ in range(4))
    prove(anns, mailbox, "A1001", "ann@example.com")
    anns_next.say("What is in order A1001?")
    prove(bobs, mailbox, "B2001", "bob@example.com")
    clock.advance(hours=2)
    later.say("Hello")
    chats = [earlier, anns, anns_next, bobs, later]

    exported = export(shop, "ann")
    erase(shop, "ann")

    assert [each.conversation_id in exported for each in chats] == [False, True, True, False, False]
    assert [exists(shop, each) for each in chats] == [True, False, False, True, True]


def prove_by_the_routes(guest, mailbox, order_id, email):
    earlier = len(mailbox.letters)
    guest.post("/api/guest/code", json={"order_id": order_id, "email": email})
    [letter] = eventually(lambda: mailbox.letters[earlier:])
    code = re.search(r"\b\d{6}\b", letter.get_content())[0]
    guest.post("/api/guest/verify", json={"code": code}).raise_for_status()


def test_chat_is_a_provers_only_where_it_used_the_proof(shop, mailbox):
    browser = new_guest(shop)
    anns, her_call, bobs, dees = chats = [Chat(shop.http, browser.headers) for _ in range(4)]
    prove_by_the_routes(browser, mailbox, "A1001", "ann@example.com")
    anns.say("Where is order A1001?")
    prove_by_the_routes(browser, mailbox, "B2001", "bob@example.com")
    bobs.say("Where is order B2001?")
    her_call.say(f"{PERSON} about order A1001")
    dees.say(PERSON)
    dees.say("dee@example.com")

    found = {
        who: [chat for chat in chats if chat.conversation_id in export(shop, who)]
        for who in ("ann", "bob")
    }
    erase(shop, "ann")

    assert found == {"ann": [anns, her_call], "bob": [bobs]}
    assert [chat for chat in chats if exists(shop, chat)] == [bobs, dees]


OFFICE, PRIVATE = "office@example.com", "private@example.com"


@pytest.mark.parametrize("by", ["the customer", "staff"])
@pytest.mark.parametrize(
    "accounts",
    [{"old": PRIVATE, "new": OFFICE}, {"old": PRIVATE}, {}],
    ids=["another account has it", "no account has it", "only tokens give addresses"],
)
def test_former_address_reaches_only_what_the_customer_wrote(
    shop, mailbox, databases, accounts, by
):
    records = SmallShop(shop.application)
    records.push(order("pending", id="C4001", customer_id=0, email=OFFICE))
    before, after = signed_in(shop, "old", OFFICE), signed_in(shop, "old", PRIVATE)
    before.say("Cancel order C4001, because of my eviction")
    before.say("yes")
    records.push(
        order("pending", id="C4002", customer_id=0, email=OFFICE, customer_name="Nia Next"),
        customers=[{"id": id_, "email": email} for id_, email in accounts.items()],
    )
    if not accounts:
        after.say("Hello")
    prove(nias := new_guest(shop), mailbox, "C4002", OFFICE)
    asked = {
        "params": {"user_id": "old"},
        "headers": shop.staff if by == "staff" else after.headers,
    }

    olds = shop.http.get("/api/customers/me/export", **asked).text
    by_address = export(shop, OFFICE)
    shop.http.delete("/api/customers/me", **asked).raise_for_status()

    assert ("eviction" in olds, "C4002" in olds) == (True, False)
    assert ("Nia Next" in by_address, before.conversation_id in by_address) == (True, False)
    assert (exists(shop, before), exists(shop, nias)) == (False, True)
    assert shop.order("C4002")["customer_name"] == "Nia Next"
    assert b"eviction" not in databases.stored_in(shop.application.home)


def test_erased_address_leaves_what_the_buyer_asked_for_on_that_order(
    open_shop, backend, mailbox, databases
):
    its_order = order("pending", email=FRIEND)
    shop = open_shop(its_order, applied_by="shop", **backend.settings, **mailbox.settings)
    shop.do("cancel_order", reason="my eviction")
    shop.do("send_notification", STAFF, subject="News", message="It is late.")
    shop.use("create_support_ticket", subject="Late", description="It is late.")

    shop.services.privacy.erase(shop.services.customers.speak_for(STAFF, FRIEND))

    stored = databases.stored_in(shop.application.home)
    assert (FRIEND.encode() in stored, b"eviction" in stored) == (False, True)
    assert any("cancel_order" in each.body for each in shop.outbox())


def test_chat_that_a_key_relays_is_its_provers_long_after_the_code_is_gone(shop, mailbox, clock):
    key = bearer(shop.key("shop"))
    anns, anothers = Chat(shop.http, key), Chat(shop.http, key)
    prove(anns, mailbox, "A1001", "ann@example.com")
    anothers.say("Hello")
    clock.advance(days=3)
    prove(new_guest(shop), mailbox, "B2001", "bob@example.com")

    erase(shop, "ann")

    assert (exists(shop, anns), exists(shop, anothers)) == (False, True)


def test_chat_proved_on_an_account_with_no_address_is_erased_but_not_exported(shop, mailbox):
    its_order = order("pending", id="C4001", customer_id="cy", email="cy@example.com")
    SmallShop(shop.application).push(its_order, customers=[{"id": "cy", "name": "Cy"}])
    prove(guest := new_guest(shop), mailbox, "C4001", "cy@example.com")

    assert guest.conversation_id not in export(shop, "cy")
    assert guest.conversation_id in export(shop, "cy@example.com")
    erase(shop, "cy")

    assert not exists(shop, guest)


@pytest.mark.parametrize("who", ["cy@example.com", "77"])
def test_verified_address_ties_a_token_to_orders_that_have_no_customer(shop, who):
    SmallShop(shop.application).push(
        order("pending", id="C4001", customer_id=0, email="cy@example.com")
    )
    chat = signed_in(shop, "77", "Cy@example.com")
    chat.say("Where is order C4001?")

    erase(shop, who)

    assert not exists(shop, chat)
    assert "address" not in shop.order("C4001")


def test_tickets_that_have_no_conversation_are_still_their_writers(shop, mailbox):
    records = SmallShop(shop.application)
    records.push(order("pending", id="C4001", customer_id=0, email="cy@example.com"))
    about = {"subject": "My eviction", "description": "Hold it", "order_id": None}
    records.use("create_support_ticket", Caller.customer("77", "cy@example.com"), **about)
    prove(guest := new_guest(shop), mailbox, "C4001", "cy@example.com")
    guest.say(f"{PERSON} about my eviction")
    shop.http.delete(f"/api/chat/session/{guest.conversation_id}", headers=guest.headers)

    assert erase(shop, "cy@example.com")["tickets"] == 2
    assert "eviction" not in tickets(shop)


def test_what_a_key_said_under_an_address_follows_it_to_a_later_account(shop):
    chat = Chat(shop.http, bearer(shop.key("shop")))
    chat.say("Hello", user_id="cy@example.com")
    SmallShop(shop.application).push(customers=[{"id": "cy", "email": "cy@example.com"}])

    assert chat.conversation_id in export(shop, "cy")


@pytest.mark.parametrize("who", ["anne", "nobody@example.com", "order:A1001"])
def test_mistyped_id_is_not_found_and_bars_no_later_import(shop, who):
    asked = {"params": {"user_id": who}, "headers": shop.staff}

    assert shop.http.get("/api/customers/me/export", **asked).status_code == 404
    assert shop.http.delete("/api/customers/me", **asked).status_code == 404

    SmallShop(shop.application).push(customers=[{"id": who, "name": "Anne"}])
    assert "Anne" in export(shop, who)


def released_copy(shop, home):
    """The shop's rows in the first release's tables, which the next start migrates."""
    home.mkdir()
    config = Config()
    config.set_main_option("script_location", "shopclerk.db:migrations")
    with closing(Database(home / "shopclerk.db")) as old, old.write() as writing:
        config.attributes["connection"] = writing
        command.upgrade(config, "0001")
        (released := MetaData()).reflect(writing)
        with shop.application.database.read() as reading:
            for table in released.sorted_tables:
                rows = [dict(row) for row in reading.execute(table.select()).mappings()]
                if rows and table.name != "alembic_version":
                    writing.execute(table.insert(), rows)
    return home


@pytest.mark.sqlite
@pytest.mark.parametrize("days", [0, 3], ids=["with their codes", "with their codes long gone"])
def test_upgrade_gives_older_conversations_their_owners(
    shop, mailbox, start, tmp_path, clock, days
):
    SmallShop(shop.application).push(
        order("pending", id="C4001", customer_id=0, email="cy@example.com")
    )
    bobs, friends, strangers = (new_guest(shop) for _ in range(3))
    relayed, cys = Chat(shop.http, bearer(shop.key("shop"))), signed_in(shop, "7", "cy@example.com")
    prove(bobs, mailbox, "B2002", "bob@example.com")
    prove(relayed, mailbox, "B2001", "bob@example.com")
    prove(friends, mailbox, "B2002", FRIEND)
    strangers.say(PERSON)
    strangers.say("bob@example.com")
    cys.say("Where is order C4001?")
    clock.advance(days=days)
    new_guest(shop).post("/api/guest/code", json={"order_id": "X1", "email": "x@example.com"})

    after = start(demo=False, home=released_copy(shop, tmp_path / "older"))

    after.staff = shop.staff
    chats = [bobs, relayed, friends, strangers, cys]
    found = {
        who: [chat for chat in chats if chat.conversation_id in export(after, who)]
        for who in ("bob", FRIEND, "cy@example.com")
    }
    assert found == {"bob": [bobs, relayed], FRIEND: [friends], "cy@example.com": [cys]}
