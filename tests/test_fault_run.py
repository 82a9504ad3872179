"""A small fault run, and proof that each of its checks can fail."""

import pytest
from sqlalchemy import text

from benchmarks.faults.run import fault_run

pytestmark = pytest.mark.faults

FIRST = "WHERE id = (SELECT min(id) FROM messages)"
SAID = "conversation_id, role, text, created_at"
ENTRY = "action_id, order_id, entry"


@pytest.fixture(scope="module")
def run():
    with fault_run(kills=2, crowd=6, seed=1) as run:
        yield run


def test_kills_and_a_restart_of_the_database_break_no_promise(run):
    audit, traffic = run

    assert audit.breaches() == []
    assert traffic.counts["unavailable"] > 0
    assert any(visit.is_confirmed for visit in audit.visits)


def test_audit_notices_each_kind_of_damage(run):
    audit, _ = run
    known = set(audit.breaches())

    def noticed(statement=None):
        if statement:
            with audit.database.write() as connection:
                connection.execute(text(statement))
        new = set(audit.breaches()) - known
        known.update(new)
        return {line.split()[0].rstrip(",") for line in new}

    # The first message is there twice, then only out of order, and then the second is lost.
    twice = f"INSERT INTO messages ({SAID}) SELECT {SAID} FROM messages {FIRST}"
    assert noticed(twice) == {"turns"}
    assert noticed(f"DELETE FROM messages {FIRST}") == {"turns"}
    assert noticed(f"DELETE FROM messages {FIRST}") == {"turns"}
    assert noticed(f"INSERT INTO record ({ENTRY}) SELECT {ENTRY} FROM record") == {"ledger"}
    assert noticed("INSERT INTO jobs VALUES ('stuck', '1', 1, now())") == {"jobs"}
    assert noticed("TRUNCATE tickets CASCADE") == {"tickets"}
    assert noticed("DELETE FROM facts") == {"memory"}
    assert "money" in noticed("DELETE FROM actions WHERE stage = 'done'")
    audit.backend.calls.append(("another-id", audit.backend.calls[0][1]))
    assert noticed() == {"webhooks"}
    audit.backend.calls.clear()
    assert noticed() == {"webhooks"}
