import base64
import os
import signal
import zlib
from functools import partial

import psutil
import pytest

from shopclerk.files.isolation import read_isolated
from shopclerk.models.errors import BadInput, TooLarge
from shopclerk.models.limits import DOCUMENT_BUDGET, MIB, ReadLimits
from shopclerk.rag.loaders import read_content
from tests.support.documents import archive


def test_reader_that_never_ends_is_stopped_and_leaves_no_process():
    before = psutil.Process().children()

    with pytest.raises(TooLarge, match=r"more than 0\.3 seconds"):
        read_isolated(signal.pause, ReadLimits(memory=500 * MIB, seconds=0.3))

    assert psutil.Process().children() == before


def test_reader_that_crashes_is_a_refusal():
    with pytest.raises(BadInput, match="could not be read"):
        read_isolated(partial(os._exit, 139), DOCUMENT_BUDGET)


def test_what_a_reader_prints_does_not_spoil_its_result():
    assert read_isolated(partial(print, "A warning"), DOCUMENT_BUDGET) is None


def test_pdf_that_unpacks_to_a_huge_size_is_refused_however_it_is_packed():
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(b" " * MIB) for _ in range(400)) + packer.flush()
    stream = base64.a85encode(zlib.compress(packed)) + b"~>"
    content = (
        b"%%PDF-1.4\n1 0 obj <</Type/Catalog /Pages 2 0 R>> endobj\n"
        b"2 0 obj <</Type/Pages /Count 1 /Kids[3 0 R]>> endobj\n"
        b"3 0 obj <</Type/Page /Parent 2 0 R /Contents 4 0 R>> endobj\n"
        b"4 0 obj <</Length %d /Filter[/ASCII85Decode/FlateDecode/FlateDecode]>> stream\n"
        b"%s\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%%%EOF"
    ) % (len(stream), stream)

    with pytest.raises(TooLarge, match="MiB of memory"):
        read_content("terms.pdf", content)


def test_workbook_whose_cells_repeat_without_end_is_refused():
    cell = '<table-cell number-columns-repeated="16000"><p>Why?</p></table-cell>'
    table = f'<table><table-row number-rows-repeated="1000000">{cell}</table-row></table>'

    with pytest.raises(TooLarge, match="MiB of memory"):
        read_content("faq.ods", archive({"content.xml": f"<spreadsheet>{table}</spreadsheet>"}))
