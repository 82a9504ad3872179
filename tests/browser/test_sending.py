import threading

import pytest
from playwright.sync_api import expect

from tests.support.scripted_model import Say
from tests.support.serving import eventually


@pytest.mark.parametrize("sign", [{"isComposing": True}, {"keyCode": 229}], ids=["any", "safari"])
def test_enter_sends_nothing_while_an_input_method_is_composing(chat, sign):
    chat.box.fill("你好")

    chat.box.dispatch_event("keydown", {"key": "Enter", **sign})

    assert (chat.box.input_value(), chat.said.count()) == ("你好", 0)
    chat.box.dispatch_event("keydown", {"key": "Enter"})
    expect(chat.said).to_have_text(["你好"])


def test_blank_message_is_not_sent_and_shift_enter_breaks_the_line(chat):
    chat.send("   ")
    chat.box.fill("Hello")
    chat.box.press("Shift+Enter")

    assert (chat.box.input_value(), chat.said.count()) == ("Hello\n", 0)


def test_message_that_cannot_reach_the_shop_is_kept_and_can_be_sent_again(chat):
    chat.allow_failed_requests("ERR_INTERNET_DISCONNECTED")
    chat.page.context.set_offline(True)

    chat.send("Hello")

    expect(chat.notice).to_contain_text("could not be reached")
    expect(chat.box).to_have_value("Hello")
    expect(chat.said).to_have_count(0)

    chat.page.context.set_offline(False)
    chat.box.press("Enter")

    chat.wait_for_replies(1)
    expect(chat.notice).to_be_empty()


@pytest.mark.parametrize("lost", ["all of it", "its end", "its end, and a reload"])
def test_message_whose_answer_was_lost_makes_no_second_turn_when_it_is_sent_again(chat, lost):
    def lose(route):
        answer = route.fetch()
        if lost == "all of it":
            route.abort()
        else:
            route.fulfill(headers={"X-Conversation-ID": answer.headers["x-conversation-id"]})

    chat.allow_failed_requests("ERR_FAILED")
    sent = chat.requests_to("/stream")
    chat.page.route("**/stream*", lose, times=1)
    chat.send("Hello")
    expect(chat.notice).to_contain_text("could not be reached")
    if "reload" in lost:
        chat.reload()

    with chat.page.expect_response("**/stream*"):
        chat.box.press("Enter")

    chat.wait_for_replies(1)
    expect(chat.said).to_have_text(["Hello"])
    expect(chat.conversations.filter(has_text="Hello")).to_have_count(1)
    chat.say("Hello")
    expect(chat.said).to_have_text(["Hello", "Hello"])
    first, retry, later = (request.headers["idempotency-key"] for request in sent)
    assert first == retry != later


def test_overlong_message_is_kept_with_the_limit_named(chat):
    chat.allow_failed_requests("422")

    chat.send("a" * 8001)

    expect(chat.notice).to_contain_text("8,000 characters")
    expect(chat.box).to_have_value("a" * 8001)


def test_message_over_the_rate_limit_is_kept_with_the_wait_named(start, visit):
    chat = visit(start(rate_limit="1/minute"))
    chat.allow_failed_requests("429")
    chat.say("Hello")

    chat.send("Where is my order?")

    expect(chat.notice).to_contain_text("Please try again in")
    expect(chat.box).to_have_value("Where is my order?")


@pytest.mark.parametrize(
    ("ending", "sentence"),
    [
        ('event: error\ndata: {"code": 409, "error": "busy"}\n\n', "still being answered"),
        ("", "could not be reached"),
    ],
    ids=["error", "cut-off"],
)
def test_stream_with_no_answer_withdraws_its_deltas_and_keeps_the_text(chat, ending, sentence):
    body = 'event: delta\ndata: {"text": "Half a"}\n\n' + ending
    chat.page.route("**/stream*", lambda route: route.fulfill(body=body))

    chat.send("Hello")

    expect(chat.notice).to_contain_text(sentence)
    expect(chat.box).to_have_value("Hello")
    expect(chat.page.locator(".message")).to_have_count(0)


def test_next_message_waits_in_the_box_while_a_reply_is_written(model, start_with_model, visit):
    gate = threading.Event()
    model.will(Say("Hello! How can I help?", gate=gate))
    chat = visit(start_with_model())
    chat.send("Hello")

    chat.send("Are you there?")
    gate.set()

    chat.wait_for_replies(1)
    expect(chat.said).to_have_text(["Hello"])
    expect(chat.box).to_have_value("Are you there?")


def test_reply_arrives_after_a_reload_in_the_first_turn(model, start_with_model, visit):
    gate = threading.Event()
    model.will(Say("Hello! How can I help?", gate=gate))
    chat = visit(start_with_model())
    chat.send("Hello")
    eventually(lambda: model.requests)

    chat.reload()
    gate.set()

    expect(chat.reply).to_contain_text("How can I help?")
    expect(chat.said).to_have_text(["Hello"])


def test_message_with_a_password_shows_once_and_masked(chat):
    chat.say("My password is Kite_sail, where is order 45231?")

    expect(chat.said).to_have_text(["My password is ••••, where is order 45231?"])
    expect(chat.reply).to_contain_text("45231")
