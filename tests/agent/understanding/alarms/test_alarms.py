import tomllib

import pytest

from shopclerk.agent.understanding.alarms.patterns import patterns_by_language
from shopclerk.data import DATA, LANGUAGES
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.tickets import TicketTopic
from shopclerk.text.patterns import Phrases

RAISED = [
    (HandOffCause.SAFETY, "en", "the charger started smoking last night"),
    (HandOffCause.SAFETY, "de", "Der Akku ist total aufgeblaeht"),
    (HandOffCause.SAFETY, "fr", "mon fils s'est brule avec la bouilloire"),
    (HandOffCause.SAFETY, "zh", "充电宝鼓包了"),
    (HandOffCause.LEGAL, "en", "you will hear from my solicitor"),
    (HandOffCause.LEGAL, "de", "Ich gehe zur Verbraucherzentrale"),
    (HandOffCause.LEGAL, "fr", "je vous envoie une mise en demeure"),
    (HandOffCause.LEGAL, "zh", "再不退款我就打12315"),
    (HandOffCause.CHARGEBACK, "en", "refund me or i dispute it with my bank"),
    (HandOffCause.CHARGEBACK, "de", "dann lasse ich die Lastschrift zurückbuchen"),
    (HandOffCause.CHARGEBACK, "fr", "j'ouvre un litige PayPal"),
    (HandOffCause.CHARGEBACK, "zh", "我要找银行拒付"),
    (HandOffCause.ANGER, "en", "I am sick and tired of waiting"),
    (HandOffCause.ANGER, "de", "Was für ein Saftladen"),
    (HandOffCause.ANGER, "fr", "j'en ai vraiment marre"),
    (HandOffCause.ANGER, "zh", "气死我了"),
    (HandOffCause.EXCEPTION, "en", "I know it's past 30 days, but can I return the lamp?"),
    (HandOffCause.EXCEPTION, "de", "Geht das ausnahmsweise noch?"),
    (HandOffCause.EXCEPTION, "fr", "pouvez-vous faire une exception ?"),
    (HandOffCause.EXCEPTION, "zh", "能不能通融一下"),
    (HandOffCause.NOT_HELPED, "en", "no thats not what i asked"),
    (HandOffCause.NOT_HELPED, "de", "Das war nicht meine Frage"),
    (HandOffCause.NOT_HELPED, "fr", "ça ne répond pas à ma question"),
    (HandOffCause.NOT_HELPED, "zh", "答非所问"),
    (HandOffCause.ASKED, "en", "where is order 123, and get me a manager"),
    (HandOffCause.ASKED, "de", "Ich möchte mit einem Menschen sprechen"),
    (HandOffCause.ASKED, "fr", "je veux parler à un conseiller"),
    (HandOffCause.ASKED, "zh", "查一下订单，然后转人工"),
]


@pytest.mark.parametrize(("cause", "language", "text"), RAISED)
def test_each_cause_is_read_in_each_language(alarms, cause, language, text):
    assert alarms.cause(text, language) is cause


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "is it safe for children?"),
        ("en", "do you sell smoke detectors, fire pits or court shoes?"),
        ("en", "what is my legal right of withdrawal?"),
        ("en", "are there exceptions to the return policy?"),
        ("en", "are you a real person?"),
        ("en", "I'm not angry, I only want to know where it is"),
        ("en", "no need for a human"),
        ("en", "send it to Sue, 12 Police Road"),
        ("en", "the mug arrived broken and I want to complain"),
        ("en", "where is my damn order"),
        ("en", "can this cream cause an allergic reaction?"),
        ("fr", "quel est mon droit légal de rétractation ?"),
        ("en", "Tell me a joke"),
        ("fr", "raconte-moi une blague"),
        ("de", "Verkaufen Sie Rauchmelder?"),
        ("de", "Ich bin nicht sauer, ich frage nur"),
        ("fr", "vous avez de l'huile d'avocat ?"),
        ("fr", "pas besoin de parler à un conseiller"),
        ("zh", "这个充电宝会不会爆炸"),
        ("zh", "不用转人工"),
        ("en", ""),
    ],
)
def test_questions_denials_names_and_calm_complaints_raise_nothing(alarms, language, text):
    assert alarms.cause(text, language) is None


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("the courier left my parcel in the rain", TicketTopic.DELIVERY),
        ("Der Reißverschluss ist schon kaputt", TicketTopic.PRODUCT),
        ("j'ai été débité deux fois", TicketTopic.PAYMENT),
        ("退货寄回去两周了还没退款", TicketTopic.RETURNS),
        ("you sent the wrong size", TicketTopic.ORDER),
        ("I am locked out of my account", TicketTopic.ACCOUNT),
        ("I want to make a complaint", TicketTopic.OTHER),
    ],
)
def test_a_complaint_gets_the_topic_of_its_story(alarms, text, topic):
    assert alarms.ticket_topic(text) is topic


def test_the_gravest_cause_wins(alarms):
    text = "I am furious, get me a manager. The heater caught fire and my lawyer knows."
    assert alarms.cause(text, "en") is HandOffCause.SAFETY


def test_a_denial_calls_off_only_its_own_cause(alarms):
    assert (
        alarms.cause("I'm not angry, but I will be taking legal action", "en") is HandOffCause.LEGAL
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MY LAWYER WILL CALL", HandOffCause.LEGAL),
        ("im calling my laywer", HandOffCause.LEGAL),
        ("the kettle explodded", HandOffCause.SAFETY),
        ("轉人工", HandOffCause.ASKED),
    ],
)
def test_capitals_slips_and_traditional_characters_are_read(alarms, text, cause):
    assert alarms.cause(text, "en") is cause


def test_a_message_is_read_in_its_own_language_whatever_the_conversations(alarms):
    assert alarms.cause("Ich habe einen Stromschlag bekommen", "en") is HandOffCause.SAFETY


def test_a_language_with_no_file_is_read_as_english(alarms):
    assert alarms.cause("chargeback", "es") is HandOffCause.CHARGEBACK


def test_a_wording_that_no_pattern_has_is_read_by_its_meaning(alarms):
    text = "I have never been treated so poorly by anyone"
    assert not any(found.cue for _, found in patterns_by_language()["en"].evidence(text))
    assert alarms.cause(text, "en") is HandOffCause.ANGER


def test_an_alarm_at_the_end_of_the_longest_message_is_found(alarms):
    story = "We ordered the lamp in May and it came on a Tuesday. " * 148
    assert alarms.cause(story, "en") is None
    assert alarms.cause(story + "Now it has caught fire.", "en") is HandOffCause.SAFETY


@pytest.mark.parametrize("flood", ["a" * 8000, "not angry " * 800, "好" * 8000, "1" * 8000, " \n"])
def test_a_flood_raises_nothing(alarms, flood):
    assert alarms.cause(flood, "en") is None


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_pattern_compiles_and_every_example_has_a_known_label(language):
    table = tomllib.loads((DATA / "alarms" / f"{language}.toml").read_text("utf-8"))
    lists = [patterns for cause in HandOffCause for patterns in table.get(cause, {}).values()]
    for pattern in (part for patterns in lists for each in patterns for part in each.split(" & ")):
        assert not Phrases([pattern], table["words"]).found_in(""), pattern
    assert set(table["examples"]) == {"none", *(cause for cause in HandOffCause if cause in table)}
    assert set(table["complaints"]) == set(TicketTopic)
