"""The words and patterns in `data/claims`, of all languages together."""

import re
import tomllib
from functools import cache
from typing import Any

from shopclerk.agent.reading import any_of, unaccented
from shopclerk.settings import DATA, LANGUAGES


@cache
def _tables() -> list[dict[str, Any]]:
    files = (DATA / "claims" / f"{language}.toml" for language in LANGUAGES)
    return [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]


@cache
def words(kind: str) -> re.Pattern[str]:
    return re.compile(any_of(unaccented(w) for table in _tables() for w in table["words"][kind]))


@cache
def claim_patterns() -> dict[str, re.Pattern[str]]:
    tables = [table["claims"] for table in _tables()]
    return {
        claim: re.compile("|".join(pattern for table in tables for pattern in table[claim]))
        for claim in tables[0]
    }
