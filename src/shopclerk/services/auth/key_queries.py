"""Keys for staff and for the shop's backend. Only their digests are kept."""

from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from shopclerk.db.tables import keys
from shopclerk.models.caller import ApiKey


def add(connection: Connection, key: ApiKey, digest: str) -> None:
    connection.execute(insert(keys).values(digest=digest, **dict(key)))


def valid(connection: Connection, digest: str) -> ApiKey | None:
    query = select(keys).where(keys.c.digest == digest, keys.c.revoked_at.is_(None))
    row = connection.execute(query).mappings().first()
    return None if row is None else ApiKey.model_validate(row)


def list_all(connection: Connection) -> list[ApiKey]:
    rows = connection.execute(select(keys).order_by(keys.c.created_at)).mappings()
    return [ApiKey.model_validate(row) for row in rows]


def revoke(connection: Connection, key_id: str, now: datetime) -> bool:
    row = connection.execute(select(keys.c.revoked_at).where(keys.c.id == key_id)).first()
    if row and not row.revoked_at:
        connection.execute(update(keys).where(keys.c.id == key_id).values(revoked_at=now))
    return row is not None
