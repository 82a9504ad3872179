import json
import struct
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import duckdb
import openpyxl
import pytest
from hypothesis import given, settings, strategies

from shopclerk.analytics.building import BuildOptions, build
from shopclerk.analytics.sources import from_file
from shopclerk.files.size_limits import check_zip, nests_too_deeply
from shopclerk.files.spreadsheets import read_sheets
from shopclerk.models import limits
from shopclerk.models.errors import BadInput, BadSetting, TooLarge
from shopclerk.rag.loaders import read_content
from shopclerk.settings import ShopConfig

BLANKS = b" " * (limits.SMALL_AT_ANY_RATIO + 1)
TOO_PACKED = f"more than {limits.MAX_PACKING_RATIO} times its size"


def zipped(content):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", content)
    return packed.getvalue()


def add_data_set(file):
    return build(from_file(file, print), file.with_name("set.duckdb"), file.parent, BuildOptions())


@pytest.mark.parametrize("name", ["faq.xlsx", "faq.ods", "faq.xls", "returns.docx"])
def test_document_that_unpacks_to_a_huge_size_is_refused(name):
    with pytest.raises(TooLarge, match=TOO_PACKED):
        read_content(name, zipped(BLANKS))


@pytest.mark.parametrize("read", [read_sheets, add_data_set])
def test_order_sheet_or_data_set_that_does_so_is_refused_under_any_name(tmp_path, read):
    (file := tmp_path / "orders.csv").write_bytes(zipped(BLANKS))

    with pytest.raises(TooLarge, match=TOO_PACKED):
        read(file)


def test_archive_is_held_to_its_ceiling_at_any_ratio():
    with pytest.raises(TooLarge, match="more than 1 MiB"):
        check_zip(BytesIO(zipped(b" " * (limits.MIB + 1))), limits.MIB)


def test_archive_that_understates_its_size_is_refused():
    lying = zipped(BLANKS).replace(struct.pack("<I", len(BLANKS)), struct.pack("<I", 100))

    with pytest.raises(BadInput, match="damaged"):
        check_zip(BytesIO(lying), limits.MIB)


def test_parquet_that_unpacks_to_a_huge_size_is_refused(tmp_path):
    file = tmp_path / "tickets.parquet"
    duckdb.sql(f"SELECT repeat('a', {len(BLANKS)})").write_parquet(str(file), compression="zstd")

    with pytest.raises(TooLarge, match=TOO_PACKED):
        add_data_set(file)


def test_stray_cell_in_a_sheets_far_corner_is_named_as_the_cause(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "order"
    book.save(tmp_path / "orders.xlsx")

    with pytest.raises(TooLarge, match="far out"):
        read_sheets(tmp_path / "orders.xlsx")[0].rows()


def test_files_that_nest_too_deeply_are_refused(tmp_path, open_shop):
    (as_json := tmp_path / "deep.json").write_text('{"orders": ' + "[" * 2000)
    (as_toml := tmp_path / "deep.toml").write_text("shop = " + "[" * 2000)

    assert read_content("a.html", b"<div>" * limits.MAX_NESTING + b"Hello").strip() == "Hello"
    for read in (
        lambda: read_content("a.html", b"<div>" * (limits.MAX_NESTING + 1)),
        lambda: add_data_set(as_json),
        lambda: open_shop().load(as_json),
        lambda: ShopConfig.load(as_toml),
    ):
        with pytest.raises((BadInput, BadSetting), match=limits.TOO_DEEP):
            read()


@settings(deadline=None)
@given(strategies.text('"\\[]{}a'), strategies.integers(1, 9), strategies.integers(0, 1))
def test_depth_is_counted_outside_strings_wherever_the_chunks_part(text, chunk_size, excess):
    depth = limits.MAX_NESTING + excess
    source = (f"[{json.dumps(text)}," * depth + "0" + "]" * depth).encode()

    assert nests_too_deeply(BytesIO(source), chunk_size) == bool(excess)
