"""Gives each request an id, for its log lines and its response."""

import re
import secrets
import time

from loguru import logger
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shopclerk.app.errors import error_response

HEADER = "X-Request-ID"
WELL_FORMED = re.compile(r"[\w.-]{1,64}", re.ASCII)


class RequestId:
    """Plain ASGI, because Starlette's request middleware throws when a stream's client leaves."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get(HEADER, "")
        request_id = given if WELL_FORMED.fullmatch(given) else secrets.token_hex(8)
        started, has_answered = time.perf_counter(), False

        async def send_with_id(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                headers = MutableHeaders(scope=message)
                headers[HEADER] = request_id
                headers["X-Content-Type-Options"] = "nosniff"
                taken = (time.perf_counter() - started) * 1000
                logger.info(
                    "{} {!r} {} {:.0f} ms", scope["method"], scope["path"], message["status"], taken
                )
            await send(message)

        with logger.contextualize(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_id)
            except Exception:
                logger.exception("The request failed")
                if not has_answered:
                    response = error_response(500, "internal_error", "Something went wrong here.")
                    await response(scope, receive, send_with_id)
        return None
