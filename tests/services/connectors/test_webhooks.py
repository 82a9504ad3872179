from datetime import UTC, datetime

import pytest

from shopclerk.models.value import utc_now
from shopclerk.services.connectors.shopify import connector as shopify
from shopclerk.services.connectors.woocommerce import connector as woocommerce
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.services.orders.line_values import paid_lines
from shopclerk.settings import ShopConfig
from tests.support.platforms import (
    fulfilment,
    shopify_order,
    shopify_refund,
    signed,
    woocommerce_order,
)

CONTEXT = ImportContext.of(ShopConfig(orders={"statuses": {"at-depot": "shipped"}}), utc_now())


def from_shopify(**changes):
    return shopify.read(*signed("shopify", shopify_order(**changes)), CONTEXT).order


def from_woocommerce(**changes):
    return woocommerce.read(*signed("woocommerce", woocommerce_order(**changes)), CONTEXT)


@pytest.mark.parametrize(
    ("total", "goods", "shipping"), [("107.50", [33, 69], 5.5), ("95.00", [30, 60], 5)]
)
def test_shopifys_lines_have_their_own_discounts_and_taxes_added_or_included(
    total, goods, shipping
):
    shirts, lamp = shopify_order()["line_items"]
    order = from_shopify(
        line_items=[
            shirts | {"discount_allocations": [{"amount": "10.00"}], "tax_lines": [{"price": "3"}]},
            lamp | {"tax_lines": [{"price": "6.00"}, {"price": "3.00"}]},
        ],
        shipping_lines=[
            {
                "price": "8",
                "discount_allocations": [{"amount": "3"}],
                "tax_lines": [{"price": ".5"}],
            }
        ],
        total_discounts="13.00",
        total_tax="12.50",
        total_price=total,
    )

    assert ([lot.paid for lot in paid_lines(order)], order.shipping_charge) == (goods, shipping)


def test_refund_in_the_customers_currency_is_counted_in_the_shops():
    whole = {"shop_money": {"amount": "100.00"}, "presentment_money": {"amount": "15000"}}

    order = from_shopify(total_price_set=whole, refunds=[shopify_refund(9, "3000", currency="JPY")])

    assert (order.currency, order.net_paid) == ("USD", 80)


def test_item_taken_off_before_the_payment_was_never_paid_for():
    removed = shopify_refund(9, "0", 2) | {"transactions": []}

    order = from_shopify(refunds=[removed], current_total_price="40.00", total_outstanding="0.00")

    assert (order.net_paid, [(lot.name, lot.paid) for lot in paid_lines(order)]) == (
        40,
        [("Shirt - S", 40)],
    )


@pytest.mark.parametrize(
    ("states", "status"),
    [
        (["delivered", "in_transit"], "shipped"),
        (["delivered", "out_for_delivery"], "out_for_delivery"),
        (["delivered", "delivered"], "delivered"),
    ],
)
def test_order_is_as_far_as_its_last_parcel(states, status):
    sent = [fulfilment(shipment_status=s, tracking_numbers=[f"Z{n}"]) for n, s in enumerate(states)]

    order = from_shopify(fulfillments=sent)

    assert (order.status, bool(order.delivered_at)) == (status, status == "delivered")
    assert [each.tracking_number for each in order.shipments] == ["Z0", "Z1"]


def test_woocommerces_fees_and_taxes_stay_out_of_the_goods():
    shirts, lamp = woocommerce_order()["line_items"]
    order = from_woocommerce(
        line_items=[
            shirts | {"total": "30.00", "total_tax": "2.100000"},
            lamp | {"total_tax": "11.4"},
        ],
        fee_lines=[{"total": "2.00", "total_tax": "0.38"}],
        refunds=[{"id": 9, "total": "-5.00"}],
        discount_total="10.00",
        shipping_total="10.00",
        shipping_tax="1.90",
        total_tax="15.78",
        total="117.78",
    ).order

    amounts = [*(lot.paid for lot in paid_lines(order)), order.shipping_charge, order.net_paid]
    assert list(map(str, amounts)) == ["32.10", "71.40", "11.90", "112.78"]


@pytest.mark.parametrize(
    ("changes", "status", "paid"),
    [
        ({"status": "on-hold", "date_paid_gmt": None}, "pending", 0),
        ({"payment_method": "cod", "date_paid_gmt": None}, "confirmed", 0),
        ({"status": "completed", "date_completed_gmt": utc_now().isoformat()}, "shipped", 100),
        ({"status": "completed", "date_completed_gmt": "2026-03-03T10:00:00"}, "delivered", 100),
        ({"status": "refunded"}, "refunded", 0),
        ({"status": "at-depot"}, "shipped", 100),
    ],
)
def test_woocommerces_status_gives_ours(changes, status, paid):
    order = from_woocommerce(**changes).order

    assert (order.status, order.net_paid, order.customer_id) == (status, paid, None)


def test_draft_is_no_order_and_an_unknown_status_is_only_a_guess():
    assert from_woocommerce(status="checkout-draft") is None
    assert "status" in from_woocommerce(status="with-the-engraver").guessed
    assert "status" not in from_woocommerce(status="processing").guessed


def test_tracking_plugins_meta_data_gives_the_parcels():
    listed = {"tracking_provider": "", "custom_tracking_provider": "DHL", "tracking_number": "003"}
    order = from_woocommerce(
        meta_data=[
            {
                "key": "_wc_shipment_tracking_items",
                "value": [listed | {"date_shipped": "1773498600"}],
            },
            {"key": "_tracking_number", "value": "ZX2"},
            {"key": "_aftership_tracking_items", "value": "no list"},
        ]
    ).order

    parcels = [(each.tracking_number, each.carrier) for each in order.shipments]
    assert parcels == [("003", "DHL"), ("ZX2", None)]
    assert order.shipped_at == datetime(2026, 3, 14, 14, 30, tzinfo=UTC)
