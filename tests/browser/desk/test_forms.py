from playwright.sync_api import expect

from tests.browser.chat_page import PHONE


def test_refused_form_keeps_what_was_typed_and_can_then_go_ahead(demo, open_desk):
    desk = open_desk(demo, "/staff/orders")
    desk.get_by_role("searchbox").fill("#44702")
    desk.get_by_role("searchbox").press("Enter")
    desk.wait_for_url("**/orders?q=*")
    desk.get_by_role("link", name="44702").click()
    desk.get_by_role("link", name="Return items").click()
    desk.get_by_label("Reason").fill("The space bar sticks")

    desk.get_by_role("button", name="Preview").click()
    expect(desk.get_by_role("alert")).to_contain_text("Returns are accepted for 30 days")
    desk.get_by_label("The return window").check()
    desk.get_by_label("Why").fill("Goodwill")
    desk.get_by_role("button", name="Preview").click()
    expect(desk.locator("#details")).to_contain_text("The space bar sticks")
    desk.get_by_role("button", name="Confirm").dblclick()

    expect(desk.get_by_role("heading", level=1)).to_contain_text("Awaiting goods")
    assert demo.order("44702")["status"] == "return_requested"


def test_erasure_asks_first(demo, open_desk):
    desk = open_desk(demo, "/staff/customers/U10086")
    erase = desk.get_by_role("main").get_by_role("button", name="Erase")

    erase.click()
    desk.keyboard.press("Escape")
    desk.reload()
    expect(desk.get_by_role("heading", level=1)).to_have_text("Alex Chen")

    erase.click()
    desk.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(desk.locator(".flash")).to_contain_text("Erased the profile")


def test_no_page_is_wider_than_a_small_phone(demo, open_desk):
    chat = demo.chat()
    chat.say(f"I want to speak to a human about {'x' * 300}")
    action_id = demo.chat().say("Cancel order 45298")["pending_action"]["action_id"]
    desk = open_desk(demo, **PHONE)

    for path in (
        "inbox",
        f"inbox/{chat.conversation_id}",
        "tickets",
        "tickets/T-7K2M9QXD",
        "todo/record",
        "orders?q=U10086",
        "orders/45107",
        "customers/U10086",
        "actions/new?kind=exchange_items&order=45107",
        f"actions/{action_id}",
    ):
        assert desk.goto(f"/staff/{path}").ok
        assert desk.evaluate("document.documentElement.scrollWidth") == 320, path
