import pytest

from tests.support.small_shop import order


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Where is order #A1?", "Order A1 has shipped."),
        ("Show me my orders", "- A1 (shipped)"),
        ("订单 #A1 到哪里了？", "订单 A1已发货。"),
    ],
)
def test_order_with_no_items_on_record_is_named_without_them(open_shop, start, question, expected):
    open_shop(order("shipped") | {"items": []}, order("pending", id="B2"))

    assert expected in start(demo=False).chat("ann").say(question)["reply"]
