import asyncio
import os
import shutil
import socket
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager

import httpx
import pytest
import uvicorn


def eventually(condition, seconds=30):
    """Waits for something that happens in the background, and gives its value."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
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
    """Starts and stops when it can. Uvicorn's own loops look only ten times a second."""

    def __init__(self, app):
        super().__init__(uvicorn.Config(app, log_config=None))
        self.has_tried = threading.Event()
        self.must_stop = Future()

    def run(self, sockets):
        try:
            super().run(sockets)
        finally:
            self.has_tried.set()

    async def main_loop(self):
        await self.on_tick(0)  # Sets the default headers.
        self.loop = asyncio.get_running_loop()
        self.has_tried.set()
        await asyncio.wrap_future(self.must_stop)

    async def shutdown(self, sockets):
        """Requests that are under way get a second to end."""
        state, give_up = self.server_state, time.monotonic() + 1
        for server in self.servers:
            server.close()
        await asyncio.sleep(0)  # A connection that was just accepted is not listed yet.
        while (state.connections or state.tasks) and time.monotonic() < give_up:
            for connection in list(state.connections):
                connection.shutdown()
            await asyncio.sleep(0.002)
        for connection in list(state.connections):
            connection.transport.abort()
        for task in state.tasks:
            task.cancel()
        await self.lifespan.shutdown()


@contextmanager
def served(app):
    """Runs an ASGI app on a loopback port, and gives its URL."""
    with served_with_loop(app) as (url, _):
        yield url


@contextmanager
def served_with_loop(app):
    server = _PromptServer(app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        server.has_tried.wait(timeout=300)
        assert server.started
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", server.loop
        finally:
            server.must_stop.set_result(None)
            thread.join()
