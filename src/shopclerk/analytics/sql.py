"""Puts names and text into SQL so that they stay names and text."""

from collections.abc import Iterable

from shopclerk.models.datasets import ColumnRoles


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
