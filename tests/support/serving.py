import asyncio
import itertools
import os
import shutil
import socket
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn


def eventually(condition, seconds=30):
    """Waits for something that happens in the background, and gives its value."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def missing(reason):
    """Skips a test that lacks a program. CI installs them all, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(
        f"{names[0]} is not installed"
    )


def client_of(url, **options):
    """Loading the certificates would take longer than most requests, and loopback has no TLS."""
    return httpx.Client(base_url=url, timeout=60, verify=False, **options)


class _PromptServer(uvicorn.Server):
    """Looks more often than uvicorn whether it should stop."""

    async def main_loop(self):
        for tick in itertools.count():
            if await self.on_tick(tick):
                return
            await asyncio.sleep(0.02)


@contextmanager
def served(app):
    """Runs an ASGI app on a loopback port, and gives its URL."""
    server = _PromptServer(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started or not thread.is_alive(), seconds=300)
        assert server.started
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
