import asyncio

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chat_page import ChatPage
from tests.support.serving import program

PATIENCE_MS = 20_000
DESKTOP = {"viewport": {"width": 1360, "height": 900}, "locale": "en-US"}
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    # Every window would load two pages for its address bar, which cost more than the chat does.
    # This list replaces Playwright's, so it repeats the features that use the network.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "MediaRouter,OptimizationHints,Translate",
]


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, which no other module may meet."""
    executable = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()
    with pytest.raises(RuntimeError, match="no running event loop"):
        asyncio.get_running_loop()


@pytest.fixture
def visit(browser, start):
    """Opens a shop's page. It asks for `start` so that pages close before their servers stop."""
    visits = []

    def visit(shop, path="/", **options):
        chat = ChatPage(browser.new_context(**DESKTOP | options).new_page())
        visits.append(chat)
        chat.page.set_default_timeout(PATIENCE_MS)
        chat.page.goto(shop.url + path)
        chat.wait_until_idle()
        return chat

    yield visit
    for chat in visits:
        chat.page.context.close()
    assert [error for chat in visits for error in chat.errors] == []


@pytest.fixture
def chat(demo, visit):
    """The demo's page, which starts as U10086."""
    return visit(demo)
