"""The packaged words, prompts and examples. A language is the files here that bear its code."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent


@cache
def read_toml(name: str) -> dict[str, Any]:
    """Takes a name such as `messages/en`. The result is shared, so nobody may change it."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def languages_in(folder: str) -> tuple[str, ...]:
    return tuple(sorted(f.stem for f in (DATA / folder).glob("*.toml") if len(f.stem) <= 3))


def by_language(folder: str) -> dict[str, dict[str, Any]]:
    return {language: read_toml(f"{folder}/{language}") for language in languages_in(folder)}


def in_any_language(folder: str, *keys: str) -> list[str]:
    """Joins the list that each language's file has under those nested keys."""
    found: list[Any] = list(by_language(folder).values())
    for key in keys:
        found = [table[key] for table in found if key in table]
    return [entry for entries in found for entry in entries]


def prompt(name: str) -> str:
    return (DATA / "prompts" / f"{name}.md").read_text(encoding="utf-8")


LANGUAGES = languages_in("messages")
