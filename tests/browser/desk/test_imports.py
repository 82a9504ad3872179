from playwright.sync_api import expect

from tests.support.platforms import shopify_export


def test_file_that_was_checked_is_still_chosen_for_importing(demo, open_desk, tmp_path):
    (tmp_path / "orders.csv").write_text(shopify_export(), encoding="utf-8")
    page = open_desk(demo, "/staff/imports")
    page.locator("input[type=file]").set_input_files(tmp_path / "orders.csv")

    page.get_by_role("button", name="Check first").click()
    expect(page.locator("#result")).to_contain_text("Nothing has changed yet")
    page.get_by_role("button", name="Import").click()

    expect(page.locator("#result")).to_contain_text("orders.csv is imported")
    assert demo.order("1001")["status"] == "confirmed"


def test_overwriting_waits_for_the_button_under_the_orders_it_replaces(demo, open_desk, tmp_path):
    page = open_desk(demo, "/staff/imports")

    def send(status):
        (tmp_path / f"{status}.csv").write_text(shopify_export({"Fulfillment Status": status}))
        page.locator("input[type=file]").set_input_files(tmp_path / f"{status}.csv")
        page.get_by_role("button", name="Import").click()

    send("fulfilled")
    expect(page.locator("#result")).to_contain_text("is imported")
    page.get_by_text("Options, for what").click()
    page.get_by_label("--overwrite").check()
    send("unfulfilled")
    expect(page.locator("#result")).to_contain_text("1001: shipped → confirmed")
    assert demo.order("1001")["status"] == "shipped"

    page.get_by_role("button", name="Replace 1 stored order").click()

    expect(page.locator("#result")).to_contain_text("unfulfilled.csv is imported")
    assert demo.order("1001")["status"] == "confirmed"
