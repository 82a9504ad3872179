from concurrent.futures import ThreadPoolExecutor

from tests.support.hand_offs import PERSON, Staff, notifier
from tests.support.serving import eventually
from tests.support.shops import Chat, bearer, events_of, token_for


def mark_seen(chat, message_id, headers):
    url = f"/api/chat/session/{chat.conversation_id}/seen"
    chat.http.put(url, json={"message_id": message_id}, headers=headers).raise_for_status()


def test_reply_silences_the_agent_until_staff_hand_back(staffed, database_url):
    shop = staffed(database_url=database_url)
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say(PERSON)

    staff.do("reply", chat, "Hello, how can I help?")
    held = chat.say("Where is order A1?")
    ticket = staff.thread(chat)["ticket"]
    staff.do("release", chat)
    staff.do("release", chat)
    free = chat.say("Where is order A1?")

    assert (held["reply"], held["mode"], held["escalated"]) == ("", "human", True)
    assert (ticket["status"], ticket["assignee"]) == ("in_progress", "test-staff")
    assert (free["mode"], free["escalated"]) == ("builtin", False)
    assert [each["role"] for each in chat.messages()] == [
        *("user", "assistant", "staff", "user"),
        *("assistant", "user", "assistant"),
    ]
    assert len(notifier(chat)) == 1


def test_claim_outlives_a_restart(start):
    first = start()
    chat = first.chat()
    chat.say("Hello")
    Staff(first).do("reply", chat, "I saw you were here.")

    chat.http = start().http

    assert chat.say("Oh, hello")["mode"] == "human"


def test_resolving_the_conversation_or_its_ticket_ends_both(demo):
    staff = Staff(demo)
    by_chat, by_ticket = demo.chat("U10023"), demo.chat("U10010")
    by_chat.say(PERSON)
    by_ticket.say(PERSON)

    staff.do("resolve", by_chat)
    staff.change(staff.thread(by_ticket)["ticket"]["id"], status="resolved")

    for chat in (by_chat, by_ticket):
        thread = staff.thread(chat)
        assert (thread["hand_off"]["status"], thread["ticket"]["status"]) == ("resolved",) * 2
        assert "resolved" in chat.say("What is the status of my complaint?")["reply"]


def test_idle_claim_lapses_when_staff_had_the_last_word(demo, clock):
    chat, staff = demo.chat(), Staff(demo)
    chat.say(PERSON)
    staff.do("reply", chat, "Anything else?")

    clock.advance(minutes=20)
    staff.do("reply", chat, "Are you still there?")
    clock.advance(minutes=20)
    assert chat.get(f"/api/chat/session/{chat.conversation_id}").json()["hand_off"] == "claimed"
    clock.advance(minutes=11)
    answer = chat.say("Where is order 45231?")

    assert (answer["mode"], answer["escalated"]) == ("builtin", False)


def test_idle_claim_goes_back_into_the_queue_when_the_customer_had_it(demo, clock):
    chat, staff = demo.chat(), Staff(demo)
    chat.say(PERSON)
    staff.do("reply", chat, "One moment.")
    chat.say("Hello?")

    clock.advance(minutes=31)

    eventually(lambda: chat.conversation_id in staff.inbox(view="waiting"))
    assert "step away" in chat.messages()[-1]["text"]
    assert chat.say("Where is order 45231?")["mode"] == "builtin"


def test_reply_reaches_an_open_page_and_is_mailed_only_to_someone_who_left(
    staffed, letters_to, clock
):
    shop = staffed(staff="mail_after_seconds = 600")
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say(PERSON)
    url = f"/api/chat/session/{chat.conversation_id}/events"
    with shop.http.stream("GET", url, headers=chat.headers) as response:
        stream = events_of(response)
        assert next(stream) == ("hand_off", {"hand_off": "waiting"})
        staff.do("reply", chat, "Seen <b>here</b>")
        event, message = next(stream)
        assert next(stream) == ("hand_off", {"hand_off": "claimed"})
    mark_seen(chat, message["id"] + 1000, chat.headers)
    assert (event, message["role"], message["author"]) == ("message", "staff", "test-staff")
    assert "<b>" not in message["html"]

    staff.do("reply", chat, "After you left")
    last = staff.do("reply", chat, "And one more thing")
    mark_seen(chat, last["id"], staff.headers)
    clock.advance(minutes=11)

    (letter,) = eventually(lambda: letters_to("ann@example.com"))
    assert letter.get_content().splitlines()[:3] == ["After you left", "", "And one more thing"]


def test_reply_that_was_only_streamed_or_fetched_is_mailed(staffed, letters_to, clock):
    shop = staffed(staff="mail_after_seconds = 600")
    chat = shop.chat("ann")
    chat.say(PERSON)
    url = f"/api/chat/session/{chat.conversation_id}/events"

    with shop.http.stream("GET", url, headers=chat.headers) as response:
        Staff(shop).do("reply", chat, "Is anyone there?")
        stream = events_of(response)
        next(data for event, data in stream if event == "message")
        assert chat.messages()[-1]["text"] == "Is anyone there?"
        clock.advance(minutes=11)

        (letter,) = eventually(lambda: letters_to("ann@example.com"))

    assert "Is anyone there?" in letter.get_content()


def test_guest_is_asked_for_an_address_and_gets_the_reply_there(staffed, letters_to):
    shop = staffed(staff="mail_after_seconds = 0")
    chat = shop.chat(None)

    asked = chat.say(PERSON)
    chat.say("its guest@exmaple.org")
    noted = chat.say("sorry, Guest@Example.org")
    Staff(shop).do("reply", chat, "Here I am.")

    assert (asked["escalated"], "which e-mail address" in asked["reply"]) == (True, True)
    assert "guest@example.org" in noted["reply"]
    assert "Here I am." in eventually(lambda: letters_to("guest@example.org"))[0].get_content()


