import pytest

from tests.support.desk import page_of, text_of
from tests.support.serving import eventually

CALL = "I want to speak to a human"


@pytest.fixture
def called(demo):
    """U10086's chat, in which they have asked for a person."""
    chat = demo.chat()
    chat.say("Where is order 44702?")
    assert chat.say(CALL)["escalated"]
    return chat


def page_for(desk, chat, **query):
    return desk.get(f"/staff/inbox/{chat.conversation_id}", **query)


def is_listed(desk, chat, **query):
    return chat.conversation_id in desk.get("/staff/inbox", **query).text


def write(desk, chat, text, kind="reply"):
    return desk.post(f"/staff/inbox/{chat.conversation_id}/write", kind=kind, text=text)


def ticket_page(desk, chat):
    return desk.get(page_of(page_for(desk, chat)).select_one('[href^="/staff/tickets/"]')["href"])


def test_conversation_moves_through_the_views(desk, called):
    def views():
        return [v for v in ("open", "waiting", "mine", "all") if is_listed(desk, called, view=v)]

    assert views() == ["open", "waiting", "all"]
    page = write(desk, called, "I am here.")
    assert views() == ["open", "mine", "all"]
    desk.submit(page, "Resolve")
    assert views() == ["all"]


def test_inbox_is_searched_and_filtered(desk, called):
    assert is_listed(desk, called, q="alex 44702", intent="", outcome="")
    assert is_listed(desk, called, intent="order_status")
    assert not is_listed(desk, called, intent="complaint")
    assert "No conversation matches" in text_of(desk.get("/staff/inbox", q="zeppelin"))


def test_conversation_shows_steps_sources_proposals_and_the_customer(demo, desk):
    chat = demo.chat()
    source = chat.say("Who pays for return shipping?")["sources"][0]["source"]
    proposal = chat.say("Cancel order 45298")["pending_action"]
    chat.post(f"/api/actions/{proposal['action_id']}/decline")

    page = page_for(desk, chat)

    assert source in text_of(page, ".workings")
    assert "cancel_order" in text_of(page, ".workings")
    assert text_of(page, ".offer") == "Cancellation Declined"
    for known in ("45231", "space bar", "SF Express"):
        assert known in text_of(page, "#beside")


def test_note_reaches_staff_only_and_claims_nothing(desk, called):
    page = write(desk, called, "Go gently.", kind="note")

    assert text_of(page, "[data-role=note] .bubble") == "Go gently."
    assert "Go gently." not in str(called.messages())
    assert is_listed(desk, called, view="waiting")


def test_blank_or_overlong_reply_is_refused(desk, called):
    for text in (" ", "x" * 8001):
        assert write(desk, called, text).status_code == 422
    assert is_listed(desk, called, view="waiting")


def test_earlier_messages_are_a_link_away(desk, called):
    page = page_for(desk, called, limit=2)
    assert "Where is order 44702?" not in text_of(page, "#thread")

    earlier = desk.get(page_of(page).select_one(".earlier a")["href"])

    assert "Where is order 44702?" in text_of(earlier, "#thread")


def test_guests_conversation_has_a_page(demo, desk):
    chat = demo.chat(None)
    chat.say(CALL)

    assert CALL in text_of(page_for(desk, chat), "#thread")
    assert "only in the chat" in text_of(page_for(desk, chat), "#effect")
    assert "Send by e-mail" not in text_of(ticket_page(desk, chat))


@pytest.mark.parametrize("admin", [True, False])
def test_only_an_admin_deletes_a_conversation(demo, sign_in, called, admin):
    desk = sign_in(demo, admin=admin)

    desk.post(f"/staff/inbox/{called.conversation_id}/delete")

    assert page_for(desk, called).status_code == (404 if admin else 200)


def test_two_people_changing_a_ticket_keep_each_others_changes(demo, desk, sign_in, called):
    tom = sign_in(demo, "Tom")
    for_mia, for_tom = ticket_page(desk, called), ticket_page(tom, called)

    desk.submit(for_mia, "Save", priority="urgent", topic="payment")
    page = tom.submit(for_tom, "Save", assignee="Tom", status="in_progress")

    assert text_of(page, "option[selected]") == "In progress Urgent Payment Tom"
    ticket_id = page.url.path.rpartition("/")[2]
    assert ticket_id in text_of(desk.get("/staff/tickets", priority="urgent", assignee="Tom"))
    assert ticket_id not in text_of(desk.get("/staff/tickets", view="resolved"))
    assert "Tom" not in text_of(tom.submit(page, "Save", assignee=""), "option[selected]")


def test_answer_to_a_ticket_says_truly_what_became_of_its_e_mail(desk, called):
    page = desk.submit(ticket_page(desk, called), "Send by e-mail", text="A new one is coming.")

    assert "A new one is coming." in text_of(page, "#timeline")
    assert "stays in the outbox" in text_of(page, ".flash")
    assert "A new one is coming." in text_of(desk.get("/staff/todo/outbox"))


def test_ticket_shows_its_order_language_and_carrier(demo, desk):
    chat = demo.chat()
    chat.say("Where is order 45231?")
    chat.say(CALL)

    facts = text_of(ticket_page(desk, chat), ".facts")

    assert facts == "Order 45231 Language English Preferred carrier SF Express"


def test_e_mail_that_was_refused_shows_beside_its_ticket_and_conversation(
    open_shop, start, sign_in, mailbox
):
    open_shop(shop='email = "help@shop.example"')
    shop = start(demo=False, **mailbox.settings)
    chat, desk = shop.chat("ann"), sign_in(shop)
    chat.say(CALL)
    eventually(lambda: mailbox.letters)
    mailbox.answers["DATA"].append("550 Looks like spam")

    desk.submit(ticket_page(desk, chat), "Send by e-mail", text="A new one is coming.")

    eventually(lambda: "Failed" in text_of(ticket_page(desk, chat), ".letters"))
    for page in (ticket_page(desk, chat), page_for(desk, chat)):
        assert text_of(page, ".letters a") == "To ann@example.com"
        assert "550. Looks like spam" in text_of(page, ".letters")
    assert "550. Looks like spam" in text_of(desk.get("/staff/todo/outbox"))


def test_answer_that_is_sent_twice_is_stored_and_mailed_once(desk, called):
    page = ticket_page(desk, called)
    desk.submit(page, "Add to the timeline only", text="A new one is coming.")

    for _ in range(2):
        after = desk.submit(page, "Send by e-mail", text="A new one is coming.")
    desk.post(f"{page.url.path}/answer", text="A new one is coming.")

    assert text_of(after, "#timeline").count("A new one is coming.") == 2
    assert len(page_of(ticket_page(desk, called)).select(".letters li")) == 1
