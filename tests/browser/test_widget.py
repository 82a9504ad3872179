import re

import pytest
from playwright.sync_api import expect

from tests.browser.chat_page import PHONE
from tests.support.serving import eventually
from tests.support.shops import bearer, token_for
from tests.support.small_shop import order

ROUGH_STYLES = """<style>
    html { font-size: 4px } body { transform: scale(0.5) }
    body *, body ~ * { color: red !important; font-size: 50px !important; opacity: 0.1 !important }
    button, dialog, iframe, svg { display: none !important }
</style>"""
STORED = "() => JSON.stringify([localStorage, sessionStorage])"


def test_guest_keeps_the_conversation_across_pages_with_no_cookie(go_live, browse):
    go_live()
    widget = browse().open()
    frame = widget.page.frames[1]
    frame.evaluate("document.cookie = 'probe=1; SameSite=None; Secure'")
    assert frame.evaluate("document.cookie") == ""

    widget.say("Hello")
    widget.box.fill("Half a thought")
    eventually(lambda: "Half a thought" in widget.page.evaluate(STORED))
    widget.reload()
    expect(widget.said).to_have_text(["Hello"])
    widget.page.get_by_role("link", name="Basket").click()
    widget.page.wait_for_url("**/basket")

    expect(widget.box).to_have_value("Half a thought")
    widget.wait_until_idle()
    widget.say("Thank you")
    expect(widget.said).to_have_text(["Hello", "Thank you"])
    assert widget.page.context.cookies() == []


def test_chat_that_does_not_answer_holds_up_no_page_of_the_shop(go_live, browse):
    go_live()
    widget = browse().open()
    widget.say("Hello")
    unanswered = []
    widget.page.route("**/widget?*", lambda route: unanswered.append(route), times=1)

    with widget.page.expect_request("**/widget?*"):
        widget.page.reload(wait_until="load")

    eventually(lambda: widget.page.evaluate("document.readyState") == "complete" and unanswered)
    unanswered[0].continue_()
    expect(widget.said).to_have_text(["Hello"])


def test_guest_proves_an_order_and_holds_it_after_a_reload(go_live, browse, mailbox):
    go_live(order("shipped", id="A100", email="ann@example.com"), **mailbox.settings)
    widget = browse().open()

    widget.say("Where is my order A100?")
    widget.say("ann@example.com")
    [letter] = eventually(lambda: mailbox.letters)
    widget.say(re.search(r"\b\d{6}\b", letter.get_content())[0])
    widget.reload()
    widget.say("Where is my order A100?")

    expect(widget.reply).to_contain_text("has shipped")


def test_visitor_who_never_opens_it_loads_only_the_script_and_stores_nothing(go_live, browse):
    shop = go_live()
    widget = browse()
    requests = widget.requests_to("")

    widget.page.reload()
    expect(widget.launcher).to_have_accessible_name("Open the chat with Test Shop")

    assert {each.url for each in requests if shop.url in each.url} <= {f"{shop.url}/widget.js"}
    assert widget.page.evaluate(STORED) == "[{},{}]"


def test_token_signs_in_and_is_neither_in_a_url_nor_stored(go_live, site, browse):
    go_live(order("shipped", id="A100"))
    token = token_for("ann")
    site.attributes = f'data-token="{token}"'
    widget = browse()
    requests = widget.requests_to("")

    widget.open().say("Where is my order A100?")

    expect(widget.root.get_by_role("article", name="Order A100")).to_be_visible()
    assert [request.url for request in requests if token in request.url] == []
    assert token not in widget.page.evaluate(STORED)

    site.attributes = 'data-token=""'
    widget.reload()
    expect(widget.root.get_by_role("heading", name="How can I help?")).to_be_visible()
    expect(widget.root.locator("body")).not_to_contain_text("A100")


def test_page_can_sign_in_renew_and_sign_out_without_loading(go_live, browse):
    shop = go_live()
    widget = browse().open()
    widget.call("signIn", token_for("ann"))
    expect(widget.button("What I remember")).to_be_visible()
    widget.say("Hello")

    fresh = token_for("ann", jti="fresh")
    widget.call("signIn", fresh)
    with widget.page.expect_request("**/stream") as turn:
        widget.say("Thank you")
    assert turn.value.headers["authorization"] == f"Bearer {fresh}"

    widget.box.fill("My card ends in 4242")
    widget.call("signOut")
    expect(widget.said).to_have_count(0)
    expect(widget.box).to_be_empty()
    sessions = shop.http.get("/api/chat/sessions", headers=bearer(fresh)).json()
    assert len(sessions["conversations"]) == 1


