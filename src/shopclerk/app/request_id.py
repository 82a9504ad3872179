"""Gives each request an id, for its log lines and its response, and counts those that fail."""

import re
import secrets
import time

from loguru import logger
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shopclerk.app.errors import internal_error
from shopclerk.services.background.metrics import Meter

HEADER = "X-Request-ID"
WELL_FORMED = re.compile(r"[\w.-]{1,64}", re.ASCII)


class RequestId:
    """Plain ASGI, because Starlette's request middleware throws when a stream's client leaves."""

    def __init__(self, app: ASGIApp, meter: Meter) -> None:
        self._app = app
        self._meter = meter

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get(HEADER, "")
        request_id = given if WELL_FORMED.fullmatch(given) else secrets.token_hex(8)
        started, status = time.perf_counter(), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                if status >= 500:
                    self._meter.error("http")
                headers = MutableHeaders(scope=message)
                headers[HEADER] = request_id
                headers["X-Content-Type-Options"] = "nosniff"
                taken = (time.perf_counter() - started) * 1000
                logger.info("{} {!r} {} {:.0f} ms", scope["method"], scope["path"], status, taken)
            await send(message)

        with logger.contextualize(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_id)
            except Exception:
                logger.exception("The request failed")
                if not status:
                    await internal_error()(scope, receive, send_with_id)
                elif status < 500:
                    self._meter.error("http")
        return None
