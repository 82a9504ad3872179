import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput, Forbidden, NotFound
from tests.support.small_shop import ANN, STAFF, order


@pytest.fixture
def shop(open_shop, database_url):
    return open_shop(order("delivered"), order("delivered", id="A2"), database_url=database_url)


def complain(shop, subject="Broken", caller=ANN, order_id=None, **details):
    return shop.use(
        "create_support_ticket",
        caller,
        subject=subject,
        description="It is.",
        order_id=order_id,
        **details,
    )


def test_same_matter_adds_to_its_ticket_until_that_is_resolved(shop):
    first = complain(shop, order_id="A1")
    again = complain(shop, "Still broken", order_id="#a1")
    other_order = complain(shop, order_id="A2")
    shop.use("update_ticket", STAFF, ticket_id=first.id, status="resolved")
    anew = complain(shop, order_id="A1")

    assert (again.id, len(again.timeline)) == (first.id, 2)
    assert len({first.id, other_order.id, anew.id}) == 3


def test_with_no_order_the_topic_tells_matters_apart(shop):
    rude = complain(shop, "Rude courier", topic="delivery")

    assert complain(shop, "Courier again", topic="delivery").id == rude.id
    assert complain(shop, "Charged twice", topic="payment").id != rude.id


def test_staff_change_a_ticket_and_the_customer_sees_its_timeline(shop):
    ticket = complain(shop, order_id="A1")

    changes = {"priority": "high", "assignee": "kim", "topic": "product", "status": "in_progress"}
    shop.use("update_ticket", STAFF, ticket_id=ticket.id.lower(), **changes)
    shop.use("update_ticket", STAFF, ticket_id=ticket.id, note="A new one is on its way.")

    (seen,) = shop.use("query_complaint").tickets
    assert seen.model_dump(include=set(changes)) == changes
    assert [event.text for event in seen.timeline] == [
        "It is.",
        "Our staff have taken it up.",
        "A new one is on its way.",
    ]
    assert shop.use("update_ticket", STAFF, ticket_id=ticket.id, assignee="Nobody").assignee is None
    assert shop.outbox() == []


def test_tickets_are_listed_by_filter_and_for_staff_only(shop):
    lamp = complain(shop, "Große Lampe", order_id="A1")
    complain(shop, "Shirt", order_id="A2")
    shop.use("update_ticket", STAFF, ticket_id=lamp.id, priority="urgent", assignee="kim")

    for wanted in ({"priority": "urgent"}, {"assignee": "kim"}, {"search": "GROSSE lampe"}):
        assert [each.id for each in shop.use("list_tickets", STAFF, **wanted).tickets] == [lamp.id]
    assert shop.use("list_tickets", STAFF, status="resolved").tickets == ()
    with pytest.raises(Forbidden):
        shop.use("update_ticket", ticket_id=lamp.id, status="resolved")
    with pytest.raises(NotFound):
        shop.use("update_ticket", STAFF, ticket_id="T-NONE")


def test_guests_ticket_needs_an_address_and_is_answered_there(shop):
    guest = Caller.guest("g")
    with pytest.raises(BadInput, match="e-mail address"):
        complain(shop, caller=guest)
    assert shop.use("list_tickets", STAFF).tickets == ()

    ticket = complain(shop, caller=guest, email="guest@example.org")
    shop.services.staff_replies.answer_ticket(STAFF, ticket.id, "We are on it.")

    (letter,) = shop.outbox()
    assert (letter.recipient, letter.body.splitlines()[0]) == ("guest@example.org", "We are on it.")


def test_transfer_from_outside_chat_gives_staff_one_conversation_to_sum_up(shop):
    first = shop.use("transfer_to_human", reason="My lamp flickers", order_id="A1")
    second = shop.use("transfer_to_human", reason="It still flickers", order_id=None)

    briefing = shop.use("summarize_conversation", STAFF, conversation_id=first.conversation_id)
    assert (first.is_new, second.is_new, second.ticket_id) == (True, False, first.ticket_id)
    assert briefing.wants == "“My lamp flickers” “It still flickers”"
    assert briefing.order.startswith("A1: ")
    with pytest.raises(BadInput, match="user_id"):
        shop.use("transfer_to_human", STAFF, order_id=None)
