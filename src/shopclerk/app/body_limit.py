"""Refuses a body that is too large before it has been read."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MIB = 1024 * 1024
MAX_BYTES_BY_PATH = {
    "/api/shop": 16 * MIB,
    "/staff/imports": 256 * MIB,
    "/staff/knowledge/upload": 32 * MIB,
}
MAX_OTHER_BYTES = 2 * MIB


class BodyLimit:
    """Starlette's own limit answers in plain text, and not with the API's error body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        own = (size for path, size in MAX_BYTES_BY_PATH.items() if scope["path"].endswith(path))
        limit = next(own, MAX_OTHER_BYTES)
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
