"""The HTTP app: pages, REST and MCP. It holds no business rules."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi_offline import FastAPIOffline

from shopclerk.app import desk, errors
from shopclerk.app.api import (
    account,
    actions,
    chat,
    guest,
    health,
    inbox,
    metrics,
    sessions,
    shop,
    staff,
    webhooks,
)
from shopclerk.app.body_limit import BodyLimit
from shopclerk.app.chat import pages, widget
from shopclerk.app.dependencies import GUEST_HEADER, wake_jobs
from shopclerk.app.mcp_routes import LOOPBACK, mcp_routes
from shopclerk.app.request_id import HEADER, RequestId
from shopclerk.app.throttle import Throttle
from shopclerk.mcp_server import build_mcp_server
from shopclerk.wiring import Application


def build_app(application: Application) -> FastAPI:
    mcp = build_mcp_server(application.services)
    throttle = Throttle(application.settings, application.services.clock)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await asyncio.to_thread(application.warm)
        async with application.running(), mcp.session_manager.run():
            yield
            await asyncio.gather(*app.state.turns, return_exceptions=True)
        throttle.close()

    app: FastAPI = FastAPIOffline(
        title="Shopclerk",
        version=version("shopclerk"),
        lifespan=lifespan,
        redoc_url=None,
        responses={"4XX": {"model": errors.ErrorBody}},
    )
    app.state.application = application
    app.state.throttle = throttle
    app.state.turns = set()

    for routes in (chat, sessions, inbox, actions, account, guest, shop, staff, webhooks):
        app.include_router(routes.router, prefix="/api", dependencies=[Depends(wake_jobs)])
    app.include_router(health.router)
    app.include_router(metrics.router)
    pages.install(app)
    app.include_router(widget.router)
    desk.install(app)
    app.router.routes.extend(mcp_routes(mcp, application))
    errors.install(app)

    app.add_middleware(BodyLimit)
    if application.demo:
        # The demo believes any user_id, so a web page must not reach it by DNS rebinding.
        app.add_middleware(
            TrustedHostMiddleware, allowed_hosts=[*LOOPBACK, *application.settings.allowed_hosts]
        )
    if origins := application.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_credentials="*" not in origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[HEADER, "Retry-After", "X-Conversation-ID", GUEST_HEADER],
        )
    app.add_middleware(RequestId, meter=application.services.meter)
    return app
