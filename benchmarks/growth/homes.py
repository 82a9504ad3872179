"""Homes that are filled once and used again, and a server process on one."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import httpx
from loguru import logger

from shopclerk.settings import Settings, revealed
from shopclerk.wiring import Clerk, LocalModels, assemble
from tests.support.process import ServerProcess
from tests.support.shops import Running


@cache
def local_models() -> LocalModels:
    settings = Settings(_env_file=None)
    return LocalModels.find(settings.cache, settings.cache)


@contextmanager
def filled(
    home: Path, fill: Callable[[Clerk], None], database_url: str | None = None
) -> Iterator[Clerk]:
    logger.disable("shopclerk")
    mark = home / "filled"
    if home.exists() and not mark.exists():
        raise SystemExit(f"{home} is only half filled. Remove it, and its schema if it has one.")
    settings = Settings(home=home.resolve(), database_url=database_url, _env_file=None)
    clerk = assemble(settings, models=local_models())
    with closing(clerk.database):
        if not mark.exists():
            fill(clerk)
            mark.touch()
        yield clerk


@contextmanager
def serving(clerk: Clerk) -> Iterator[tuple[Running, int]]:
    """With the id of the server's process."""
    with (
        ServerProcess(clerk.home, database_url=revealed(clerk.settings.database_url)) as server,
        httpx.Client(base_url=server.url, timeout=600) as http,
    ):
        yield Running(clerk, server.url, http), server.process.pid
