"""Puts names and text into SQL so that they stay names and text."""

import re
from collections.abc import Iterable

from shopclerk.models.datasets import ColumnRoles

SHORT_WORD = re.compile(r"[A-Za-z]{1,4}")


def name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def literal(value: object) -> str:
    return "'" + str(value).replace("\x00", "").replace("'", "''") + "'"


def one_of(column: str, values: Iterable[str]) -> str:
    listed = [literal(value) for value in values]
    test = f"= {listed[0]}" if len(listed) == 1 else f"IN ({', '.join(listed)})"
    return f"{name(column)} {test}"


def customer_words(roles: ColumnRoles) -> str:
    """The subject and the message, as one text."""
    columns = [name(column) for column in (roles.subject, roles.message) if column]
    return f"concat_ws('. ', {', '.join(columns)})" if len(columns) > 1 else "".join(columns)


def contains(text: str, keyword: str) -> str:
    return f"contains(lower({text}), lower({literal(keyword)}))"


def mentions(text: str, keyword: str) -> str:
    """A short word has to stand alone, or "VAT" would be found in "private"."""
    if not SHORT_WORD.fullmatch(keyword):
        return contains(text, keyword)
    return starts_a_word(text, rf"{keyword}(s|es|ed|ing)?\b")


def starts_a_word(text: str, pattern: str) -> str:
    # Exports often hold a line break as a backslash and an n.
    at_a_start = rf"(?i)(^|[^\pL\pN]|\\n){pattern}"
    return f"regexp_matches({text}, {literal(at_a_start)})"
