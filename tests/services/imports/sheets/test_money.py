"""What each item cost, and what was paid, whichever figures a file gives."""

import pytest
from openpyxl import Workbook

from shopclerk.models.errors import BadInput
from shopclerk.services.orders.line_values import paid_lines
from tests.support.platforms import LAMP, SHIRTS, shopify_export


def worth(order):
    """Of each line, of the shipping, and what is paid in all."""
    amounts = [*(lot.paid for lot in paid_lines(order)), order.shipping_charge, order.net_paid]
    return " ".join(f"{amount:.2f}" for amount in amounts)


def added_up(order):
    return order.subtotal - order.discount + order.tax + order.shipping + order.fees


def figures(subtotal, discount, shipping, tax, total, **others):
    names = ("Subtotal", "Discount Amount", "Shipping", "Taxes", "Total")
    return dict(zip(names, (subtotal, discount, shipping, tax, total), strict=True)) | others


@pytest.mark.parametrize(
    ("changes", "lines", "expected"),
    [
        (figures(90, 10, 5, 9, 104), (SHIRTS, LAMP), "39.60 59.40 5.00 104.00"),
        (figures(90, 10, 5, 15, 95), (SHIRTS, LAMP), "36.00 54.00 5.00 95.00"),
        (figures(90, 10, 0, 0, 90), (SHIRTS, (*LAMP[:4], 10, "true")), "40.00 50.00 0.00 90.00"),
        (figures(100, 5, 5, 0, 100), (SHIRTS, LAMP), "40.00 60.00 0.00 100.00"),
        (figures(100, 0, 0, 6, 106), ((*SHIRTS[:5], "false"), LAMP), "40.00 66.00 0.00 106.00"),
        (
            figures(100, 0, 10, 11, 121, **{"Tax 1 Name": "GST 10%"}),
            (SHIRTS, LAMP),
            "44.00 66.00 11.00 121.00",
        ),
    ],
    ids=["tax added", "tax included", "one line off", "free shipping", "untaxed", "taxed shipping"],
)
def test_shopifys_lines_get_their_share(read, changes, lines, expected):
    assert worth(read(shopify_export(changes, lines))["1001"]) == expected
    assert not read.checked_file.warnings.count


@pytest.mark.parametrize(
    ("changes", "status", "paid"),
    [
        ({"Outstanding Balance": "100.00"}, "confirmed", 100),
        ({"Financial Status": "pending"}, "pending", 0),
        ({"Financial Status": "authorized", "Fulfillment Status": "fulfilled"}, "shipped", 0),
        ({"Financial Status": "partially_paid", "Outstanding Balance": "70"}, "confirmed", 30),
        ({"Financial Status": "partially_refunded", "Refunded Amount": "20"}, "confirmed", 80),
        ({"Financial Status": "refunded", "Refunded Amount": "100"}, "refunded", 0),
        ({"Financial Status": "voided", "Cancelled at": "2026-03-03 10:00"}, "cancelled", 0),
        ({"Cancelled at": "2026-03-03 10:00:00 -0500"}, "cancelled", 100),
        ({"Fulfillment Status": "partial"}, "shipped", 100),
    ],
)
def test_shopifys_two_statuses_give_ours_and_the_payments(read, changes, status, paid):
    order = read(shopify_export(changes))["1001"]

    assert (order.status, order.net_paid) == (status, paid)
    assert (order.platform_id, order.address.postal_code) == ("5500000000001", "01234")


def test_woocommerces_packed_items_keep_their_own_tax_and_discount(read):
    order = read("""order_id,order_number,status,shipping_total,shipping_tax_total,fee_total,\
fee_tax_total,tax_total,discount_total,order_total,order_currency,line_item_1,line_item_2
        730,W-9,completed,10.00,1.90,2.00,0.38,12.78,10.00,114.78,EUR,\
name:Tea &amp; cake|sku:T|quantity:2|total:55.00|sub_total:60.00|tax:3.85|meta:Size:L,\
name:Pot: blue|product_id:4|sku:|quantity:1|total:35.00|sub_total:40.00|tax:6.65
    """)["W-9"]

    assert worth(order) == "58.85 41.65 11.90 114.78"
    assert [(item.name, item.price) for item in order.items] == [
        ("Tea & cake", 30),
        ("Pot: blue", 40),
    ]
    assert (order.platform_id, order.discount, order.status) == ("730", 10, "delivered")
    assert str(order.fees) == "2.38"
    assert added_up(order) == order.grand_total


