"""SQLite counts the steps of each statement, which tells a scan without any clock."""

import re
from collections import Counter
from contextlib import contextmanager

import pytest
from sqlalchemy import Engine, event

from benchmarks.growth import pattern
from benchmarks.growth.filling import Copy, add_copies
from benchmarks.growth.visits import Visitor
from shopclerk.db import counting
from shopclerk.services.knowledge import unanswered_questions
from shopclerk.services.orders import search
from shopclerk.services.tickets import word_index

COPIES = 60
"""Enough to fill a page of each list, and to reach the lowered caps."""
CAP = 40
STEPS_AT_ONCE = 10
CAPS = [
    (counting, "CAP"),
    (word_index, "LATEST"),
    (word_index, "COMMON"),
    (unanswered_questions, "QUESTIONS_READ"),
    (search, "MAX_CUSTOMERS"),
]


@contextmanager
def counting_steps():
    """Gives the most steps that each statement took."""
    most = Counter()

    def watch(_connection, cursor, statement, *_):
        name, steps = re.sub(r"\(\?(, \?)*\)|\s+", " ", statement), 0

        def count():
            nonlocal steps
            steps += STEPS_AT_ONCE
            most[name] = max(most[name], steps)

        cursor.connection.set_progress_handler(count, STEPS_AT_ONCE)

    event.listen(Engine, "before_cursor_execute", watch)
    try:
        yield most
    finally:
        event.remove(Engine, "before_cursor_execute", watch)


@pytest.mark.sqlite
def test_no_turn_or_page_reads_more_when_the_history_triples(start, models, tmp_path, monkeypatch):
    for module, cap in CAPS:
        monkeypatch.setattr(module, cap, CAP)
    monkeypatch.setattr("shopclerk.services.datasets.live_dataset.QUICK_TO_COPY", 0)
    waiting, settled = pattern.live_through(tmp_path / "pattern", models)
    shop = start(demo=False)
    pattern.open_shop(shop.application)
    copies = [Copy(n, 1 + n, settled if n % 2 else waiting) for n in range(COPIES)]
    add_copies(shop.application.database, copies)
    visitor = Visitor(shop)
    visits = visitor.turns() | visitor.chores()
    for pages in visitor.pages().values():
        visits |= pages

    def steps():
        with counting_steps() as most:
            for visit in visits.values():
                visit()()
        return most

    before = steps()
    # A customer's own orders are all read, which benchmarks/README.md says.
    for order in settled["orders"]:
        order["customer_id"] = order["customer_id"].replace(pattern.WHOLESALER, pattern.NUMBER)
    add_copies(
        shop.application.database, [Copy(n, 1 + n, settled) for n in range(COPIES, 3 * COPIES)]
    )
    after = steps()

    assert len(after) > 50
    grown = [sql for sql, steps in after.items() if steps > 1.5 * before[sql] + 100]
    assert not grown, "\n".join(f"{before[sql]} steps became {after[sql]}: {sql}" for sql in grown)
