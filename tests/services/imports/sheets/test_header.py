"""A heading decides a status, an amount or an owner only if all of it is known."""

from datetime import UTC, datetime

import pytest


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("ship_by_deadline_date", "2026-03-09"),
        ("Latest dispatch date", "2026-03-09"),
        ("Ship date (planned)", "2026-03-09"),
        ("Order review date", "2026-03-09"),
        ("Cancel date", "2026-03-09"),
        ("Return tracking number", "ZX1"),
        ("Sendungsgewicht", "1.5"),
        ("Gift recipient's e-mail", "bo@example.com"),
        ("Email (supplier)", "bo@example.com"),
        ("Qty shipped", "3"),
        ("Refund (requested)", "4.00"),
        ("Refund/Exchange", "4.00"),
        ("Total (excl. tax)", "8.00"),
        ("Status (previous)", "cancelled"),
    ],
)
def test_heading_that_only_resembles_a_known_one_is_not_read(read, heading, cell):
    without = read("Order,Item,Price\n1,Mug,9.00")

    assert read(f"Order,Item,Price,{heading}\n1,Mug,9.00,{cell}") == without
    assert read.checked_file.columns[heading] == ""


def test_look_alike_is_pointed_out_until_a_flag_settles_it(read):
    text = "Order,Status,Total (converted)\n1,paid,9.00"

    read(text)
    assert "--column 'Total (converted)=total'" in read.checked_file.warnings.lines()[0]
    assert read(text, columns={"Total (converted)": "total"})["1"].net_paid == 9
    assert not read.checked_file.warnings.count


@pytest.mark.parametrize(
    ("heading", "cell", "field"),
    [
        ("Fulfilled Date", "2026-03-09", "shipped_at"),
        ("date_of_dispatch", "2026-03-09", "shipped_at"),
        ("order_purchase_timestamp", "2026-03-09", "placed_at"),
        ("Order date (DD/MM/YYYY)", "19/03/2026", "placed_at"),
        ("post_modified", "2026-03-09", "updated_at"),
        ("Total (in EUR, incl. VAT)", "9.00", "total"),
        ("Total in EUR", "9.00", "total"),
        ("Menge/Qty", "2", "quantity"),
        ("Qty (pcs)", "2", "quantity"),
        ("订单状态 (Status)", "已发货", "status"),
        ("Buyer's e-mail address", "al@example.com", "billing_email"),
    ],
)
def test_known_heading_may_be_spelt_otherwise_or_name_its_unit(read, heading, cell, field):
    read(f"Order;Item;{heading}\n1;Mug;{cell}")

    assert read.checked_file.columns[heading] == field


def test_heading_may_name_the_zone_of_its_times(read):
    order = read("Order,Total,Last updated (EST)\n1,9.00,2026-03-01 10:00")["1"]

    assert order.updated_at == datetime(2026, 3, 1, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("status", "heading", "expected", "is_dated"),
    [
        ("processing", "Date shipped", "shipped", True),
        ("on hold", "Fulfilled on", "shipped", True),
        ("processing", "Ship date", "confirmed", False),
        ("cancelled", "Ship date", "cancelled", False),
        ("shipped", "Ship date", "shipped", True),
    ],
)
def test_date_outweighs_the_status_unless_it_may_be_a_plan(
    read, status, heading, expected, is_dated
):
    order = read(f"Order,Total,Status,{heading}\n1,9.00,{status},2026-03-09")["1"]

    assert (order.status, order.shipped_at is not None) == (expected, is_dated)


def test_yes_under_cancelled_or_refunded_counts(read):
    orders = read("""Order,Status,Total,Cancelled,Refunded?
        1,paid,9.00,yes,no
        2,paid,9.00,no,yes
        3,paid,9.00,no,no
    """)

    assert [(order.status, order.net_paid) for order in orders.values()] == [
        ("cancelled", 9),
        ("refunded", 0),
        ("confirmed", 9),
    ]
