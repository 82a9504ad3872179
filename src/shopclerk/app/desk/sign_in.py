"""Signing in and out, and the counts with which an open page keeps its navigation current."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query
from fastapi.responses import Response

from shopclerk.app.desk.visit import ROOT, SESSION_COOKIE, AnyVisit, TheVisit, Visit
from shopclerk.app.errors import STATUSES, headers_for
from shopclerk.models.errors import NotSignedIn, TooManyRequests
from shopclerk.services.auth.staff import DEMO_NAME

DESK_PAGE = re.compile(rf"{ROOT}(/[\w%-][\w%.~-]*)+(\?[\w%.~+=&-]*)?", re.ASCII)

entrance = APIRouter()
router = APIRouter()


async def _from_sign_in_form(visit: AnyVisit) -> Visit:
    await visit.require_token(visit.token_for(None))
    return visit


Entering = Annotated[Visit, Depends(_from_sign_in_form)]
Next = Annotated[str, Form(alias="next")]


@entrance.get("")
def front_door(visit: AnyVisit, next_page: Annotated[str, Query(alias="next")] = "") -> Response:
    if visit.account is None:
        return _form(visit, next_page)
    return visit.redirect(_safe(next_page) or visit.entries()[0].path)


@entrance.post("/sign-in")
def sign_in(
    visit: Entering,
    name: Annotated[str, Form(max_length=1000, pattern=r"^[^\x00]*$")] = "",
    password: Annotated[str, Form(max_length=1000)] = "",
    next_page: Next = "",
) -> Response:
    client = visit.request.client
    try:
        session = visit.services.staff.sign_in(name, password, client.host if client else "")
    except (NotSignedIn, TooManyRequests) as error:
        response = _form(visit, next_page, name, str(error), STATUSES[type(error)])
        response.headers.update(headers_for(error))
        return response
    return _enter(visit, session, next_page)


@entrance.post("/demo")
def enter_demo(visit: Entering, next_page: Next = "") -> Response:
    return _enter(visit, visit.services.staff.enter_demo(), next_page)


@router.get("/counts")
def counts(visit: TheVisit) -> dict[str, int]:
    return {entry.path: entry.count(visit) for entry in visit.entries() if entry.count}


@router.post("/sign-out")
def sign_out(visit: TheVisit) -> Response:
    visit.services.staff.sign_out(visit.session)
    response = visit.redirect(ROOT, "You are signed out.")
    visit.set_cookie(response, SESSION_COOKIE, None)
    return response


def _form(
    visit: Visit, next_page: str, name: str = "", problem: str = "", status: int = 200
) -> Response:
    names = {account.name for account in visit.services.staff.list_all()}
    return visit.render(
        "sign-in.html",
        status,
        has_accounts=bool(names - {DEMO_NAME} if visit.application.demo else names),
        next_page=_safe(next_page),
        name=name,
        problem=problem,
    )


def _enter(visit: Visit, session: str, next_page: str) -> Response:
    response = visit.redirect(_safe(next_page) or ROOT)
    visit.set_cookie(response, SESSION_COOKIE, session)
    return response


def _safe(next_page: str) -> str:
    return next_page if DESK_PAGE.fullmatch(next_page) else ""
