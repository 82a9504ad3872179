import asyncio
import json

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chat_page import ChatPage
from tests.browser.shop_site import ShopSite, WidgetPage
from tests.support.serving import program, served

PATIENCE_MS = 20_000
DESKTOP = {"viewport": {"width": 1360, "height": 900}, "locale": "en-US"}
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--test-third-party-cookie-phaseout",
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
def open_tab(browser, start):
    """It asks for `start` so that pages close before their servers stop."""
    visits = []

    def open_tab(kind, url, **options):
        chat = kind(browser.new_context(**DESKTOP | options).new_page())
        visits.append(chat)
        chat.page.set_default_timeout(PATIENCE_MS)
        chat.page.goto(url)
        return chat

    yield open_tab
    for chat in visits:
        chat.page.context.close()
    assert [error for chat in visits for error in chat.errors] == []


@pytest.fixture
def visit(open_tab):
    """Opens a shop's chat page."""

    def visit(shop, path="/", **options):
        chat = open_tab(ChatPage, shop.url + path, **options)
        chat.wait_until_idle()
        return chat

    return visit


@pytest.fixture
def site():
    site = ShopSite()
    with served(site.app) as url:
        site.url = url.replace("127.0.0.1", "localhost")
        yield site


@pytest.fixture
def go_live(open_shop, start, site):
    """Serves a real shop with these orders, whose widget is on `site`."""

    def go_live(*orders, origins=None, shop="", **settings):
        widget = f"[widget]\norigins = {json.dumps(origins or [site.url])}"
        open_shop(*orders, shop=shop, rules=widget)
        running = start(demo=False, **settings)
        site.clerk_url = running.url
        return running

    return go_live


@pytest.fixture
def browse(site, open_tab):
    """Opens the shop's own site."""
    return lambda **options: open_tab(WidgetPage, site.url, **options)


@pytest.fixture
def chat(demo, visit):
    """The demo's page, which starts as U10086."""
    return visit(demo)
