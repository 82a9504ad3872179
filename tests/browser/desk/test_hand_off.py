"""A customer's page and a member of staff's, open at once."""

import pytest
from playwright.sync_api import expect

from tests.support.desk import PASSWORD

MARKUP = "<img src=x onerror=alert(1)> [link](javascript:alert(1))"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def box_of(page):
    return page.get_by_role("textbox", name="Message")


def said(page, role):
    return page.locator(f".said[data-role={role}] .bubble")


@pytest.fixture
def talk(demo, open_desk):
    """U10086's chat over HTTP, and its page at the desk."""
    chat = demo.chat()
    chat.say("I want to speak to a human")
    return chat, open_desk(demo, f"/staff/inbox/{chat.conversation_id}")


def test_staff_take_a_conversation_over_and_hand_it_back(demo, chat, open_desk):
    desk = open_desk(demo, "/staff/inbox?q=quokka")
    expect(desk.get_by_text("No conversation matches")).to_be_visible()

    chat.say("My quokka mug broke. I want to speak to a human")
    desk.get_by_role("link", name="Alex Chen").click()
    expect(desk.locator("#standing")).to_contain_text("Waiting")

    desk.get_by_label("Private note").check()
    box_of(desk).fill("Offer a new one.")
    box_of(desk).press("Enter")
    expect(said(desk, "note")).to_have_text("Offer a new one.")
    desk.get_by_label("Reply").check()
    box_of(desk).fill(f"Mia here. {MARKUP}")
    box_of(desk).press("Enter")
    expect(chat.staff_replies).to_contain_text(f"Mia here. {MARKUP}")
    expect(desk.locator("#standing")).to_contain_text("With Mia")
    expect(box_of(desk)).to_be_empty()

    box_of(desk).fill("Half a sente")
    chat.send(f"Where is order 45231? {MARKUP}")
    expect(said(desk, "user").last).to_have_text(f"Where is order 45231? {MARKUP}")
    expect(box_of(desk)).to_be_focused()
    expect(desk.locator("main img, main [href^=javascript]")).to_have_count(0)
    expect(said(desk, "assistant")).to_have_count(1)

    press(desk, "Hand back")
    expect(desk.locator("#standing")).to_have_text("Handed back")
    expect(box_of(desk)).to_have_value("Half a sente")
    chat.send("Where is order 45231?")
    expect(chat.reply).to_contain_text("FedEx")
    expect(said(desk, "assistant").last).to_contain_text("FedEx")
    expect(chat.page.get_by_text("Offer a new one.")).to_have_count(0)

    press(desk, "Resolve")
    expect(desk.locator(".flash")).to_have_text("Resolved.")


def test_enter_of_an_input_method_sends_nothing(talk):
    chat, desk = talk
    box_of(desk).fill("你")

    box_of(desk).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box_of(desk).dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    box_of(desk).press("Shift+Enter")
    box_of(desk).press_sequentially("好")
    box_of(desk).press("Enter")

    expect(said(desk, "staff")).to_have_count(1)
    assert [each["text"] for each in chat.messages() if each["role"] == "staff"] == ["你\n好"]


def test_draft_is_added_to_what_is_typed_and_is_not_sent(talk):
    chat, desk = talk
    box_of(desk).fill("Mine.")

    press(desk, "Suggest a draft")

    expect(box_of(desk)).not_to_have_value("Mine.")
    assert box_of(desk).input_value().startswith("Mine.\n\n")
    assert "staff" not in [each["role"] for each in chat.messages()]


def test_unfolded_steps_stay_open_when_a_message_arrives(talk):
    chat, desk = talk
    desk.locator(".workings > summary").click()

    chat.say("Thank you")

    expect(said(desk, "user")).to_have_count(2)
    expect(desk.get_by_text("transfer_to_human")).to_be_visible()


def test_note_outlives_its_session_and_stays_a_note(talk, clock):
    _, desk = talk
    desk.get_by_label("Private note").check()
    box_of(desk).fill("Not for the customer.")
    clock.advance(hours=13)

    press(desk, "Add note")
    expect(desk.get_by_role("alert")).to_contain_text("You are signed out")
    expect(desk.locator("#offline")).to_contain_text("not being updated")
    desk.reload()
    desk.get_by_label("Name").fill("Mia")
    desk.get_by_label("Password").fill(PASSWORD)
    press(desk, "Sign in")
    press(desk, "Add note")

    expect(said(desk, "note")).to_have_text("Not for the customer.")


@pytest.mark.parametrize("reloads", [False, True])
def test_reply_whose_answer_was_lost_is_stored_once(talk, reloads):
    chat, desk = talk

    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=408)

    desk.route("**/write", lose_the_answer, times=1)
    box_of(desk).fill("Yes.")
    box_of(desk).press("Enter")
    expect(desk.get_by_role("alert")).to_contain_text("408")
    chat.say("Thank you")
    if reloads:
        desk.reload()
        expect(box_of(desk)).to_have_value("Yes.")

    box_of(desk).press("Enter")
    expect(box_of(desk)).to_be_empty()
    assert [each["role"] for each in chat.messages()].count("staff") == 1

    box_of(desk).fill("Yes.")
    box_of(desk).press("Enter")
    expect(said(desk, "staff")).to_have_count(2)
