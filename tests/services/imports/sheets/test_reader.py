"""Sheets as people save them give the same orders as a clean one, or a message with the cause."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from openpyxl import Workbook

from shopclerk.data import LANGUAGES
from shopclerk.models.errors import BadInput
from shopclerk.models.limits import MIB, ReadLimits
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary
from tests.support.documents import archive

HEADER = ["Order No.", "Date", "E-mail", "Status", "Product", "Qty", "Unit price", "Total (EUR)"]
ROWS = [
    ["00123", "2026-03-04", "zoe@example.com", "Shipped", "龙井绿茶", "2", "500.00", "1049.50"],
    ["00123", "2026-03-04", "zoe@example.com", "Shipped", "紫砂茶壶", "1", "49.50", "1049.50"],
    ["00124", "2026-03-05", "zoe@example.com", "Paid", "紫砂茶壶", "1", "49.50", "49.50"],
]


def as_text(rows, separator=","):
    return "\n".join(map(separator.join, rows))


def gist(order):
    items = [(item.quantity, str(item.price)) for item in order.items]
    return order.status, order.placed_at.date().isoformat(), items, f"{order.net_paid:.2f}"


@pytest.fixture
def clean(read):
    orders = read(as_text([HEADER, *ROWS]))
    assert gist(orders["00123"]) == (
        "shipped",
        "2026-03-04",
        [(2, "500.00"), (1, "49.50")],
        "1049.50",
    )
    assert (orders["00124"].currency, orders["00124"].status) == ("EUR", "confirmed")
    return orders


@pytest.mark.parametrize("separator", [",", ";", "|"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_encoding_and_separator_make_no_difference(read, clean, encoding, separator):
    assert read(as_text([HEADER, *ROWS], separator), encoding) == clean


def test_title_empty_rows_repeated_header_and_sums_are_passed_over(read, clean):
    sums, remark = ["Total", "", "", "", "", "4", "", "1099.00"], ["Exported by Sam, in March"]
    rows = [["Orders, by date"], [], HEADER, ROWS[0], [""] * 8, HEADER, *ROWS[1:], sums, remark]

    assert read(as_text(rows, ";")) == clean


def test_an_orders_rows_may_stand_apart_or_leave_out_what_they_share(read, clean):
    assert read(as_text([HEADER, ROWS[0], ROWS[2], ROWS[1]])) == clean
    assert read(as_text([HEADER, ROWS[0], ["", "", "", "", *ROWS[1][4:7]], ROWS[2]])) == clean


def test_workbook_with_merged_cells_and_orders_on_later_sheets_reads_like_the_clean_file(
    read, clean
):
    book = Workbook()
    book.active.append(["ID", "Name", "Quantity"])
    book.active.append([1, "In stock", 9])
    for name, rows in (("March", ROWS[:2]), ("Later", ROWS[2:])):
        sheet = book.create_sheet(name)
        sheet.append(["Our orders"])
        sheet.merge_cells("A1:H1")
        sheet.append(HEADER)
        for row in rows:
            sheet.append([row[0], datetime.fromisoformat(row[1]), *row[2:5], *map(float, row[5:])])
    for column in "ABCDH":
        book["March"].merge_cells(f"{column}3:{column}4")

    assert read(book) == clean
    assert list(read(book, sheet="later")) == ["00124"]


def test_orders_on_one_sheet_get_their_items_from_another(read, clean):
    book = Workbook()
    items = book.create_sheet("Items")
    for row in (HEADER, ROWS[0], ROWS[2]):
        book.active.append([*row[:4], row[7]])
    for row in (HEADER, *ROWS):
        items.append([row[0], *row[4:7]])

    assert read(book) == clean


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        (
            """Bestell-Nr.;Bestelldatum;Kunde;Status;Artikel;Menge;Einzelpreis;Gesamtbetrag
            7;04.03.2026;Jörg Müller;Versendet;Stühle;2;1.049,50;2.099""",
            "EUR",
        ),
        (
            """N° de commande;Date;Client;État;Désignation;Qté;Prix unitaire;Total TTC
            7;04/03/2026;Zoé Lefèvre;Expédiée;Chaise;2;1 049,50 €;2 099,00 €""",
            "EUR",
        ),
        (
            """订单编号,订单创建时间,收货人姓名,订单状态,宝贝标题,宝贝总数量,买家实际支付金额（元）
            ="7",2026/3/4 9:05,王芳,卖家已发货，等待买家确认,椅子,2,2099.00""",
            "CNY",
        ),
        (
            """order_id,placed,customer,state,Item 1,Qty 1,Price 1,Item 2,Qty 2,Price 2
            #7,4 March 2026,Al Lee,dispatched,Chair,2,"£1,049.50",,,""",
            "GBP",
        ),
    ],
    ids=["de", "fr", "zh", "en"],
)
def test_usual_names_are_known_in_each_language(read, text, currency):
    order = read(text)["7"]

    assert gist(order) == ("shipped", "2026-03-04", [(2, "1049.50")], "2099.00")
    assert order.currency == currency
    assert order.customer_name in text.splitlines()[1].replace(";", ",").split(",")[2:3]