def test_negative_fee_is_a_discount(read):
    order = read("Order,Status,Item,Price,Fee total,Total\n1,paid,Mug,10.00,-3.00,7.00")["1"]

    assert (order.discount, order.fees, added_up(order)) == (3, 0, 7)


def test_woocommerces_row_for_each_item_has_prices_after_the_discount(read):
    order = read("""Order Number,Order Status,Email (Billing),Cart Discount Amount,\
Order Shipping Amount,Order Refund Amount,Order Total Amount,Item #,Item Name,Quantity,Item Cost
        9,Processing,cy@example.com,10,5,-18,95,1,Shirt,2,18
        9,Processing,cy@example.com,10,5,-18,95,2,Lamp,1,54
    """)["9"]

    assert worth(order) == "36.00 54.00 5.00 77.00"
    assert (read.sales[0].buyer, order.email) == (None, "cy@example.com")


@pytest.mark.parametrize(
    ("status", "method", "paid"),
    [
        *[("processing", "stripe", 9), ("processing", "cod", 0), ("completed", "cod", 9)],
        *[("on-hold", "bacs", 0), ("pending", "", 0), ("failed", "", 0), ("refunded", "", 0)],
    ],
)
def test_status_tells_whether_it_is_paid_where_nothing_else_does(read, status, method, paid):
    order = read(f"Order,Status,Payment method,Total\n1,{status},{method},9.00")["1"]

    assert (order.net_paid, order.grand_total) == (paid, 9)


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("Price,Total", ["2,20,40", "1,60,60"], "40.00 60.00 0.00 100.00"),
        ("Price,Total", ["2,20,40", "1,40,40"], "40.00 40.00 0.00 80.00"),
        ("Price,Total", ["2,20,100", "1,60,100"], "40.00 60.00 0.00 100.00"),
        ("Price,Total", ["2,20,30", "1,60,60"], "30.00 60.00 0.00 90.00"),
        ("Amount", ["2,40", "1,60"], "40.00 60.00 0.00 100.00"),
        ("Price,Shipping,Total", ["2,20,5,40", "1,60,5,60"], "40.00 60.00 5.00 105.00"),
        ("Price,Shipping,Total", ["2,20,free,100", "1,60,,"], "40.00 60.00 0.00 100.00"),
        ("Price,Discount", ["2,20,10%", "1,60,"], "36.00 60.00 0.00 96.00"),
        ("Price,Discount (%)", ["2,20,10", "1,60,100"], "36.00 0.00 0.00 36.00"),
        ("Price", ["2,20", "1,60", "1,-10"], "36.00 54.00 0.00 90.00"),
        ("Shipping,Order total", ["2,5,105", "1,5,105"], "100.00 5.00 105.00"),
        ("Price,Total,Amount paid", ["2,20,100,100", "1,60,,"], "40.00 60.00 0.00 100.00"),
    ],
)
def test_sheets_totals_are_read_as_the_lines_or_the_orders(read, header, rows, expected):
    lines = (f"1,paid,Item {name},{row}" for name, row in zip("ABC", rows, strict=False))

    assert worth(read("\n".join([f"Order,Status,Item,Qty,{header}", *lines]))["1"]) == expected
    assert not read.checked_file.warnings.count


@pytest.mark.parametrize(("total", "expected"), [(8, "8.00 0.00 8.00"), (13, "10.00 0.00 13.00")])
def test_total_that_does_not_add_up_is_reported_and_caps_the_goods(read, total, expected):
    assert worth(read(f"Order,Status,Item,Price,Total\n1,paid,Mug,10,{total}")["1"]) == expected
    assert "row 2, column E (Total)" in read.checked_file.warnings.lines()[0]


def test_each_order_keeps_its_currency_and_its_smallest_unit(read):
    orders = read("""Order;Status;Item;Price;Total;Currency
        1;paid;A;500;1000;JPY
        1;paid;B;500;1000;JPY
        1;paid;C;500;1000;JPY
        2;paid;A;9,50 €;9,50 €;
        3;paid;A;9.50;9.50;
    """)

    assert [str(lot.paid) for lot in paid_lines(orders["1"])] == ["333", "334", "333"]
    assert [order.currency for order in orders.values()] == ["JPY", "EUR", "USD"]
    assert "Order 3, in no stated currency: USD is assumed" in read.checked_file.assumptions[0]


