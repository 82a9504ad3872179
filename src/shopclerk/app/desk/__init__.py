"""The staff's desk at /staff.

A module here that has a `router` is a page, and its `entry` is its place in the navigation.
"""

import pkgutil
from importlib import import_module

from fastapi import Depends, FastAPI
from starlette.routing import Route

from shopclerk.app.dependencies import wake_jobs
from shopclerk.app.desk import problems, signing_in
from shopclerk.app.desk.visit import ROOT, signed_in


def install(app: FastAPI) -> None:
    """The desk is an app of its own, because its errors are pages and the API's are JSON."""
    desk = FastAPI(openapi_url=None)
    desk.state = app.state
    desk.include_router(signing_in.entrance, prefix=ROOT)
    modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    for module in modules:
        if hasattr(module, "router"):
            guards = [Depends(signed_in), Depends(wake_jobs)]
            desk.include_router(module.router, prefix=ROOT, dependencies=guards)
    entries = [module.entry for module in modules if hasattr(module, "entry")]
    desk.state.desk_entries = sorted(entries, key=lambda entry: entry.position)
    problems.install(desk)
    # A mount would answer /staff itself with a redirect.
    app.router.routes.extend([Route(ROOT, desk), Route(f"{ROOT}/{{page:path}}", desk)])