def test_no_name_has_two_statuses_and_every_language_has_its_names():
    meanings = {}
    for words in vocabulary().languages.values():
        for meaning, names in words["statuses"].items():
            for name in names:
                assert meanings.setdefault(lookup_key(name), meaning) == meaning, name
    assert sorted(vocabulary().languages) == list(LANGUAGES)


def test_ids_and_names_stay_text_and_a_damaged_tracking_number_is_reported(read):
    orders = read("""Order,Customer,Customer ID,Status,Tracking number
        00123,NA,0,shipped,1.23457E+11
        123456789012345678,Null,007,shipped,'0034
    """)

    first, second = orders["00123"], orders["123456789012345678"]
    assert (first.customer_name, first.customer_id, first.shipments) == ("NA", None, ())
    assert (second.customer_id, second.shipments[0].tracking_number) == ("007", "0034")
    [warning] = read.checked_file.warnings.lines()
    assert warning.startswith("row 2, column E (Tracking number): '1.23457E+11' was damaged by a")


def test_order_number_that_a_workbook_has_rounded_is_an_error(read):
    book = Workbook()
    for row in (["Order", "Status"], [1001, "paid"], [123456789012345678, "paid"]):
        book.active.append(row)

    with pytest.raises(BadInput, match=r"1 error.*\n.*sheet Sheet, row 3, column A .* damaged"):
        read(book)


def test_one_unmistakable_value_settles_the_others_and_else_a_flag_does(read):
    text = "Order,Date,Item,Price\n1,03/04/2026,Bed,1.200\n2,05/04/2026,Bed,1.300"

    with pytest.raises(BadInput, match=r"2 error.*\n.*row 2.*--dates.*\n.*row 2.*--decimal"):
        read(text)
    resolved = read(f'{text}\n3,25/04/2026,Mug,"9,50"')["1"]
    assert (resolved.placed_at, resolved.subtotal) == (datetime(2026, 4, 3, tzinfo=UTC), 1200)
    flagged = read(text, dates="mdy", decimal="comma")["1"]
    assert (flagged.placed_at.month, flagged.subtotal) == (3, 1200)


def test_flags_map_unknown_columns_and_statuses(read):
    text = "Our thing,Where it is,Total\nA-1,With Bob,5.00"
    columns = {"our thing": "order_number", "status": "Where it is"}

    with pytest.raises(BadInput, match="--column"):
        read(text)
    with pytest.raises(BadInput, match="--status 'With Bob=STATUS'"):
        read(text, columns=columns)
    assert read(text, columns=columns, statuses={"with bob": "shipped"})["A-1"].status == "shipped"
    with pytest.raises(BadInput, match="'colour' is not a field"):
        read(text, columns={"Our thing": "colour"})


