"""Refuses a body that is too large, and JSON that no route should have to deal with."""

import asyncio
import json
from io import BytesIO

from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shopclerk.app.errors import error_response
from shopclerk.files.size_limits import nests_too_deeply
from shopclerk.models import limits
from shopclerk.models.errors import BadInput, TooLarge

MAX_JSON_BYTES = {"/api/shop": limits.MAX_PUSH_BYTES}
MAX_FORM_BYTES = {
    "/staff/imports": limits.MAX_IMPORT_UPLOAD_BYTES,
    "/staff/knowledge/upload": limits.MAX_DOCUMENT_UPLOAD_BYTES,
}
WORTH_A_THREAD_BYTES = 64 * 1024
JSON_BODY = "shopclerk.json_body"
"""Where a body that has passed is left, in the request's scope."""


class BodyLimit:
    """Starlette's own limit answers in plain text, and not with the API's error body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        is_json = "json" in headers.get("content-type", "").partition(";")[0].lower()
        limit = _limit(scope["path"], MAX_JSON_BYTES if is_json else MAX_FORM_BYTES)
        limited = _within(limit, int(headers.get("content-length", 0)), receive)
        if not is_json:
            return await self._app(scope, limited, send)
        try:
            body = await Request(scope, limited).body()
            if len(body) < WORTH_A_THREAD_BYTES:
                _check_json(body)
            else:
                await asyncio.to_thread(_check_json, body)
        except ClientDisconnect:
            return None
        except HTTPException as error:
            return await error_response(413, TooLarge.code, error.detail)(scope, receive, send)
        except BadInput as error:
            return await error_response(422, error.code, str(error))(scope, receive, send)
        scope[JSON_BODY] = body
        return await self._app(scope, _replaying(body, receive), send)


def _limit(path: str, by_path: dict[str, int]) -> int:
    own = (size for ending, size in by_path.items() if path.endswith(ending))
    return next(own, limits.MAX_BODY_BYTES)


def _within(limit: int, declared: int, receive: Receive) -> Receive:
    """Raises what FastAPI lets through when it reads a form, so that the desk can draw a page."""
    received = 0

    async def limited() -> Message:
        nonlocal received
        if declared <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"At most {limit // limits.MIB} MiB can be sent here.")

    return limited


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _check_json(body: bytes) -> None:
    """Python's parser takes NaN and half a surrogate pair, which cannot be stored or sent back."""
    if nests_too_deeply(BytesIO(body)):
        raise BadInput(f"The body is {limits.TOO_DEEP}.")
    try:
        from_json(body.decode(json.detect_encoding(body)), allow_inf_nan=False)
    except ValueError as error:
        if not _is_bad_syntax(body):
            raise BadInput(f"The body is not valid JSON: {error}.") from None


def _is_bad_syntax(body: bytes) -> bool:
    """That is left to the route, since MCP has an answer of its own for it."""
    try:
        json.loads(body)
    except (ValueError, RecursionError) as error:
        return isinstance(error, json.JSONDecodeError)
    return False
