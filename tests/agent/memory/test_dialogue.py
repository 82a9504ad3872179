"""Corrections of what was just stated, and replies that promise only what is kept."""

import asyncio

import pytest

from shopclerk.agent.memory.jobs import update_profile
from shopclerk.models.conversations import IncomingMessage
from shopclerk.models.notifications import Job
from shopclerk.models.profiles import FactKey
from tests.support.small_shop import ANN, order


class Customer:
    """Ann, in a shop whose jobs run only when they are told to."""

    def __init__(self, shop):
        self.application = shop.application
        self.services = shop.services
        self.conversation_id = self.services.conversations.start(ANN).id

    def say(self, *messages):
        for message in messages:
            turn = self.application.agent.respond(
                ANN, self.conversation_id, IncomingMessage(message=message)
            )
            answer = asyncio.run(turn)
        return answer

    def facts(self):
        asyncio.run(self.application.jobs.run_due())
        return {fact.key: fact.value for fact in self.services.profiles.stated(ANN).facts}


@pytest.fixture
def ann(open_shop):
    return Customer(open_shop(order("delivered"), shop='languages = ["en", "de", "fr", "zh"]'))


@pytest.mark.parametrize(
    ("messages", "key", "value"),
    [
        (["I prefer FedEx", "Sorry, I meant UPS"], "carrier", "UPS"),
        (["I prefer FedEx", "no wait UPS"], "carrier", "UPS"),
        (["I prefer FedEx", "Not FedEx, DHL"], "carrier", "DHL"),
        (["I prefer FedEx", "thanks", "oops, make that DPD please"], "carrier", "DPD"),
        (["I prefer FedEx", "I mean UPS", "no, sorry, DHL"], "carrier", "DHL"),
        (["I wear size M", "no wait, L"], "clothing_size", "L"),
        (["I wear size M", "Actually it's a large, not a medium"], "clothing_size", "L"),
        (["I wear size M", "That was wrong. It should be XL"], "clothing_size", "XL"),
        (["My shoe size is 9", "sorry, I wear a 10"], "shoe_size", "10"),
        (["I prefer deliveries in the morning", "I meant evenings"], "delivery_time", "evening"),
        (["Call me Jon", "Sorry, typo: John"], "name", "John"),
        (["Ich bevorzuge DHL", "Entschuldigung, ich meinte Hermes"], "carrier", "Hermes"),
        (["Ich trage Größe M", "nein, doch lieber L"], "clothing_size", "L"),
        (["Meine Schuhgröße ist 42", "Moment, 43"], "shoe_size", "43"),
        (["Je préfère DHL", "Pardon, je voulais dire UPS"], "carrier", "UPS"),
        (["Je porte du M", "non attendez, plutôt du L"], "clothing_size", "L"),
        (["我喜欢用顺丰", "不好意思，说错了，是DHL"], "carrier", "DHL"),
        (["我平时穿M码", "不对，是L码"], "clothing_size", "L"),
        (["我平时穿M码", "等等，改成XL"], "clothing_size", "XL"),
    ],
)
def test_correction_replaces_the_value_and_the_reply_says_so(ann, messages, key, value):
    answer = ann.say(*messages)

    assert ann.facts() == {key: value}
    assert value in answer.reply


@pytest.mark.parametrize(
    "messages",
    [
        ["Sorry, UPS lost my last parcel"],
        ["Sorry, do you ship with UPS?"],
        ["no, not UPS"],
        ["Where is my order?", "Sorry, I meant UPS"],
    ],
)
def test_mere_mention_corrects_nothing(ann, messages):
    ann.say("I prefer FedEx", *messages)

    assert ann.facts() == {"carrier": "FedEx"}


def test_capitalised_word_is_not_taken_for_a_new_name(ann):
    ann.say("Call me Sam", "No Problem")

    assert ann.facts() == {"name": "Sam"}


def test_correction_wins_although_its_job_runs_first(ann):
    ann.say("I wear size M", "no wait, L")
    messages = ann.services.conversations.messages(ANN, ann.conversation_id, 4)

    for message in reversed(messages[::2]):
        job = Job.model_construct(subject=str(message.id))
        asyncio.run(update_profile(ann.services.profiles, None, job))

    assert ann.services.profiles.stated(ANN).get(FactKey.CLOTHING_SIZE) == "L"
    assert ann.facts() == {"clothing_size": "L"}


def test_corrected_language_is_spoken_at_once(ann):
    assert ann.say("Please answer in German", "Sorry, I meant French").language == "fr"


def test_correction_beside_a_request_is_kept_and_the_request_answered(ann):
    answer = ann.say("I prefer FedEx", "Sorry, I meant UPS. Where is my order?")

    assert (answer.intent, ann.facts()) == ("order_status", {"carrier": "UPS"})


def test_forget_that_takes_back_a_correction_whose_job_has_not_run(ann):
    ann.say("I wear size M", "no wait, L", "forget that")

    assert ann.facts() == {}


@pytest.mark.parametrize("correction", ["no wait, Aramex", "sorry, I meant the yellow vans"])
def test_correction_to_an_unknown_value_erases_nothing_and_is_not_called_noted(ann, correction):
    assert "haven't noted" in ann.say("I prefer FedEx", correction).reply
    assert ann.facts() == {"carrier": "FedEx"}


@pytest.mark.parametrize(
    ("message", "denial"),
    [
        ("I always like my parcels wrapped in paper", "haven't noted"),
        ("Ich mag meine Pakete am liebsten ohne Plastik", "nicht notiert"),
        ("Je préfère toujours les emballages en papier", "pas noté"),
        ("我喜欢用纸盒包装，以后都这样", "没有记下"),
    ],
)
def test_preference_that_is_not_kept_is_said_not_to_be(ann, message, denial):
    assert denial in ann.say(message).reply
    assert ann.facts() == {}


def test_withdrawal_is_acknowledged_as_one(ann):
    answer = ann.say("I prefer FedEx", "Please stop using FedEx from now on")

    assert "won't keep this as a preference of yours: FedEx" in answer.reply
    assert ann.facts() == {}
