"""Opens the home that a command works on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.logs import configure_logs
from shopclerk.models.caller import Caller
from shopclerk.settings import Settings

if TYPE_CHECKING:
    from shopclerk.wiring import Clerk

OPERATOR = Caller.admin("command-line")
Demo = Annotated[bool, typer.Option("--demo", help="Use the demo shop, which has its own folder.")]


def load_settings(demo: bool, *, verbose: bool = False) -> Settings:
    from shopclerk.wiring import home_of

    settings = Settings.load()
    console_level = settings.log_level if verbose else "WARNING"
    configure_logs(settings, home_of(settings, demo) / "logs", console_level)
    return settings


def start(demo: bool, *, verbose: bool = False) -> "Clerk":
    from shopclerk.wiring import assemble

    return assemble(load_settings(demo, verbose=verbose), demo=demo)


@contextmanager
def open_clerk(demo: bool) -> Iterator["Clerk"]:
    clerk = start(demo)
    try:
        yield clerk
    finally:
        clerk.database.close()
