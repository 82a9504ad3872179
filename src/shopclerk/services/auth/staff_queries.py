"""Staff accounts, their sessions and failed sign-ins. An account's id is its name, folded."""

from datetime import datetime

from sqlalchemy import Connection, delete, insert, or_, select, update

from shopclerk.db.tables import sign_in_tries, staff_accounts, staff_sessions
from shopclerk.models.staff import StaffAccount
from shopclerk.models.value import comparable


def add(connection: Connection, account: StaffAccount, password_hash: str) -> None:
    row = dict(account, id=comparable(account.name), password_hash=password_hash)
    connection.execute(insert(staff_accounts).values(row))


def named(connection: Connection, name: str) -> StaffAccount | None:
    query = select(staff_accounts).where(staff_accounts.c.id == comparable(name))
    row = connection.execute(query).mappings().first()
    return None if row is None else StaffAccount.model_validate(row)


def list_all(connection: Connection) -> list[StaffAccount]:
    rows = connection.execute(select(staff_accounts).order_by(staff_accounts.c.id)).mappings()
    return [StaffAccount.model_validate(row) for row in rows]


def password_hash(connection: Connection, name: str) -> str | None:
    """`None` for a disabled account too."""
    found: str | None = connection.scalar(
        select(staff_accounts.c.password_hash).where(
            staff_accounts.c.id == comparable(name), staff_accounts.c.disabled_at.is_(None)
        )
    )
    return found


def change(connection: Connection, name: str, **columns: object) -> None:
    connection.execute(
        update(staff_accounts).where(staff_accounts.c.id == comparable(name)).values(columns)
    )


def open_session(connection: Connection, digest: str, name: str, until: datetime) -> None:
    connection.execute(
        insert(staff_sessions).values(digest=digest, account_id=comparable(name), expires_at=until)
    )


def in_session(connection: Connection, digest: str, now: datetime) -> StaffAccount | None:
    query = (
        select(staff_accounts)
        .join(staff_sessions)
        .where(staff_sessions.c.digest == digest, staff_sessions.c.expires_at > now)
    )
    row = connection.execute(query).mappings().first()
    return None if row is None else StaffAccount.model_validate(row)


def end_session(connection: Connection, digest: str) -> None:
    connection.execute(delete(staff_sessions).where(staff_sessions.c.digest == digest))


def end_sessions_of(connection: Connection, name: str) -> None:
    connection.execute(
        delete(staff_sessions).where(staff_sessions.c.account_id == comparable(name))
    )


def end_all_sessions(connection: Connection) -> None:
    connection.execute(delete(staff_sessions))


def drop_expired_sessions(connection: Connection, now: datetime) -> None:
    connection.execute(delete(staff_sessions).where(staff_sessions.c.expires_at <= now))


def add_try(connection: Connection, name_digest: str, address: str, now: datetime) -> None:
    connection.execute(
        insert(sign_in_tries).values(name_digest=name_digest, address=address, created_at=now)
    )


def tries_like(connection: Connection, name_digest: str, address: str) -> list[tuple[str, str]]:
    """The name and the address of each try that shares either."""
    name_column, address_column = sign_in_tries.c.name_digest, sign_in_tries.c.address
    query = select(name_column, address_column).where(
        or_(name_column == name_digest, address_column == address)
    )
    return [(row.name_digest, row.address) for row in connection.execute(query)]


def forgive_tries(connection: Connection, name_digest: str) -> None:
    connection.execute(delete(sign_in_tries).where(sign_in_tries.c.name_digest == name_digest))


def drop_tries_before(connection: Connection, moment: datetime) -> None:
    connection.execute(delete(sign_in_tries).where(sign_in_tries.c.created_at < moment))
