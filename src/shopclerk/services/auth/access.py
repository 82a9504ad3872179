"""Turns credentials into callers: keys, the shop's customer tokens, and guests' cookies."""

import secrets
from functools import cached_property

import jwt
from pydantic import ValidationError

from shopclerk.db import key_values
from shopclerk.db.database import Database
from shopclerk.models.caller import ApiKey, Caller, Role
from shopclerk.models.errors import BadInput, NotFound, NotSignedIn
from shopclerk.models.fields import CustomerId, OptionalEmail
from shopclerk.models.value import Clock, Value, sha256_of
from shopclerk.services.auth import key_queries

KEY_PREFIX = "sck_"
CLOCK_SKEW_SECONDS = 10


class _Claims(Value):
    sub: CustomerId
    email: OptionalEmail = None
    email_verified: bool = True


class Access:
    """The service that checks credentials and manages API keys."""

    def __init__(self, database: Database, identity_secret: str | None, clock: Clock) -> None:
        self._database = database
        self._configured_secret = identity_secret
        self._clock = clock

    def identify(self, token: str) -> Caller:
        return self._from_key(token) if token.startswith(KEY_PREFIX) else self._from_jwt(token)

    @cached_property
    def identity_secret(self) -> str:
        return self._configured_secret or self.secret("identity")

    def secret(self, purpose: str) -> str:
        with self._database.write() as connection:
            return key_values.secret(connection, f"secret:{purpose}")

    def guest(self, cookie: str | None) -> Caller:
        """The guest whom the cookie names, or a new one."""
        try:
            return Caller.guest(jwt.decode(cookie or "", self._cookie_secret, ["HS256"])["sub"])
        except jwt.InvalidTokenError:
            return Caller.guest(secrets.token_hex(12))

    def cookie_for(self, guest: Caller) -> str:
        return jwt.encode({"sub": guest.guest_id}, self._cookie_secret, "HS256")

    def create_key(self, role: Role, name: str | None = None) -> tuple[ApiKey, str]:
        """The key's record, and the key itself, which cannot be read again later."""
        if role not in (Role.STAFF, Role.SHOP):
            raise BadInput("A key is for staff or for the shop.")
        key_id = secrets.token_hex(4)
        key = ApiKey(id=key_id, role=role, name=name or key_id, created_at=self._clock())
        token = f"{KEY_PREFIX}{key_id}_{secrets.token_urlsafe(32)}"
        # A key is 256 random bits, so a fast hash protects it as well as a slow one would.
        with self._database.write() as connection:
            key_queries.add(connection, key, sha256_of(token))
        return key, token

    def list_keys(self) -> list[ApiKey]:
        with self._database.read() as connection:
            return key_queries.list_all(connection)

    def revoke_key(self, id_or_key: str) -> None:
        key_id = id_or_key.removeprefix(KEY_PREFIX).partition("_")[0]
        with self._database.write() as connection:
            if not key_queries.revoke(connection, key_id, self._clock()):
                raise NotFound("key", key_id)

    @cached_property
    def _cookie_secret(self) -> str:
        return self.secret("guest_cookie")

    def _from_key(self, token: str) -> Caller:
        with self._database.read() as connection:
            key = key_queries.valid(connection, sha256_of(token))
        if key is None:
            raise NotSignedIn("The key is unknown or has been revoked.")
        return Caller.key(key.role, key.name)

    def _from_jwt(self, token: str) -> Caller:
        try:
            # Shops often number their customers, so a numeric `sub` is accepted.
            payload = jwt.decode(
                token,
                self.identity_secret,
                algorithms=["HS256"],
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["sub", "exp"], "verify_sub": False},
            )
            claims = _Claims.model_validate(payload)
        except jwt.ExpiredSignatureError:
            raise NotSignedIn("The token has expired.") from None
        except (jwt.InvalidTokenError, ValidationError):
            raise NotSignedIn(
                "The token is not an HS256 JWT of this shop's with sub and exp."
            ) from None
        if claims.sub is None:
            raise NotSignedIn("The token's sub is blank or 0, which is nobody. Send a guest none.")
        return Caller.customer(claims.sub, claims.email if claims.email_verified else None)
