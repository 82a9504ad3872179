from playwright.sync_api import expect

from tests.support.shops import bearer, token_for


def test_reload_keeps_the_customer_the_conversation_and_the_draft(chat):
    chat.become("U10047")
    chat.say("Where is my order 45188?")
    chat.box.fill("Which carrier is delivering it?")

    chat.reload()

    expect(chat.page.get_by_label("Demo: chat as")).to_have_value("U10047")
    expect(chat.page.get_by_role("article", name="Order 45188")).to_be_visible()
    chat.box.press("Enter")
    chat.wait_for_replies(2)
    expect(chat.reply).to_contain_text("DHL")
    expect(chat.conversations).to_have_count(1)


def test_another_customer_sees_nothing_of_the_first(chat):
    chat.say("Where is my order 45231?")
    expect(chat.facts).to_have_count(5)

    chat.become("U10010")

    expect(chat.page.get_by_text("Nothing yet")).to_have_count(6)
    expect(chat.page.get_by_role("heading", name="Hello, Maya Patel")).to_be_visible()
    expect(chat.conversations).to_have_count(0)
    expect(chat.page.locator("body")).not_to_contain_text("45231")


def test_earlier_conversation_can_be_opened_and_deleted(chat):
    chat.say("Hello")
    chat.button("New conversation").click()
    expect(chat.said).to_have_count(0)

    chat.conversations.filter(has_text="Hello").click()
    expect(chat.said).to_have_text(["Hello"])

    chat.button("Delete the conversation: Hello").click()
    chat.button("Keep it").click()
    expect(chat.conversations).to_have_count(2)
    chat.button("Delete the conversation: Hello").click()
    chat.button("Delete").click()

    expect(chat.conversations).to_have_count(1)
    expect(chat.said).to_have_count(0)


def test_conversation_deleted_elsewhere_gives_way_to_a_new_one(demo, chat):
    chat.allow_failed_requests("404")
    chat.conversations.first.click()
    chat.wait_for_replies(1)

    demo.http.delete("/api/chat/session/conv_demo_preferences?user_id=U10086").raise_for_status()

    expect(chat.notice).to_contain_text("no longer available")
    chat.say("Hello")
    expect(chat.said).to_have_text(["Hello"])


def test_fact_is_shown_under_its_heading_with_its_quote_and_can_be_deleted(demo, chat):
    delivery = chat.page.locator(".fact-group", has=chat.page.get_by_text("Delivery", exact=True))
    expect(delivery).to_contain_text("I prefer SF Express")

    chat.button("Forget: Preferred carrier").click()

    expect(chat.facts).to_have_count(4)
    assert "SF Express" not in demo.chat().get("/api/profile").text


def test_guest_of_a_real_shop_keeps_their_conversation(start, visit):
    chat = visit(start(demo=False))
    expect(chat.page.get_by_text("You are chatting as a guest")).to_be_visible()
    expect(chat.page.get_by_text("only remember things about customers")).to_be_visible()

    chat.say("Hello")
    chat.reload()

    expect(chat.said).to_have_text(["Hello"])


def test_token_leaves_the_address_and_signs_in_across_a_reload(start, visit):
    shop, token = start(demo=False), token_for("C1")
    chat = visit(shop, f"/#token={token}")
    assert chat.page.url == f"{shop.url}/"

    chat.reload()
    with chat.page.expect_request("**/events*") as feed:
        chat.say("Hello")

    expect(chat.page.get_by_text("You are signed in")).to_be_visible()
    assert feed.value.headers["authorization"] == f"Bearer {token}"
    sessions = shop.http.get("/api/chat/sessions", headers=bearer(token)).json()
    assert [each["title"] for each in sessions["conversations"]] == ["Hello"]


def test_expired_token_loses_no_text_and_a_new_one_resumes_the_conversation(demo, visit):
    chat = visit(demo, f"/#token={token_for('U10010')}")
    chat.allow_failed_requests("401")
    chat.say("Hello")
    expired = {"authorization": f"Bearer {token_for('U10010', exp=1)}"}
    chat.page.route(
        "**/stream*", lambda route: route.continue_(headers=route.request.headers | expired)
    )

    chat.send("Where is my order?")

    expect(chat.notice).to_contain_text("Your sign-in has ended")
    expect(chat.box).to_have_value("Where is my order?")
    expect(chat.said).to_have_count(0)

    chat.page.goto(f"{demo.url}/#token={token_for('U10010')}")

    expect(chat.said).to_have_text(["Hello"])
    expect(chat.notice).to_be_empty()


def test_link_with_a_mangled_token_opens_the_chat_as_a_guest(start, visit):
    shop = start(demo=False)
    chat = visit(shop)
    chat.allow_failed_requests("401")

    chat.page.goto(f"{shop.url}/#token=损坏")

    expect(chat.notice).to_contain_text("Your sign-in has ended")
    chat.say("Hello")


def test_memory_can_be_switched_off_and_stays_off(demo, chat):
    expect(chat.facts.last).to_contain_text("From T-")

    chat.page.get_by_role("switch").uncheck()

    expect(chat.facts).to_have_count(0)
    chat.page.reload()
    expect(chat.page.get_by_role("switch")).not_to_be_checked()
