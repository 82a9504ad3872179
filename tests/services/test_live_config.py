from decimal import Decimal

import pytest

from shopclerk.models.rules import Refused
from tests.support.small_shop import order


def test_changed_configuration_takes_effect_without_rebuilding(open_shop):
    shop = open_shop(order("delivered", days_ago=20), rules="return_window_days = 10")
    with pytest.raises(Refused):
        shop.use("request_refund")

    config = shop.services.config
    shop.services.live_config.replace(config.but(rules=config.rules.but(return_window_days=30)))

    assert shop.use("request_refund").refund == Decimal("100.00")
