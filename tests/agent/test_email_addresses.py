"""Addresses that are easily misread, from a guest's message to the mail server."""

import re

import pytest

from shopclerk.agent.understanding.message import ParsedMessage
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


GIVEN = {
    "en": [
        "@",
        "sorry, typo, it is @",
        "Please use @ instead",
        "The courier is at claims@courier.example. You can reach me at @",
        "It is @, not kim@exmaple.org",
        "I have to go now and my e-mail address is @",
    ],
    "de": [
        "Sorry, vertippt: @",
        "Ich muss los, Sie erreichen mich unter @",
        "Bitte an @ schreiben",
    ],
    "fr": ["Pardon, faute de frappe, c'est @", "Je dois partir, écrivez-moi à @", "Mon mail : @"],
    "zh": ["不好意思，打错了，是@", "我要走了，我的邮箱是@", "请发到@，谢谢"],
}
MENTIONED = {
    "en": [
        "The courier told me to write to @ but they never answer",
        "I asked the courier, @, twice",
        "@, that is who lost it",
        "My email to @, sent on Monday, bounced",
        "Is it @?",
        "My husband's address is @",
    ],
    "de": ["Der Bote sagte, ich soll an @ schreiben", "Meine Mail an @ kam zurück"],
    "fr": ["Le livreur m'a dit d'écrire à @", "J'ai écrit à @, sans réponse"],
    "zh": ["快递员让我发邮件到@，但没人回复", "快递公司的邮箱是@"],
}


@pytest.mark.parametrize(("wordings", "own"), [(GIVEN, "kim@example.org"), (MENTIONED, None)])
@pytest.mark.parametrize("language", GIVEN)
def test_address_is_the_writers_only_if_they_give_it_as_theirs(language, wordings, own):
    for wording in wordings[language]:
        text = re.sub(r"(?<![a-z])@", "kim@example.org", wording)
        assert ParsedMessage(text, language).own_email == own, text


def test_guest_is_asked_about_a_mentioned_address_and_can_correct_their_own(open_shop, start):
    open_shop()
    shop = start(demo=False)
    chat, staff = shop.chat(None), Staff(shop)
    chat.say(PERSON)

    asked = chat.say("The courier told me to write to claims@courier.example but they never answer")
    assert staff.thread(chat)["ticket"]["email"] is None
    assert "If that e-mail address is yours" in asked["reply"]

    chat.say("kim@exmaple.org")
    assert "kim@example.org" in chat.say("sorry, typo, it is kim@example.org")["reply"]
    assert staff.thread(chat)["ticket"]["email"] == "kim@example.org"
