"""Counts requests against rates: in Redis for all processes, or else in this one's memory."""

import math
import threading
import time
from datetime import datetime, timedelta

from limits import RateLimitItem
from limits.errors import StorageError
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter
from loguru import logger

from shopclerk.models.errors import Unavailable
from shopclerk.models.value import Clock

REDIS_TIMEOUT_SECONDS = 0.5
REDIS_PAUSE = timedelta(seconds=5)
SWEEP_EVERY = timedelta(minutes=1)


class RateCounts:
    """The counters behind the rate limits.

    It may wait for Redis, so keep it off the event loop.
    """

    def __init__(self, redis_url: str | None, clock: Clock) -> None:
        self._own = _OwnCounts(clock)
        self._redis = _open_redis(redis_url) if redis_url else None
        self._clock = clock
        self._down_until: datetime | None = None

    def count(self, rate: RateLimitItem, *key: str) -> int:
        """Gives 0 within the rate, and past it the seconds to wait."""
        down_until = self._down_until
        if self._redis is None or (down_until and self._clock() < down_until):
            return self._own.count(rate, key)
        if down_until:
            # Before the try, so that only this request waits if Redis is still silent.
            self._down_until = self._clock() + REDIS_PAUSE
        try:
            wait = _count_in(self._redis, rate, key)
        except StorageError as error:
            if not self._down_until:
                cause = error.storage_error
                logger.warning("Rates count per process until Redis is back: {}", cause)
            self._down_until = self._clock() + REDIS_PAUSE
            return self._own.count(rate, key)
        if down_until:
            logger.info("Redis is back, and rates are shared again.")
            self._down_until = None
        return wait

    def probe(self) -> None:
        """Counts once, since a read-only Redis would answer a ping."""
        try:
            if self._redis:
                self._redis.incr("probe", expiry=1)
        except StorageError as error:
            raise Unavailable(str(error.storage_error)) from error

    def close(self) -> None:
        if self._redis:
            self._redis.get_connection().close()  # type: ignore[attr-defined]


class _OwnCounts:
    """The library's own memory starts a thread that walks every caller, on nearly each request."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._periods: dict[tuple[str, ...], tuple[datetime, int]] = {}
        self._swept_at = clock()
        self._lock = threading.Lock()

    def count(self, rate: RateLimitItem, key: tuple[str, ...]) -> int:
        with self._lock:
            now = self._clock()
            if now - self._swept_at > SWEEP_EVERY:
                self._periods = {who: each for who, each in self._periods.items() if each[0] > now}
                self._swept_at = now
            end, used = self._periods.get(key, (now, 0))
            if end <= now:
                end, used = now + timedelta(seconds=rate.get_expiry()), 0
            self._periods[key] = end, used + 1
        return 0 if used < rate.amount else math.ceil((end - now).total_seconds())


def _count_in(redis: RedisStorage, rate: RateLimitItem, key: tuple[str, ...]) -> int:
    limiter = FixedWindowRateLimiter(redis)
    if limiter.hit(rate, *key):
        return 0
    return max(math.ceil(limiter.get_window_stats(rate, *key).reset_time - time.time()), 1)


def _open_redis(url: str) -> RedisStorage:
    """Connects only when it is first used."""
    return RedisStorage(
        url,
        key_prefix="shopclerk",
        wrap_exceptions=True,
        socket_timeout=REDIS_TIMEOUT_SECONDS,
        socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
    )
