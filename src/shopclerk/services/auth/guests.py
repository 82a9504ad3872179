"""A guest acts as an order's owner after proving its e-mail address with a one-time code."""

import hmac
import secrets
from datetime import timedelta

from shopclerk.db.database import Database, lock
from shopclerk.db.fingerprints import Fingerprints
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import CodeRejected, NoMail, TooManyRequests
from shopclerk.models.value import Clock, new_id
from shopclerk.services.auth import guest_queries, identity_queries
from shopclerk.services.auth.access import Access
from shopclerk.services.auth.identity_queries import Proof
from shopclerk.services.notifications.outbox import Outbox
from shopclerk.services.orders import ownership
from shopclerk.settings import LiveConfig
from shopclerk.text.translator import Translator

CODE_DIGITS = 6
CODE_MINUTES = 10
MAX_TRIES = 5
MAX_CODES_A_DAY = 10
PROOF_LASTS = timedelta(hours=1)
DAY = timedelta(days=1)


class Guests:
    def __init__(
        self, database: Database, access: Access, outbox: Outbox, config: LiveConfig, clock: Clock
    ) -> None:
        self._database = database
        self._access = access
        self._outbox = outbox
        self._config = config
        self._clock = clock

    @property
    def can_prove(self) -> bool:
        return self._outbox.sends_mail

    def send_code(self, guest: Caller, order_id: str, email: str, language: str | None) -> str:
        """Behaves and answers alike whether or not the order exists and has that address."""
        guest.require(Role.GUEST)
        translator = Translator(self._config.current().shop, language)
        if not self.can_prove:
            raise NoMail(translator.say("guest.no_mail"))
        code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
        digest, now = self._digest(guest, code), self._clock()
        with self._database.write() as connection:
            lock(connection, "guest_codes")
            guest_queries.drop_older_than(connection, now - DAY)
            if guest_queries.count_for(connection, str(guest.guest_id), email) >= MAX_CODES_A_DAY:
                raise TooManyRequests(translator.say("guest.too_many"), int(DAY.total_seconds()))
            order = ownership.order(connection, ownership.with_email(email), order_id)
            matched = order.id if order else None
            guest_queries.add(connection, str(guest.guest_id), email, matched, digest, now)
            if order:
                subject = translator.say("mail.code_subject")
                body = translator.say("mail.code", code=code, order=order.id, minutes=CODE_MINUTES)
                self._outbox.mail(
                    connection, new_id("code"), order.id, email, subject, body, secret=True
                )
        return translator.say("guest.code_sent", minutes=CODE_MINUTES)

    def verify(
        self, guest: Caller, code: str, language: str | None, conversation_id: str | None = None
    ) -> str:
        """Gives the id of the order that is now open to the guest. Only the latest code counts."""
        guest.require(Role.GUEST)
        digest, now = self._digest(guest, "".join(code.split())), self._clock()
        with self._database.write() as connection:
            lock(connection, "guest_codes")
            sent = guest_queries.latest(connection, str(guest.guest_id))
            if sent and sent.tries < MAX_TRIES and not sent.proved_until:
                is_fresh = now < sent.created_at + timedelta(minutes=CODE_MINUTES)
                if hmac.compare_digest(digest, sent.digest) and is_fresh and sent.order_id:
                    guest_queries.record_try(connection, sent, now + PROOF_LASTS)
                    proof = Proof(
                        guest_id=str(guest.guest_id),
                        conversation_id=conversation_id,
                        order_id=sent.order_id,
                        email_fingerprint=Fingerprints.for_writing(connection).of(sent.email),
                        since=sent.created_at,
                        until=now + PROOF_LASTS,
                    )
                    identity_queries.add_proof(connection, proof)
                    return sent.order_id
                guest_queries.record_try(connection, sent, None)
        raise CodeRejected(
            Translator(self._config.current().shop, language).say("guest.wrong_code")
        )

    def _digest(self, guest: Caller, code: str) -> str:
        key = self._access.secret("guest_code").encode()
        return hmac.new(key, f"{guest.guest_id}:{code}".encode(), "sha256").hexdigest()
