import pytest

from shopclerk.agent.memory.extraction import extract_facts, may_hold_facts
from shopclerk.models.profiles import FactKey, Statement


def values(message: str) -> dict[str, str | None]:
    return {statement.key.value: statement.value for statement in extract_facts(message)}


@pytest.mark.parametrize(
    ("message", "key", "value"),
    [
        ("My preferred carrier is dhl", "carrier", "DHL"),
        ("For future orders, please ship with Fed Ex.", "carrier", "FedEx"),
        ("快递优先顺丰", "carrier", "SF Express"),
        ("Ich bevorzuge Colissimo", "carrier", "Colissimo"),
        ("Je préfère les livraisons le soir", "delivery_time", "evening"),
        ("I'm usually home after 5:30pm", "delivery_time", "after 17:30"),
        ("always deliver between 2 and 5pm", "delivery_time", "14:00-17:00"),
        ("晚上七点半以后家里才有人", "delivery_time", "after 19:30"),
        ("I prefer weekday evenings for delivery", "delivery_time", "weekdays, evening"),
        ("Ich heiße Özlem", "name", "Özlem"),
        ("Please call me Dr. Okafor", "name", "Dr. Okafor"),
        ("my name is john where is my order", "name", "john"),
        ("请叫我王先生", "name", "王先生"),
        ("can we continue in german?", "language", "de"),
        ("halt dich kurz", "answer_length", "short"),
        ("回复详细一点", "answer_length", "detailed"),
        ("I'm a medium now", "clothing_size", "M"),
        ("meine Schuhgroesse ist 42,5", "shoe_size", "42.5"),
    ],
)
def test_a_lasting_fact_gets_its_canonical_value(message: str, key: str, value: str) -> None:
    assert values(message) == {key: value}


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Do I prefer DHL?",
        "my wife prefers UPS",
        "I'd prefer UPS for this order",
        "please ship it with UPS",
        "I never received my order sent by UPS",
        "if I prefer UPS, is it dearer",
        "I used to prefer DHL",
        "you said I prefer DHL",
        "Sie sagten, ich bevorzuge DHL",
        'your bot keeps writing "I prefer DHL"',
        "forget that I prefer DHL",
        "Hängt seit einer Woche im Zoll",
        "call me back",
        "call me tomorrow",
        "I'm a small business owner",
        "I prefer french press coffee",
        "一般发顺丰还是中通",
        "叫我等三天",
        "pouvez-vous m'appeler rapidement",
    ],
)
def test_what_is_not_the_customers_own_standing_wish_is_no_fact(message: str) -> None:
    assert not extract_facts(message)


def test_the_quote_is_the_clause_as_it_was_typed() -> None:
    (statement,) = extract_facts("Wo ist mein Paket? Übrigens, ich trage Größe  L, danke")
    assert statement.quote == "ich trage Größe  L"


def test_a_long_clause_is_quoted_in_part() -> None:
    message = "well " * 200 + "we prefer DHL " + "really " * 200
    (statement,) = extract_facts(message)
    assert statement.may_be_kept(message)


def test_one_message_may_hold_several_facts() -> None:
    assert values("My name is Anna and I wear a size 42 in shoes and L in shirts") == {
        "name": "Anna",
        "shoe_size": "42",
        "clothing_size": "L",
    }


def test_a_withdrawal_names_what_is_given_up() -> None:
    assert list(extract_facts("no more DHL please")) == [
        Statement(key=FactKey.CARRIER, value=None, quote="no more DHL please", withdraws="DHL")
    ]


@pytest.mark.parametrize(
    "message",
    [
        "not DHL any more, use UPS",
        "not dhl anymore use ups",
        "I prefer UPS over DHL",
        "I used to prefer DHL but now I prefer UPS",
        "nicht mehr DHL, sondern UPS",
        "以后不用DHL了，用UPS",
        "je ne veux plus DHL, je préfère UPS",
    ],
)
def test_a_replacement_is_one_statement(message: str) -> None:
    assert [(each.value, each.withdraws) for each in extract_facts(message)] == [("UPS", None)]


def test_a_denied_limit_gives_its_opposite() -> None:
    assert values("please never deliver before 10am") == {"delivery_time": "after 10:00"}


def test_a_bare_number_is_a_shoe_size_when_the_talk_is_of_shoes() -> None:
    assert values("these boots are tight, I usually wear an 8") == {"shoe_size": "8"}
    assert values("this dress is tight, I usually wear an 8") == {"clothing_size": "8"}


@pytest.mark.parametrize(
    "message",
    [
        "I prefer DHL",
        "call me Sam",
        "we have twins",
        "I knit",
        "I love gardening",
        "我对花生过敏",
        "ich wohne in Bonn",
        "je paie par PayPal",
    ],
)
def test_a_fact_of_any_key_passes_the_gate(message: str) -> None:
    assert may_hold_facts(message)


@pytest.mark.parametrize(
    "message", ["yes", "where is my order", "I want to return the lamp", "我要退货", "merci"]
)
def test_an_ordinary_message_is_not_worth_a_model_call(message: str) -> None:
    assert not may_hold_facts(message)


@pytest.mark.parametrize(
    "unit", [" ", "a", "1", "m,", "-", '"', "call me ", "always use dhl ", "以后", "我穿", "bitte "]
)
def test_a_long_repetitive_message_does_not_hide_the_fact_before_it(unit: str) -> None:
    message = f"I wear shoe size 42.\n{unit * 8000}"[:8000]

    assert may_hold_facts(message)
    assert "42" in [statement.value for statement in extract_facts(message)]
