import threading

from playwright.sync_api import expect

from tests.support.scripted_model import Say, call
from tests.support.serving import eventually

IMAGE = "<img src=x onerror=alert(1)>"
LINK = "[prize](javascript:alert(1))"


def expect_no_planted_markup(chat):
    expect(chat.page.locator("img, a[href^=javascript]")).to_have_count(0)


def test_order_is_shown_as_a_card_with_its_parcel(chat):
    chat.button("Where is my order 45231?").click()

    card = chat.page.get_by_role("article", name="Order 45231")
    expect(card.locator(".bill").first).to_have_text("Noise-Cancelling Headphones$179.00")
    expect(card.locator("[aria-current=step]")).to_have_text("Shipped")
    expect(card.locator(".particulars")).to_contain_text("FedExTracking numberZX991245US")
    expect(card.locator(".timeline p")).to_have_text(["Arrived at the sorting hub", "Picked up"])


def test_card_is_shown_once_and_never_for_a_failed_step(chat):
    chat.say("Where is my order 45231?")
    chat.say("Which carrier is delivering it?")
    chat.say("Where is parcel ZX991245US?")
    chat.say("Where is my order 99999?")

    expect(chat.page.get_by_role("article")).to_have_count(1)
    chat.reply.get_by_text("Steps").click()
    expect(chat.reply.get_by_text("Failed").first).to_be_visible()


def test_parcels_and_tickets_have_timelines(chat):
    chat.say("Where is parcel SF1234567890?")
    chat.say("What is the status of my complaint?")

    expect(chat.page.locator(".parcel .timeline li")).to_have_count(3)
    ticket = chat.page.get_by_role("article", name="The keyboard's space bar sticks")
    expect(ticket.locator(".badge")).to_have_text("In progress")
    expect(ticket.locator("small")).to_contain_text(["Support team", "Support team", "You"])


def test_policy_answer_cites_its_source_once_and_opens_its_steps(chat):
    chat.say("Who bears the return shipping cost?")

    expect(chat.reply.locator(".prose")).not_to_contain_text("Source")
    chat.reply.locator(".source summary").click()
    expect(chat.reply.locator("cite")).to_have_text("returns.md")

    arguments, result = chat.reply.locator("pre").all()
    expect(arguments).to_be_hidden()
    chat.reply.get_by_text("Steps (1)").click()
    expect(arguments).to_be_visible()
    expect(arguments).to_contain_text("Who bears the return shipping cost?")
    expect(result).to_contain_text('"passages"')


def test_reply_is_shown_and_announced_only_once_it_is_verified(model, start_with_model, visit):
    gate = threading.Event()
    model.will("Hello **there**. What do you need?")
    model.verdicts.append(Say('{"unsupported": []}', gate=gate))
    chat = visit(start_with_model())

    chat.send("Hello")
    eventually(lambda: model.verify_requests)
    expect(chat.page.locator("body")).not_to_contain_text("What do you need?")
    expect(chat.page.get_by_role("status")).to_be_empty()
    gate.set()

    expect(chat.reply.locator("strong")).to_have_text("there")
    expect(chat.page.locator(".draft")).to_have_count(0)
    expect(chat.page.get_by_role("status")).to_have_text("Hello there. What do you need?")


def test_withdrawn_reply_leaves_only_a_note_in_the_steps(model, start_with_model, visit):
    model.will(Say("Let me tell you a secret. It is", finish="content_filter"))
    chat = visit(start_with_model())

    chat.send("Where is my order 45231?")

    expect(chat.reply).to_contain_text("FedEx")
    expect(chat.page.locator("body")).not_to_contain_text("a secret")
    note = chat.page.get_by_text("built-in responder")
    expect(note).to_be_hidden()
    chat.reply.get_by_text("Steps").click()
    expect(note).to_be_visible()


def test_table_and_link_in_a_reply_pass_the_security_policy(model, start_with_model, visit):
    model.will("| Item | Stock |\n|:-:|--:|\n| Lamp | some |\n\n[Help](/docs)")
    chat = visit(start_with_model())

    chat.say("Hello")

    expect(chat.reply.get_by_role("cell", name="some")).to_have_css("text-align", "right")
    expect(chat.reply.get_by_role("link")).to_have_attribute("rel", "noopener noreferrer")


def test_markup_in_a_message_is_shown_as_text(chat):
    chat.say(f"{IMAGE} {LINK}")
    expect_no_planted_markup(chat)
    chat.reload()

    expect(chat.said).to_have_text([f"{IMAGE} {LINK}"])
    expect(chat.conversations.first).to_contain_text(IMAGE)
    expect_no_planted_markup(chat)


def test_markup_in_a_reply_is_shown_as_text(model, start_with_model, visit):
    model.will(call("get_product", name=IMAGE), f"See {IMAGE} and {LINK}. That is all")
    chat = visit(start_with_model())

    chat.send("Hello")

    expect(chat.reply.locator(".prose")).to_contain_text(f"{IMAGE} and {LINK}")
    expect(chat.reply.locator("pre").first).to_contain_text(IMAGE)
    expect_no_planted_markup(chat)


def test_markup_in_a_document_is_shown_as_text(demo, chat):
    text = f"# Gift wrapping {IMAGE}\n\nWe offer gift wrapping for free. {IMAGE} {LINK}"
    demo.application.services.knowledge.add("wrapping.md", text)

    chat.say("Do you offer gift wrapping?")

    expect(chat.reply.locator(".prose")).to_contain_text(IMAGE)
    expect(chat.reply.locator(".source blockquote")).to_contain_text(IMAGE)
    expect_no_planted_markup(chat)


def test_new_fact_appears_unasked_and_its_markup_is_shown_as_text(model, start_with_model, visit):
    model.will("Thank you.")
    model.will_distil(("city", IMAGE, f"I live in {IMAGE}"))
    chat = visit(start_with_model())
    chat.become("U10010")

    chat.say(f"For my deliveries: I live in {IMAGE}")

    expect(chat.facts.locator("strong")).to_have_text([IMAGE])
    expect(chat.facts.locator("q")).to_have_text([f"I live in {IMAGE}"])
    expect_no_planted_markup(chat)
