"""Single named values: generated secrets, versions, and whether this is a demo."""

import secrets

from sqlalchemy import Connection, bindparam, select

from shopclerk.db.database import insert_if_new, upsert
from shopclerk.db.tables import marks

GET = select(marks.c.value).where(marks.c.name == bindparam("name"))


def get(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(GET, {"name": name})
    return value


def put(connection: Connection, name: str, value: str) -> None:
    upsert(connection, marks, [{"name": name, "value": value}])


def secret(connection: Connection, name: str) -> str:
    """Made on first use, and then the same for every process on this database."""
    insert_if_new(connection, marks, name=name, value=secrets.token_urlsafe(36))
    return str(get(connection, name))
