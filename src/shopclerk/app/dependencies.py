"""What routes ask for: the services, the caller, and the caller's rate limit."""

import math
import time
from dataclasses import dataclass
from typing import Annotated

import limits
from fastapi import BackgroundTasks, Cookie, Depends, Header, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, NotSignedIn, TooManyRequests
from shopclerk.models.shop import Id
from shopclerk.services.bundle import Services
from shopclerk.wiring import Clerk

GUEST_COOKIE = "shopclerk_guest"
GUEST_COOKIE_SECONDS = 30 * 24 * 3600
GUEST_HEADER = "X-Guest-Pass"


async def _clerk(request: Request) -> Clerk:
    clerk: Clerk = request.app.state.clerk
    return clerk


TheClerk = Annotated[Clerk, Depends(_clerk)]


async def _services(clerk: TheClerk) -> Services:
    return clerk.services


TheServices = Annotated[Services, Depends(_services)]


async def wake_jobs(request: Request, clerk: TheClerk, after_response: BackgroundTasks) -> None:
    if request.method != "GET":
        after_response.add_task(clerk.jobs.wake)


@dataclass
class Credentials:
    """For routes whose body may hold the `user_id`. The others take `TheCaller`."""

    request: Request
    response: Response
    clerk: TheClerk
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
    user_id: Annotated[Id | None, Query(description="The customer whom a key speaks for.")] = None
    cookie: Annotated[str | None, Cookie(alias=GUEST_COOKIE, include_in_schema=False)] = None
    guest_pass: Annotated[
        str | None,
        Header(
            alias=GUEST_HEADER,
            description="In place of a guest's cookie: `new`, and then what the response carries.",
        ),
    ] = None

    def caller(self, user_id: str | None = None) -> Caller:
        if user_id and self.user_id and user_id != self.user_id:
            raise BadInput("The body and the query name different user_ids.")
        user_id, services = user_id or self.user_id, self.clerk.services
        if self.bearer:
            caller = services.access.identify(self.bearer.credentials)
        elif "authorization" in self.request.headers:
            raise NotSignedIn("The Authorization header must be: Bearer TOKEN.")
        elif user_id and self.clerk.demo:
            caller = Caller.customer(user_id)
        else:
            caller = self._guest()
        return services.customers.speak_for(caller, user_id)

    def limited_caller(self, user_id: str | None = None) -> Caller:
        """Guests are counted by address, since dropping a cookie makes a new guest."""
        caller, client = self.caller(user_id), self.request.client
        is_guest = caller.role is Role.GUEST
        self.request.app.state.rate_limit.count(
            client.host if is_guest and client else caller.owner
        )
        return caller

    def _guest(self) -> Caller:
        access = self.clerk.services.access
        if self.guest_pass is not None:
            # Never the cookie's guest, whom no script is meant to be able to read.
            guest = access.guest(self.guest_pass)
            self.response.headers[GUEST_HEADER] = access.cookie_for(guest)
            return guest
        guest = access.guest(self.cookie)
        self.response.set_cookie(
            GUEST_COOKIE,
            access.cookie_for(guest),
            max_age=GUEST_COOKIE_SECONDS,
            httponly=True,
            samesite="lax",
            secure=self.request.url.scheme == "https",
        )
        return guest


TheCredentials = Annotated[Credentials, Depends()]


def _caller(credentials: TheCredentials) -> Caller:
    return credentials.caller()


TheCaller = Annotated[Caller, Depends(_caller)]
Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=2**31 - 1)]


class RateLimit:
    def __init__(self, rate: str) -> None:
        self._rate = limits.parse(rate)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def count(self, who: str) -> None:
        if not self._limiter.hit(self._rate, who):
            wait = self._limiter.get_window_stats(self._rate, who).reset_time - time.time()
            raise TooManyRequests(f"The limit is {self._rate}.", max(math.ceil(wait), 1))
