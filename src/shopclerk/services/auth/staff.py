"""Staff accounts, and the sessions that signing in to the desk opens."""

import hmac
import re
import secrets
import threading
import unicodedata
from datetime import timedelta
from functools import cached_property

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import Connection

from shopclerk.db.database import Database, lock
from shopclerk.models.errors import BadInput, Forbidden, NotFound, NotSignedIn, TooManyRequests
from shopclerk.models.staff import StaffAccount
from shopclerk.models.value import Clock, comparable, sha256_of
from shopclerk.services.auth import staff_queries
from shopclerk.services.auth.access import Access

NAME = re.compile(r"\w[\w .@'-]{0,39}")
PASSWORD_LENGTHS = range(10, 257)
SESSION_LASTS = timedelta(hours=12)
DEMO_NAME = "Demo"

TRIES_COUNT_FOR_MINUTES = 15
# The lowest limit is for a name and an address together, so one stranger cannot lock staff out.
MAX_TRIES_FOR_PAIR = 5
MAX_TRIES_FOR_NAME = 20
MAX_TRIES_FOR_ADDRESS = 30
# Each hash takes 64 MB.
HASHES_AT_ONCE = 2


class StaffAccounts:
    def __init__(self, database: Database, access: Access, clock: Clock, *, demo: bool) -> None:
        self._database = database
        self._access = access
        self._clock = clock
        self._demo = demo
        self._hasher = PasswordHasher()
        self._hashing = threading.Semaphore(HASHES_AT_ONCE)

    def add(self, name: str, password: str, *, is_admin: bool = False) -> StaffAccount:
        name = " ".join(name.split())
        if not NAME.fullmatch(name):
            raise BadInput("A name has up to 40 letters, digits, spaces and any of . _ - ' @")
        account = StaffAccount(name=name, is_admin=is_admin, created_at=self._clock())
        password_hash = self._hash(password)
        with self._database.write() as connection:
            lock(connection, "staff")
            if taken := staff_queries.named(connection, name):
                raise BadInput(f"There is already an account named {taken.name}.")
            staff_queries.add(connection, account, password_hash)
        return account

    def list_all(self) -> list[StaffAccount]:
        with self._database.read() as connection:
            return staff_queries.list_all(connection)

    def reset(self, name: str, password: str) -> None:
        """Also signs the account out everywhere, and forgives its failed tries."""
        self._change(name, password_hash=self._hash(password))

    def disable(self, name: str) -> None:
        self._change(name, disabled_at=self._clock())

    def enable(self, name: str) -> None:
        self._change(name, disabled_at=None)

    def sign_in(self, name: str, password: str, address: str) -> str:
        """Gives a session's token. It behaves and answers alike whether or not the name exists."""
        with self._database.write() as connection:
            self._count_try(connection, name, address)
            known = staff_queries.password_hash(connection, name)
        decoy = self._decoy_hash  # Made for a known name too, or the first try's time would tell.
        if self._matches(known or decoy, password):
            with self._database.write() as connection:
                lock(connection, "staff")
                # The account may have been reset or disabled while the hash was worked out.
                if known and known == staff_queries.password_hash(connection, name):
                    staff_queries.forgive_tries(connection, self._name_digest(name))
                    return self._open_session(connection, name)
        raise NotSignedIn("The name or the password is wrong.")

    def enter_demo(self) -> str:
        if not self._demo:
            raise Forbidden("Only the demo can be entered without a password.")
        account = StaffAccount(name=DEMO_NAME, is_admin=True, created_at=self._clock())
        with self._database.write() as connection:
            lock(connection, "staff")
            if not staff_queries.named(connection, DEMO_NAME):
                staff_queries.add(connection, account, self._decoy_hash)
            return self._open_session(connection, DEMO_NAME)

    def in_session(self, token: str) -> StaffAccount | None:
        with self._database.read() as connection:
            return staff_queries.in_session(connection, sha256_of(token), self._clock())

    def sign_out(self, token: str) -> None:
        with self._database.write() as connection:
            staff_queries.end_session(connection, sha256_of(token))

    def form_token(self, browser: str, account: StaffAccount | None) -> str:
        """Proves that a form came from the desk. It outlives a session, as an open form may."""
        signed = f"{account.name if account else ''}\n{browser}"
        return hmac.new(self._form_secret, signed.encode(), "sha256").hexdigest()

    @cached_property
    def _form_secret(self) -> bytes:
        return self._access.secret("desk_forms").encode()

    @cached_property
    def _decoy_hash(self) -> str:
        return self._hash(secrets.token_urlsafe())

    def _change(self, name: str, **columns: object) -> None:
        with self._database.write() as connection:
            lock(connection, "staff")
            if not staff_queries.named(connection, name):
                raise NotFound("account", name)
            staff_queries.change(connection, name, **columns)
            staff_queries.end_sessions_of(connection, name)
            staff_queries.forgive_tries(connection, self._name_digest(name))

    def _count_try(self, connection: Connection, name: str, address: str) -> None:
        """Before the password is checked, so that guesses sent all at once count too."""
        lock(connection, "staff")
        now, window = self._clock(), timedelta(minutes=TRIES_COUNT_FOR_MINUTES)
        name = self._name_digest(name)
        staff_queries.drop_tries_before(connection, now - window)
        tries = staff_queries.tries_like(connection, name, address)
        if (
            tries.count((name, address)) >= MAX_TRIES_FOR_PAIR
            or sum(tried == name for tried, _ in tries) >= MAX_TRIES_FOR_NAME
            or sum(source == address for _, source in tries) >= MAX_TRIES_FOR_ADDRESS
        ):
            raise TooManyRequests(
                f"Too many tries. Wait {TRIES_COUNT_FOR_MINUTES} minutes, then try again.",
                int(window.total_seconds()),
            )
        staff_queries.add_try(connection, name, address, now)

    @staticmethod
    def _name_digest(name: str) -> str:
        """People type their password into the name's field, so a tried name is not kept."""
        return sha256_of(comparable(name))

    def _open_session(self, connection: Connection, name: str) -> str:
        token, now = secrets.token_urlsafe(32), self._clock()
        staff_queries.drop_expired_sessions(connection, now)
        staff_queries.open_session(connection, sha256_of(token), name, now + SESSION_LASTS)
        return token

    def _hash(self, password: str) -> str:
        if len(password) not in PASSWORD_LENGTHS:
            shortest, longest = PASSWORD_LENGTHS[0], PASSWORD_LENGTHS[-1]
            raise BadInput(f"A password has from {shortest} to {longest} characters.")
        return self._hasher.hash(unicodedata.normalize("NFKC", password))

    def _matches(self, password_hash: str, password: str) -> bool:
        try:
            with self._hashing:
                return self._hasher.verify(password_hash, unicodedata.normalize("NFKC", password))
        except VerifyMismatchError:
            return False
