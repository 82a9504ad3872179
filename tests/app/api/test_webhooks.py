import pytest

from tests.support.platforms import SETTINGS, fulfilment, shopify_order, signed, woocommerce_order
from tests.support.shops import bearer, token_for

ORDERS = {"shopify": ("1001", shopify_order), "woocommerce": ("730", woocommerce_order)}


@pytest.fixture
def shop(start):
    return start(demo=False, **SETTINGS)


def post(shop, platform, headers, body):
    return shop.http.post(f"/api/webhooks/{platform}", headers=headers, content=body)


@pytest.mark.parametrize("platform", ORDERS)
def test_only_a_body_that_is_signed_with_the_secret_is_taken(shop, platform):
    order_id, payload = ORDERS[platform]
    headers, body = signed(platform, payload(), delivery="one")

    for refused in (
        ({}, body),
        (headers, body + b" "),
        signed(platform, payload(), secret="other"),
    ):
        assert post(shop, platform, *refused).status_code == 401
    assert post(shop, platform, *signed(platform, {"id": 1})).status_code == 422
    assert post(shop, platform, *signed(platform, {"id": 1}, "other/topic")).json() == {
        "outcome": "ignored"
    }

    assert post(shop, platform, headers, body).json() == {"outcome": "saved"}
    assert post(shop, platform, headers, body).json() == {"outcome": "duplicate"}
    assert shop.order(order_id)["status"] == "confirmed"


def test_platform_with_no_secret_is_refused_by_the_settings_name(demo):
    response = post(demo, "shopify", *signed("shopify", shopify_order(), secret=""))

    assert response.status_code == 401
    assert "SHOPCLERK_SHOPIFY_SECRET" in response.json()["message"]


def test_woocommerces_unsigned_ping_gets_200(shop):
    assert post(shop, "woocommerce", {}, b"webhook_id=12").status_code == 200


def test_customer_is_told_the_tracking_number_and_how_old_it_is(shop, clock):
    post(shop, "shopify", *signed("shopify", shopify_order(fulfillments=[fulfilment()])))
    chat = shop.chat("gid://shopify/Customer/77")

    fresh = chat.say("Where is order 1001?")["reply"]
    clock.advance(days=3)
    stale = chat.say("Where is order 1001?")["reply"]

    assert "1Z999" in fresh
    assert ("3 days old" in fresh, "3 days old" in stale) == (False, True)


def test_token_for_customer_0_is_refused(demo):
    assert demo.http.get("/api/customers/me", headers=bearer(token_for(0))).status_code == 401


def test_dry_run_of_a_push_changes_nothing(demo):
    body = {"orders": [{"id": "45298", "currency": "USD", "status": "delivered"}]}

    answer = demo.http.put("/api/shop?dry_run=true", json=body, headers=bearer(demo.key("shop")))

    assert answer.json()["changed_orders"] == 1
    assert demo.order("45298")["status"] != "delivered"
