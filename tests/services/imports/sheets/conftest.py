from contextlib import closing
from inspect import cleandoc

import pytest
from openpyxl import Workbook

from shopclerk.models.imports import BadFile, ImportedOrder, ImportOptions
from shopclerk.models.value import utc_now
from shopclerk.services.imports.checked_file import CheckedFile
from shopclerk.services.imports.sheets.reader import SheetReader
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.settings import ShopConfig


@pytest.fixture
def read(tmp_path):
    """The orders in a text or a workbook, by id. The rest of the result is in `read.intake`."""

    def read(content, saved_as="utf-8", **flags):
        file, options = tmp_path / "orders", ImportOptions(**flags)
        if isinstance(content, Workbook):
            content.save(file)
        elif isinstance(content, bytes):
            file.write_bytes(content)
        else:
            file.write_bytes(cleandoc(content).encode(saved_as))
        context = ImportContext.of(ShopConfig(), utc_now(), options.currency)
        with closing(CheckedFile("orders", utc_now())) as read.checked_file:
            SheetReader(read.checked_file, options, context, lambda *_: None).read(file)
            if read.checked_file.errors.count:
                raise BadFile("orders", read.checked_file.errors)
            read.sales = list(map(ImportedOrder.model_validate_json, read.checked_file.orders))
        return {sale.order.id: sale.order for sale in read.sales}

    return read
