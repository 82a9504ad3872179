"""Phones, keyboards, themes and languages."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.chat_page import PHONE

MOST_TAB_STOPS = 40
LEAST_CONTRAST = 4.5
TEXT_ON_BACKGROUND = {
    "ink": ["canvas", "panel", "surface", "shade", "accent-soft"],
    "muted": ["canvas", "panel", "surface", "shade"],
    "accent": ["canvas", "surface", "accent-soft"],
    "on-accent": ["accent", "accent-strong"],
    "waiting": ["waiting-soft"],
    "bad": ["bad-soft"],
    "canvas": ["bad"],
}


def tab_to(chat, target, key="Tab"):
    for _ in range(MOST_TAB_STOPS):
        chat.page.keyboard.press(key)
        if target.evaluate("node => node === document.activeElement"):
            expect(target).to_have_css("outline-style", "solid")
            return
    pytest.fail("The keyboard never reached it.")


def luminance(chat, colour_name):
    colour = chat.page.locator("#announcer").evaluate(
        "(node, colour) => { node.style.color = colour; return getComputedStyle(node).color }",
        f"var(--{colour_name})",
    )
    channels = (int(channel) / 255 for channel in re.findall(r"\d+", colour))
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def is_dark(chat):
    return luminance(chat, "canvas") < 0.5


def test_nothing_scrolls_sideways_on_a_narrow_phone(demo, visit):
    chat = visit(demo, locale="de-DE", **PHONE)
    for message in (
        "Wo ist meine Bestellung 45107?",
        "Where is order ORD-20240623-001?",
        "What is the status of my complaint?",
        "w" * 200,
        "Change the delivery address of order 45298",
        "12 Elm Street, Boston, MA 02118",
    ):
        chat.say(message)
    chat.page.locator(".steps summary").first.click()

    for selector in ("html", ".page", "#scroller"):
        widths = chat.page.locator(selector).evaluate(
            "node => [node.scrollWidth, node.clientWidth]"
        )
        assert widths[0] == widths[1] <= 320


def test_panels_open_as_drawers_on_a_phone(demo, visit):
    chat = visit(demo, **PHONE)
    expect(chat.facts.first).to_be_hidden()

    chat.button("What I remember").tap()
    expect(chat.facts.first).to_be_visible()
    chat.page.keyboard.press("Escape")
    expect(chat.button("What I remember")).to_be_focused()

    chat.button("Conversations").tap()
    chat.conversations.first.tap()
    expect(chat.said).to_contain_text(["Please call me Alex"])
    expect(chat.page.get_by_role("dialog")).to_have_count(0)
    expect(chat.box).not_to_be_focused()


def test_order_is_cancelled_by_keyboard_alone_and_not_by_a_stray_enter(chat):
    keyboard, confirmations = chat.page.keyboard, chat.requests_to("/confirm")
    expect(chat.box).to_be_focused()
    tab_to(chat, chat.button("Cancel order 45298"), "Shift+Tab")
    keyboard.press("Enter")
    chat.wait_for_replies(1)

    keyboard.press("Enter")
    expect(chat.box).to_be_focused()
    tab_to(chat, chat.button("Confirm"), "Shift+Tab")
    assert confirmations == []
    keyboard.press("Enter")

    expect(chat.reply).to_contain_text("Order 45298 is cancelled")
    expect(chat.proposals).to_be_focused()


def test_every_control_has_a_name(chat):
    chat.say("Change the delivery address of order 45298")

    tree = chat.page.locator("body").aria_snapshot()

    assert re.findall(r"- (?:button|textbox|combobox)(?! \").*", tree) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_theme_follows_the_system_with_legible_text_until_it_is_toggled(demo, visit, scheme):
    chat = visit(demo, color_scheme=scheme)
    assert is_dark(chat) == (scheme == "dark")
    for text, backgrounds in TEXT_ON_BACKGROUND.items():
        for background in backgrounds:
            darker, lighter = sorted(luminance(chat, name) + 0.05 for name in (text, background))
            assert lighter / darker >= LEAST_CONTRAST, f"{text} on {background}"

    chat.button("Dark theme").click()
    assert is_dark(chat) == (scheme == "light")
    chat.reload()
    assert is_dark(chat) == (scheme == "light")


def test_nothing_moves_for_someone_who_prefers_reduced_motion(demo, visit):
    chat = visit(demo, reduced_motion="reduce", **PHONE)

    chat.button("Conversations").tap()

    expect(chat.page.get_by_role("dialog")).to_have_css("animation-name", "none")


def test_page_speaks_the_browsers_language_until_it_is_switched(demo, visit):
    chat = visit(demo, locale="zh-CN")
    chat.say("45231")
    expect(chat.reply.locator(".prose")).to_contain_text("订单")

    chat.page.get_by_label("语言").select_option("de")

    expect(chat.page.get_by_role("article", name="Bestellung 45231")).to_contain_text("179,00")
    chat.page.goto(demo.url)
    expect(chat.button("Neues Gespräch")).to_be_visible()
