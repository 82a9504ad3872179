"""Makes a backup safe to start from, although the shop went on after it was made."""

from datetime import datetime

from sqlalchemy import Connection

from shopclerk.models.action import Action
from shopclerk.models.caller import Key
from shopclerk.models.hand_off import Alert
from shopclerk.models.outbox import Delivery
from shopclerk.models.staff import StaffAccount
from shopclerk.models.value import Value, new_id
from shopclerk.models.worklist import Queue
from shopclerk.services.outbox import hold_after_restore
from shopclerk.store import actions, alerts, keys, staff

ALL = 2**31 - 1


class Checklist(Value):
    """What may have changed since a backup was made, for a person to look at."""

    actions: tuple[Action, ...]
    """They waited for staff or the shop, and may have been dealt with."""
    deliveries: tuple[Delivery, ...]
    """They were queued, and may have been sent."""
    keys: tuple[Key, ...]
    accounts: tuple[StaffAccount, ...]
    """Like the keys, they work, and may have been stopped."""


def hold_for_checking(connection: Connection, made_at: datetime, now: datetime) -> Checklist:
    """Nothing that may have happened already happens again until staff have looked at it."""
    waiting = [
        action.but(needs_check=True)
        for queue in Queue
        for action in actions.in_queue(connection, queue, "", now, ALL, 0)
    ]
    for action in waiting:
        actions.save(connection, action)
    staff.end_all_sessions(connection)
    text = (
        f"A backup of {made_at:%Y-%m-%d %H:%M} UTC was restored, and all that happened here since "
        "is missing. Before you pay, approve or send anything, check that it has not been done."
    )
    alert = Alert(id=new_id("restore"), kind="backup.restored", about="", text=text, created_at=now)
    alerts.add(connection, alert)
    return Checklist(
        actions=tuple(waiting),
        deliveries=tuple(hold_after_restore(connection, now)),
        keys=tuple(key for key in keys.every(connection) if not key.revoked_at),
        accounts=tuple(account for account in staff.every(connection) if not account.disabled_at),
    )
