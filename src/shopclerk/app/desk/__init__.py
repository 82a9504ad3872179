"""The staff's desk at /staff."""

from fastapi import Depends, FastAPI
from starlette.routing import Route

from shopclerk.app.dependencies import wake_jobs
from shopclerk.app.desk import (
    actions,
    analyst,
    customers,
    errors,
    imports,
    inbox,
    knowledge,
    orders,
    overview,
    sign_in,
    tickets,
    todo,
)
from shopclerk.app.desk.visit import ROOT, signed_in

NAVIGATION = (inbox, tickets, todo, orders, knowledge, overview, analyst, imports)


def install(app: FastAPI) -> None:
    """The desk is an app of its own, because its errors are pages and the API's are JSON."""
    desk = FastAPI(openapi_url=None)
    desk.state = app.state
    desk.state.desk_entries = [page.entry for page in NAVIGATION]
    desk.include_router(sign_in.entrance, prefix=ROOT)
    for page in (*NAVIGATION, actions, customers, sign_in):
        guards = [Depends(signed_in), Depends(wake_jobs)]
        desk.include_router(page.router, prefix=ROOT, dependencies=guards)
    errors.install(desk)
    # A mount would answer /staff itself with a redirect.
    app.router.routes.extend([Route(ROOT, desk), Route(f"{ROOT}/{{page:path}}", desk)])
