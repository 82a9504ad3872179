"""MCP's HTTP transports, at their exact URLs and behind the same credentials as REST."""

import asyncio
import json
from contextlib import ExitStack

from mcp.server import MCPServer
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shopclerk.app.body_limit import JSON_BODY
from shopclerk.app.errors import error_response, explain
from shopclerk.app.throttle import throttle_of
from shopclerk.mcp_server import CALLER
from shopclerk.models.caller import Caller
from shopclerk.models.errors import NotSignedIn, ShopclerkError
from shopclerk.wiring import Application

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def mcp_routes(server: MCPServer, application: Application) -> list[Route]:
    """Mounting the SDK's apps would answer these URLs with redirects, so their parts are routed."""
    hosts = [
        f"{host}{port}"
        for host in (*LOOPBACK, *application.settings.allowed_hosts)
        for port in ("", ":*")
    ]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    security = TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[*origins, *application.settings.cors_origins]
    )
    streamable = server.streamable_http_app(stateless_http=True, transport_security=security)
    sse = server.sse_app(
        sse_path="/mcp/sse", message_path="/mcp/messages", transport_security=security
    )
    messages = next(route.app for route in sse.routes if isinstance(route, Mount))
    return [
        Route(path, McpAuthentication(app, application, security), methods=[method])
        for method, path, app in (
            ("POST", "/mcp", streamable.router),
            ("GET", "/mcp/sse", sse.router),
            ("POST", "/mcp/messages", messages),
        )
    ]


class McpAuthentication:
    def __init__(
        self, app: ASGIApp, application: Application, security: TransportSecuritySettings
    ) -> None:
        self._app = app
        self._application = application
        self._security = TransportSecurityMiddleware(security)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if refusal := await self._security.validate_request(request):
            advice = (
                "The Host or Origin is not in SHOPCLERK_ALLOWED_HOSTS or SHOPCLERK_CORS_ORIGINS."
            )
            return await error_response(refusal.status_code, "forbidden", advice)(
                scope, receive, send
            )
        with ExitStack() as until_answered:
            try:
                caller = await asyncio.to_thread(self._admit, request)
                if request.method == "GET":
                    until_answered.enter_context(throttle_of(request).stream(request, caller))
            except ShopclerkError as error:
                return await explain(request, error)(scope, receive, send)
            scope[CALLER] = caller
            # The SDK binds an SSE session to this, so that nobody else can post into it.
            token = AccessToken(token="", client_id=caller.name, scopes=[])
            scope["user"] = AuthenticatedUser(token)
            return await self._app(scope, receive, _first_response_only(send))

    def _admit(self, request: Request) -> Caller:
        throttle = throttle_of(request)
        with throttle.counting_refusals(request):
            caller = self._identify(request.headers.get("authorization", ""))
        # A customer's tool call can do all that their message can.
        is_message = not caller.holds_key and _method_of(request) == "tools/call"
        throttle.count_bearer(request, caller, is_message=is_message)
        return caller

    def _identify(self, authorization: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and token.strip():
            return self._application.services.access.identify(token.strip())
        if self._application.demo:
            return Caller.staff("demo")
        raise NotSignedIn("Send a key or a customer's token as: Authorization: Bearer TOKEN.")


def _method_of(request: Request) -> object:
    try:
        return json.loads(request.scope[JSON_BODY])["method"]
    except (KeyError, TypeError, ValueError):
        return None


def _first_response_only(send: Send) -> Send:
    """When its stream ends, the SDK's SSE endpoint starts a second, empty response."""
    responses = 0

    async def filtered(message: Message) -> None:
        nonlocal responses
        responses += message["type"] == "http.response.start"
        if responses == 1:
            await send(message)

    return filtered
