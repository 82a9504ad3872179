"""What routes ask for: the services, and the caller, who is then held to their limits."""

from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated

from fastapi import BackgroundTasks, Cookie, Depends, Header, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sse_starlette import EventSourceResponse

from shopclerk.app.throttle import throttle_of
from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput, NotSignedIn
from shopclerk.models.fields import Id
from shopclerk.services.container import Services
from shopclerk.wiring import Application

GUEST_COOKIE = "shopclerk_guest"
GUEST_COOKIE_SECONDS = 30 * 24 * 3600
GUEST_HEADER = "X-Guest-Pass"


async def _application(request: Request) -> Application:
    application: Application = request.app.state.application
    return application


TheApplication = Annotated[Application, Depends(_application)]


async def _services(application: TheApplication) -> Services:
    return application.services


TheServices = Annotated[Services, Depends(_services)]


async def wake_jobs(
    request: Request, application: TheApplication, after_response: BackgroundTasks
) -> None:
    if request.method != "GET":
        after_response.add_task(application.jobs.wake)


async def _until_answered() -> AsyncIterator[ExitStack]:
    with ExitStack() as stack:
        yield stack


@dataclass
class Credentials:
    """What a request says of its caller.

    For routes whose body may hold the `user_id`. The others take `TheCaller`.
    """

    request: Request
    response: Response
    application: TheApplication
    until_answered: Annotated[ExitStack, Depends(_until_answered)]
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

    def caller(self, user_id: str | None = None, *, is_message: bool = False) -> Caller:
        """Counts the request, and holds a place if the route streams. Call it once, in a thread."""
        request, throttle = self.request, throttle_of(self.request)
        with throttle.counting_refusals(request):
            caller = self._identify(user_id)
        throttle.count_bearer(request, caller, is_message=is_message)
        if request.scope["route"].response_class is EventSourceResponse:
            self.until_answered.enter_context(throttle.stream(request, caller))
        return caller

    def limited_caller(self, user_id: str | None = None) -> Caller:
        """For a request that may call the model or send mail, and so has the lower rate."""
        return self.caller(user_id, is_message=True)

    def check_again(self) -> None:
        """For a stream, which may outlast its token or its key."""
        if self.bearer:
            self.application.services.access.identify(self.bearer.credentials)

    def _identify(self, user_id: str | None) -> Caller:
        if user_id and self.user_id and user_id != self.user_id:
            raise BadInput("The body and the query name different user_ids.")
        user_id, services = user_id or self.user_id, self.application.services
        if self.bearer:
            caller = services.access.identify(self.bearer.credentials)
        elif "authorization" in self.request.headers:
            raise NotSignedIn("The Authorization header must be: Bearer TOKEN.")
        elif user_id and self.application.demo:
            caller = Caller.customer(user_id)
        else:
            caller = self._guest()
        return services.customers.speak_for(caller, user_id)

    def _guest(self) -> Caller:
        access = self.application.services.access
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
