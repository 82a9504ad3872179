"""Homes that are filled once and used again, and a server process on one."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import httpx
from loguru import logger

from shopclerk.settings import Settings, revealed
from shopclerk.wiring import Application, LocalModels, build_application
from tests.support.process import ServerProcess
from tests.support.shops import Running


@cache
def local_models() -> LocalModels:
    settings = Settings(_env_file=None)
    return LocalModels.find(settings.cache, settings.cache)


@contextmanager
def filled(
    home: Path, fill: Callable[[Application], None], database_url: str | None = None
) -> Iterator[Application]:
    logger.disable("shopclerk")
    mark = home / "filled"
    if home.exists() and not mark.exists():
        raise SystemExit(f"{home} is only half filled. Remove it, and its schema if it has one.")
    settings = Settings(home=home.resolve(), database_url=database_url, _env_file=None)
    application = build_application(settings, models=local_models())
    with closing(application.database):
        if not mark.exists():
            fill(application)
            mark.touch()
        yield application


@contextmanager
def serving(application: Application) -> Iterator[tuple[Running, int]]:
    """With the id of the server's process."""
    with (
        ServerProcess(
            application.home, database_url=revealed(application.settings.database_url)
        ) as server,
        httpx.Client(base_url=server.url, timeout=600) as http,
    ):
        yield Running(application, server.url, http), server.process.pid
