"""The table in docs/settings-and-limits.md says what the code does."""

import re

from shopclerk.analytics import sheets, worker
from shopclerk.app import throttle
from shopclerk.models import limits
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.limits import MIB
from shopclerk.services.auth import guests, staff
from shopclerk.services.knowledge import editing
from shopclerk.settings import Settings


def figures(budget):
    return [budget.memory / MIB, budget.seconds]


def test_each_row_has_the_figures_that_are_enforced(pytestconfig):
    default = Settings()
    enforced = {
        "A request's body": [limits.MAX_BODY_BYTES / MIB],
        "The body of `PUT /api/shop`": [limits.MAX_PUSH_BYTES / MIB],
        "A message": [MAX_MESSAGE_LENGTH],
        "Nesting in JSON bodies, shop files, data sets and HTML": [limits.MAX_NESTING],
        "An order export or sheet": [limits.MAX_IMPORT_UPLOAD_BYTES / MIB],
        "The documents in one upload": [limits.MAX_DOCUMENT_UPLOAD_BYTES / MIB],
        "A document's text": [editing.MAX_TEXT_BYTES / 1000],
        "The unpacked size of a workbook": [limits.MAX_UNPACKED_TABLE_BYTES / MIB],
        "The unpacked size of a Word file or a workbook of questions": [
            limits.MAX_UNPACKED_DOCUMENT_BYTES / MIB
        ],
        "How far a workbook, Word file or Parquet file unpacks, or any document grows as text": [
            limits.MAX_PACKING_RATIO,
            limits.SMALL_AT_ANY_RATIO / MIB,
        ],
        "The rectangle around a sheet's filled cells": [limits.MAX_SHEET_CELLS],
        "Reading a PDF": figures(limits.PDF_BUDGET),
        "Reading a Word file or a workbook of questions": figures(limits.DOCUMENT_BUDGET),
        "Reading a workbook of orders or of a data set": figures(limits.WORKBOOK_BUDGET),
        "The tables of a web page or Word file, with merged cells filled in": [
            limits.MAX_TABLE_CELLS,
            limits.SMALL_AT_ANY_RATIO / MIB,
        ],
        "The unpacked size of a backup to restore": [],
        "A data set in a sheet": [sheets.MAX_COLUMNS],
        "Messages from one caller": [int(default.rate_limit.removesuffix("/minute"))],
        "Other requests from one caller": [
            throttle.REQUESTS_TO_A_MESSAGE,
            throttle.FEWEST_REQUESTS_A_MINUTE,
        ],
        "All of a key's requests, and its messages that name no customer": [
            throttle.CALLERS_TO_A_KEY
        ],
        f"Wrong passwords in {staff.TRIES_COUNT_FOR_MINUTES} minutes": [
            staff.MAX_TRIES_FOR_PAIR,
            staff.MAX_TRIES_FOR_NAME,
            staff.MAX_TRIES_FOR_ADDRESS,
        ],
        "Codes that are mailed to guests": [guests.MAX_CODES_A_DAY],
        "Tries at one code": [guests.MAX_TRIES],
        "Streams in one process": [default.max_streams],
        "Streams of one caller in one process": [1, throttle.CALLERS_TO_FILL_STREAMS],
        "Calls in one turn": [default.max_model_calls],
        "Calls in a day": [default.daily_model_calls],
        "Tokens in a day, in and out": [default.daily_model_tokens],
        "A query's time": [default.query_timeout],
        "A query's result": [worker.MAX_ROWS, worker.MAX_BYTES / 1000, worker.MAX_CELL_LENGTH],
    }
    page = (pytestconfig.rootpath / "docs" / "settings-and-limits.md").read_text(encoding="utf-8")
    table = page.partition("\n## Limits\n")[2].partition("\n#")[0]
    rows = re.findall(r"^\| (.+) \| (.+) \| .+ \|$", table, re.MULTILINE)

    stated = {
        subject: [int(figure) for figure in re.findall(r"\d+", limit.replace(",", ""))]
        for subject, limit in rows[1:]
    }
    assert stated == enforced
