"""Addresses that are easily misread, from a guest's message to the mail server."""

import pytest

from tests.support.hand_offs import PERSON, Staff
from tests.support.serving import eventually
from tests.support.small_shop import order

ASCII = "uwe@xn--mller-kva.example"


@pytest.mark.parametrize(
    ("on_order", "typed", "mailed_to"),
    [
        ("sean.d'arcy@example.org", "‘Sean.D’Arcy@example.org’", "sean.d'arcy@example.org"),
        ("uwe@müller.example", ASCII, ASCII),
        (ASCII, "Uwe@Müller.example", ASCII),
    ],
)
def test_guests_code_goes_to_the_orders_address_in_any_spelling(
    open_shop, start, mailbox, on_order, typed, mailed_to
):
    open_shop(order("shipped", id="A1001", customer_id=None, email=on_order))
    chat = start(demo=False, **mailbox.settings).chat(None)

    chat.say(f"Where is my order A1001? My email is {typed}")

    eventually(lambda: mailbox.letters)
    assert mailbox.letters[0].recipients == [mailed_to]


def test_staffs_reply_is_mailed_to_the_whole_address_that_was_left_last(
    open_shop, start, mailbox, clock
):
    open_shop()
    shop = start(demo=False, **mailbox.settings)
    chat = shop.chat(None)
    for message in (PERSON, "kim@example.org", "d'arcy@müller.example"):
        chat.say(message)

    Staff(shop).do("reply", chat, "We are on it.")
    clock.advance(minutes=10)

    eventually(lambda: mailbox.letters)
    assert mailbox.letters[0].recipients == ["d'arcy@xn--mller-kva.example"]
