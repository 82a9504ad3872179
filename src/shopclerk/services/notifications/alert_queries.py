"""What staff have been told of."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from shopclerk.db.database import lock
from shopclerk.db.tables import alerts
from shopclerk.models.hand_offs import Alert

ASKED_AT_ONCE = 5000


def known(connection: Connection, alert_ids: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for first in range(0, len(alert_ids), ASKED_AT_ONCE):
        batch = alert_ids[first : first + ASKED_AT_ONCE]
        found.update(connection.scalars(select(alerts.c.id).where(alerts.c.id.in_(batch))))
    return found


def add(connection: Connection, alert: Alert) -> bool:
    """False when there is one with that id already."""
    lock(connection, f"alert:{alert.id}")
    if known(connection, [alert.id]):
        return False
    connection.execute(insert(alerts).values(**dict(alert)))
    return True


def undismissed(connection: Connection, limit: int) -> list[Alert]:
    query = select(alerts).where(alerts.c.dismissed_at.is_(None)).order_by(alerts.c.created_at)
    return [Alert.model_validate(row) for row in connection.execute(query.limit(limit)).mappings()]


def dismiss(connection: Connection, alert_id: str, now: datetime) -> bool:
    change = update(alerts).where(alerts.c.id == alert_id).values(dismissed_at=now)
    return connection.execute(change).rowcount == 1
