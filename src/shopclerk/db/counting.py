"""Counts for the desk's badges, which cost the same however long a list has grown."""

from sqlalchemy import ColumnElement, Connection, FromClause, func, select

MOST = 1000
"""The desk shows this as 999+."""


def count_some(connection: Connection, rows: FromClause, *conditions: ColumnElement[bool]) -> int:
    some = select(1).select_from(rows).where(*conditions).limit(MOST)
    return connection.execute(select(func.count()).select_from(some.subquery())).scalar_one()
