"""Cards and passwords on each way in, looked for in everything that is kept or sent."""

import json
import re

import pytest

from tests.support.hand_offs import PERSON, Staff
from tests.support.scripted_model import call
from tests.support.serving import eventually
from tests.support.shops import token_for
from tests.support.small_shop import order
from tests.test_mcp_server import calling

SECRETS = "Visa#5105/1051/0510/5100 exp 03/2039 CVV 7373. My password is Kite_sail"
TRACES = re.compile(rb"1051/0510|03/2039|CVV 7373|Kite_sail", re.IGNORECASE)
LIKE_A_CARD = "4012888888881881"


@pytest.fixture
def shop(open_shop, start_with_model, mailbox, backend):
    parcel = {"carrier": "Post", "tracking_number": LIKE_A_CARD}
    open_shop(
        order("pending", id="A1001"),
        order("shipped", id="A1002", shipments=[parcel]),
        shop='email = "help@shop.example"',
    )
    return start_with_model(demo=False, **mailbox.settings, **backend.settings)


@pytest.fixture
def traces(shop, databases, model, mailbox, backend):
    def traces():
        shop.run_jobs()
        sent = json.dumps([model.requests, model.json_requests, backend.calls])
        mailed = "".join(f"{each['Subject']}{each.get_content()}" for each in mailbox.letters)
        return TRACES.findall(
            databases.stored_in(shop.application.home) + f"{sent}{mailed}".encode()
        )

    return traces


def test_secrets_in_chat_reach_no_model_ticket_or_mail(shop, model, mailbox, traces):
    model.will("Please keep those to yourself.")
    chat = shop.chat("ann")

    chat.say(f"Hello there! {SECRETS}")
    chat.say(f"{PERSON}. {SECRETS}")

    eventually(lambda: mailbox.letters)
    assert "Visa#•••• 5100 exp •••• CVV ••••. My password is ••••" in str(model.requests)
    assert traces() == []


def test_security_code_in_the_next_message_is_masked(demo):
    chat = demo.chat()

    for message in ("5105 1051 0510 5100", "03/29 737"):
        chat.say(message)

    assert [each["text"] for each in chat.messages()[::2]] == ["•••• 5100", "••••"]


def test_secrets_in_the_address_form_are_masked(shop, traces):
    chat = shop.chat("ann")
    address = {"line1": "4 Elm Road", "line2": SECRETS, "city": "Leeds", "country": "UK"}

    answer = chat.say("Send order A1001 to this address", address=address)

    assert "•••• 5100" in answer["pending_action"]["summary"]
    assert traces() == []


def test_secrets_in_the_arguments_of_mcp_tools_are_masked(shop, traces):
    results = calling(
        shop,
        ("create_support_ticket", {"subject": SECRETS, "description": SECRETS}),
        ("transfer_to_human", {"reason": SECRETS}),
        ("change_default_address", {"address": {"line1": "4 Elm Road", "line2": SECRETS}}),
        ("cancel_order", {"order_id": "A1001", "reason": SECRETS}),
        token=token_for("ann"),
    )

    assert not any(result.is_error for result in results)
    assert traces() == []


def test_password_that_staff_give_reaches_the_customer_and_no_model(shop, model):
    model.will("Hello!", "You are welcome.")
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say("Hello")

    staff.do("reply", chat, "Your new password is Kite_sail")
    staff.do("draft", chat)
    staff.do("release", chat)
    chat.say("Thank you")

    assert "Your new password is Kite_sail" in [each["text"] for each in chat.messages()]
    assert "Your new password is ••••" in str(model.requests[-1])
    assert "Kite_sail" not in str([model.requests, model.json_requests])


def test_secrets_that_staff_repeat_are_masked(shop, model, traces):
    model.will("Hello!")
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say("Hello")

    staff.do("notes", chat, SECRETS)
    reply = staff.do("reply", chat, f"{LIKE_A_CARD} was paid with 5105/1051/0510/5100")

    assert reply["text"] == f"{LIKE_A_CARD} was paid with •••• 5100"
    assert traces() == []


def test_own_tracking_number_that_looks_like_a_card_stays(shop):
    story = f"{LIKE_A_CARD} never came"

    [filed] = calling(
        shop,
        ("create_support_ticket", {"subject": story, "description": story}),
        token=token_for("ann"),
    )

    ticket = filed.structured_content
    assert (ticket["subject"], ticket["timeline"][0]["text"]) == (story, story)


def test_guest_who_calls_the_code_a_password_gets_in(shop, model, mailbox):
    look_up = call("query_order_status", order_id="A1002")
    model.will(look_up, look_up, "Order A1002 has shipped.")
    chat = shop.chat(None)
    chat.say("Where is order A1002? My email is ann@example.com")
    eventually(lambda: mailbox.letters)
    code = re.search(r"\d{6}", mailbox.letters[0].get_content())[0]

    assert "has shipped" in chat.say(f"The password is {code}")["reply"]
    assert code not in str([each["text"] for each in chat.messages()])
    assert code not in json.dumps([model.requests, model.verify_requests])
