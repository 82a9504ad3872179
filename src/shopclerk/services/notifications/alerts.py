"""Tells staff what needs them, once for each matter, by e-mail and webhook."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from shopclerk.db.database import Database
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import NotFound
from shopclerk.models.hand_offs import Alert
from shopclerk.models.value import Clock
from shopclerk.services.notifications import alert_queries
from shopclerk.services.notifications.outbox import FOR_STAFF, Outbox
from shopclerk.settings import LiveConfig

SHOWN = 200


class Alerts:
    def __init__(
        self,
        database: Database,
        outbox: Outbox,
        config: LiveConfig,
        public_url: str | None,
        clock: Clock,
    ) -> None:
        self._database = database
        self._outbox = outbox
        self._config = config
        self._desk = f"The desk: {public_url.rstrip('/')}/staff" if public_url else ""
        self._clock = clock

    @property
    def can_send(self) -> bool:
        return self._outbox.sends_anything

    def notify(
        self,
        connection: Connection,
        alert_id: str,
        kind: str,
        about: str,
        text: str,
        *,
        details: str = "",
        data: Mapping[str, Any] | None = None,
        stays: bool = True,
        mails: bool = True,
        caused_at: datetime | None = None,
    ) -> None:
        """One that `stays` is on the desk until it is dismissed. The others have lists there."""
        now = self._clock()
        alert = Alert(id=alert_id, kind=kind, about=about, text=text, created_at=now)
        if alert_queries.add(connection, alert if stays else alert.but(dismissed_at=now)):
            if mails:
                self.mail(connection, alert_id, about, text, details, caused_at)
            event = {"about": about, "text": text, **(data or {})}
            self._outbox.webhook(connection, alert_id, about, kind, event, caused_at=caused_at)

    def mail(
        self,
        connection: Connection,
        event_id: str,
        about: str,
        text: str,
        details: str,
        caused_at: datetime | None = None,
    ) -> None:
        """For an event that has a webhook of its own."""
        config = self._config.current()
        recipient = config.staff.email or config.shop.email
        if recipient and self._outbox.sends_mail:
            body = "\n\n".join(filter(None, [text, details, self._desk]))
            mail_id = event_id + FOR_STAFF
            self._outbox.mail(
                connection, mail_id, about, recipient, text, body, caused_at=caused_at
            )

    def open(self, caller: Caller) -> list[Alert]:
        """Oldest first."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return alert_queries.undismissed(connection, SHOWN)

    def dismiss(self, caller: Caller, alert_id: str) -> None:
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            if not alert_queries.dismiss(connection, alert_id, self._clock()):
                raise NotFound("alert", alert_id)