def test_page_hears_of_an_expired_token_and_can_answer_with_a_fresh_one(go_live, site, browse):
    go_live()
    site.attributes = f'data-token="{token_for("ann", exp=1)}"'
    site.head = f"""<script>
        addEventListener("shopclerk:expired", () => Shopclerk.signIn("{token_for("ann")}"));
    </script>"""
    widget = browse()
    widget.allow_failed_requests("401")

    with widget.page.expect_response(lambda each: each.url.endswith("/profile") and each.ok):
        widget.open()

    expect(widget.button("What I remember")).to_be_visible()
    expect(widget.notice).to_be_empty()


def test_site_that_is_not_listed_gets_no_button_and_cannot_frame_the_chat(go_live, site, browse):
    shop = go_live(origins=["https://shop.example"])
    site.head = f'<iframe src="{shop.url}/widget"></iframe>'

    widget = browse()

    def complaints():
        widget.page.title()
        return len(widget.errors) >= 2 and " ".join(widget.errors)

    assert "frame-ancestors https://shop.example" in eventually(complaints)
    assert f'add "{site.url}" to origins' in complaints()
    expect(widget.launcher).to_have_count(0)
    expect(widget.page.frame_locator("iframe").locator("#composer")).to_have_count(0)
    widget.errors.clear()


def test_pages_styles_do_not_reach_it(go_live, site, browse):
    go_live(shop='colour = "#ffe600"')
    site.head = ROUGH_STYLES
    widget = browse().open()

    widget.say("Hello")

    widget.page.mouse.move(0, 0)
    expect(widget.launcher).to_have_css("scale", "none")
    assert widget.launcher.bounding_box() == {"x": 1284, "y": 824, "width": 56, "height": 56}
    expect(widget.page.locator("shopclerk-widget")).to_have_css("opacity", "1")
    for coloured in (widget.launcher, widget.root.locator(".chat > .bar"), widget.said):
        expect(coloured).to_have_css("background-color", "rgb(255, 230, 0)")
        expect(coloured).to_have_css("color", "rgb(0, 0, 0)")
    expect(widget.root.get_by_role("heading", level=1)).to_have_text("Test Shop")


def test_strict_security_policy_needs_only_the_script_and_the_frame(go_live, site, browse):
    shop = go_live()
    site.headers["Content-Security-Policy"] = (
        f"default-src 'none'; img-src 'self'; script-src {shop.url}; frame-src {shop.url}; "
        "require-trusted-types-for 'script'"
    )
    widget = browse().open()

    widget.say("Hello")

    expect(widget.launcher).to_have_css("position", "fixed")


def test_keyboard_alone_opens_uses_and_closes_it(go_live, browse):
    go_live()
    widget = browse()
    keyboard = widget.page.keyboard
    expect(widget.launcher).to_be_visible()

    for key in ("Tab", "Tab", "Enter"):
        keyboard.press(key)
    expect(widget.box).to_be_focused()
    keyboard.type("Hello\n")
    widget.wait_for_replies(1)
    keyboard.press("Escape")

    expect(widget.panel).to_be_hidden()
    expect(widget.launcher).to_be_focused()
    expect(widget.launcher).to_have_attribute("aria-expanded", "false")


def test_it_fills_a_phones_screen_and_does_not_cover_the_next_page(go_live, site, browse):
    go_live()
    site.language = "de-AT"
    widget = browse(reduced_motion="reduce", **PHONE).open()

    widget.say("Hallo")
    assert widget.iframe.bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    widget.button("Chat schließen").tap()
    expect(widget.panel).to_be_hidden()

    widget.open().reload()
    expect(widget.panel).to_be_hidden()
    expect(widget.open().said).to_have_text(["Hallo"])


def test_chat_that_fails_to_load_can_be_left_and_tried_again(go_live, browse):
    go_live()
    widget = browse(**PHONE)
    widget.page.route("**/widget?*", lambda route: route.fulfill(body="Bad gateway"), times=1)

    widget.launcher.tap()
    expect(widget.root.locator("body")).to_have_text("Bad gateway")
    widget.panel.get_by_role("button", name="Close the chat").tap()

    widget.open().say("Hello")


@pytest.mark.parametrize("denied", ["localStorage", "sessionStorage"])
def test_it_works_where_the_page_has_no_storage(go_live, site, browse, denied):
    go_live()
    site.head = f"""<script>
        Object.defineProperty(window, "{denied}", {{ get() {{ throw new Error("Denied") }} }});
    </script>"""
    widget = browse().open()

    widget.say("Hello")
    widget.say("Thank you")

    expect(widget.said).to_have_count(2)


def test_second_tag_adds_no_second_button(go_live, site, browse):
    site.head = f'<script src="{go_live().url}/widget.js" data-position="left"></script>'

    widget = browse()

    expect(widget.launcher).to_have_css("left", "20px")
    expect(widget.launcher).to_have_count(1)
