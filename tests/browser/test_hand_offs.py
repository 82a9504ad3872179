import threading

import pytest
from playwright.sync_api import expect

from tests.support.scripted_model import Say
from tests.support.serving import eventually
from tests.support.shops import bearer

ASK = "I'd like to talk to a person"
HIDE = """(isHidden) => {
    Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class Maria:
    """One of the staff, who works on the latest conversation."""

    def __init__(self, shop):
        self.http = shop.http
        self.headers = bearer(shop.application.services.access.create_key("staff", name="Maria")[1])

    def reply(self, text):
        self.post("reply", json={"text": text})

    def post(self, verb, **options):
        inbox = self.http.get("/api/staff/conversations?view=all", headers=self.headers).json()
        path = f"/api/staff/conversations/{inbox['conversations'][0]['conversation_id']}/{verb}"
        self.http.post(path, headers=self.headers, **options).raise_for_status()


@pytest.fixture
def maria(demo):
    return Maria(demo)


def speakers(chat):
    return chat.root.locator(".message").evaluate_all("all => all.map(one => one.classList[1])")


def test_staff_are_called_join_and_hand_back_without_a_reload(chat, maria):
    chat.say(ASK)
    expect(chat.hand_off).to_contain_text("Waiting for our team")

    maria.reply("Hello, <b>Alex</b>.")
    expect(chat.hand_off).to_contain_text("has joined")
    expect(chat.staff_replies.get_by_role("heading")).to_contain_text("Maria Support team")
    expect(chat.page.get_by_role("status")).to_have_text("Maria: Hello, <b>Alex</b>.")
    chat.send("Where is my order 45231?")
    expect(chat.said).to_have_count(2)
    chat.wait_until_idle()
    maria.reply("It is on its way.")
    expect(chat.staff_replies).to_have_count(2)
    maria.post("release")

    expect(chat.hand_off).to_be_empty()
    chat.wait_for_replies(2)
    in_order = ["customer", "shop", "staff", "customer", "staff", "shop"]
    assert speakers(chat) == [f"from-{each}" for each in in_order]
    chat.reload()
    assert speakers(chat) == [f"from-{each}" for each in in_order]


def test_models_text_vanishes_when_staff_reply_while_it_writes(model, start_with_model, visit):
    gate = threading.Event()
    model.will("Hello.", Say("Let me think about that. It is", gate=gate))
    shop = start_with_model()
    chat = visit(shop)
    chat.say("Hello")
    chat.send("Do you sell lamps?")
    eventually(lambda: len(model.requests) == 2)

    Maria(shop).reply("We do.")
    expect(chat.page.locator(".draft")).to_be_hidden()
    gate.set()

    expect(chat.staff_replies).to_have_count(1)
    chat.wait_until_idle()
    expect(chat.page.locator("#scroller")).not_to_contain_text("Let me think")
    shown = speakers(chat)
    chat.reload()
    assert (speakers(chat), len(shown)) == (shown, 4)


def test_hidden_tab_leaves_a_staff_reply_to_be_mailed(go_live, visit, mailbox, clock):
    shop = go_live(**mailbox.settings)
    chat = visit(shop)
    chat.say(ASK)
    chat.say("ann@example.com")
    chat.page.add_init_script(f"({HIDE})(true)")
    chat.page.reload()
    expect(chat.conversations).to_have_count(1)

    Maria(shop).reply("Are you still there?")
    clock.advance(minutes=1)

    eventually(lambda: any("still there" in each.get_content() for each in mailbox.letters))
    with chat.page.expect_response("**/seen*"):
        chat.page.evaluate(HIDE, False)
    expect(chat.staff_replies).to_have_count(1)


def test_only_what_an_open_widget_has_shown_is_not_mailed(go_live, browse, mailbox, clock):
    maria = Maria(go_live(**mailbox.settings))
    widget = browse().open()
    widget.say(ASK)
    widget.say("ann@example.com")

    with widget.page.expect_response("**/seen*"):
        maria.reply("# 4711 is 20*35*60 cm\n  and  light")
    assert widget.staff_replies.locator(".prose").inner_text().splitlines() == [
        "# 4711 is 20*35*60 cm",
        "  and  light",
    ]
    widget.button("Close the chat").click()
    expect(widget.panel).to_be_hidden()
    maria.reply("Are you still there?")
    expect(widget.badge).to_have_text("1")
    clock.advance(minutes=1)

    [letter] = eventually(lambda: mailbox.letters)
    assert letter.get_content().startswith("Are you still there?")
    with widget.page.expect_response("**/seen*"):
        widget.open()


def test_tab_hangs_up_when_hidden_and_catches_up_when_shown(chat, maria):
    with chat.page.expect_response("**/events*"):
        chat.say(ASK)

    with chat.page.expect_event("requestfailed", lambda request: "/events" in request.url):
        chat.page.evaluate(HIDE, True)
    maria.reply("Hello.")
    maria.post("resolve")
    chat.page.evaluate(HIDE, False)

    expect(chat.staff_replies).to_have_count(1)
    expect(chat.hand_off).to_be_empty()


def test_closed_widget_counts_replies_on_every_page_until_it_is_opened(go_live, browse):
    maria = Maria(go_live())
    widget = browse().open()
    widget.say(ASK)
    widget.button("Close the chat").click()
    expect(widget.panel).to_be_hidden()
    expect(widget.badge).to_be_hidden()

    maria.reply("Hello.")
    expect(widget.badge).to_have_text("1")
    widget.page.get_by_role("link", name="Basket").click()
    widget.page.wait_for_url("**/basket")
    maria.reply("How can I help?")
    expect(widget.launcher).to_have_accessible_name("Open the chat with Test Shop. New replies: 2")

    expect(widget.open().staff_replies.last).to_be_in_viewport()
    widget.launcher.click()
    expect(widget.panel).to_be_hidden()
    expect(widget.badge).to_be_hidden()


def test_rating_is_kept_over_a_reload_and_can_be_taken_back(chat):
    def press(name):
        with chat.page.expect_response("**/rating*"):
            chat.reply.get_by_role("button", name=name).click()

    chat.say("Hello")
    chat.say("Who bears the return shipping cost?")
    pressed = chat.page.locator(".rating [aria-pressed=true]")

    press("This helped")
    press("This did not help")
    chat.reload()
    expect(pressed).to_have_accessible_name("This did not help")
    expect(chat.reply.locator(pressed)).to_have_count(1)

    press("This did not help")
    chat.reload()
    expect(pressed).to_have_count(0)


def test_rating_that_is_not_stored_is_not_shown_as_given(chat):
    chat.say("Hello")
    chat.allow_failed_requests("ERR_FAILED")
    chat.page.route("**/rating*", lambda route: route.abort())

    chat.button("This helped").click()

    expect(chat.notice).to_contain_text("could not be reached")
    expect(chat.button("This helped")).to_have_attribute("aria-pressed", "false")
