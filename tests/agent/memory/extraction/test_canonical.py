import pytest

from shopclerk.agent.memory.extraction import answer_length_of, language_of


@pytest.mark.parametrize("wording", ["de", "de-AT", "German", "Deutsch", "德语", "in German"])
def test_any_name_of_a_language_gives_its_code(wording: str) -> None:
    assert language_of(wording) == "de"


@pytest.mark.parametrize("wording", ["", "Spanish", "English or French", "not English"])
def test_an_unknown_or_unclear_language_gives_nothing(wording: str) -> None:
    assert language_of(wording) is None


@pytest.mark.parametrize(
    ("wording", "length"),
    [
        ("Brief", "short"),
        ("简短", "short"),
        ("short, not detailed", "short"),
        ("ausführlich", "detailed"),
        ("réponses détaillées", "detailed"),
        ("friendly", None),
    ],
)
def test_a_wording_of_length_gives_short_or_detailed(wording: str, length: str | None) -> None:
    assert answer_length_of(wording) == length
