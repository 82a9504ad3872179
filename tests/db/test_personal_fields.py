"""Every stored text is classed, so that erasure cannot overlook a new one."""

from typing import Annotated, Any, Literal, get_args, get_origin

import pytest
from sqlalchemy import Text

from shopclerk.db.columns import Stored
from shopclerk.db.tables import conversations, metadata
from shopclerk.models.personal import Eraser, Kept, Personal, PrivacyMark
from shopclerk.models.proposals import Proposal
from shopclerk.models.shop import Address
from shopclerk.models.value import ERASED, Value

ABOUT_NO_CUSTOMER = {
    *("marks", "keys", "staff_accounts", "staff_sessions", "sign_in_tries", "documents"),
    *("passages", "products", "variants", "receipts", "tallies", "day_counts"),
}
ROWS_ARE_REMOVED = {"guest_codes", "verified_emails", "facts", "memory_switches", "outbox"}
# The text columns of the rows that stay. Each is an id, or is written from the stored model.
TEXT_THAT_STAYS = {
    "customers": "id email",
    "name_words": "kind word record_id",
    "orders": "id folded_id platform_id customer_id email currency",
    "parcels": "folded_number order_id",
    "actions": "id order_id customer_id stage queue",
    "record": "action_id order_id",
    "tickets": "id owner customer_id conversation_id email status priority assignee words",
    "ticket_words": "word ticket_id",
    "alerts": "id kind about text",
    "jobs": "kind subject",
    "proofs": "guest_id conversation_id order_id email_fingerprint",
    "erased_orders": "order_id email_fingerprint platform_id",
    "erased_buyers": "fingerprint",
}


def goes_with_a_conversation(table):
    parents = (key.column.table for key in table.foreign_keys if key.ondelete == "CASCADE")
    return table is conversations or any(map(goes_with_a_conversation, parents))


def leaves(annotation):
    if get_origin(annotation) is Literal:
        return []
    parts = (
        get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    )
    return [leaf for part in parts for leaf in leaves(part)] if parts else [annotation]


def unclassed(model, within=()):
    """The text fields that have no mark, in a model and in those that it keeps."""
    found = set()
    for name, field in model.model_fields.items():
        for leaf in () if PrivacyMark.PERSONAL in field.metadata else leaves(field.annotation):
            if isinstance(leaf, type) and issubclass(leaf, Value):
                found |= set() if leaf in (model, *within) else unclassed(leaf, (model, *within))
            elif leaf in (str, bytes, Any) and PrivacyMark.KEPT not in field.metadata:
                found.add(f"{model.__name__}.{name}")
    return found


def test_every_table_has_a_known_fate():
    others = {name for name, each in metadata.tables.items() if not goes_with_a_conversation(each)}

    assert others == {*ABOUT_NO_CUSTOMER, *ROWS_ARE_REMOVED, *TEXT_THAT_STAYS}


@pytest.mark.parametrize("name", TEXT_THAT_STAYS)
def test_all_text_in_rows_that_outlast_an_erasure_is_classed(name):
    columns = metadata.tables[name].columns
    models = [each.type.kind for each in columns if isinstance(each.type, Stored)]

    texts = {each.name for each in columns if isinstance(each.type, Text)}
    assert texts == set(TEXT_THAT_STAYS[name].split())
    assert set().union(*map(unclassed, models)) == set(), "Mark each as Personal[…] or Kept[…]"


def test_all_text_in_a_webhook_that_outlasts_an_erasure_is_classed():
    assert unclassed(Proposal) == set()


class Card(Value):
    greeting: Personal[str]
    to: Personal[Address]
    motif: Kept[str] = "plain"


class Gift(Value):
    cards: tuple[Card, ...]
    sender: Personal[str | None] = None
    tags: dict[str, tuple[str, ...]] | None = None


def test_text_without_a_mark_is_found_however_it_is_nested():
    class Parcel(Value):
        gifts: list[Gift | None]

    assert unclassed(Parcel) == {"Gift.tags"}


def test_erasure_follows_the_marks_and_sets_no_field_that_was_unset():
    card = Card(greeting="For Kim", to=Address(line1="3 Elm Row", city="Leeds"), motif="roses")

    erased = Eraser().erased(Gift(cards=(card,)))

    assert erased.model_dump(exclude_unset=True) == {
        "cards": ({"greeting": ERASED, "to": {"line1": ERASED}, "motif": "roses"},)
    }
