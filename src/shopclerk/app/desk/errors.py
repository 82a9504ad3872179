"""A failure at the desk is a sentence: beside the form that was sent, or on a page of its own."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, Response
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from shopclerk.app.desk.visit import ROOT, SCRIPT_HEADER, TOKEN_FIELD, Visit
from shopclerk.app.errors import STATUSES, headers_for
from shopclerk.models.errors import NotSignedIn, ShopclerkError, describe_problems
from shopclerk.models.rules import Refused
from shopclerk.models.shop_rules import OVERRIDABLE
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator

ENGLISH = Translator(Shop(languages=("en",)))
SECRET_FIELDS = (TOKEN_FIELD, "password")


def explain(error: ShopclerkError) -> str:
    """A customer is also told what to do instead, which is not advice for staff."""
    if isinstance(error, Refused):
        refusal = ENGLISH.say(f"refusal.{error.rule}", **error.details)
        way_out = f" Staff may set the rule {error.rule} aside."
        return refusal + way_out if error.rule in OVERRIDABLE else refusal
    return str(error)


def install(desk: FastAPI) -> None:
    @desk.exception_handler(ShopclerkError)
    async def refused(request: Request, error: ShopclerkError) -> Response:
        opens_a_page = request.method == "GET" and SCRIPT_HEADER not in request.headers
        if isinstance(error, NotSignedIn) and opens_a_page:
            visit = await asyncio.to_thread(Visit, request)
            back = visit.link(page=request.query_params.get("page"))
            return visit.redirect(f"{ROOT}?{urlencode({'next': back})}")
        response = await _tell(request, STATUSES.get(type(error), 503), explain(error))
        response.headers.update(headers_for(error))
        return response

    @desk.exception_handler(RequestValidationError)
    @desk.exception_handler(ValidationError)
    async def invalid(request: Request, error: ValidationError) -> Response:
        return await _tell(request, 422, _describe(error.errors()))

    @desk.exception_handler(HTTPException)
    async def unroutable(request: Request, error: HTTPException) -> Response:
        is_no_page = error.status_code in (404, 405)
        problem = "There is no such page." if is_no_page else error.detail
        return await _tell(request, error.status_code, problem)

    @desk.exception_handler(Exception)
    async def broken(request: Request, _error: Exception) -> Response:
        return await _tell(request, 500, "Something went wrong here. The log has the details.")


def _describe(problems: Iterable[Mapping[str, Any]]) -> str:
    def field(place: str) -> str:
        name = next(part for part in reversed(["value", *place.split(".")]) if not part.isdigit())
        return name.replace("_", " ").capitalize()

    return "\n".join(describe_problems(list(problems)[:5], field))


async def _tell(request: Request, status: int, problem: str) -> Response:
    if SCRIPT_HEADER in request.headers:
        return PlainTextResponse(problem, status)
    typed = await _typed(request)

    def page() -> Response:
        return Visit(request).render("problem.html", status, problem=problem, typed=typed)

    try:
        return await asyncio.to_thread(page)
    except ShopclerkError:  # The page itself needs the database.
        return PlainTextResponse(problem, status)


async def _typed(request: Request) -> dict[str, str]:
    """What a form held that was sent without the script, which would have left it in place."""
    if request.headers.get("Content-Type", "").startswith("multipart/"):
        return {}  # A stranger's upload is not worth spooling to disk.
    try:
        form = await request.form()
    except (HTTPException, RuntimeError):  # The body is too large, damaged, or gone.
        return {}
    await form.close()
    return {
        name: value
        for name, value in form.items()
        if isinstance(value, str) and value and name not in SECRET_FIELDS
    }
