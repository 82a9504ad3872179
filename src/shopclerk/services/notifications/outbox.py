"""E-mails to customers and webhooks to the shop. Each is queued along with its cause."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from shopclerk.db import key_values
from shopclerk.db.database import Database, lock
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.notifications import Delivery, DeliveryStatus, Job
from shopclerk.models.value import Clock
from shopclerk.services.background import job_queries
from shopclerk.services.notifications import outbox_queries
from shopclerk.services.notifications.senders import DeliveryFailed, Mailer, WebhookSender

DELIVER = "deliver"
# With the runner's doubling waits, about a day of trying.
MAX_ATTEMPTS = 16
# A one-time code is of no use after these nine minutes.
MAX_SECRET_ATTEMPTS = 9
LATE_AFTER = timedelta(minutes=1)
UNDELIVERED = tuple(status for status in DeliveryStatus if status is not DeliveryStatus.SENT)
LETTERS_SHOWN = 10
RESTORED_AT = "restored_at"
FOR_STAFF = "-staff"
"""Ends the id of an e-mail to staff."""


class Outbox:
    def __init__(
        self, database: Database, mailer: Mailer | None, sender: WebhookSender | None, clock: Clock
    ) -> None:
        self._database = database
        self._mailer = mailer
        self._sender = sender
        self._clock = clock

    @property
    def sends_mail(self) -> bool:
        return self._mailer is not None

    @property
    def sends_webhooks(self) -> bool:
        return self._sender is not None

    @property
    def sends_anything(self) -> bool:
        return self.sends_mail or self.sends_webhooks

    def mail(
        self,
        connection: Connection,
        mail_id: str,
        about: str,
        recipient: str,
        subject: str,
        body: str,
        *,
        secret: bool = False,
        caused_at: datetime | None = None,
    ) -> bool:
        """False when there is no mail server, so that the letter only stays in the outbox.

        A job that writes it later than its cause says when that was. See `_add`.
        """
        letter = Delivery(
            id=mail_id,
            about=about,
            channel="email",
            recipient=recipient,
            subject=subject,
            body=body,
            secret=secret,
            status=DeliveryStatus.UNSENT,
            created_at=self._clock(),
        )
        if self.sends_mail:
            self._add(connection, letter, caused_at)
        else:
            outbox_queries.save(connection, letter)
        return self.sends_mail

    def webhook(
        self,
        connection: Connection,
        event_id: str,
        about: str,
        kind: str,
        data: Mapping[str, Any],
        *,
        caused_at: datetime | None = None,
    ) -> None:
        if self._sender is None:
            return
        now = self._clock()
        event = {"type": kind, "timestamp": now.isoformat(), "data": data}
        call = Delivery(
            id=event_id,
            about=about,
            channel="webhook",
            recipient="shop",
            subject=kind,
            body=json.dumps(event, ensure_ascii=False),
            status=DeliveryStatus.QUEUED,
            created_at=now,
        )
        self._add(connection, call, caused_at)

    def can_send(self, delivery: Delivery) -> bool:
        """Whether a retry would send it."""
        return delivery.can_be_retried and self._sender_for(delivery) is not None

    def has_stopped(self, connection: Connection, about: str) -> bool:
        """Whether the latest e-mail to the customer about something has failed or is held."""
        letters = _to_customer(connection, [about])
        return bool(letters) and letters[0].status in (DeliveryStatus.FAILED, DeliveryStatus.HELD)

    def latest(
        self, caller: Caller, status: DeliveryStatus | None, limit: int, offset: int
    ) -> list[Delivery]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return outbox_queries.latest(connection, status, limit, offset)

    def letters_about(self, caller: Caller, *subjects: str | None) -> list[Delivery]:
        """The latest e-mails to the customer about these actions, tickets or conversations."""
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return _to_customer(connection, list(filter(None, subjects)))

    def undelivered(self, caller: Caller, limit: int, offset: int) -> list[Delivery]:
        """What has not arrived although it should have, newest first."""
        caller.require(Role.STAFF)
        late_since = self._clock() - LATE_AFTER
        with self._database.read() as connection:
            # The index is in order for one status at a time.
            found = [
                delivery
                for status in UNDELIVERED
                for delivery in outbox_queries.undelivered(
                    connection, status, late_since, offset + limit
                )
            ]
        return sorted(found, key=lambda each: each.created_at, reverse=True)[offset:][:limit]

    def count_undelivered(self, caller: Caller) -> int:
        """A shop with no mail server can do nothing about unsent e-mails, so they do not count."""
        caller.require(Role.STAFF)
        statuses = [s for s in UNDELIVERED if self.sends_mail or s is not DeliveryStatus.UNSENT]
        with self._database.read() as connection:
            return outbox_queries.count_undelivered(
                connection, statuses, self._clock() - LATE_AFTER
            )

    def dismiss(self, caller: Caller, delivery_id: str) -> None:
        """Takes a delivery off the list, and keeps it in the outbox."""
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            if not outbox_queries.dismiss(connection, delivery_id, self._clock()):
                raise NotFound("delivery", delivery_id)

    def retry(self, caller: Caller, delivery_id: str) -> Delivery:
        """Sends a delivery now, even if it is waiting for its next try."""
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            lock(connection, f"delivery:{delivery_id}")
            delivery = outbox_queries.get(connection, delivery_id)
            if delivery is None or delivery.secret:
                raise NotFound("delivery", delivery_id)
            if not delivery.can_be_retried:
                return delivery
            if self._sender_for(delivery) is None:
                raise BadInput(f"Nothing is set up to send by {delivery.channel}.")
            delivery = delivery.but(status=DeliveryStatus.QUEUED, error="")
            outbox_queries.save(connection, delivery)
            job_queries.restart(connection, DELIVER, delivery.id, self._clock())
            return delivery

    def deliver(self, job: Job) -> None:
        """The job's handler. Raising has the runner try again later."""
        with self._database.read() as connection:
            delivery = outbox_queries.get(connection, job.subject)
        if delivery is None or delivery.status is not DeliveryStatus.QUEUED:
            return
        if delivery.error:
            self._update(delivery.but(error=""))
        try:
            send = self._sender_for(delivery)
            if send is None:
                raise DeliveryFailed(f"This process is not set up to send by {delivery.channel}.")
            send(delivery)
        except DeliveryFailed as failure:
            attempts = MAX_SECRET_ATTEMPTS if delivery.secret else MAX_ATTEMPTS
            if failure.is_final or job.attempts >= attempts:
                self._finish(delivery, DeliveryStatus.FAILED, failure.for_staff)
                return
            self._update(delivery.but(error=failure.for_staff))
            raise
        self._finish(delivery, DeliveryStatus.SENT)

    def _sender_for(self, delivery: Delivery) -> Callable[[Delivery], None] | None:
        sender = self._mailer if delivery.channel == "email" else self._sender
        return sender.send if sender else None

    def _add(self, connection: Connection, delivery: Delivery, caused_at: datetime | None) -> None:
        """What was due before a backup was restored may have gone out already, and is held."""
        if caused_at and _precedes_a_restore(connection, caused_at):
            outbox_queries.save(connection, delivery.but(status=DeliveryStatus.HELD))
        else:
            outbox_queries.save(connection, delivery.but(status=DeliveryStatus.QUEUED))
            job_queries.add(connection, DELIVER, delivery.id, self._clock())

    def _finish(self, delivery: Delivery, status: DeliveryStatus, error: str = "") -> None:
        body = "" if delivery.secret else delivery.body
        self._update(delivery.but(status=status, error=error, body=body))

    def _update(self, delivery: Delivery) -> None:
        with self._database.write() as connection:
            outbox_queries.update_if_there(connection, delivery)


def hold_after_restore(connection: Connection, now: datetime) -> list[Delivery]:
    """Holds what a backup had queued, and what its jobs have yet to write. Gives the former."""
    key_values.put(connection, RESTORED_AT, now.isoformat())
    job_queries.remove_all(connection, DELIVER)
    return outbox_queries.hold_queued(connection)


def _to_customer(connection: Connection, subjects: list[str]) -> list[Delivery]:
    found = outbox_queries.letters_about(connection, subjects, LETTERS_SHOWN)
    return [letter for letter in found if not letter.id.endswith(FOR_STAFF)]


def _precedes_a_restore(connection: Connection, moment: datetime) -> bool:
    restored_at = key_values.get(connection, RESTORED_AT)
    return restored_at is not None and moment < datetime.fromisoformat(restored_at)
