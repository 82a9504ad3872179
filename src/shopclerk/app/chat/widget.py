"""The chat on the shop's own site: the script that adds it, and the frame that the script opens."""

from functools import cache
from typing import Annotated

from fastapi import APIRouter, Header
from fastapi.responses import HTMLResponse, Response

from shopclerk.app.chat import pages
from shopclerk.app.chat.palette import Rgb, text_on
from shopclerk.app.dependencies import TheApplication
from shopclerk.wiring import Application

DEFAULT_COLOUR = "#1d5c4b"
ANY_LOCAL_PORT = ("http://localhost:*", "http://127.0.0.1:*")
SCRIPT_HEADERS = {"Cache-Control": "max-age=300", "Cross-Origin-Resource-Policy": "cross-origin"}

router = APIRouter(include_in_schema=False)


@router.get("/widget.js")
def script(application: TheApplication) -> Response:
    shop = application.services.config.shop
    colour = shop.colour or DEFAULT_COLOUR
    source = pages.templates.get_template("widget.js").render(
        shop={
            "name": shop.name or shop.persona,
            "origins": _origins(application),
            "colour": colour,
            "textColour": str(text_on(Rgb.parse(colour))),
            "languages": pages.languages_of(shop),
            "words": {each: pages.words_in(each)["launcher"] for each in pages.languages_of(shop)},
        },
        styles=_launcher_styles(),
    )
    return Response(source, media_type="text/javascript", headers=SCRIPT_HEADERS)


@router.get("/widget")
def frame(
    application: TheApplication,
    language: str = "",
    theme: str = "",
    accept_language: Annotated[str, Header()] = "",
) -> HTMLResponse:
    shown = pages.choose_language(application.services.config.shop, [language], accept_language)
    policy = pages.content_security_policy(framed_by=_origins(application))
    return HTMLResponse(
        pages.render_chat(application, shown, theme, is_widget=True),
        headers=pages.HEADERS | {"Content-Security-Policy": policy},
    )


def _origins(application: Application) -> tuple[str, ...]:
    return application.services.config.widget.origins or (
        ANY_LOCAL_PORT if application.demo else ()
    )


@cache
def _launcher_styles() -> str:
    return (pages.APP_FOLDER / "static" / "css" / "launcher.css").read_text(encoding="utf-8")