def test_unusual_spelling_of_a_heading_is_known_if_its_cells_fit(read):
    order = read("""Order,Total,Their main e-mail,Mailing list,Tracking link,Courier tracking no
        1001.0,5,al@example.com,yes,https://example.com/1,Z1
    """)["1001"]

    assert (order.email, order.shipments[0].tracking_number) == ("al@example.com", "Z1")
    referred = read("Order,Referrer's email,Email\n1,bo@example.com,al@example.com")["1"]
    assert referred.email == "al@example.com"


def test_row_that_was_pasted_twice_counts_once_unless_the_total_has_both(read):
    orders = read("""Order,Status,Item,Size,Price,Total
        1,paid,Mug,S,5.00,5.00
        1,paid,Mug,S,5.00,5.00
        2,paid,Mug,S,5.00,10.00
        2,paid,Mug,S,5.00,10.00
        3,paid,Mug,S,5.00,5.00
        3,paid,Mug,M,5.00,5.00
    """)

    assert [order.net_paid for order in orders.values()] == [5, 10, 10]
    assert [each.row for each in read.checked_file.warnings.listed] == [3]


def test_vague_heading_is_told_by_its_cells(read):
    order = read("Order,Status,Paid,Shipping,State,Address,Total\n1,new,yes,DHL,OR,1 Rd,5.00")["1"]

    assert (order.net_paid, order.shipping, order.address.region) == (5, 0, "OR")


def test_ticks_and_crosses_say_yes_and_no(read):
    orders = read("Order,Total,Paid?,Sent?\n1,5.00,✓,✔️\n2,5.00,✓,✗\n3,5.00,❌,")

    assert [(order.status, order.net_paid) for order in orders.values()] == [
        ("shipped", 5),
        ("confirmed", 5),
        ("pending", 0),
    ]


def test_web_page_that_poses_as_a_workbook_is_refused_as_one(read):
    with pytest.raises(BadInput, match=r"web page.*save it as XLSX"):
        read("<html><table><tr><td>Order</td><td>Total</td></tr></table></html>")


def test_last_row_of_a_long_sheet_settles_the_first_and_may_belong_to_it(read):
    rows = [f"{n},03/04/2026,Mug,5.00" for n in range(1, 700)]

    orders = read("\n".join(["Order,Date,Item,Price", *rows, "1,25/04/2026,Cup,4.00"]))

    assert (len(orders), orders["1"].placed_at.month, orders["1"].subtotal) == (699, 4, 9)


def test_bad_item_that_recurs_is_reported_on_each_of_its_rows(read):
    with pytest.raises(BadInput) as raised:
        read("Order,Item,Qty,Price\n1,Mug,two,5.00\n2,Mug,1,5.00\n3,Mug,two,5.00")

    assert [each.row for each in raised.value.errors.listed] == [2, 4]


def test_errors_are_listed_by_row_and_column(read):
    with pytest.raises(BadInput) as raised:
        read("""Order,Date,Email,Status,Item,Qty,Price
            1,2026-02-30,ann.example.com,paid,Mug,1,lots
            2,2026-03-01,bob@example.com,paid,Mug,two,5.00

            ,2026-03-02,cy@example.com,paid,Mug,1,5.00
            3,2026-03-01,bob@example.com,paid,Mug,1,5.00
            3,2026-03-01,dee@example.com,paid,Cup,1,5.00
            4,2026-03-01,bob@example.com,paid,Mug, large,1,5.00
        """)

    assert [(each.row, each.column[:1]) for each in raised.value.errors.listed] == [
        *[(2, "B"), (2, "C"), (2, "G")],
        *[(3, "F"), (5, "A"), (7, "C"), (8, "")],
    ]


