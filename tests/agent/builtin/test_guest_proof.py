import re

import pytest

from tests.support.guests import prove
from tests.support.serving import eventually
from tests.support.small_shop import order

PERSON = "Talk to a person"
ASKS_FOR_THE_ORDER = "Where is order A1001? My e-mail is ann@example.com"


@pytest.fixture
def shop(open_shop, start, mailbox):
    orders = order("pending", id="A1001"), order("pending", id="A1002")
    open_shop(*orders, shop='languages = ["en", "de", "fr", "zh"]')
    return start(demo=False, **mailbox.settings)


def codes(shop, mailbox, count):
    eventually(lambda: len(mailbox.letters) >= count)
    shop.run_jobs()
    return [re.search(r"\d{6}", letter.get_content())[0] for letter in mailbox.letters]


@pytest.mark.parametrize(
    "wordings",
    [
        ["Please send the code again", "I never got it", "Send a new code", "nothing arrived yet"],
        ["Bitte schicken Sie den Code noch einmal", "Es ist nichts angekommen"],
        ["Pouvez-vous renvoyer le code ?", "Je n'ai rien reçu"],
        ["请重新发送验证码", "还是没收到"],
    ],
)
def test_each_request_for_a_new_code_sends_one(shop, mailbox, wordings):
    guest = shop.chat(None)
    for place, wording in enumerate(wordings):
        guest.conversation_id = None
        guest.say(ASKS_FOR_THE_ORDER)
        codes(shop, mailbox, 2 * place + 1)

        assert "ann@example.com" in guest.say(wording)["reply"], wording
        latest = codes(shop, mailbox, 2 * place + 2)[-1]

    assert guest.say(latest)["used_tools"][0]["result"]["id"] == "A1001"


def test_guest_is_told_when_no_more_codes_can_be_sent(shop, mailbox, monkeypatch):
    monkeypatch.setattr("shopclerk.services.auth.guests.MAX_CODES_A_DAY", 3)
    guest = shop.chat(None)
    guest.say(ASKS_FOR_THE_ORDER)

    *sent, refused = (guest.say("Please send the code again") for _ in range(3))

    assert all("a new code is on its way" in answer["reply"] for answer in sent)
    assert ("Too many codes" in refused["reply"], refused["choices"]) == (True, [PERSON])
    assert len(codes(shop, mailbox, 3)) == 3


@pytest.mark.parametrize("message", ["Who are you?", "12345", "Do you have a new discount code?"])
def test_no_code_is_announced_unless_one_is_sent(shop, mailbox, message):
    guest = shop.chat(None)
    guest.say(ASKS_FOR_THE_ORDER)

    reply = guest.say(message)["reply"]

    assert "on its way" not in reply
    assert len(codes(shop, mailbox, 1)) == 1


def test_ticket_during_a_proof_is_not_about_the_order_proved_before(shop, mailbox):
    guest = shop.chat(None)
    prove(guest, mailbox, "A1002", "ann@example.com")
    guest.say(ASKS_FOR_THE_ORDER)
    guest.say("Please send the code again")

    assert guest.say(PERSON)["escalated"]

    [ticket] = guest.say("What is the status of my ticket?")["used_tools"][0]["result"]["tickets"]
    assert ticket["order_id"] is None


@pytest.mark.parametrize(
    ("opening", "answer", "help_"),
    [
        ("Where is my order?", "I don't have it", "packing slip"),
        ("I want to return a lamp", "It was a gift from my aunt", "packing slip"),
        ("Where is my order?", "hmm, the blue one", "packing slip"),
        ("Where is order A1001?", "I don't know, my sister ordered it", "buyer's e-mail"),
        (ASKS_FOR_THE_ORDER, "I don't have access to that email", "buyer's e-mail"),
        ("Wo ist meine Bestellung?", "Die habe ich nicht", "Lieferschein"),
        ("Où est ma commande ?", "Je ne l'ai pas, c'est un cadeau", "bon de livraison"),
        ("我的订单到哪了？", "我没有订单号", "装箱单"),
    ],
)
def test_guest_who_cannot_answer_is_told_what_to_do_and_can_call_staff(
    shop, opening, answer, help_
):
    guest = shop.chat(None)
    guest.say(opening)

    helped = guest.say(answer)

    assert help_ in helped["reply"]
    assert guest.say(helped["choices"][0])["escalated"]


def test_guest_who_finds_the_number_after_all_goes_on(shop):
    guest = shop.chat(None)
    assert guest.say("I want to cancel my order but I lost the order number")["choices"] == [PERSON]

    assert "which e-mail address" in guest.say("Found it: A1001")["reply"]


def test_no_question_is_put_to_a_guest_twice(shop):
    guest = shop.chat(None)

    replies = [guest.say(each) for each in ("Where is my order?", "no idea", "I really don't know")]

    assert len({answer["reply"] for answer in replies}) == 3
    assert guest.say("yes")["escalated"]
