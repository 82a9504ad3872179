"""Finds what has waited for staff for too long, and tells them once."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.actions import Stage
from shopclerk.models.hand_offs import HandOffStatus
from shopclerk.services.conversations import hand_off_queries
from shopclerk.services.notifications import alert_queries
from shopclerk.services.notifications.alerts import Alerts
from shopclerk.services.orders import action_queries
from shopclerk.services.tickets import ticket_queries
from shopclerk.settings import ShopConfig

AT_ONCE = 5000
"""Of the actions, the oldest. A shop with more that wait knows that it is behind."""
WAITS_FOR = {Stage.AWAITING_APPROVAL: "approval", Stage.REQUESTED: "the shop to carry it out"}


class WaitingItem(NamedTuple):
    alert_id: str
    kind: str
    about: str
    text: str
    since: datetime
    allowed: timedelta


def alert_overdue(database: Database, alerts: Alerts, config: ShopConfig, now: datetime) -> None:
    with database.read() as connection:
        waiting = list(_waiting(connection, config, now))
        told = alert_queries.known(connection, [each.alert_id for each in waiting])
    for each in waiting:
        if each.alert_id in told or (due := config.due(each.since, each.allowed)) > now:
            continue
        with database.write() as connection:
            text = f"Overdue: {each.text}"
            alerts.notify(
                connection, each.alert_id, each.kind, each.about, text, stays=False, caused_at=due
            )


def _waiting(connection: Connection, config: ShopConfig, now: datetime) -> Iterator[WaitingItem]:
    soon, later = config.staff.reply_time, config.staff.overdue_time
    for hand_off in hand_off_queries.unchanged_since(connection, HandOffStatus.WAITING, now - soon):
        conversation = hand_off.conversation_id
        alert_id = f"{hand_off.id}-overdue-{hand_off.since:%Y%m%d%H%M}"
        text = f"a customer is still waiting for a person, in conversation {conversation}"
        yield WaitingItem(alert_id, "hand_off.overdue", conversation, text, hand_off.since, soon)

    in_hand = hand_off_queries.tickets_in_hand(connection)
    for ticket in ticket_queries.unresolved_since(connection, now - later):
        touched = ticket.last_word_from_staff or ticket.timeline[0]
        if ticket.id not in in_hand:
            alert_id = f"{ticket.id}-overdue-{touched.time:%Y%m%d%H%M}"
            text = f"ticket {ticket.id} is unresolved, and staff have let it lie"
            yield WaitingItem(alert_id, "ticket.overdue", ticket.id, text, touched.time, later)

    under_way = action_queries.at_stages(connection, list(WAITS_FOR), AT_ONCE, 0)
    old = [action for action in under_way if (action.confirmed_at or now) <= now - later]
    since = action_queries.last_steps(connection, [action.id for action in old])
    for action in old:
        alert_id = f"{action.id}-{action.stage}-overdue"
        text = f"{action.label} waits for {WAITS_FOR[action.stage]}"
        yield WaitingItem(alert_id, "action.overdue", action.id, text, since[action.id], later)
