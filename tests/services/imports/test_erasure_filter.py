"""Erasure lasts, whatever the shop sends afterwards."""

import json
from datetime import timedelta

import pytest

from tests.support.platforms import (
    SETTINGS,
    fulfilment,
    shopify_export,
    shopify_order,
    signed,
    woocommerce_order,
)
from tests.support.small_shop import ANN, CUSTOMERS, STAFF, order

CY = "cy@example.com"
DETAILS = (CY, "young", "old road")
LATER = "2026-03-09T10:00:00-05:00"


@pytest.fixture
def shop(open_shop, tmp_path, databases):
    shop = open_shop(**SETTINGS)
    shop.services.privacy.erase(ANN)  # Her address is the same as Cy's.

    def load(text, name="orders.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return shop.load(tmp_path / name, **options)

    def stored(*details):
        everything = databases.stored_in(shop.application.home).lower()
        return [each for each in details or DETAILS if each.encode() in everything]

    shop.take, shop.stored = load, stored
    return shop


def hear(shop, payload, topic=None, platform="shopify"):
    return shop.services.platform_webhooks.receive(platform, *signed(platform, payload, topic))


def erase(shop, who):
    shop.services.privacy.erase(shop.services.customers.speak_for(STAFF, who))


def as_shop_file(*orders, customers=CUSTOMERS):
    return json.dumps({"customers": customers, "orders": orders})


FIRST_NEWS = {
    "an export": lambda shop: shop.take(shopify_export()),
    "a webhook": lambda shop: hear(shop, shopify_order()),
}


@pytest.mark.parametrize("first", FIRST_NEWS)
def test_no_export_or_webhook_brings_details_back_and_the_order_still_moves_on(shop, first):
    FIRST_NEWS[first](shop)
    assert shop.stored() == list(DETAILS)
    erase(shop, CY)

    shop.take(shopify_export())
    shop.take(shopify_export(), overwrite=True)
    hear(shop, shopify_order(updated_at=LATER))
    hear(shop, shopify_order(updated_at=LATER, email="cy@moved.example"))
    hear(shop, fulfilment(updated_at=LATER), "fulfillments/create")

    assert shop.stored(*DETAILS, "moved.example") == []
    assert (shop.order("1001").status, shop.order("1001").paid) == ("shipped", 100)


def test_woocommerce_brings_back_neither_the_order_nor_the_account(shop):
    hear(shop, woocommerce_order(customer_id=5), platform="woocommerce")
    erase(shop, "5")

    done = {"status": "completed", "date_modified_gmt": "2026-03-09T15:00:00"}
    hear(shop, woocommerce_order(customer_id=5, **done), platform="woocommerce")

    assert shop.stored() == []
    assert shop.order("730").status != "confirmed"


def test_file_that_numbers_the_order_by_the_platforms_id_is_still_about_it(shop):
    hear(shop, shopify_order())
    erase(shop, CY)

    report = shop.take(shopify_export({"Name": "5500000000001", "Id": ""}))

    assert (report.new_orders, shop.stored()) == (0, [])


def test_earlier_order_that_comes_to_light_is_erased_too_but_not_by_a_dry_run(shop):
    hear(shop, shopify_order())
    erase(shop, CY)
    older = {"Name": "#900", "Id": "5500000000900", "Created at": "2025-01-05 10:00:00 -0500"}

    shop.take(shopify_export(older), dry_run=True)
    assert shop.stored("5500000000900") == []
    shop.take(shopify_export(older))

    assert (shop.order("900").paid, shop.stored()) == (100, [])


def test_new_order_is_new_business_and_leaves_the_old_one_erased(shop):
    hear(shop, shopify_order())
    erase(shop, CY)

    hear(shop, shopify_order(id=2, name="#1002", order_number=1002, created_at=LATER))
    hear(shop, shopify_order(updated_at=LATER))

    new, old = shop.order("1002"), shop.order("1001")
    assert (new.email, new.address.line1) == (CY, "1 Old Road")
    assert (old.email, old.address, old.customer_name) == (None, None, "")
    assert shop.services.customers.get(STAFF.but(customer_id="77")).name == "Cy Young"


@pytest.mark.parametrize("has_an_order", [True, False])
@pytest.mark.parametrize(
    ("hours", "statuses", "is_kept"),
    [
        (-1, ["shipped"], False),
        (-1, ["cancelled"], False),
        (-1, ["confirmed", "shipped"], True),
        (1, ["shipped"], True),
    ],
)
def test_order_from_before_the_erasure_keeps_its_details_only_if_it_arrives_unshipped(
    shop, clock, has_an_order, hours, statuses, is_kept
):
    if has_an_order:
        shop.push(order("delivered", customer_id="bob", placed_at=LATER))
    erase(shop, "bob")
    placed = {"customer_id": "bob", "placed_at": clock() + timedelta(hours=hours)}
    clock.advance(days=2)

    for status in statuses:
        shop.push(order(status, id="B2", **placed), customers=CUSTOMERS)

    assert shop.order("B2").status == statuses[-1]
    assert bool(shop.stored("old road")) == bool(shop.stored("bob@example.com")) == is_kept


def test_anothers_order_may_replace_an_erased_one_and_the_erased_one_comes_back_blank(shop):
    shop.take(shopify_export())
    erase(shop, CY)
    dees = {"Id": "77001", "Email": "dee@example.com", "Billing Name": "Dee"}

    shop.take(shopify_export(dees), overwrite=True)
    assert shop.order("1001").email == "dee@example.com"
    shop.take(shopify_export(), overwrite=True)

    assert shop.stored(CY, "young") == []


@pytest.mark.parametrize("way", ["pushed", "from a file"])
def test_account_stays_erased_until_it_orders_again(shop, way):
    def send(*orders):
        if way == "pushed":
            shop.push(*orders, customers=CUSTOMERS)
        else:
            shop.take(as_shop_file(*orders), "shop.json")
        return shop.services.customers.get(ANN).email

    send(order("pending"))
    erase(shop, "ann")

    assert send(order("shipped")) is None
    assert shop.stored("ann@example.com", "old road") == []
    assert send(order("shipped"), order("pending", id="A2")) == "ann@example.com"
    assert (shop.order("A1").address, shop.order("A2").address.line1) == (None, "1 Old Road")


def test_id_that_is_an_address_keeps_its_pseudonym(shop):
    records = as_shop_file(
        order("pending", customer_id=CY), customers=[{"id": CY, "name": "Young"}]
    )
    shop.take(records, "shop.json")
    erase(shop, CY)
    pseudonym = shop.order().customer_id

    report = shop.take(records, "shop.json")

    assert (report.changed_orders, shop.order().customer_id, shop.stored()) == (0, pseudonym, [])
