"""What a desk page asks for: who is signed in, and the two ways to answer them."""

import hmac
import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote, unquote, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.datastructures import FormData

from shopclerk.app.chat.pages import HEADERS, THEME_COOKIE, templates
from shopclerk.app.desk.formatting import DeskFormatter
from shopclerk.app.throttle import throttle_of
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import Forbidden, NotSignedIn
from shopclerk.models.shop import Customer
from shopclerk.models.staff import StaffAccount
from shopclerk.services.container import Services
from shopclerk.wiring import Application

ROOT = "/staff"
SESSION_COOKIE = "shopclerk_desk"
BROWSER_COOKIE = "shopclerk_desk_browser"
FLASH_COOKIE = "shopclerk_desk_flash"
TOKEN_FIELD = "csrf_token"
TOKEN_HEADER = "X-CSRF-Token"
SCRIPT_HEADER = "X-Desk-Script"
LOCATION_HEADER = "X-Desk-Location"
MAX_FLASH_LENGTH = 300


@dataclass(frozen=True)
class NavigationEntry:
    """A page's place in the navigation."""

    label: str
    path: str
    icon: str
    count: Callable[["Visit"], int] | None = None
    """How many things wait there."""


class Visit:
    """One request to the desk, with its signed-in account and the means to answer it."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.application: Application = request.app.state.application
        self.services: Services = self.application.services
        self.session = "" if _is_foreign(request) else request.cookies.get(SESSION_COOKIE, "")
        self.account: StaffAccount | None = self.services.staff.in_session(self.session)
        self.show = DeskFormatter(self.services.config.shop, self.services.clock())
        self._browser = request.cookies.get(BROWSER_COOKIE) or secrets.token_urlsafe()
        self.form_token = self.token_for(self.account)

    @cached_property
    def caller(self) -> Caller:
        if self.account is None:
            raise NotSignedIn("You are signed out. Sign in again in a new tab, and carry on here.")
        return self.account.caller

    @property
    def by_script(self) -> bool:
        return SCRIPT_HEADER in self.request.headers

    def speaking_for(self, customer_id: str) -> Caller:
        return self.caller.but(customer_id=customer_id)

    def customer(self, customer_id: str | None) -> Customer | None:
        return self.services.customers.find(self.speaking_for(customer_id)) if customer_id else None

    def token_for(self, account: StaffAccount | None) -> str:
        return self.services.staff.form_token(self._browser, account)

    async def require_token(self, expected: str) -> None:
        given = self.request.headers.get(TOKEN_HEADER)
        given = given or str((await self.request.form()).get(TOKEN_FIELD))
        if not hmac.compare_digest(given.encode(), expected.encode()):
            raise Forbidden("This form is out of date. Copy what you typed, and reload the page.")

    def render(self, template: str, /, status: int = 200, **values: Any) -> HTMLResponse:
        """Draws `templates/desk/TEMPLATE`. It reads the database, so keep it off the event loop."""
        cookies, shop = self.request.cookies, self.services.config.shop
        theme = cookies.get(THEME_COOKIE)
        flash = "" if self.by_script else unquote(cookies.get(FLASH_COOKIE, ""))
        html = templates.get_template(f"desk/{template}").render(
            visit=self,
            shop=shop,
            show=self.show,
            theme=theme if theme in ("light", "dark") else None,
            flash=flash,
            **values,
        )
        response = HTMLResponse(html, status, HEADERS | {"Cache-Control": "no-store"})
        if flash:
            self.set_cookie(response, FLASH_COOKIE, None)
        if BROWSER_COOKIE not in cookies:
            self.set_cookie(response, BROWSER_COOKIE, self._browser)
        return response

    def redirect(self, path: str, flash: str = "") -> Response:
        """Ends a POST. A script would follow a real redirect itself, so it is told the address."""
        response: Response = RedirectResponse(path, 303)
        if self.by_script:
            response = Response(None, 204, {LOCATION_HEADER: response.headers["location"]})
        if flash:
            self.set_cookie(response, FLASH_COOKIE, quote(flash[:MAX_FLASH_LENGTH], safe=""))
        return response

    def set_cookie(self, response: Response, name: str, value: str | None) -> None:
        """`None` removes it. Otherwise it lasts until the browser closes."""
        response.set_cookie(
            name,
            value or "",
            max_age=0 if value is None else None,
            path=ROOT,
            httponly=True,
            samesite="lax",
            secure=self.request.url.scheme == "https",
        )

    def link(self, **changes: object) -> str:
        """This page's address with some of its query changed, back on the first page of a list."""
        query = {**self.request.query_params, "page": None, **changes}
        kept = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{quote(self.request.scope['path'])}?{urlencode(kept)}".removesuffix("?")

    def entries(self) -> list[NavigationEntry]:
        entries: list[NavigationEntry] = self.request.app.state.desk_entries
        return entries


def _is_foreign(request: Request) -> bool:
    """The API's CORS origins may send cookies, and their scripts must not read the desk."""
    site, mode = request.headers.get("Sec-Fetch-Site"), request.headers.get("Sec-Fetch-Mode")
    return site in ("same-site", "cross-site") and mode != "navigate"


def _counted(request: Request) -> Visit:
    visit = Visit(request)
    throttle_of(request).count(request, visit.account.caller if visit.account else None)
    return visit


AnyVisit = Annotated[Visit, Depends(_counted)]


async def signed_in(visit: AnyVisit) -> AsyncIterator[Visit]:
    try:
        visit.caller.require(Role.STAFF)
        if visit.request.method not in ("GET", "HEAD"):
            await visit.require_token(visit.form_token)
        yield visit
    finally:
        await visit.request.close()  # Looking for the token may have opened uploaded files.


TheVisit = Annotated[Visit, Depends(signed_in)]


async def _form(visit: TheVisit) -> FormData:
    """Read only once the visitor is known, since it may be large."""
    return await visit.request.form()


TheForm = Annotated[FormData, Depends(_form)]


def asks_the_model(visit: TheVisit) -> None:
    throttle_of(visit.request).count(visit.request, visit.caller, is_message=True)
