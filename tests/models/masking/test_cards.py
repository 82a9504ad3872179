import pytest

from shopclerk.models.masking.cards import mask_cards

CARDS = [
    "4012888888881881",
    "5105105105105100",
    "2223003122003222",
    "6011000990139424",
    "3566002020360505",
    "371449635398431",
    "38520000023237",
    "6205500000000000004",
]
GAPS = ["", " ", "  ", "-", " - ", "–", ".", "/", ",", ", ", "_", "\n", "\t", "\u00a0", "\u200b"]
SETTINGS = [
    "{}",
    "use #{}.",
    "Visa{}thanks",
    "pay with{}",
    "用{}付款",
    "order 1001 {} please",
    "({})",
]


def in_groups(number, gap, size=4):
    return gap.join(number[at : at + size] for at in range(0, len(number), size))


@pytest.mark.parametrize("number", CARDS)
def test_card_number_keeps_only_its_last_digits_however_it_is_written(number):
    for setting in SETTINGS:
        for gap in GAPS:
            typed = setting.format(in_groups(number, gap))
            assert mask_cards(typed) == setting.format(f"•••• {number[-4:]}"), typed


@pytest.mark.parametrize(
    "typed",
    [
        "4012 8888-8888/1881",
        "40128888 88881881",
        "40128 888 88881881",
        in_groups(CARDS[0], " ", size=2),
        in_groups(CARDS[0], " ", size=1),
        "４０１２８８８８８８８８１８８１",
        "四零一二八八八八八八八八一八八一",
        "four zero one two " + "eight " * 8 + "one eight eight one",
    ],
)
def test_card_number_in_unusual_groups_or_in_words_is_masked(typed):
    assert mask_cards(typed) == "•••• 1881"


@pytest.mark.parametrize(
    ("typed", "masked"),
    [
        ("{} 737", "{} •••"),
        ("{} 03/29", "{} ••••"),
        ("{}, 03/2029, 737", "{}, ••••, •••"),
        ("{}|03|29|737", "{}|••••|•••"),
        ("{} 0329 737", "{} •••• •••"),
        ("expires 03/2029 {}", "expires •••• {}"),
        ("03/29 737 {}", "•••• ••• {}"),
        ("{}\nKim Lee\n03/29\n7373", "{}\nKim Lee\n••••\n••••"),
        ("{}/03/29/737", "{}/••••/•••"),
        ("{} exp. Mar 29, Kim Lee 737", "{} exp. ••••, Kim Lee •••"),
        ("Refund my order, {}", "Refund my order, {}"),
        ("{}exp0329cvv737", "{}exp••••cvv•••"),
        ("{} valid thru March 2029, code 737", "{} valid thru ••••, code •••"),
        ("{} with 737 on the back", "{} with ••• on the back"),
        ("{} gültig bis 03.29, Prüfziffer: 737", "{} gültig bis ••••, Prüfziffer: •••"),
        ("{} expire le 03/29, cryptogramme 737", "{} expire le ••••, cryptogramme •••"),
        ("卡号{}，有效期2029年3月，安全码是737", "卡号{}，有效期••••，安全码是•••"),
        ("{}, 120 euros on 12/24 for order 1001", "{}, 120 euros on 12/24 for order 1001"),
    ],
)
def test_expiry_and_security_code_go_with_the_number(typed, masked):
    found = mask_cards(typed.format("5105 1051 0510 5100"))

    assert found == masked.format("•••• 5100")
    assert mask_cards(found) == found


@pytest.mark.parametrize(
    ("typed", "masked"),
    [
        ("The CVC is 737.", "The CVC is •••."),
        ("my pin 2029 fails", "my pin •••• fails"),
        ("I entered pin 2029", "I entered pin ••••"),
        ("Sparkasse PIN 2029", "Sparkasse PIN ••••"),
        ("the savings pin is 2029", "the savings pin is ••••"),
        ("credit card 4222222222223", "credit card •••• 2223"),
        ("Acme card 4012888888881882", "Acme card •••• 1882"),
        ("737 is my cvv", "••• is my cvv"),
        ("my card expires 03/29", "my card expires ••••"),
        ("my card number is 4012 8888 8888 1882", "my card number is •••• 1882"),
        ("card 40128888888818810329737", "card •••• 1881"),
        ("4012888888881881 5105105105105100", "•••• 1881 •••• 5100"),
    ],
)
def test_what_is_called_a_cards_detail_is_masked(typed, masked):
    assert mask_cards(typed) == masked


@pytest.mark.parametrize("typed", ["737", "03/29 737", "03/29"])
def test_details_are_masked_in_the_message_after_the_number(typed):
    assert set(mask_cards(typed, previous="It is •••• 1881")) == {"•"}
    assert mask_cards(typed, previous="Hello") == typed


@pytest.mark.parametrize(
    "text",
    [
        "4012888888881882",
        "357962501027",
        "JD4012888888881881",
        "Tracking number: 4012888888881881",
        "快递单号4012888888881881",
        "gift card 6011000990139424",
        "9400 4012 8888 8888 1881 22",
        "DE12 4012 8888 8888 1881 00",
        "+4222222222222",
        "+42 222 2222 2222",
        "orders 4001, 4002, 4003, 4016",
        "4915112345674",
        "sizes 40 41 42 43 44 45 46 47",
        "24.12.2026 - 27.12.2028",
        "I paid by card for order 1234567890123456",
        "The coupon expires 03/29",
        "Do you have the lapel pin 2029 edition?",
        "a shirt with a print on the back 2029",
        "sound card 4222222222222",
        "4222222222222 is the barcode",
        "The wedding card 5099999000011 came torn",
        "显卡6901234000016有货吗",
        "The gate security code is 1234",
        "My CVV is not accepted for order 1001",
    ],
)
def test_other_numbers_stay(text):
    assert mask_cards(text) == text


@pytest.mark.parametrize("typed", ["4012888888881881", "4012 8888 8888 1881"])
def test_known_tracking_number_stays_although_it_looks_like_a_card(typed):
    assert mask_cards(typed, {"4012888888881881"}.__contains__) == typed
