"""Connections to PostgreSQL that give up on a server which has gone silent.

A time limit on statements would also end a slow migration or backup. So a statement may take as
long as it likes, provided that the server still answers a new connection.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

T = TypeVar("T")

SILENCE_SECONDS = 3
# The URL can set each of these otherwise. The keep-alives find a machine that has vanished.
DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
# So that the server, in its turn, frees the locks of a machine of ours that has vanished.
SESSION = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)


class PostgresConnector:
    """While the server is silent, one thread waits for it and the others fail at once."""

    def __init__(self, lock_seconds: int) -> None:
        self._session = f"{SESSION}; SET lock_timeout = '{lock_seconds}s'"
        self._is_silent = False
        self._trying = threading.Lock()

    def connect(
        self, _dialect: object, _record: object, arguments: list[Any], options: dict[str, Any]
    ) -> "WatchedConnection":
        """For SQLAlchemy's `do_connect` event."""
        connection = self._dial(arguments, DEFAULTS | options)
        connection.dial_again = lambda: self._dial(arguments, DEFAULTS | options)
        connection.execute(self._session)
        connection.commit()
        return connection

    def _dial(self, arguments: list[Any], options: dict[str, Any]) -> "WatchedConnection":
        is_trial = self._is_silent
        if is_trial and not self._trying.acquire(blocking=False):
            raise ConnectionTimeout("the server does not answer")
        try:
            connection = WatchedConnection.connect(*arguments, **options)
        except ConnectionTimeout:
            self._is_silent = True
            raise
        finally:
            if is_trial:
                self._trying.release()
        self._is_silent = False
        return connection


class WatchedConnection(psycopg.Connection[Any]):
    dial_again: Callable[[], "WatchedConnection"]

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, exchange: PQGen[T]) -> PQGen[T]:
        """The driver resumes this several times a second, with nothing ready if nothing is."""
        heard_at = time.monotonic()
        try:
            awaited = next(exchange)
            while True:
                if ready := (yield awaited):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > SILENCE_SECONDS:
                    self._require_a_sign_of_life()
                    heard_at = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _require_a_sign_of_life(self) -> None:
        # A refusal, such as "too many clients", is a sign of life too.
        try:
            self.dial_again().close()
        except ConnectionTimeout:
            self.pgconn.finish()
            raise
        except psycopg.OperationalError:
            return