def test_partial_refund_of_unknown_amount_leaves_the_payment_unknown(read):
    assert read("Order,Status,Total\n1,Partially refunded,9.00")["1"].payments == ()
    assert "staff decide" in read.checked_file.warnings.lines()[0]


def test_real_exports_add_up(read, public_data):
    shopify = read((public_data / "exports" / "shopify_orders.csv").read_text(encoding="utf-8"))
    assert (len(shopify), read.checked_file.warnings.count) == (51, 0)
    woo = read((public_data / "exports" / "woocommerce_orders.csv").read_text(encoding="utf-8"))
    assert (len(woo), read.checked_file.warnings.count) == (3, 0)

    for order in (*shopify.values(), woo["1003"]):
        assert (
            sum(lot.paid for lot in paid_lines(order)) + order.shipping_charge == order.net_paid > 0
        )


def assumed(read):
    return "\n".join(read.checked_file.assumptions)


@pytest.mark.parametrize(
    ("changes", "paid"),
    [
        ({"Outstanding Balance": "60.00"}, 40),
        ({"Outstanding Balance": "0.02"}, 100),
        ({"Outstanding Balance": "-0.02"}, 100),
        ({"Outstanding Balance": "-20.00"}, 100),
        ({"Financial Status": "partially_refunded", "Outstanding Balance": "60.00"}, 40),
        ({"Financial Status": "partially_refunded", "Outstanding Balance": "5.00"}, 100),
    ],
)
def test_balance_of_a_paid_order_was_not_paid(read, changes, paid):
    refund = {"Refunded Amount": "5.00"} if "Financial Status" in changes else {}

    assert read(shopify_export(changes | refund))["1001"].payments[0].amount == paid


def test_order_that_is_paid_and_wholly_outstanding_is_in_doubt_unless_it_was_only_marked(read):
    owing = {"Outstanding Balance": "100.00"}

    assert read(shopify_export(owing))["1001"].net_paid == 100
    assert "Order 1001, marked as paid" in assumed(read)
    in_doubt = read(shopify_export(owing | {"Paid at": "2026-03-02 10:00:00 -0500"}))["1001"]
    assert (in_doubt.payments, in_doubt.knows_payments) == ((), False)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Status,Item", "paid,Mug"),
        ("Status,Item,Price,Shipping", "paid,Mug,,4.00"),
        ("Status,Payment status,Total", "confirmed,partially paid,9.00"),
        ("Status,Amount paid,Total", "confirmed,,9.00"),
        ("Payment status,Amount paid,Total", "overdue,4.00,9.00"),
        ("Status,Total", "new,9.00"),
        ("Status,Shipped on,Total", "pending,2026-03-04,9.00"),
        ("Item,Price", "Mug,9.00"),
    ],
)
def test_payment_that_the_rows_do_not_tell_is_unknown(read, header, row):
    order = read(f"Order,Email,{header}\n1,al@example.com,{row}")["1"]

    assert (order.payments, order.knows_payments) == ((), False)
    assert any("do not say what was paid" in note for note in read.checked_file.notes)


def test_statuses_count_in_an_export_with_no_amounts(read):
    orders = read("""Name,Email,Financial Status,Fulfillment Status,Lineitem name
        #1,al@example.com,paid,unfulfilled,Mug
        #2,al@example.com,refunded,fulfilled,Mug
        #3,al@example.com,pending,unfulfilled,Mug
    """).values()

    assert [order.status for order in orders] == ["confirmed", "refunded", "pending"]
    assert [order.knows_payments for order in orders] == [False, False, True]
    assert not any(order.has_prices or order.grand_total is not None for order in orders)


