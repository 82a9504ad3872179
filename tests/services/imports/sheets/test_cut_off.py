"""A file that ends too early says so, and the order in which it ends is marked."""

import pytest

from shopclerk.models.errors import BadInput
from tests.support.platforms import LAMP, SHIRTS, shopify_export

TAXED = {"Subtotal": "90.00", "Discount Amount": "10.00", "Taxes": "9.00", "Total": "99.00"}
SHEET = "Order,Status,Item,Qty,Price\n1,paid,Mug,1,10.00\n2,paid,Mug,1,10.00\n2,paid,Jug,1,20.00"


def test_lines_that_fall_short_of_the_subtotal_keep_only_their_own_share(read):
    order = read(shopify_export(TAXED, [SHIRTS]))["1001"]

    assert ([str(item.line_paid) for item in order.items], order.net_paid) == (["39.60"], 99)
    assert read.sales[0].lacks_items
    [warning] = read.checked_file.warnings.lines()
    assert "items for 60.00 USD that no row has. The file may be cut off" in warning


def test_missing_line_is_noticed_although_it_costs_as_much_as_the_discount(read):
    figures = {"Subtotal": "40.00", "Discount Amount": "60.00", "Total": "40.00"}

    read(shopify_export(figures, [SHIRTS]))

    assert read.sales[0].lacks_items


def test_export_cut_anywhere_in_its_last_row_never_passes_for_whole(read):
    whole = shopify_export(TAXED, [SHIRTS, LAMP]).replace("\r", "").strip()
    assert (len(read(whole)["1001"].items), read.sales[0].lacks_items) == (2, False)

    for end in range(whole.rindex("\n"), whole.rindex(",")):
        [order] = read(whole[:end]).values()
        assert [str(item.line_paid) for item in order.items] == ["39.60"], end
        assert read.sales[0].lacks_items
        assert read.checked_file.warnings.count


def test_order_with_no_total_that_is_cut_off_has_no_known_payment(read):
    orders = read(SHEET.removesuffix("ug,1,20.00"))

    assert [(order.net_paid, order.knows_payments) for order in orders.values()] == [
        (10, True),
        (0, False),
    ]
    assert [sale.lacks_items for sale in read.sales] == [False, True]
    assert read.checked_file.warnings.lines()[0].startswith("row 4: The file ends in the middle")


def test_cut_in_the_first_row_of_an_order_leaves_the_one_above_whole(read):
    assert list(read(f"{SHEET}\n3,paid,Mu")) == ["1", "2"]
    assert not any(sale.lacks_items for sale in read.sales)


def test_typed_row_may_leave_off_its_empty_cells(read):
    orders = read("Order,Status,Total,Tracking\n1,shipped,5.00,ZX1\n2,paid,5.00")

    assert (orders["2"].net_paid, read.checked_file.warnings.count) == (5, 0)


def test_file_that_ends_inside_a_quoted_cell_is_refused(read):
    with pytest.raises(BadInput, match="cut off inside a cell"):
        read(f'{SHEET}\n3,paid,"Mug, lar')
