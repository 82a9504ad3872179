"""Hands one delivery over: an e-mail to the SMTP server, or a webhook to the shop."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import format_datetime, formataddr

import httpx
from pydantic import SecretStr
from standardwebhooks import Webhook

from shopclerk.models.errors import Unavailable
from shopclerk.models.outbox import Delivery
from shopclerk.models.value import utc_now
from shopclerk.settings import Settings, Shop

TIMEOUT_SECONDS = 15


class DeliveryFailed(Unavailable):
    def __init__(self, message: str, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final


@dataclass(frozen=True)
class Mailer:
    settings: Settings
    shop: Shop

    def send(self, letter: Delivery) -> None:
        with self._session() as server:
            server.send_message(self._compose(letter))

    def probe(self) -> None:
        """Goes as far as naming the sender, and sends nothing."""
        with self._session() as server:
            server.ehlo_or_helo_if_needed()
            sender = str(self.settings.mail_from)
            status, reason = server.mail(sender)
            if status >= 400:
                raise smtplib.SMTPSenderRefused(status, reason, sender)

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        try:
            with self._connect() as server:
                if self.settings.smtp_security == "starttls":
                    server.starttls(context=ssl.create_default_context())
                if self.settings.smtp_user and self.settings.smtp_password:
                    password = self.settings.smtp_password.get_secret_value()
                    server.login(self.settings.smtp_user, password)
                yield server
        except smtplib.SMTPRecipientsRefused as error:
            status = min(status for status, _ in error.recipients.values())
            raise DeliveryFailed(
                f"The mail server refused the recipient with {status}.", is_final=status >= 500
            ) from error
        except (OSError, ValueError) as error:
            raise DeliveryFailed(f"The mail could not be handed over: {error}") from error

    def _connect(self) -> smtplib.SMTP:
        host, port = str(self.settings.smtp_host), self.settings.smtp_port
        if self.settings.smtp_security == "tls":
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=context)
        return smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)

    def _compose(self, letter: Delivery) -> EmailMessage:
        sender = str(self.settings.mail_from)
        message = EmailMessage()
        message["From"] = formataddr((self.shop.name, sender))
        message["To"] = letter.recipient
        message["Reply-To"] = self.shop.email or sender
        message["Subject"] = " ".join(letter.subject.split())
        message["Date"] = format_datetime(letter.created_at)
        # The same on every attempt, so that a mailbox can drop a repeat.
        message["Message-ID"] = f"<{letter.id}@{sender.rpartition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(letter.body, cte="quoted-printable")
        return message


@dataclass(frozen=True)
class WebhookSender:
    """Signs as standardwebhooks.com specifies."""

    url: str
    secret: SecretStr

    def send(self, call: Delivery) -> None:
        now = utc_now()
        signature = Webhook(self.secret.get_secret_value()).sign(call.id, now, call.body)
        headers = {
            "content-type": "application/json",
            "webhook-id": call.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signature,
        }
        try:
            response = httpx.post(
                self.url, content=call.body, headers=headers, timeout=TIMEOUT_SECONDS
            )
        except httpx.HTTPError as error:
            raise DeliveryFailed(
                f"The shop could not be reached ({type(error).__name__})."
            ) from error
        if not response.is_success:
            is_gone = response.status_code == httpx.codes.GONE
            raise DeliveryFailed(f"The shop answered {response.status_code}.", is_final=is_gone)
