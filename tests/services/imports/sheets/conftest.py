from contextlib import closing
from inspect import cleandoc

import pytest
from openpyxl import Workbook

from shopclerk.models.imports import BadFile, ImportOptions, Sale
from shopclerk.models.value import utc_now
from shopclerk.services.imports.checked_file import Intake
from shopclerk.services.imports.sheets.reader import OrderSheets
from shopclerk.services.imports.statuses import Context
from shopclerk.settings import ShopConfig


@pytest.fixture
def read(tmp_path):
    """The orders in a text or a workbook, by id. The rest of the result is in `read.intake`."""

    def read(content, saved_as="utf-8", **flags):
        file, options = tmp_path / "orders", ImportOptions(**flags)
        if isinstance(content, Workbook):
            content.save(file)
        else:
            file.write_bytes(cleandoc(content).encode(saved_as))
        context = Context.of(ShopConfig(), utc_now(), options.currency)
        with closing(Intake("orders", utc_now())) as read.intake:
            OrderSheets(read.intake, options, context, lambda *_: None).read(file)
            if read.intake.errors.count:
                raise BadFile("orders", read.intake.errors)
            read.sales = list(map(Sale.model_validate_json, read.intake.sales))
        return {sale.order.id: sale.order for sale in read.sales}

    return read
