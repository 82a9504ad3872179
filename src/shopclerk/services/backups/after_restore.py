"""Makes a backup safe to start from, although the shop went on after it was made."""

from datetime import datetime

from sqlalchemy import Connection

from shopclerk.models.actions import Action
from shopclerk.models.caller import ApiKey
from shopclerk.models.hand_offs import Alert
from shopclerk.models.notifications import Delivery
from shopclerk.models.queues import Queue
from shopclerk.models.staff import StaffAccount
from shopclerk.models.value import Value, new_id
from shopclerk.services.auth import key_queries, staff_queries
from shopclerk.services.notifications import alert_queries
from shopclerk.services.notifications.outbox import hold_after_restore
from shopclerk.services.orders import action_queries

ALL = 2**31 - 1


class RestoreChecklist(Value):
    """What may have changed since a backup was made, for a person to look at."""

    actions: tuple[Action, ...]
    """They waited for staff or the shop, and may have been dealt with."""
    deliveries: tuple[Delivery, ...]
    """They were queued, and may have been sent."""
    keys: tuple[ApiKey, ...]
    accounts: tuple[StaffAccount, ...]
    """Like the keys, they work, and may have been stopped."""


def hold_for_checking(connection: Connection, made_at: datetime, now: datetime) -> RestoreChecklist:
    """Nothing that may have happened already happens again until staff have looked at it."""
    waiting = [
        action.but(needs_check=True)
        for queue in Queue
        for action in action_queries.in_queue(connection, queue, "", now, ALL, 0)
    ]
    for action in waiting:
        action_queries.save(connection, action)
    staff_queries.end_all_sessions(connection)
    text = (
        f"A backup of {made_at:%Y-%m-%d %H:%M} UTC was restored, and all that happened here since "
        "is missing. Before you pay, approve or send anything, check that it has not been done."
    )
    alert = Alert(id=new_id("restore"), kind="backup.restored", about="", text=text, created_at=now)
    alert_queries.add(connection, alert)
    return RestoreChecklist(
        actions=tuple(waiting),
        deliveries=tuple(hold_after_restore(connection, now)),
        keys=tuple(key for key in key_queries.list_all(connection) if not key.revoked_at),
        accounts=tuple(
            account for account in staff_queries.list_all(connection) if not account.disabled_at
        ),
    )
