"""Refuses a body that is too large before it has been read."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_SHOP_FILE_BYTES = 16 * 1024 * 1024
MAX_OTHER_BYTES = 2 * 1024 * 1024


class BodyLimit:
    """Starlette's own limit answers in plain text, and not with the API's error body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_SHOP_FILE_BYTES if scope["path"].endswith("/api/shop") else MAX_OTHER_BYTES
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(413, f"The body may have at most {limit} bytes.")

        return await self._app(scope, receive_within_limit, send)
