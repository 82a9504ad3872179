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
