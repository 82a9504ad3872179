"""Hands one delivery over: an e-mail to the SMTP server, or a webhook to the shop."""

import re
import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime

import httpx
import idna
from pydantic import SecretStr
from standardwebhooks import Webhook

from shopclerk.models.errors import Unavailable
from shopclerk.models.notifications import Delivery
from shopclerk.models.value import utc_now
from shopclerk.settings import LiveConfig, Settings

TIMEOUT_SECONDS = 15
MAX_REASON_LENGTH = 300
PLAIN_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)*|\[[\w.:]+\]", re.ASCII)
SIGNED_IN = 235
GO_ON = 334
REFUSED: dict[type[Exception], str] = {
    smtplib.SMTPAuthenticationError: "the sign-in",
    smtplib.SMTPSenderRefused: "the sender",
    smtplib.SMTPDataError: "the message",
}


class DeliveryFailed(Unavailable):
    """A delivery was not taken. Trying again is of no use if that `is_final`.

    The `reason` is in the receiver's words. It may name the customer, so it stays out of the log.
    """

    def __init__(self, message: str, *, is_final: bool = False, reason: str = "") -> None:
        super().__init__(message)
        self.is_final = is_final
        self.for_staff = f"{message} {reason}".strip()


@dataclass(frozen=True)
class Mailer:
    settings: Settings
    config: LiveConfig

    def send(self, letter: Delivery) -> None:
        sender, recipient = self._sender(), _address(letter.recipient)
        message = self._compose(letter, sender, recipient)
        with self._session() as server:
            try:
                server.send_message(message, sender.addr_spec, [recipient.addr_spec])
            except smtplib.SMTPNotSupportedError as error:
                raise DeliveryFailed(
                    "The mail server takes only plain letters before an address's @ (no SMTPUTF8).",
                    is_final=True,
                ) from error

    def probe(self) -> None:
        """Goes as far as naming the sender, and sends nothing."""
        sender = self._sender().addr_spec
        with self._session() as server:
            server.ehlo_or_helo_if_needed()
            status, reason = server.mail(sender)
            if status >= 400:
                raise smtplib.SMTPSenderRefused(status, reason, sender)

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        try:
            with closing(self._connect()) as server:
                if self.settings.smtp_security == "starttls":
                    server.starttls(context=ssl.create_default_context())
                if self.settings.smtp_user and self.settings.smtp_password:
                    password = self.settings.smtp_password.get_secret_value()
                    _sign_in(server, self.settings.smtp_user, password)
                yield server
                # The server has taken the mail by now, however it says goodbye.
                with suppress(OSError):
                    server.quit()
        except smtplib.SMTPRecipientsRefused as error:
            [(status, reason)] = error.recipients.values()
            raise _refusal("the recipient", status, reason) from error
        except smtplib.SMTPResponseException as error:
            refused = REFUSED.get(type(error), "the connection")
            raise _refusal(refused, error.smtp_code, error.smtp_error) from error
        except (OSError, ValueError) as error:
            raise DeliveryFailed(f"The mail could not be handed over: {error}") from error

    def _connect(self) -> smtplib.SMTP:
        host, port = str(self.settings.smtp_host), self.settings.smtp_port
        if self.settings.smtp_security == "tls":
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=context)
        return smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)

    def _sender(self) -> Address:
        return _address(str(self.settings.mail_from), self.config.current().shop.name)

    def _compose(self, letter: Delivery, sender: Address, recipient: Address) -> EmailMessage:
        message = EmailMessage()
        message["From"] = sender
        message["To"] = recipient
        message["Reply-To"] = _address(
            self.config.current().shop.email or str(self.settings.mail_from)
        )
        message["Subject"] = " ".join(letter.subject.split())
        message["Date"] = format_datetime(letter.created_at)
        # The same on every attempt, so that a mailbox can drop a repeat.
        message["Message-ID"] = f"<{letter.id}@{sender.domain}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(letter.body, cte="quoted-printable")
        return message


def _address(email: str, name: str = "") -> Address:
    """An address as every mail server takes it: `bücher.example` is `xn--bcher-kva.example`.

    It is built from its parts, since a parser would read `a:b@shop.example` as someone else's.
    """
    mailbox, _, domain = email.rpartition("@")
    try:
        if not PLAIN_DOMAIN.fullmatch(domain):
            domain = idna.encode(domain, uts46=True).decode()
    except UnicodeError as error:
        raise DeliveryFailed(
            "An address has no valid domain.", is_final=True, reason=f"It is {email}"
        ) from error
    return Address(name, mailbox, domain)


def _sign_in(server: smtplib.SMTP, user: str, password: str) -> None:
    """Signs in with UTF-8, as RFC 4616 has it, where `smtplib` would take only ASCII."""
    if (user + password).isascii():
        server.login(user, password)
        return
    server.ehlo_or_helo_if_needed()
    if "PLAIN" in server.esmtp_features.get("auth", "").upper().split():
        mechanism, answers = "PLAIN", [f"\0{user}\0{password}"]
    else:
        mechanism, answers = "LOGIN", [user, password]
    status, reason = server.docmd("AUTH", mechanism)
    for answer in answers:
        if status == GO_ON:
            status, reason = server.docmd(b64encode(answer.encode()).decode())
    if status != SIGNED_IN:
        raise smtplib.SMTPAuthenticationError(status, reason)


def _refusal(refused: str, status: int, reason: bytes | str) -> DeliveryFailed:
    """In SMTP, a 4xx asks for another try and a 5xx forbids one."""
    words = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
    return DeliveryFailed(
        f"The mail server refused {refused} with {status}.",
        is_final=status >= 500,
        reason=" ".join(words.replace("\0", " ").split())[:MAX_REASON_LENGTH],
    )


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
