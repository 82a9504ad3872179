"""Responses that are streams of server-sent events."""

from collections.abc import AsyncIterator

from fastapi import Request, Response
from loguru import logger
from sse_starlette import EventSourceResponse, ServerSentEvent

from shopclerk.app.errors import explain, internal_error
from shopclerk.models.errors import ShopclerkError


def event_stream(
    events: AsyncIterator[ServerSentEvent], request: Request, prepared: Response, grace: float = 0
) -> EventSourceResponse:
    """Sends the events, and ends with an `error` event if anything goes wrong after the start.

    `grace` is for how many seconds it goes on once the server has been told to stop.
    """
    return EventSourceResponse(
        _reporting_failure(events, request),
        # FastAPI copies no cookie onto a response that a route makes itself.
        headers=prepared.headers,
        sep="\n",
        shutdown_grace_period=grace,
    )


async def _reporting_failure(
    events: AsyncIterator[ServerSentEvent], request: Request
) -> AsyncIterator[ServerSentEvent]:
    try:
        async for event in events:
            yield event
    except ShopclerkError as error:
        failure = explain(request, error)
    except Exception:
        logger.exception("The stream failed")
        failure = internal_error()
    else:
        return
    if failure.status_code >= 500:
        request.app.state.application.services.meter.error("http")
    yield ServerSentEvent(bytes(failure.body).decode(), event="error")
