"""Counts for the desk's badges, which cost the same however long a list has grown."""

from sqlalchemy import ColumnElement, Connection, FromClause, func, select

CAP = 1000
"""The desk shows this as 999+."""


def capped_count(connection: Connection, rows: FromClause, *conditions: ColumnElement[bool]) -> int:
    some = select(1).select_from(rows).where(*conditions).limit(CAP)
    return connection.execute(select(func.count()).select_from(some.subquery())).scalar_one()
