"""Every failure becomes the proper HTTP status and one shape of body."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException

from shopclerk.models import errors
from shopclerk.models.actions import PlanChanged, QuestionOpen, WrongStage
from shopclerk.models.proposals import Proposal
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.value import Value
from shopclerk.text.translator import Translator

STATUSES: dict[type[errors.ShopclerkError], int] = {
    errors.NotSignedIn: 401,
    errors.CodeRejected: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Busy: 409,
    errors.NoMail: 409,
    PlanChanged: 409,
    QuestionOpen: 409,
    Refused: 409,
    WrongStage: 409,
    errors.TooLarge: 413,
    errors.BadInput: 422,
    errors.TooManyRequests: 429,
}
RETRY_SECONDS = 5
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}


class ErrorBody(Value):
    code: int = Field(description="The HTTP status.")
    error: str = Field(description="A stable name for the cause.")
    message: str
    rule: Rule | None = Field(default=None, description="The rule behind a refusal.")
    pending_action: Proposal | None = Field(
        default=None, description="A fresh proposal, when the confirmed one was no longer true."
    )


def error_response(status: int, error: str, message: str, **extras: Any) -> JSONResponse:
    body = ErrorBody(code=status, error=error, message=message, **extras)
    return JSONResponse(body.model_dump(mode="json"), status, HEADERS.get(status))


def internal_error() -> JSONResponse:
    """For a failure that nobody foresaw. Only the log has its details."""
    return error_response(500, "internal_error", "Something went wrong here.")


def headers_for(error: errors.ShopclerkError) -> dict[str, str]:
    """When to try again, if waiting can help."""
    if isinstance(error, errors.TooManyRequests):
        return {"Retry-After": str(error.retry_after)}
    return {} if type(error) in STATUSES else HEADERS[503]


def explain(request: Request, error: errors.ShopclerkError) -> JSONResponse:
    translator = Translator(request.app.state.application.services.config.shop)
    rule = error.rule if isinstance(error, Refused) else None
    status = STATUSES.get(type(error), 503)
    response = error_response(status, error.code, translator.explain(error), rule=rule)
    response.headers.update(headers_for(error))
    return response


def install(app: FastAPI) -> None:
    @app.exception_handler(errors.ShopclerkError)
    async def refused(request: Request, error: errors.ShopclerkError) -> JSONResponse:
        return explain(request, error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        problems = errors.describe_problems(
            error.errors()[:20], lambda at: at.removeprefix("body.")
        )
        return error_response(422, errors.BadInput.code, "; ".join(problems))

    @app.exception_handler(HTTPException)
    async def unroutable(_request: Request, error: HTTPException) -> JSONResponse:
        status = error.status_code
        # Python's own name for 413 differs between its versions.
        name = errors.TooLarge.code if status == 413 else HTTPStatus(status).name.lower()
        response = error_response(status, name, error.detail)
        response.headers.update(error.headers or {})
        return response
