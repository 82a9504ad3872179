"""Counts requests against rates: in Redis for all processes, or else in this one's memory."""

import math
import time
from datetime import datetime, timedelta

from limits import RateLimitItem
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from loguru import logger

from shopclerk.models.errors import Unavailable
from shopclerk.models.value import Clock

REDIS_TIMEOUT_SECONDS = 0.5
REDIS_PAUSE = timedelta(seconds=5)


class RateCounts:
    """It may wait for Redis, so keep it off the event loop."""

    def __init__(self, redis_url: str | None, clock: Clock) -> None:
        self._own = FixedWindowRateLimiter(MemoryStorage())
        self._redis = _open_redis(redis_url) if redis_url else None
        self._clock = clock
        self._down_until: datetime | None = None

    def count(self, rate: RateLimitItem, *key: str) -> int:
        """Gives 0 within the rate, and past it the seconds to wait."""
        down_until = self._down_until
        if self._redis is None or (down_until and self._clock() < down_until):
            return _count(self._own, rate, key)
        if down_until:
            # Before the try, so that only this request waits if Redis is still silent.
            self._down_until = self._clock() + REDIS_PAUSE
        try:
            wait = _count(FixedWindowRateLimiter(self._redis), rate, key)
        except StorageError as error:
            if not self._down_until:
                cause = error.storage_error
                logger.warning("Rates count per process until Redis is back: {}", cause)
            self._down_until = self._clock() + REDIS_PAUSE
            return _count(self._own, rate, key)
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


def _count(limiter: FixedWindowRateLimiter, rate: RateLimitItem, key: tuple[str, ...]) -> int:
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
