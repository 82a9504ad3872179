import pytest

from shopclerk.agent.understanding.routing.normalise import normalize


@pytest.mark.parametrize(
    "styled",
    ["𝓬𝓪𝓷𝓬𝓮𝓵 it", "ｃａｎｃｅｌ　ｉｔ", "ᴄᴀɴᴄᴇʟ ɪᴛ", "can\u200bcel it 🙏", " CANCELLLLL\nit"],
)
def test_styling_is_removed(styled):
    assert normalize(styled) == "cancel it"


@pytest.mark.parametrize("number", ["#W2378156", "# 12", "ORD-7/2", "$1,299.50", "0034 0434 1610"])
def test_ids_and_amounts_all_read_alike(number):
    assert normalize(f"refund {number} please") == "refund 123 please"


def test_words_around_a_number_are_kept():
    assert normalize("订单SF99812到哪了") == "订单123到哪了"
    assert normalize("order45231") == "order 123"
    assert normalize("2FA on my PS5") == "2fa on my ps5"
