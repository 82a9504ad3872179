"""The web pages, their words and their static files."""

import mimetypes
import tomllib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Cookie, FastAPI, Header
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.types import Scope

from shopclerk.app.chat import palette
from shopclerk.app.dependencies import TheApplication
from shopclerk.data import DATA
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.shop import Order, OrderStatus
from shopclerk.models.tickets import Ticket
from shopclerk.models.value import Value
from shopclerk.services.container import Services
from shopclerk.settings import Shop
from shopclerk.text.translator import catalogue
from shopclerk.wiring import Application

APP_FOLDER = Path(__file__).parent.parent
WORDS = DATA / "page"
LANGUAGE_COOKIE = "shopclerk_language"
THEME_COOKIE = "shopclerk_theme"
YEAR_SECONDS = 365 * 24 * 3600
DEMO_CUSTOMERS = 5
DEMO_ORDERS = 20

SUGGESTED_FOR = {
    "track": (OrderStatus.SHIPPED, OrderStatus.OUT_FOR_DELIVERY),
    "cancel": (OrderStatus.PENDING, OrderStatus.CONFIRMED),
    "change_address": (OrderStatus.PENDING, OrderStatus.CONFIRMED),
    "return": (OrderStatus.DELIVERED,),
}

# Markdown aligns a table's cells with these three style attributes. No other is allowed.
_ALIGNMENTS = " ".join(
    f"'sha256-{b64encode(sha256(f'text-align:{side}'.encode()).digest()).decode()}'"
    for side in ("left", "center", "right")
)


def content_security_policy(framed_by: Sequence[str] = ()) -> str:
    ancestors = " ".join(framed_by) or "'none'"
    return "; ".join(
        [
            "default-src 'self'",
            f"style-src-attr 'unsafe-hashes' {_ALIGNMENTS}",
            "base-uri 'none'",
            "object-src 'none'",
            "form-action 'self'",
            f"frame-ancestors {ancestors}",
            "require-trusted-types-for 'script'",
            "trusted-types reply",
        ]
    )


HEADERS = {
    "Content-Security-Policy": content_security_policy(),
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}

router = APIRouter(include_in_schema=False)
templates = Environment(
    loader=FileSystemLoader(APP_FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class DemoCustomer(Value):
    id: str
    name: str
    suggestions: tuple[str, ...]


class RevalidatedFiles(StaticFiles):
    """Modules import each other by plain names, so an upgrade must not meet a stale one."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def install(app: FastAPI) -> None:
    """Adds the pages and their static files."""
    # Windows' registry can call .js plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(router)
    app.mount("/static", RevalidatedFiles(directory=APP_FOLDER / "static"))


@router.get("/")
def chat_page(
    application: TheApplication,
    language: str = "",
    chosen_before: Annotated[str, Cookie(alias=LANGUAGE_COOKIE)] = "",
    accept_language: Annotated[str, Header()] = "",
    theme: Annotated[str, Cookie(alias=THEME_COOKIE)] = "",
) -> HTMLResponse:
    shown = choose_language(
        application.services.config.shop, [language, chosen_before], accept_language
    )
    response = HTMLResponse(render_chat(application, shown, theme), headers=HEADERS)
    if shown == language:
        response.set_cookie(LANGUAGE_COOKIE, language, max_age=YEAR_SECONDS, httponly=True)
    return response


@router.get("/colours.css")
def colours(application: TheApplication) -> Response:
    colour = application.services.config.shop.colour
    variables = palette.variables(colour) if colour else {}
    lines = "".join(f"  {name}: {value};\n" for name, value in variables.items())
    headers = {"Cache-Control": "no-cache"}
    return Response(f":root {{\n{lines}}}\n", media_type="text/css", headers=headers)


def render_chat(
    application: Application, language: str, theme: str, *, is_widget: bool = False
) -> str:
    shop, words = application.services.config.shop, words_in(language)
    has_picker = application.demo and not is_widget
    customers = _demo_customers(application.services, words["suggestion"]) if has_picker else []
    return templates.get_template("chat.html").render(
        shop=shop,
        is_widget=is_widget,
        has_picker=has_picker,
        customers=[customer.model_dump() for customer in customers],
        language=language,
        languages={each: words_in(each)["language"]["name"] for each in languages_of(shop)},
        theme=theme if theme in ("light", "dark") else None,
        words=words,
        max_message_length=MAX_MESSAGE_LENGTH,
    )


def languages_of(shop: Shop) -> list[str]:
    return [each for each in shop.languages if (WORDS / f"{each}.toml").exists()] or ["en"]


def choose_language(shop: Shop, wanted: Sequence[str], accept_language: str) -> str:
    offered, tags = languages_of(shop), [*wanted, *_by_preference(accept_language)]
    languages = (tag.partition("-")[0].lower() for tag in tags)
    return next((language for language in languages if language in offered), offered[0])


@cache
def words_in(language: str) -> dict[str, Any]:
    """Statuses and facts come from the replies' catalogue, so a card and its reply agree."""
    own = tomllib.loads((WORDS / f"{language}.toml").read_text(encoding="utf-8"))
    return own | {
        section: catalogue(language)[section] for section in ("status", "fact", "fact_value")
    }


def _by_preference(accept_language: str) -> list[str]:
    weights: dict[str, float] = {}
    for entry in accept_language.replace(" ", "").split(","):
        tag, _, weight = entry.partition(";q=")
        try:
            weights[tag] = float(weight or 1)
        except ValueError:
            continue
    return sorted((tag for tag in weights if weights[tag] > 0), key=lambda tag: -weights[tag])


def _demo_customers(services: Services, questions: Mapping[str, str]) -> list[DemoCustomer]:
    """The page starts as the first, so that is the one with the most orders to ask about."""
    order_counts = {}
    for customer in services.customers.first(DEMO_CUSTOMERS):
        caller = Caller.customer(customer.id)
        orders = services.order_reports.latest(caller, DEMO_ORDERS, None)
        suggestions = tuple(_suggestions(questions, orders, services.tickets.of(caller)))
        shown = DemoCustomer(id=customer.id, name=customer.name, suggestions=suggestions)
        order_counts[shown] = len(orders)
    return sorted(order_counts, key=lambda customer: -order_counts[customer])


def _suggestions(
    questions: Mapping[str, str], orders: Sequence[Order], tickets: Sequence[Ticket]
) -> Iterator[str]:
    for wish, statuses in SUGGESTED_FOR.items():
        if order := next((order for order in orders if order.status in statuses), None):
            yield questions[wish].format(order=order.id)
    if tickets:
        yield questions["complaint"]
    yield questions["return_shipping"]
