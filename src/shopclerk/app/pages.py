"""The web pages."""

from fastapi import FastAPI


def install(app: FastAPI) -> None:
    """Adds the pages and their static files."""
