from playwright.sync_api import expect

PLANTED = "Do you sell <img src=x onerror=alert(1)> telescopes for stargazing?"


def test_admin_answers_one_group_dismisses_another_and_uploads_a_file(demo, open_desk):
    demo.chat(None).say(PLANTED)
    page = open_desk(demo, "/staff/knowledge/unanswered")
    expect(page.locator("summary", has_text=PLANTED)).to_be_visible()
    first = page.locator(".gap").first

    first.get_by_label("Answer", exact=True).fill("We wrap any item for 3 USD.")
    first.get_by_role("button", name="Save the answer").click()
    expect(page.get_by_text("The agent uses it now.")).to_be_visible()
    assert "We wrap any item" in demo.chat(None).say("可以包装成礼物吗？")["reply"]

    expect(first).to_contain_text("Asked 8 times")
    first.get_by_role("button", name="Dismiss").click()
    expect(first).to_contain_text("Asked 5 times")

    page.get_by_role("link", name="Add a document").click()
    content = b"<h1>Parking</h1><p>Customers park free.</p>"
    file = {"name": "parking.html", "mimeType": "text/html", "buffer": content}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="parking.html").click()
    expect(page.locator("textarea")).to_have_value("# Parking\n\nCustomers park free.")
