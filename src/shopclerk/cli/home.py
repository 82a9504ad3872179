"""Opens the home that a command works on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.logs import configure_logs
from shopclerk.models.caller import Caller
from shopclerk.settings import Settings

if TYPE_CHECKING:
    from shopclerk.wiring import Application

OPERATOR = Caller.admin("command-line")
Demo = Annotated[bool, typer.Option("--demo", help="Use the demo shop, which has its own folder.")]


def load_settings(demo: bool, *, verbose: bool = False) -> Settings:
    from shopclerk.wiring import home_of

    settings = Settings.load()
    console_level = settings.log_level if verbose else "WARNING"
    configure_logs(settings, home_of(settings, demo) / "logs", console_level)
    return settings


def load_application(demo: bool, *, verbose: bool = False) -> "Application":
    from shopclerk.wiring import build_application

    return build_application(load_settings(demo, verbose=verbose), demo=demo)


@contextmanager
def open_application(demo: bool) -> Iterator["Application"]:
    application = load_application(demo)
    try:
        yield application
    finally:
        application.database.close()
