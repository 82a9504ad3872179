import pytest

from shopclerk.models.cards import mask_cards


@pytest.mark.parametrize(
    ("typed", "masked"),
    [
        ("card 4111111111111111.", "card •••• 1111."),
        ("5555-5555-5555-4444", "•••• 4444"),
        ("3782 822463 10005", "•••• 0005"),
        ("卡号４１１１１１１１１１１１１１１１谢谢", "卡号•••• 1111谢谢"),
        ("4111 1111 1111 1111 123", "•••• 1111"),
        ("4111 1111 1111 1111 12/28", "•••• 1111 12/28"),
    ],
)
def test_card_number_keeps_only_its_last_digits(typed, masked):
    assert mask_cards(typed) == masked


@pytest.mark.parametrize(
    "text",
    ["4111111111111112", "357962501027", "JD014600003921", "#4111111111111111", "2026-12-25"],
)
def test_other_numbers_stay(text):
    assert mask_cards(text) == text


def test_known_tracking_number_stays_although_it_looks_like_a_card():
    assert mask_cards("4111111111111111", lambda number: True) == "4111111111111111"