def test_reply_is_mailed_to_an_address_that_only_the_token_has(staffed, letters_to):
    shop = staffed(staff="mail_after_seconds = 0")
    chat = Chat(shop.http, bearer(token_for("cy", email="cy@example.org")))
    chat.say("Hello")

    Staff(shop).do("reply", chat, "Here I am.")

    assert "Here I am." in eventually(lambda: letters_to("cy@example.org"))[0].get_content()


def test_address_in_a_message_never_replaces_the_accounts(staffed):
    shop = staffed()
    chat = shop.chat("ann")
    chat.say(f"{PERSON}, mail other@example.org")
    chat.say("other@example.org")

    assert Staff(shop).thread(chat)["ticket"]["email"] == "ann@example.com"


def test_calls_and_replies_at_once_make_one_hand_off(staffed, database_url):
    shop = staffed(database_url=database_url)
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say("Hello")

    with ThreadPoolExecutor(6) as pool:
        asks = [pool.submit(chat.say, PERSON) for _ in range(3)]
        replies = [pool.submit(staff.do, "reply", chat, "Here.") for _ in range(3)]
        for each in (*asks, *replies):
            each.result()

    assert staff.inbox() == [chat.conversation_id]
    assert staff.thread(chat)["hand_off"]["status"] == "claimed"
    assert len(staff.get("tickets")["tickets"]) <= 1


def test_only_staff_work_the_inbox_and_notes_stay_with_them(demo):
    chat, staff = demo.chat(), Staff(demo)
    chat.say(PERSON)
    staff.do("notes", chat, "A private remark")
    base = f"/api/staff/conversations/{chat.conversation_id}"

    for headers in ({}, chat.headers, bearer(demo.key("shop"))):
        tries = [
            demo.http.post(f"{base}/{verb}", json={"text": "x"}, headers=headers)
            for verb in ("reply", "release", "resolve", "notes", "draft")
        ]
        tries += [
            demo.http.get(url, headers=headers)
            for url in (base, "/api/staff/conversations", "/api/staff/tickets")
        ]
        tries.append(demo.http.patch("/api/staff/tickets/T-7K2M9QXD", json={}, headers=headers))
        assert {response.status_code for response in tries} <= {401, 403}

    assert [note["text"] for note in staff.thread(chat)["notes"]] == ["A private remark"]
    assert staff.thread(chat)["hand_off"]["status"] == "waiting"
    for url in (f"/api/chat/session/{chat.conversation_id}", "/api/customers/me/export"):
        assert "private remark" not in chat.get(url).text
    blank = demo.http.post(f"{base}/reply", json={"text": " "}, headers=staff.headers)
    assert blank.status_code == 422


def test_address_in_passing_or_the_shops_own_is_not_taken_for_the_guests(staffed):
    shop = staffed()
    chat, staff = shop.chat(None), Staff(shop)

    asked = chat.say(f"I have written to team@shop.example three times. {PERSON}")
    chat.say("Please write to gina@example.org, because I have to leave for work soon")
    chat.say("The tracking notice came from service@carrier.example")

    assert "which e-mail address" in asked["reply"]
    assert staff.thread(chat)["ticket"]["email"] == "gina@example.org"


def test_guest_whom_staff_approached_can_leave_an_address_too(staffed, letters_to):
    shop = staffed(staff="mail_after_seconds = 0")
    chat, staff = shop.chat(None), Staff(shop)
    chat.say("Hello")
    staff.do("reply", chat, "Where can I reach you?")
    chat.say("gina@example.org")

    staff.do("reply", chat, "Here is the answer.")
    staff.do("resolve", chat)

    # No page has shown the question either, so it may come in a letter of its own.
    assert eventually(
        lambda: any("the answer." in each.get_content() for each in letters_to("gina@example.org"))
    )


def test_hand_off_keeps_its_own_ticket_and_resolves_no_other(demo):
    staff = Staff(demo)
    chat, elsewhere = demo.chat("U10023"), demo.chat("U10023")
    chat.say("The kettle from order 45260 has caught fire")
    ticket_id = staff.thread(chat)["ticket"]["id"]
    chat.say("Where is order 45289?")
    chat.say(PERSON)
    other = chat.say("I want to complain, order 45121 arrived chipped")["used_tools"][-1]["result"]
    elsewhere.say(PERSON)

    thread = staff.thread(chat)
    staff.do("resolve", elsewhere)
    assert (thread["ticket"]["id"], thread["ticket"]["priority"]) == (ticket_id, "urgent")
    assert thread["briefing"]["order"].startswith("45260")
    assert staff.thread(chat)["hand_off"]["status"] == "waiting"

    staff.do("resolve", chat)
    statuses = {
        each["id"]: each["status"] for each in staff.get("tickets", user_id="U10023")["tickets"]
    }
    assert (statuses[ticket_id], statuses[other["id"]]) == ("resolved", "open")


def test_danger_raises_the_priority_while_the_agent_is_silent(demo):
    chat, staff = demo.chat("U10023"), Staff(demo)
    chat.say(PERSON)
    staff.do("reply", chat, "Yes?")

    assert chat.say("The charger just caught fire")["reply"] == ""
    assert staff.thread(chat)["ticket"]["priority"] == "urgent"


def test_mere_thanks_do_not_put_an_idle_claim_back_into_the_queue(demo, clock):
    chat, staff = demo.chat(), Staff(demo)
    chat.say(PERSON)
    staff.do("reply", chat, "All sorted.")
    chat.say("Thank you, bye!")

    clock.advance(minutes=31)

    assert chat.get(f"/api/chat/session/{chat.conversation_id}").json()["hand_off"] is None
