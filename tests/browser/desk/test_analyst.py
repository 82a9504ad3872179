from playwright.sync_api import expect


def test_questions_follow_one_another_from_the_keyboard_and_a_suggestion_runs_on_yes(
    demo, open_desk
):
    page = open_desk(demo, "/staff/analyst")
    question, latest = page.get_by_label("Question", exact=True), page.locator("#latest")

    for words in ("How many conversations per intent?", "What should I query next?"):
        expect(question).to_be_focused()
        page.keyboard.type(words)
        page.keyboard.press("Enter")
        expect(latest.locator("h2")).to_have_text(words)
    expect(latest.locator(".steps")).to_have_count(0)
    page.get_by_role("button", name="Yes", exact=True).click()

    expect(latest.locator(".bars")).to_be_visible()
    expect(latest.locator("h2")).to_be_in_viewport()
