from datetime import datetime

import pytest
from openpyxl import Workbook

from shopclerk.files.spreadsheets import SAMPLE_BYTES, read_sheets, text
from shopclerk.models.errors import BadInput

ROWS = [
    ["订单号", "商品名称", "价格"],
    ["00123", "龙井绿茶，大罐装", "1,50"],
    ["00124", "紫砂茶壶", "8"],
]


@pytest.mark.parametrize("separator", [";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_reads_alike_in_any_encoding_and_with_any_separator(tmp_path, encoding, separator):
    file = tmp_path / "orders.csv"
    file.write_bytes("\r\n".join(map(separator.join, ROWS)).encode(encoding))

    [sheet] = read_sheets(file)

    assert list(sheet.rows()) == ROWS


def test_encoding_is_found_although_a_long_start_is_plain_ascii(tmp_path):
    file = tmp_path / "orders.csv"
    file.write_bytes(b"1,Tea for two\n" * (SAMPLE_BYTES // 10) + "2,Thé glacé\n".encode("cp1252"))

    *_, last = read_sheets(file)[0].rows()

    assert last == ["2", "Thé glacé"]


@pytest.mark.parametrize(
    ("name", "encoding"), [("王芳", "gb18030"), ("紫砂茶壶", "utf-8"), ("Größe", "cp1252")]
)
def test_one_name_among_figures_is_enough_to_tell_the_encoding(tmp_path, name, encoding):
    file = tmp_path / "orders.csv"
    file.write_bytes(f"Order;Name;;;;;Total\n1001;{name};;;;;5.00".encode(encoding))

    assert list(read_sheets(file)[0].rows())[1][1] == name


def test_workbook_keeps_its_cells_places_and_fills_merged_ones(tmp_path):
    book = Workbook()
    sheet = book.active
    sheet["B2"], sheet["C2"], sheet["C3"] = "00123", 123456789012345678, datetime(2026, 3, 4, 5, 6)  # noqa: DTZ001
    sheet.merge_cells("B2:B3")
    book.create_sheet("Empty")
    book.create_sheet("Hidden").sheet_state = "hidden"
    book.save(tmp_path / "named wrongly.csv")

    first, empty = read_sheets(tmp_path / "named wrongly.csv")

    assert [list(map(text, row)) for row in first.rows()] == [
        ["", "", ""],
        ["", "00123", "1.23456789012346E+17"],
        ["", "00123", "2026-03-04T05:06:00"],
    ]
    assert list(empty.rows()) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04 cut off", "not a workbook"), (b'a,b\n1,"open\n2,3\n', "quotation mark")],
)
def test_unreadable_file_gets_its_cause(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)

    with pytest.raises(BadInput, match=cause):
        list(read_sheets(tmp_path / "file")[0].rows())
