from string import Formatter

import pytest

from shopclerk.data import LANGUAGES
from shopclerk.models.profiles import FactKey
from shopclerk.models.rules import Rule
from shopclerk.models.shop import OrderStatus
from shopclerk.text.translator import catalogue


def shape(language):
    def placeholders(value):
        parts = Formatter().parse(value) if isinstance(value, str) else ()
        return {name for _, name, _, _ in parts if name}

    return {
        (section, key): placeholders(value)
        for section, table in catalogue(language).items()
        for key, value in table.items()
        if section != "options"
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_catalogue_has_the_keys_and_placeholders_of_the_english_one(language):
    assert shape(language) == shape("en")


def test_every_rule_status_and_fact_has_its_words():
    english = catalogue("en")

    assert set(Rule) - {Rule.RETURN_FEE} <= {*english["refusal"], *english["condition"]}
    assert set(OrderStatus) <= set(english["status"]) & set(english["order"])
    assert set(FactKey) == set(english["fact"])