@pytest.mark.parametrize(
    ("header", "rows", "paid", "assumption"),
    [
        ("Shipping", ["7", "7"], 37, "same shipping on each row"),
        ("Discount", ["2", "2"], 28, "same discount on each row"),
        ("Tax", ["3", ""], 33, "the tax is added"),
        ("Tax", ["19%", "19%"], 30, "taken to include it"),
        ("Shipping", ["5.0000E+00", ""], 35, "no spreadsheet has rounded it"),
        ("Qty", ["", "1"], 30, "empty quantity"),
        ("Shipping,Total", ["7,10", ",20"], 37, "covers only the items"),
        ("Refunded,Total", ["4,30", "4,30"], 26, "same refund on each row"),
        ("Amount paid,Refunded,Total", ["20,10,30", ",,"], 20, "what is left after it"),
        ("Shipping,Total", ["7,37", "7,37"], 37, None),
        ("Shipping,Total", ["7,44", "7,44"], 44, None),
        ("Shipping,Total", ["7,17", "7,27"], 44, None),
        ("Discount,Total", ["2,26", "2,26"], 26, None),
    ],
)
def test_assumption_about_money_is_named_unless_the_total_settles_it(
    read, header, rows, paid, assumption
):
    lines = [f"1,paid,EUR,Mug,10,{rows[0]}", f"1,paid,EUR,Jug,20,{rows[1]}"]

    order = read("\n".join([f"Order,Status,Currency,Item,Price,{header}", *lines]))["1"]

    assert (order.net_paid, read.checked_file.warnings.count) == (paid, 0)
    assert assumption in assumed(read) if assumption else not assumed(read)


def test_shipping_is_each_items_if_a_flag_or_another_order_says_so(read):
    text = "Order,Status,Item,Price,Shipping\n1,paid,Mug,10,7\n1,paid,Jug,20,7"

    assert read(text, columns={"Shipping": "line_shipping"})["1"].net_paid == 44
    assert "same shipping" not in assumed(read)
    assert read(f"{text}\n2,paid,Mug,10,3\n2,paid,Jug,20,4")["1"].net_paid == 44
    assert "Order 1, with the same amount on each row" in assumed(read)


def test_total_that_equals_each_price_is_the_orders_if_its_discount_explains_it(read):
    rows = "1,paid,Mug,30,30,30\n1,paid,Jug,30,30,30"

    assert read(f"Order,Status,Item,Price,Discount,Total\n{rows}")["1"].net_paid == 30


def test_one_orders_odd_total_does_not_multiply_the_others(read):
    orders = read("""Order,Status,Item,Price,Total
        1,paid,Mug,10,30
        1,paid,Jug,20,30
        2,paid,Mug,10,30
        2,paid,Jug,20,3
    """)

    assert [order.net_paid for order in orders.values()] == [30, 30]


@pytest.mark.parametrize("header", ["Price (incl. VAT),VAT", "Preis brutto,MwSt", "Prix,dont TVA"])
def test_tax_is_not_added_to_a_price_that_is_said_to_include_it(read, header):
    assert read(f"Order,Status,Item,{header}\n1,paid,Mug,12.00,2.00")["1"].net_paid == 12


@pytest.mark.parametrize(
    ("currency", "written", "meant"),
    [("JPY", "4,500", 4500), ("CLP", "$45.000", 45000), ("KRW", "45,000", 45000)],
)
def test_separator_is_for_thousands_in_a_currency_with_no_decimals(read, currency, written, meant):
    text = f"Order;Status;Item;Price;Total\n1;paid;Pot;{written};{written}"

    order = read(text, currency=currency)["1"]

    assert (order.items[0].price, order.net_paid) == (meant, meant)


def test_yen_with_three_decimal_places_are_not_thousands(read):
    orders = read("Order,Status,Total,Currency\n1,paid,4500.000,JPY\n2,paid,500.000,JPY")

    assert [order.net_paid for order in orders.values()] == [4500, 500]


@pytest.mark.parametrize("quantity", ["2.5", "2,5", "2,50 m", "2.5000"])
def test_goods_sold_by_length_are_one_unit_at_their_whole_price(read, quantity):
    [item] = read(f"Order;Status;Item;Qty;Price\n1;paid;Rope;{quantity};3.99")["1"].items

    assert (item.name, item.quantity, str(item.line_paid)) == ("2.5 × Rope", 1, "9.98")


def test_quantity_that_may_be_a_thousand_or_a_fraction_is_asked_about(read):
    with pytest.raises(BadInput, match=r"column C .*1\.250 or 1250"):
        read("Order,Item,Qty,Price\n1,Rope,1.250,4")


def test_workbooks_fraction_is_one_whatever_the_language(read):
    book = Workbook()
    book.active.append(["Bestellnummer", "Artikel", "Menge", "Einzelpreis"])
    book.active.append([1, "Seil", 1.125, 8])

    assert [(item.name, item.price) for item in read(book)["1"].items] == [("1.125 × Seil", 9)]
