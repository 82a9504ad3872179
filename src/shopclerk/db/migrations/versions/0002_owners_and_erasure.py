"""Whose guests' conversations are, what has been erased, and a record that erasure can reach."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from shopclerk.db.fingerprints import Fingerprints
from shopclerk.models.emails import normal_email

revision = "0002"
down_revision = "0001"

conversations = sa.table(
    "conversations",
    sa.column("id"),
    sa.column("owner", sa.Text),
    sa.column("dialogue", sa.JSON),
    sa.column("started_at", sa.DateTime),
)
messages = sa.table(
    "messages",
    *map(sa.column, ("conversation_id", "role", "text")),
    sa.column("workings", sa.JSON),
)
customers = sa.table("customers", sa.column("id", sa.Text), sa.column("email"))
orders = sa.table("orders", *map(sa.column, ("id", "customer_id", "email")))
guest_codes = sa.table(
    "guest_codes",
    *map(sa.column, ("guest_id", "order_id", "email")),
    sa.column("created_at", sa.DateTime),
    sa.column("proved_until", sa.DateTime),
)


def upgrade() -> None:
    op.add_column("orders", sa.Column("known_until", sa.DateTime(), nullable=True))
    proofs = op.create_table(
        "proofs",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("guest_id", sa.Text(), nullable=False, index=True),
        sa.Column("conversation_id", sa.Text(), nullable=True),
        sa.Column("order_id", sa.Text(), nullable=False),
        sa.Column("email_fingerprint", sa.Text(), nullable=False, index=True),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
    )
    verified_emails = op.create_table(
        "verified_emails",
        sa.Column("customer_id", sa.Text(), primary_key=True),
        sa.Column("email", sa.Text(), primary_key=True, index=True),
        sa.Column("is_latest", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "erased_orders",
        sa.Column("order_id", sa.Text(), primary_key=True),
        sa.Column("email_fingerprint", sa.Text(), primary_key=True),
        sa.Column("platform_id", sa.Text(), nullable=True),
        sa.Column("only_email", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "erased_buyers",
        sa.Column("fingerprint", sa.Text(), primary_key=True),
        sa.Column("last_ordered_at", sa.DateTime(), nullable=True),
        sa.Column("erased_at", sa.DateTime(), nullable=False),
    )
    _let_erasure_reach_the_record()
    # Its tasks are now jobs of their own. With no handler, the row would stay overdue for ever.
    op.execute("DELETE FROM jobs WHERE kind = 'sweep'")

    connection = op.get_bind()
    _respell_emails(connection)
    op.bulk_insert(proofs, [*_proofs_by_code(connection), *_proofs_in_chats(connection)])
    op.bulk_insert(verified_emails, list(_verified_emails(connection)))


def _let_erasure_reach_the_record() -> None:
    """An update may empty an entry's note and give its customer a pseudonym, and nothing else."""
    is_postgres = op.get_bind().dialect.name == "postgresql"

    def field(row: str, name: str) -> str:
        if is_postgres:
            return f"({row}.entry ->> '{name}')"
        return f"json_extract({row}.entry, '$.{name}')"

    def rest(row: str) -> str:
        entry = f"json_remove({row}.entry, '$.note', '$.actor')"
        if is_postgres:
            entry = f"{row}.entry::jsonb - 'note' - 'actor'"
        return f"({row}.number, {row}.action_id, coalesce({row}.order_id, ''), {entry})"

    is_erasure = (
        f"{rest('NEW')} = {rest('OLD')} AND {field('NEW', 'note')} = '' "
        f"AND ({field('NEW', 'actor')} = {field('OLD', 'actor')} "
        f"OR substr({field('OLD', 'actor')}, 1, 9) = 'customer:' "
        f"AND substr({field('NEW', 'actor')}, 1, 16) = 'customer:erased-')"
    )
    update = (
        "CREATE TRIGGER record_refuses_update BEFORE UPDATE ON record FOR EACH ROW "
        f"WHEN (({is_erasure}) IS NOT TRUE)"
    )
    if is_postgres:
        statements = [
            "DROP TRIGGER record_is_append_only ON record",
            "CREATE TRIGGER record_refuses_delete BEFORE DELETE OR TRUNCATE ON record "
            "EXECUTE FUNCTION refuse_change()",
            f"{update} EXECUTE FUNCTION refuse_change()",
        ]
    else:
        statements = [
            "DROP TRIGGER record_refuses_update",
            f"{update} BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END",
        ]
    for statement in statements:
        op.get_bind().exec_driver_sql(statement)