def test_workbooks_error_is_one_in_an_amount_and_nothing_in_a_text(read):
    book = Workbook()
    sheet = book.create_sheet("Sales & refunds")
    sheet.append(["Order", "Total", "Tracking number", "Refunded"])
    sheet.append([1, 9, "#DIV/0!", "#N/A"])
    assert (read(book)["1"].status, read(book)["1"].shipments) == ("pending", ())

    sheet.append([2, 9, None, "#REF!"])
    with pytest.raises(BadInput, match=r"row 3, column D \(Refunded\): '#REF!' is not an amount"):
        read(book)


def test_shopifys_export_is_known_without_its_items(read):
    orders = read("Name,Id,Financial Status,Total\n#1001,5500,paid,9.00")

    assert (orders["1001"].platform_id, orders["1001"].customer_name) == ("5500", "")
    assert list(read("Order,Name,Financial Status\n7,Al Lee,paid")) == ["7"]


def test_line_total_tells_a_quantity_that_is_left_empty(read):
    [item] = read("Order,Item,Qty,Price,Line total\n1,Mug,,4.00,12.00")["1"].items

    assert (item.quantity, item.line_paid) == (3, 12)


def test_order_number_with_a_point_is_kept_and_pointed_out(read):
    assert list(read("Order;Total\n1.001;9,00")) == ["1.001"]
    assert any("may mark thousands" in each for each in read.checked_file.assumptions)


def test_workbooks_leading_zeros_and_percentages_are_read_as_shown(read):
    book = Workbook()
    book.active.append(["Order", "Street", "Zip", "Item", "Price", "Discount", "VAT"])
    book.active.append([123, "1 Old Road", 1234, "Mug", 40, 0.125, 0.19])
    for cell, shown in {"A2": "000000", "C2": "00000", "F2": "0.0%", "G2": "0%"}.items():
        book.active[cell].number_format = shown

    order = read(book)["000123"]

    assert (order.address.postal_code, order.items[0].line_paid, order.tax) == ("01234", 35, 0)


def ods_order(value, shown):
    def cell(text, number=None):
        kind = f'"float" office:value="{number}"' if number else '"string"'
        return (
            f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"
        )

    header = "".join(map(cell, ["Order", "Item", "Price", "Discount"]))
    order = cell("00047", 47) + cell("Mug") + cell("40,00", 40) + cell(shown, value)
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = "".join(f"<table:table-row>{margin}{r}</table:table-row>" for r in ("", header, order))
    table = f'<table:table table:name="Orders">{rows}</table:table>'
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
        }
    )


@pytest.mark.parametrize(("value", "shown"), [(0.125, "13%"), (0.125, "12,50 %"), (12.5, "12.5%")])
def test_ods_keeps_its_leading_zeros_and_percent_signs(read, value, shown):
    assert read(ods_order(value, shown))["00047"].items[0].line_paid == 35


def test_xls_keeps_them_too(read):
    content = Path(__file__).with_name("formats.xls").read_bytes()
    assert read(content)["00047"].items[0].line_paid == 35


@pytest.mark.parametrize(
    ("value", "shown"), [(12.5, '0.0"%"'), (12.5, "0.0\\%"), (0.125, "#,##0.0%;-#,##0.0%")]
)
def test_percent_sign_counts_however_the_format_writes_it(read, value, shown):
    book = Workbook()
    book.active.append(["Order", "Item", "Price", "Discount"])
    book.active.append([47, "Mug", 40, value])
    book.active["D2"].number_format = shown

    assert read(book)["47"].items[0].line_paid == 35


def test_small_workbook_that_would_take_much_memory_is_refused(read, monkeypatch):
    budget = ReadLimits(memory=200 * MIB, seconds=60)
    monkeypatch.setattr("shopclerk.services.imports.sheets.workbooks.WORKBOOK_BUDGET", budget)
    book = Workbook()
    book.active.append(["Order", "Total"])
    book.active.append([1, 9])
    assert list(read(book)) == ["1"]

    book.active.cell(5000, 5000, "stray")
    with pytest.raises(BadInput, match="200 MiB of memory"):
        read(book)
