"""`shopclerk serve`"""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer
from loguru import logger

from shopclerk.cli.home import Demo, load_application
from shopclerk.models.errors import BadSetting

if TYPE_CHECKING:
    from fastapi import FastAPI
    from uvicorn import Config

SPARE_SECONDS = 20


def serve(
    demo: Demo = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="MCP over SSE needs exactly one.")] = 1,
) -> None:
    """Serve the chat page, the REST API and MCP."""
    import uvicorn

    from shopclerk.app import build_app

    if demo and host not in ("127.0.0.1", "localhost", "::1"):
        raise BadSetting("--host: the demo believes any user_id, so it only listens on loopback.")
    application = load_application(demo, verbose=True)
    # Before uvicorn starts, so that a failed download is one clear line and happens only once.
    logger.info("Loading the models. The first start takes about a minute.")
    application.warm()
    answerer = (
        application.provider.endpoint.model if application.provider else "the built-in responder"
    )
    logger.info("Answering with {}. The data is in {}.", answerer, application.home)
    config = uvicorn.Config(
        build_app(application)
        if workers == 1
        else f"{__name__}:{'demo' if demo else 'shop'}_worker",
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        log_config=None,
        access_log=False,
        # A turn may wait for the one before it, and then take as long itself.
        timeout_graceful_shutdown=math.ceil(2 * application.settings.turn_timeout) + SPARE_SECONDS,
    )
    with suppress(KeyboardInterrupt):
        if workers == 1:
            uvicorn.Server(config).run()
        else:
            _supervise(config)


def _supervise(config: "Config") -> None:
    from uvicorn.supervisors import Multiprocess

    class Supervisor(Multiprocess):
        def terminate_all(self) -> None:
            """Left open, the port would take connections that no worker is going to answer."""
            for listener in self.sockets:
                listener.close()
            super().terminate_all()

    Supervisor(config, [config.bind_socket()]).run()


def shop_worker(demo: bool = False) -> "FastAPI":
    from shopclerk.app import build_app

    return build_app(load_application(demo, verbose=True))


def demo_worker() -> "FastAPI":
    return shop_worker(demo=True)
