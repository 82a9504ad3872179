import pytest

from shopclerk.rag.destinations import terms_for, with_countries
from shopclerk.rag.places import places_in

TABLE = "Country: Germany; Price: 4 EUR\nCountry: France; Price: 13 EUR"
PROSE = "It costs $15 to Canada. That takes 7 days. The EU costs $25. All parcels are tracked."


@pytest.mark.parametrize(
    ("text", "countries"),
    [
        ("how much is shipping to toronto", ["CA"]),
        ("Liefern Sie nach München oder in die Schweiz?", ["DE", "CH"]),
        ("Livrez-vous aux États-Unis ?", ["US"]),
        ("寄到温哥华要几天", ["CA"]),
        ("I live in New Mexico", ["US"]),
        ("do you ship to the us", ["US"]),
        ("Is US shipping free?", ["US"]),
        ("Do you ship to Turkey?", ["TR"]),
        ("Can you send us the turkey treats and a nice jersey?", []),
        ("Send it back to us", []),
        ("Wer zahlt das Porto?", []),
    ],
)
def test_places_are_found_and_ordinary_words_are_not(text, countries):
    assert [place.country for place in places_in(text)] == countries


def test_city_is_searched_for_with_its_country():
    assert with_countries("Versand nach Wien?", "de") == "Versand nach Wien (Österreich)?"
    assert with_countries("Vienna, Austria", "en") == "Vienna, Austria"


@pytest.mark.parametrize(
    ("asked", "title", "text", "kept"),
    [
        ("Lyon", "Postage", TABLE, "Country: France; Price: 13 EUR"),
        ("Lyon or Berlin", "Postage", TABLE, TABLE),
        ("Spain", "Postage", TABLE, ""),
        ("anywhere", "Postage", TABLE, TABLE),
        ("Madrid", "Postage", PROSE, "The EU costs $25. All parcels are tracked."),
        (
            "Ottawa",
            "Postage",
            PROSE,
            "It costs $15 to Canada. That takes 7 days. All parcels are tracked.",
        ),
        ("Canada", "Postage", "USA: $5, Canada: $15", "Canada: $15"),
        ("Canada", "Postage", "It is $5 in the US and $15 in Canada.", "$15 in Canada."),
        ("Canada", "Postage", "$5 in the US and Canada, $15 in Mexico", "$5 in the US and Canada"),
        ("Toronto", "United States", "Standard shipping is $6.", ""),
        ("Japan", "Countries", "We ship to Canada and Mexico.", "We ship to Canada and Mexico."),
    ],
)
def test_other_destinations_terms_are_left_out(asked, title, text, kept):
    assert terms_for(places_in(asked), title, text).text == kept
