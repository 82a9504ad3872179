"""The schema. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from shopclerk.db.columns import Stored, UtcTime
from shopclerk.models.actions import Action, RecordEntry
from shopclerk.models.conversations import Answer, Dialogue, ReplyDetails
from shopclerk.models.hand_offs import HandOff
from shopclerk.models.reports import DayCounts
from shopclerk.models.shop import Customer, Order, Product
from shopclerk.models.tickets import Ticket

metadata = MetaData()

marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("source", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("passages", Integer, nullable=False),
    Column("updated_at", UtcTime, nullable=False),
    Column("text", Text, nullable=False),
)

passages = Table(
    "passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column(
        "source", ForeignKey(documents.c.source, ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("asked", Text, nullable=False),
    Column("language", Text),
    Column("embedded_by", Text, nullable=False, index=True),
    Column("vector", LargeBinary, nullable=False),
    Column("english_vector", LargeBinary),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("revoked_at", UtcTime),
)

staff_accounts = Table(
    "staff_accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("is_admin", Boolean, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("disabled_at", UtcTime),
)

staff_sessions = Table(
    "staff_sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("account_id", ForeignKey(staff_accounts.c.id), nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)

sign_in_tries = Table(
    "sign_in_tries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name_digest", Text, nullable=False, index=True),
    Column("address", Text, nullable=False, index=True),
    Column("created_at", UtcTime, nullable=False, index=True),
)

# The shop's own records, as it last sent them. No action writes here.

customers = Table(
    "customers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("email", Text, index=True),
    Column("customer", Stored(Customer), nullable=False),
)

# Searched by ranges of words, which PostgreSQL orders by character only under this collation.
name_words = Table(
    "name_words",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("word", Text().with_variant(Text(collation="C"), "postgresql"), primary_key=True),
    Column("record_id", Text, primary_key=True),
    Index("ix_name_words_record", "record_id", "kind", "word"),
)

products = Table(
    "products",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("product", Stored(Product), nullable=False),
)

variants = Table(
    "variants",
    metadata,
    Column("id", Text, primary_key=True),
    Column("product_id", ForeignKey(products.c.id), nullable=False, index=True),
)

orders = Table(
    "orders",
    metadata,
    Column("id", Text, primary_key=True),
    Column("folded_id", Text, nullable=False, index=True),
    Column("platform_id", Text, index=True),
    Column("customer_id", Text, index=True),
    Column("email", Text, index=True),
    Column("currency", Text, nullable=False),
    Column("placed_at", UtcTime),
    Column("heard_at", UtcTime),
    Column("known_until", UtcTime),
    Column("shop_order", Stored(Order), nullable=False),
    Index("ix_orders_placed", "placed_at", "id"),
)

parcels = Table(
    "parcels",
    metadata,
    Column("folded_number", Text, primary_key=True),
    Column("order_id", ForeignKey(orders.c.id), primary_key=True, index=True),
)

# The platforms' webhooks that have been taken, so that a repeat is known.
receipts = Table(
    "receipts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("received_at", UtcTime, nullable=False, index=True),
)

# What Shopclerk decided. No import undoes any of it.

actions = Table(
    "actions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("order_id", Text, index=True),
    Column("customer_id", Text, index=True),
    Column("stage", Text, nullable=False, index=True),
    Column("queue", Text),
    Column("queued_until", UtcTime),
    Column("action", Stored(Action), nullable=False),
    Index("ix_actions_queue", "queue", "number", "queued_until"),
)

# Triggers refuse every DELETE, and every UPDATE but an erasure's.
record = Table(
    "record",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("action_id", Text, nullable=False, index=True),
    Column("order_id", Text, index=True),
    Column("entry", Stored(RecordEntry), nullable=False),
)

guest_codes = Table(
    "guest_codes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("guest_id", Text, nullable=False, index=True),
    Column("email", Text, nullable=False, index=True),
    Column("order_id", Text),
    Column("digest", Text, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("created_at", UtcTime, nullable=False, index=True),
    Column("proved_until", UtcTime),
)

# Which address a guest has proved. It outlasts the code, to tell whose their conversations are.
proofs = Table(
    "proofs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("guest_id", Text, nullable=False, index=True),
    Column("conversation_id", Text),
    Column("order_id", Text, nullable=False),
    Column("email_fingerprint", Text, nullable=False, index=True),
    Column("since", UtcTime, nullable=False),
    Column("until", UtcTime, nullable=False),
)

# The addresses that the shop's tokens have vouched for.
verified_emails = Table(
    "verified_emails",
    metadata,
    Column("customer_id", Text, primary_key=True),
    Column("email", Text, primary_key=True, index=True),
    Column("is_latest", Boolean, nullable=False, default=True),
)

# What has been erased, so that no import brings it back.

erased_orders = Table(
    "erased_orders",
    metadata,
    Column("order_id", Text, primary_key=True),
    Column("email_fingerprint", Text, primary_key=True),
    Column("platform_id", Text),
    Column("only_email", Boolean, nullable=False),
)

erased_buyers = Table(
    "erased_buyers",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("last_ordered_at", UtcTime),
    Column("erased_at", UtcTime, nullable=False),
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("customer_id", Text, index=True),
    Column("conversation_id", Text, index=True),
    Column("email", Text, index=True),
    Column("status", Text, nullable=False),
    Column("priority", Text, nullable=False),
    Column("assignee", Text),
    Column("words", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False, index=True),
    Column("ticket", Stored(Ticket), nullable=False),
    Index("ix_tickets_status", "status", "created_at", "id"),
    Index("ix_tickets_priority", "status", "priority", "created_at", "id"),
    Index("ix_tickets_assignee", "status", "assignee", "created_at", "id"),
)

ticket_words = Table(
    "ticket_words",
    metadata,
    Column("word", Text, primary_key=True),
    Column("ticket_id", ForeignKey(tickets.c.id), primary_key=True, index=True),
    sqlite_with_rowid=False,
)

conversations = Table(
    "conversations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("summarised_through", Integer, nullable=False),
    Column("dialogue", Stored(Dialogue), nullable=False),
    Column("intent", Text),
    Column("outcome", Text),
    Column("seen_through", Integer, nullable=False),
    Column("started_at", UtcTime, nullable=False, index=True),
    Column("updated_at", UtcTime, nullable=False, index=True),
    Column("leased_by", Text),
    Column("leased_until", UtcTime),
    Index("ix_conversations_owner", "owner", "updated_at"),
    Index("ix_conversations_intent", "intent", "updated_at"),
    Index("ix_conversations_outcome", "outcome", "updated_at"),
    Index("ix_conversations_intent_outcome", "intent", "outcome", "updated_at"),
)


def _part_of_a_conversation(index: bool = True) -> Column[str]:
    key = ForeignKey(conversations.c.id, ondelete="CASCADE")
    return Column("conversation_id", key, nullable=False, index=index)


# Ids order a customer's statements, so SQLite must never hand one out twice.
messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    _part_of_a_conversation(index=False),
    Column("role", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("author", Text),
    Column("rating", Text),
    Column("workings", Stored(ReplyDetails)),
    Column("created_at", UtcTime, nullable=False),
    Index("ix_messages_conversation", "conversation_id", "id"),
    Index("ix_messages_rating", "rating", "created_at"),
    sqlite_autoincrement=True,
)

message_words = Table(
    "message_words",
    metadata,
    Column("word", Text, primary_key=True),
    Column(
        "message_id", ForeignKey(messages.c.id, ondelete="CASCADE"), primary_key=True, index=True
    ),
    sqlite_with_rowid=False,
)

answers = Table(
    "answers",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    _part_of_a_conversation(),
    Column("answer", Stored(Answer), nullable=False),
    Column("created_at", UtcTime, nullable=False, index=True),
)

hand_offs = Table(
    "hand_offs",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    _part_of_a_conversation(),
    Column("status", Text, nullable=False),
    Column("ticket_id", Text, index=True),
    Column("claimed_by", Text),
    Column("created_at", UtcTime, nullable=False, index=True),
    Column("since", UtcTime, nullable=False),
    Column("hand_off", Stored(HandOff), nullable=False),
    Index("ix_hand_offs_status", "status", "since"),
)

# Apart from the messages, so that no query for a customer can come across one.
notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    _part_of_a_conversation(),
    Column("author", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
)

# The customers' questions that no document answered.
unanswered = Table(
    "unanswered",
    metadata,
    Column("message_id", ForeignKey(messages.c.id, ondelete="CASCADE"), primary_key=True),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("about", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("dismissed_at", UtcTime),
    Index("ix_alerts_undismissed", "dismissed_at", "created_at"),
)

facts = Table(
    "facts",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("message_id", Integer, primary_key=True, index=True),
    Column("digest", Text, primary_key=True),
    Column("value", Text),
    Column("quote", Text, nullable=False),
    Column("updated_at", UtcTime, nullable=False),
)

memory_switches = Table(
    "memory_switches",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("is_on", Boolean, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("attempts", Integer, nullable=False),
    Column("due_at", UtcTime, nullable=False, index=True),
)

tallies = Table(
    "tallies",
    metadata,
    Column("name", Text, primary_key=True),
    Column("labels", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("amount", BigInteger, nullable=False),
)

day_counts = Table(
    "day_counts",
    metadata,
    Column("day", Date, primary_key=True),
    Column("counted_at", UtcTime, nullable=False),
    Column("counts", Stored(DayCounts), nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Text, primary_key=True),
    Column("about", Text, nullable=False, index=True),
    Column("channel", Text, nullable=False),
    Column("recipient", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("secret", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("error", Text, nullable=False),
    Column("dismissed_at", UtcTime),
    Column("created_at", UtcTime, nullable=False, index=True),
    Index("ix_outbox_status", "status", "dismissed_at", "created_at"),
)