def _respell_emails(connection: sa.Connection) -> None:
    """Addresses are searched in one spelling, which for an international domain has changed."""
    for name in ("customers", "orders", "guest_codes", "tickets"):
        table = sa.table(name, email := sa.column("email", sa.Text))
        stored = connection.scalars(sa.select(email).where(email.is_not(None)).distinct())
        for old in [each for each in stored if normal_email(each) != each]:
            connection.execute(table.update().where(email == old).values(email=normal_email(old)))


def _proofs_by_code(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    """Only about a day's codes were kept."""
    used = sa.select(guest_codes).where(guest_codes.c.proved_until.is_not(None))
    for code in connection.execute(used).all():
        yield {
            "guest_id": code.guest_id,
            "conversation_id": None,
            "order_id": code.order_id,
            "email_fingerprint": Fingerprints.for_writing(connection).of(code.email),
            "since": code.created_at,
            "until": code.proved_until,
        }


def _proofs_in_chats(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    """A guest who was shown an order had proved its address, or that of its account.

    Where those two differ, the one that the guest typed tells which.
    """
    owner, in_focus = conversations.c.owner, conversations.c.dialogue["order_id"].as_string()
    query = sa.select(conversations.c.id, owner, conversations.c.started_at, in_focus).where(
        in_focus.is_not(None), ~owner.startswith("customer:")
    )
    for chat_id, chat_owner, started_at, last_order in connection.execute(query).all():
        said = connection.execute(sa.select(messages).filter_by(conversation_id=chat_id)).all()
        typed = " ".join(each.text for each in said if each.role == "user").lower()
        shown = {r.get("order_id") or r.get("id") for each in said for r in _results(each.workings)}
        addresses = (
            sa.select(orders.c.id, orders.c.email, customers.c.email)
            .outerjoin(customers, customers.c.id == orders.c.customer_id)
            .where(orders.c.id.in_({last_order, *shown} - {None}))
        )
        kind, _, guest_id = chat_owner.partition(":")
        for order_id, *either in connection.execute(addresses).all():
            emails = set(either) - {None}
            for email in (each for each in emails if len(emails) == 1 or each in typed):
                yield {
                    "guest_id": guest_id if kind == "guest" else chat_id,
                    "conversation_id": chat_id,
                    "order_id": order_id,
                    "email_fingerprint": Fingerprints.for_writing(connection).of(email),
                    "since": started_at,
                    "until": started_at,
                }


def _verified_emails(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    """A customer with no record was shown an order with no customer only by a verified address."""
    owner = conversations.c.owner
    query = (
        sa.select(owner, messages.c.workings)
        .join_from(conversations, messages, messages.c.conversation_id == conversations.c.id)
        .where(owner.startswith("customer:"), messages.c.role == "assistant")
        .where(~sa.exists().where(customers.c.id == sa.func.substr(owner, len("customer:") + 1)))
        .order_by(sa.literal_column("messages.id"))
    )
    found = [
        (chat_owner.removeprefix("customer:"), normal_email(order["email"]))
        for chat_owner, workings in connection.execute(query)
        for result in _results(workings)
        for order in result.get("orders", [result])
        if "currency" in order and order.get("email") and not order.get("customer_id")
    ]
    latest = dict(found)
    for id_, email in set(found):
        yield {"customer_id": id_, "email": email, "is_latest": email == latest[id_]}


def _results(workings: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [step["result"] for step in (workings or {}).get("used_tools", ())]
