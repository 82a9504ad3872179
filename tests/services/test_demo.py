from contextlib import closing

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadSetting
from shopclerk.models.shop import OrderStatus
from shopclerk.settings import Settings
from shopclerk.wiring import assemble

STAFF = Caller.staff("test")


def test_demo_has_orders_in_every_status_dated_from_the_day_it_was_seeded(tmp_path, models, clock):
    clock.advance(days=400)
    clerk = assemble(Settings(home=tmp_path), demo=True, models=models, clock=clock)

    with closing(clerk.database):
        orders = clerk.services.orders.latest(STAFF, 100, None)
        assert len(clerk.services.customers.first(100)) >= 5

    assert len(orders) >= 15
    assert {order.status for order in orders} == set(OrderStatus)
    assert all(0 <= (clock() - order.placed_at).days < 90 for order in orders)


def test_demo_data_never_enters_the_real_home(demo, open_shop):
    services = open_shop().services

    assert (services.orders.latest(STAFF, 1, None), services.knowledge.documents()) == ([], [])


@pytest.mark.parametrize("first_is_demo", [True, False])
def test_demo_and_shop_refuse_each_others_database(tmp_path, models, first_is_demo):
    settings = Settings(home=tmp_path, database_url=f"sqlite:///{tmp_path}/shared.db")
    assemble(settings, demo=first_is_demo, models=models).database.close()

    with pytest.raises(BadSetting, match="SHOPCLERK_DATABASE_URL"):
        assemble(settings, demo=not first_is_demo, models=models)
