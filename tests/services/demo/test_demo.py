from contextlib import closing

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadSetting
from shopclerk.models.reports import ConversationEnding
from shopclerk.models.shop import OrderStatus
from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.support.shops import bearer

STAFF = Caller.staff("test")


def test_demo_has_orders_in_every_status_dated_from_the_day_it_was_seeded(tmp_path, models, clock):
    clock.advance(days=400)
    application = build_application(Settings(home=tmp_path), demo=True, models=models, clock=clock)

    with closing(application.database):
        orders = application.services.order_reports.latest(STAFF, 100, None)
        assert len(application.services.customers.first(100)) >= 5

    assert len(orders) >= 15
    assert {order.status for order in orders} == set(OrderStatus)
    assert all(0 <= (clock() - order.placed_at).days < 90 for order in orders)


def test_demo_data_never_enters_the_real_home(demo, open_shop):
    services = open_shop().services

    assert (services.order_reports.latest(STAFF, 1, None), services.knowledge.documents()) == (
        [],
        [],
    )


@pytest.mark.parametrize("first_is_demo", [True, False])
def test_demo_and_shop_refuse_each_others_database(tmp_path, databases, models, first_is_demo):
    settings = Settings(home=tmp_path, database_url=databases.url(tmp_path / "shared.db"))
    build_application(settings, demo=first_is_demo, models=models).database.close()

    with pytest.raises(BadSetting, match="SHOPCLERK_DATABASE_URL"):
        build_application(settings, demo=not first_is_demo, models=models)


def test_demo_has_a_month_of_varied_conversations_that_is_no_traffic(
    tmp_path, models, database_url
):
    application = build_application(
        Settings(home=tmp_path, database_url=database_url), demo=True, models=models
    )

    with closing(application.database):
        month = application.services.overviews.of_last(STAFF, 31)
        reading = application.services.meter.read(STAFF)
        gaps = application.services.unanswered.most_asked(STAFF, 10)

    assert month.conversations > 250
    assert len(month.intents) >= 8
    assert all(
        month.endings[each] > 10
        for each in ConversationEnding
        if each is not ConversationEnding.GOING_ON
    )
    assert month.thumbs_up > month.thumbs_down > 0
    assert [gap.times for gap in gaps] == [11, 8, 5, 3]
    assert (reading.totals, reading.hand_offs.size) == ({}, 3)


def test_demo_has_an_approval_and_a_return_waiting(demo):
    waiting = demo.http.get("/api/staff/actions", headers=bearer(demo.key("staff"))).json()

    stages = {action["status"] for action in waiting["actions"]}
    assert stages == {"awaiting_approval", "awaiting_goods"}


def test_demos_past_leaves_the_customers_in_the_picker_alone(demo):
    services = demo.application.services
    callers = [Caller.customer(customer.id) for customer in services.customers.first(5)]

    talks = [talk.id for caller in callers for talk in services.conversations.latest(caller, 9)]

    assert talks == ["conv_demo_preferences"]
    assert sum(len(services.tickets.of(caller)) for caller in callers) == 3
