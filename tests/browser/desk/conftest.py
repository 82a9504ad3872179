import pytest

from tests.browser.conftest import DESKTOP, PATIENCE_MS
from tests.support.desk import PASSWORD


@pytest.fixture
def open_desk(browser, start):
    """Signs in to a shop's desk with a new account, and gives Playwright's page.

    The test fails if a script throws, or the page breaks its content security policy.
    """
    pages, errors = [], []

    def hear(message):
        is_refusal = "the server responded with a status of 4" in message.text
        if message.type == "error" and not is_refusal:
            errors.append(message.text)

    def open_desk(shop, path="/staff", name="Mia", admin=True, **options):
        shop.application.services.staff.add(name, PASSWORD, is_admin=admin)
        page = browser.new_context(**DESKTOP | options, base_url=shop.url).new_page()
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", hear)
        page.goto(path)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Sign out").wait_for()
        page.wait_for_load_state()
        return page

    yield open_desk
    for page in pages:
        page.context.close()
    assert errors == []
