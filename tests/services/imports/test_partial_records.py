"""A record that knows less than the stored order takes nothing from it."""

import pytest

from tests.support.platforms import SHIRTS, shopify_export

STATUSES = "Order,Email,Status\n1001,cy@example.com,processing\n"
ITEMS = "Order,Item,Price,Latest ship date\n1001,Mug,8.00,2026-03-09\n"


@pytest.fixture
def shop(open_shop, tmp_path):
    shop = open_shop()

    def file(text, **options):
        (tmp_path / "orders.csv").write_text(text, encoding="utf-8")
        return shop.load(tmp_path / "orders.csv", **options)

    shop.file = file
    return shop


def known(order):
    return len(order.items), order.has_prices, order.knows_payments, order.paid


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        shopify_export(lines=[SHIRTS]),
        shopify_export()[:-16],
        STATUSES,
        "Order,Status,Item\n1001,paid,Lamp\n",
        "Order,Status,Item,Qty,Price\n1001,paid,Shirt - S,2,20.00\n1001,paid,La",
    ],
    ids=["cut between rows", "cut in a row", "statuses", "no prices", "cut with no total"],
)
def test_stored_items_and_payments_outlast_a_file_that_lacks_them(shop, text, overwrite):
    shop.file(shopify_export())

    shop.file(text, overwrite=overwrite)

    assert known(shop.order("1001")) == (2, True, True, 100)


def test_what_was_unknown_becomes_known_when_a_file_tells_it(shop):
    shop.file(STATUSES)
    assert known(shop.order("1001")) == (0, False, False, 0)

    shop.file(ITEMS)
    assert known(shop.order("1001")) == (1, True, False, 0)
    assert shop.order("1001").status == "confirmed"

    shop.file(shopify_export())
    assert known(shop.order("1001")) == (2, True, True, 100)


def test_unpaid_order_that_moves_on_with_no_amount_may_have_been_paid(shop):
    shop.file(shopify_export({"Financial Status": "pending"}))
    shop.file(STATUSES)

    assert not shop.order("1001").knows_payments


def test_refund_of_unknown_amount_puts_a_stored_payment_in_doubt_until_it_is_told(shop):
    shop.file(shopify_export())

    shop.file("Order,Payment status\n1001,partially refunded\n")
    shop.file(shopify_export())
    assert not shop.order("1001").knows_payments

    shop.file(shopify_export({"Financial Status": "partially_refunded", "Refunded Amount": "20"}))
    assert known(shop.order("1001")) == (2, True, True, 80)


def test_only_orders_that_overwriting_makes_a_difference_to_are_named_as_replaced(shop):
    header = "Order,Order ID,Status,Total\n"
    shop.file(f"{header}1,a,shipped,5.00\n2,b,paid,5.00\n3,c,paid,5.00\n")

    report = shop.file(
        f"{header}1,a,paid,5.00\n2,b,shipped,5.00\n3,z,paid,5.00\n4,d,paid,5.00\n",
        overwrite=True,
        dry_run=True,
    )

    assert [line.partition(":")[0] for line in report.replaced_orders] == ["1", "3"]
    assert "shipped → confirmed" in report.replaced_orders[0]
