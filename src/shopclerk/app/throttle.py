"""Holds each caller to their rates, and to their share of the open streams."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv6Address, IPv6Network

import limits
from limits import RateLimitItem, RateLimitItemPerMinute
from starlette.requests import Request

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import NotSignedIn, TooManyRequests
from shopclerk.models.value import Clock
from shopclerk.services.auth.rate_limits import RateCounts
from shopclerk.settings import Settings, revealed

REQUESTS_TO_A_MESSAGE = 10
FEWEST_REQUESTS_A_MINUTE = 600
"""However few messages are allowed, the pages must be able to keep themselves current."""
CALLERS_TO_A_KEY = 10
CALLERS_TO_FILL_STREAMS = 10
STREAM_RETRY_SECONDS = 5


class Throttle:
    """The rate and stream limits.

    Counting may wait for Redis, so do it in the thread that finds out who is calling.
    """

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._counts = RateCounts(revealed(settings.redis_url), clock)
        self._messages = limits.parse(settings.rate_limit)
        a_minute = REQUESTS_TO_A_MESSAGE * self._messages.amount * 60 // self._messages.get_expiry()
        self._requests = RateLimitItemPerMinute(max(a_minute, FEWEST_REQUESTS_A_MINUTE))
        self._max_streams = settings.max_streams
        self._streams: Counter[str] = Counter()
        self._streams_lock = threading.Lock()

    def count(self, request: Request, caller: Caller | None, *, is_message: bool = False) -> None:
        """A message is a request that may call the model or send mail. `None` is a stranger."""
        kind, rate = ("messages", self._messages) if is_message else ("requests", self._requests)
        self._count(kind, rate, _who(request, caller))

    def count_bearer(self, request: Request, caller: Caller, *, is_message: bool = False) -> None:
        """A key stands for many people. Each one whom it names is counted apart."""
        if not caller.covers_everyone:
            self.count(request, caller, is_message=is_message)
        elif is_message:
            self._count("messages", _for_a_key(self._messages), caller.name)
        if caller.holds_key:
            self._count("requests", _for_a_key(self._requests), caller.name)

    @contextmanager
    def counting_refusals(self, request: Request) -> Iterator[None]:
        """Counts a bad credential against the address that it came from."""
        try:
            yield
        except NotSignedIn:
            self.count(request, None)
            raise

    @contextmanager
    def stream(self, request: Request, caller: Caller) -> Iterator[None]:
        """Holds a place for an open stream. The places are this process's, as the sockets are."""
        who, share = _who(request, caller), max(self._max_streams // CALLERS_TO_FILL_STREAMS, 1)
        with self._streams_lock:
            if self._streams.total() >= self._max_streams:
                raise TooManyRequests("The server has too many open streams.", STREAM_RETRY_SECONDS)
            if self._streams[who] >= share and not caller.covers_everyone:
                raise TooManyRequests(
                    f"The limit on one caller's open streams is {share}.", STREAM_RETRY_SECONDS
                )
            self._streams[who] += 1
        try:
            yield
        finally:
            with self._streams_lock:
                self._streams[who] -= 1
                if not self._streams[who]:
                    del self._streams[who]

    def close(self) -> None:
        self._counts.close()

    def _count(self, kind: str, rate: RateLimitItem, who: str) -> None:
        if wait := self._counts.count(rate, kind, who):
            raise TooManyRequests(f"The limit on {kind} is {rate}. Try again in {wait} s.", wait)


def throttle_of(request: Request) -> Throttle:
    throttle: Throttle = request.app.state.throttle
    return throttle


def _for_a_key(rate: RateLimitItem) -> RateLimitItem:
    return type(rate)(rate.amount * CALLERS_TO_A_KEY, rate.multiples)


def _who(request: Request, caller: Caller | None) -> str:
    """Guests go by address, since dropping a cookie makes a new guest."""
    if caller and caller.role is not Role.GUEST:
        return caller.owner
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        # One IPv6 subscriber has a whole /64 to choose from.
        address = IPv6Address(host)
        host = str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return f"address:{host}"
