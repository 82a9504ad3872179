import pytest

from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.product_matching import ProductMatcher
from shopclerk.data import LANGUAGES, read_toml

GOODS = {
    "Wool Socks": "",
    "Alpine Beanie": "",
    "Tote Bag": "",
    "Hiking Boots": "",
    "Juice 20K": "A 20,000 mAh power bank for two phones.",
    "Dew Drop": "",
}


@pytest.mark.parametrize("folder", ["goods", "requests"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_the_lists_of_the_english_one(folder, language):
    assert read_toml(f"{folder}/{language}").keys() == read_toml(f"{folder}/en").keys()


def test_every_kind_is_in_the_dictionary():
    kinds = read_toml("goods/kinds")

    assert {*kinds, *(kind for each in kinds.values() for kind in each)} <= {*read_toml("goods/en")}


@pytest.mark.parametrize(
    ("words", "language", "names"),
    [
        ("the wool hat", "en", ["Alpine Beanie"]),
        ("the power bank", "en", ["Juice 20K"]),
        ("die Wandersocken", "de", ["Wool Socks"]),
        ("les chaussettes", "fr", ["Wool Socks"]),
        ("那双袜子", "zh", ["Wool Socks"]),
        ("the sleeping bag", "en", []),
        ("my phone", "en", []),
        ("for a hiking trip", "en", []),
        ("please drop it", "en", []),
    ],
)
def test_words_name_the_thing_that_they_mean(embedders, words, language, names):
    found = ProductMatcher(embedders.multilingual).find(ParsedMessage(words, language), GOODS)

    assert [name for mention in found for name in mention.names] == names
