"""E-mails to customers and webhooks to the shop. Each is queued along with its cause."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.outbox import Delivery, DeliveryStatus, Job
from shopclerk.models.value import Clock
from shopclerk.services.couriers import DeliveryFailed, Mailer, WebhookSender
from shopclerk.store import jobs, outbox
from shopclerk.store.database import Database

DELIVER = "deliver"
# With the runner's doubling waits, about a day of trying.
MAX_ATTEMPTS = 16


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
    ) -> bool:
        """False when there is no mail server, so that the letter only stays in the outbox."""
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
            self._queue(connection, letter)
        else:
            outbox.save(connection, letter)
        return self.sends_mail

    def webhook(
        self, connection: Connection, event_id: str, about: str, kind: str, data: Mapping[str, Any]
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
        self._queue(connection, call)

    def latest(
        self, caller: Caller, status: DeliveryStatus | None, limit: int, offset: int
    ) -> list[Delivery]:
        caller.require(Role.STAFF)
        with self._database.read() as connection:
            return outbox.latest(connection, status, limit, offset)

    def retry(self, caller: Caller, delivery_id: str) -> Delivery:
        caller.require(Role.STAFF)
        with self._database.write() as connection:
            delivery = outbox.get(connection, delivery_id)
            if delivery is None or delivery.secret:
                raise NotFound("delivery", delivery_id)
            if delivery.status is DeliveryStatus.SENT:
                return delivery
            if self._courier(delivery) is None:
                raise BadInput(f"Nothing is set up to send by {delivery.channel}.")
            return self._queue(connection, delivery)

    def deliver(self, job: Job) -> None:
        """The job's handler. Raising has the runner try again later."""
        with self._database.read() as connection:
            delivery = outbox.get(connection, job.subject)
        if delivery is None or delivery.status is not DeliveryStatus.QUEUED:
            return
        try:
            send = self._courier(delivery)
            if send is None:
                raise DeliveryFailed(f"This process is not set up to send by {delivery.channel}.")
            send(delivery)
        except DeliveryFailed as failure:
            if failure.is_final or job.attempts >= MAX_ATTEMPTS:
                self._finish(delivery, DeliveryStatus.FAILED, str(failure))
                return
            with self._database.write() as connection:
                outbox.update_if_there(connection, delivery.but(error=str(failure)))
            raise
        self._finish(delivery, DeliveryStatus.SENT)

    def _courier(self, delivery: Delivery) -> Callable[[Delivery], None] | None:
        courier = self._mailer if delivery.channel == "email" else self._sender
        return courier.send if courier else None

    def _queue(self, connection: Connection, delivery: Delivery) -> Delivery:
        delivery = delivery.but(status=DeliveryStatus.QUEUED)
        outbox.save(connection, delivery)
        jobs.add(connection, DELIVER, delivery.id, self._clock())
        return delivery

    def _finish(self, delivery: Delivery, status: DeliveryStatus, error: str = "") -> None:
        body = "" if delivery.secret else delivery.body
        with self._database.write() as connection:
            outbox.update_if_there(connection, delivery.but(status=status, error=error, body=body))
