from itertools import permutations

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Message
from shopclerk.models.profiles import FactKey, Statement
from shopclerk.models.value import utc_now
from shopclerk.services.profiles.profiles import SourceMessage
from tests.support.small_shop import ANN, item, order


def learn(shop, message_id, key, value=None, withdraws=None, who=ANN, text="so I say"):
    message = Message(id=message_id, role="user", text=text, created_at=utc_now())
    statement = Statement(key=key, value=value, withdraws=withdraws, quote=text)
    shop.services.profiles.learn(SourceMessage(who, message), [statement])


def values(shop, who=ANN):
    return [fact.value for fact in shop.services.profiles.get(who).facts]


@pytest.mark.parametrize(
    ("key", "statements", "left"),
    [
        ("carrier", [("UPS", None), ("DHL", None), (None, "dhl")], []),
        ("carrier", [("DHL", None), ("UPS", None), (None, "DHL")], ["UPS"]),
        ("carrier", [("DHL", None), (None, None), ("UPS", None)], ["UPS"]),
        (
            "interests",
            [("golf", None), ("chess", None), (None, "golf"), ("Chess", None)],
            ["Chess"],
        ),
    ],
)
def test_message_order_decides_however_the_jobs_interleave_or_repeat(
    open_shop, database_url, key, statements, left
):
    shop = open_shop(database_url=database_url)

    for number, jobs in enumerate(permutations(enumerate(statements, start=1))):
        who = Caller.customer(f"customer-{number}")
        for message_id, (value, withdraws) in (*jobs, jobs[0]):
            learn(shop, message_id, key, value, withdraws, who)
        assert values(shop, who) == left, jobs


def test_one_interest_can_be_erased_and_leaves_no_words_behind(open_shop):
    shop = open_shop()
    learn(shop, 1, "interests", "falconry", text="I love falconry")
    learn(shop, 2, "interests", "chess")

    shop.services.profiles.erase(ANN, [FactKey.INTERESTS], "falconry")
    learn(shop, 1, "interests", "falconry", text="I love falconry")

    assert values(shop) == ["chess"]
    with shop.application.database.read() as connection:
        assert "falconry" not in str(connection.exec_driver_sql("SELECT * FROM facts").all())


@pytest.mark.parametrize(
    "text",
    ["my password is hunter2", "the door code is 1234", "我的密码是abc", "use 482 913", "PIN 77"],
)
def test_secret_is_never_a_fact(open_shop, text):
    shop = open_shop()

    learn(shop, 1, "special_needs", "noted", text=text)

    assert values(shop) == []


def test_habits_and_complaints_come_from_the_records_and_cite_them(open_shop):
    lamp = [item("lamp-white")]
    shop = open_shop(
        order("delivered"), order("pending", lamp, id="A2"), order("cancelled", id="A3")
    )
    ticket = shop.use("create_support_ticket", subject="Torn seam", description="It tore")
    shop.use("transfer_to_human", reason="Call me", order_id="A2")

    facts = shop.services.profiles.get(ANN).facts

    assert [(fact.heading, fact.value, fact.cites) for fact in facts] == [
        ("buying_habits", "Lamp", ("A2", "A1")),
        ("complaint_history", "Torn seam", (ticket.id,)),
    ]
    shop.services.profiles.erase(ANN)
    assert values(shop) == []
