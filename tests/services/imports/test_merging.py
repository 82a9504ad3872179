"""Files and webhooks about the same orders, in any sequence, beside what was decided here."""

import os
from datetime import timedelta
from inspect import cleandoc

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.rules import Refused
from shopclerk.models.value import utc_now
from tests.support.platforms import (
    SETTINGS,
    SHIRTS,
    fulfilment,
    shopify_export,
    shopify_order,
    shopify_refund,
    signed,
    woocommerce_order,
)
from tests.support.small_shop import STAFF

CY = Caller.customer("77", "cy@example.com")
LATER, STILL_LATER = "2026-03-05T10:00:00Z", "2026-03-06T10:00:00Z"


def fulfilled(days_ago, **changes):
    when = (utc_now() - timedelta(days=days_ago)).isoformat()
    return shopify_export({"Fulfillment Status": "fulfilled", "Fulfilled at": when} | changes)


def refunded_in_file(amount):
    return fulfilled(9, **{"Financial Status": "partially_refunded", "Refunded Amount": amount})


@pytest.fixture
def opened(open_shop, tmp_path):
    def opened(**settings):
        shop = open_shop(**SETTINGS, **settings)

        def file(text, **options):
            (tmp_path / "orders.csv").write_text(cleandoc(text), encoding="utf-8")
            return shop.load(tmp_path / "orders.csv", **options)

        def hook(payload, platform="shopify", **details):
            return shop.services.platform_webhooks.receive(
                platform, *signed(platform, payload, **details)
            )

        shop.file, shop.hook = file, hook
        shop.ask = lambda tool, **arguments: shop.use(tool, CY, order_id="1001", **arguments)
        return shop

    return opened


@pytest.fixture
def shop(opened):
    return opened()


def test_importing_again_updates_and_a_dry_run_only_tells(opened, database_url):
    shop = opened(database_url=database_url)
    assert shop.file(shopify_export(), dry_run=True).new_orders == 1
    assert shop.file(shopify_export()).new_orders == 1
    assert shop.file(shopify_export()).changes == ()
    assert "No tracking numbers" in shop.notes

    told = shop.file(refunded_in_file("20.00"), dry_run=True)
    assert told.changes == ("1001: confirmed → shipped, refunded 0 → 20.00, shipped at",)
    assert shop.order("1001").status == "confirmed"
    assert shop.file(refunded_in_file("20.00")) == told
    assert [order.paid for order in shop.use("list_orders", CY).orders] == [80]


def test_orders_of_every_batch_are_stored_alike(opened, database_url):
    shop = opened(database_url=database_url)
    rows = [f"{n},c{n},2026-03-14,shipped,Z{n},Mug,5.00" for n in range(1100)]
    text = "\n".join(["Order,Customer ID,Date,Status,Tracking,Item,Total", *rows])

    assert (shop.file(text).new_orders, shop.file(text).changed_orders) == (1100, 0)

    last = Caller.customer("c1099")
    assert shop.use("query_logistics", last, tracking_number="z1099").order_id == "1099"
    assert shop.services.customers.get(last).id == "c1099"
    assert shop.order("1099").items == shop.order("0").items


def test_one_file_may_have_unchanged_changed_and_new_orders(shop):
    def sheet(numbers, shipped=()):
        rows = (f"{n},c1,{'shipped' if n in shipped else 'paid'},5.00" for n in numbers)
        return "\n".join(["Order,Customer ID,Status,Total", *rows])

    shop.file(sheet(range(100)))
    report = shop.file(sheet(range(200), shipped=[3, 80]))

    assert (report.orders, report.new_orders, report.changed_orders) == (200, 100, 2)
    assert [shop.order(n).status for n in ("79", "80", "199")] == [
        "confirmed",
        "shipped",
        "confirmed",
    ]


def test_file_with_an_error_changes_nothing(shop):
    with pytest.raises(BadInput, match="row 602, column B"):
        shop.file("\n".join(["Order,Total", *(f"{n},5.00" for n in range(600)), "600,much"]))

    assert shop.services.order_reports.latest(STAFF, 1, None) == []


def test_older_export_undoes_neither_our_cancellation_nor_the_shops_refund(shop):
    shop.file(shopify_export())
    shop.confirm(shop.ask("cancel_order"), CY)
    shop.file(shopify_export())
    assert (shop.order("1001").status, shop.order("1001").refunded) == ("cancelled", 100)

    called_off = {"Cancelled at": LATER, "Financial Status": "refunded", "Refunded Amount": "100"}
    shop.file(shopify_export(called_off))
    assert shop.file(shopify_export()).outdated_orders == 1
    order = shop.order("1001")
    assert (order.status, order.refunded, len(order.payments)) == ("cancelled", 100, 2)


def test_overwrite_takes_a_correction_that_looks_older(shop):
    shop.file(refunded_in_file("80"))

    shop.file(refunded_in_file("8"))
    assert shop.order("1001").refunded == 80
    shop.file(refunded_in_file("8"), overwrite=True)
    assert shop.order("1001").refunded == 8


@pytest.mark.parametrize(
    "sequence", ["file order one", "one order file", "order file one", "file one"]
)
def test_refund_counts_once_however_often_it_is_reported(shop, sequence):
    refund = shopify_refund(9, "20.00")
    reports = {
        "file": lambda: shop.file(refunded_in_file("20.00")),
        "order": lambda: shop.hook(shopify_order(refunds=[refund], updated_at=LATER)),
        "one": lambda: shop.hook(refund, topic="refunds/create"),
    }
    shop.file(shopify_export())

    for name in sequence.split():
        reports[name]()
        assert shop.order("1001").paid == 80


def test_our_refund_counts_once_by_file_and_again_by_webhook(shop):
    shop.file(refunded_in_file("5.00"))
    started = shop.confirm(shop.ask("request_refund", variant_ids=["LA-W"]), CY)
    shop.decide("receive", shop.decide("approve", started))

    shop.file(refunded_in_file("65.00"))
    assert shop.order("1001").paid == 35
    refunds = [shopify_refund(8, "5.00"), shopify_refund(9, "60.00", 2)]
    shop.hook(shopify_order(refunds=refunds, fulfillments=[fulfilment()], updated_at=LATER))
    assert shop.order("1001").paid == 35
    assert [(line.name, line.paid) for line in shop.services.orders.held_lines(CY, "1001")] == [
        ("Shirt - S", 40)
    ]


def test_earlier_refunds_that_a_webhook_lists_singly_are_not_taken_for_ours(shop):
    shop.file(refunded_in_file("30.00"))
    started = shop.confirm(shop.ask("request_refund", variant_ids=["SH-S"]), CY)
    shop.decide("receive", shop.decide("approve", started))

    shop.hook(shopify_order(refunds=[shopify_refund(8, "10.00"), shopify_refund(9, "20.00")]))

    assert shop.order("1001").paid == 50


def test_refund_that_the_shop_marked_done_is_found_in_a_larger_sum(opened):
    shop = opened(applied_by="shop")
    shop.file(fulfilled(9))
    started = shop.confirm(shop.ask("request_refund", variant_ids=["SH-S"]), CY)
    shop.decide("mark_done", shop.decide("receive", started))

    shop.file(refunded_in_file("55.00"))

    assert (shop.answer(started, "same").refunded, shop.order("1001").paid) == (20, 45)


def test_unit_that_the_shop_refunded_cannot_be_returned_again_after_a_later_file(shop):
    shop.hook(shopify_order(refunds=[shopify_refund(9, "20.00", 1)]))
    shop.file(refunded_in_file("20.00"))

    assert shop.ask("request_refund").refund == 80
    with pytest.raises(Refused):
        shop.ask("request_refund", variant_ids=["SH-S", "SH-S"])


@pytest.mark.parametrize("by", ["file", "webhook"])
def test_shipment_after_a_cancellation_alerts_staff_once(shop, by):
    shop.file(shopify_export())
    shop.confirm(shop.ask("cancel_order"), CY)
    assert "has shipped although" in shop.file(fulfilled(0), dry_run=True).warnings[0]
    assert shop.services.alerts.open(STAFF) == []

    for _ in range(2):
        shop.file(fulfilled(0)) if by == "file" else shop.hook(
            fulfilment(), topic="fulfillments/create"
        )

    [alert] = shop.services.alerts.open(STAFF)
    assert (alert.kind, alert.about) == ("order.shipped_after_cancellation", "1001")


def test_return_window_counts_from_fulfilment_plus_the_transit_time(opened, clock):
    shop = opened(rules="transit_days = 4\nreturn_window_days = 10")
    shop.file(fulfilled(1))
    assert shop.ask("request_refund").needs_approval

    clock.advance(days=13)
    assert not shop.ask("request_refund").needs_approval
    clock.advance(days=1)
    assert shop.ask("check_refund_eligibility").rule == "return_window_days"


def test_export_does_not_take_back_what_a_later_webhook_said(shop):
    arrived = fulfilment(shipment_status="delivered", updated_at=LATER)
    moved = {"address1": "2 New Road"}
    shop.hook(shopify_order(fulfillments=[arrived], shipping_address=moved, updated_at=LATER))

    shop.file(refunded_in_file("20.00"))

    order = shop.order("1001")
    assert (order.status, order.address.line1, order.paid) == ("delivered", "2 New Road", 80)
    assert (order.customer_id, order.shipments[0].tracking_number) == ("77", "1Z999")


@pytest.mark.parametrize(("units", "status"), [(1, "shipped"), (3, "delivered")])
def test_one_parcels_arrival_is_the_orders_only_if_it_holds_everything(shop, units, status):
    shop.file(shopify_export())
    parcel = fulfilment(shipment_status="delivered", line_items=[{"quantity": units}])

    shop.hook(parcel, topic="fulfillments/update")

    order = shop.order("1001")
    assert (order.status, len(order.items), order.paid) == (status, 2, 100)


def test_sheet_of_tracking_numbers_adds_to_stored_orders_only(shop):
    shop.file(shopify_export())

    report = shop.file("Order,Tracking number,Carrier\n#1001,ZX1,DHL\n#1002,ZX2,DHL")

    order = shop.order("1001")
    assert (order.status, order.paid, order.shipments[0].carrier) == ("shipped", 100, "DHL")
    assert "Order 1002 is left out" in report.warnings[0]


def test_order_is_matched_by_its_platform_id_whatever_number_is_shown(shop):
    shop.file("order_id,status,email,total\n730,processing,cy@example.com,100.00")

    shop.hook(woocommerce_order(number="WC-12", status="cancelled"), "woocommerce")

    [order] = shop.use("list_orders", CY).orders
    assert shop.order("wc-12") == shop.order("730") == order
    assert order.status == "cancelled"


def test_other_order_with_the_same_number_is_left_out(shop):
    shop.file(shopify_export())

    report = shop.file(shopify_export({"Id": "999", "Email": "dee@example.com"}))

    assert (report.orders, shop.order("1001").email) == (0, "cy@example.com")
    assert "another one has that number" in report.warnings[0]


def test_customer_whom_a_webhook_names_gets_the_orders_that_a_file_has_by_address(
    opened, database_url
):
    shop = opened(database_url=database_url)
    shop.file(shopify_export())
    assert shop.services.customers.get(CY).name == "Cy Young"

    shop.hook(shopify_order(id=2, name="#1002"))

    by_key = shop.services.customers.speak_for(STAFF, "CY@example.com")
    for caller in (Caller.customer("77"), Caller.customer("unknown", "cy@example.com"), by_key):
        assert len(shop.use("list_orders", caller).orders) == 2
    assert shop.use("list_orders", Caller.customer("bob", "bob@example.com")).orders == ()


def test_typed_billing_address_and_customer_0_open_nobody_elses_orders(shop):
    shop.hook(woocommerce_order(), "woocommerce")
    shop.hook(woocommerce_order(id=731, number="731", customer_id=5), "woocommerce")

    for caller in (Caller.customer("5"), Caller.customer("0")):
        with pytest.raises(NotFound):
            shop.use("query_order_status", caller, order_id="730")


def test_results_say_when_old_data_is_from_until_the_shop_sends_news(shop, clock):
    shop.file("Order,Email,Status,Tracking\n1001,cy@example.com,shipped,ZX1")
    assert shop.order("1001").as_of is None

    clock.advance(hours=25)
    as_of = shop.use("query_logistics", CY, tracking_number="ZX1").as_of
    assert shop.order("1001").as_of == as_of
    assert clock() - as_of > timedelta(hours=25)

    shop.hook(woocommerce_order(), "woocommerce")
    assert shop.order("1001").as_of is None


def test_late_and_repeated_webhooks_change_nothing(opened, database_url):
    shop = opened(database_url=database_url)
    sent = shopify_order(fulfillments=[fulfilment()], updated_at=LATER)

    assert shop.hook(sent, delivery="a") == "saved"
    assert (
        shop.hook(sent | {"updated_at": STILL_LATER, "cancelled_at": LATER}, delivery="a")
        == "duplicate"
    )
    assert shop.hook(shopify_order(), delivery="b") == "outdated"
    assert shop.hook(shopify_order(updated_at=LATER), delivery="c") == "outdated"
    assert shop.order("1001").status == "shipped"

    undone = shopify_order(fulfillments=[fulfilment(status="cancelled")], updated_at=STILL_LATER)
    shop.hook(undone)
    assert shop.ask("cancel_order").refund == 100


MOVED = {"Shipping Address1": "2 New Road", "Email": "new@example.com"}


def with_later_order(export, placed):
    later = shopify_export({"Name": "#1002", "Id": "2", "Created at": placed})
    return export + later.partition("\n")[2]


@pytest.mark.parametrize("friday_first", [True, False])
def test_older_export_changes_nothing(opened, database_url, friday_first):
    shop = opened(database_url=database_url)
    friday = with_later_order(shopify_export(MOVED), "2026-03-06 10:00:00 -0500")

    for text in (friday, shopify_export())[:: 1 if friday_first else -1]:
        shop.file(text)

    order = shop.order("1001")
    assert (order.address.line1, order.email) == ("2 New Road", "new@example.com")


def test_of_two_exports_that_mention_the_same_times_the_one_saved_later_holds(shop, tmp_path):
    monday = tmp_path / "monday.csv"
    monday.write_text(shopify_export())
    os.utime(monday, (0, (utc_now() - timedelta(days=4)).timestamp()))
    shop.file(shopify_export(MOVED))

    assert shop.load(monday).outdated_orders == 1
    assert shop.order("1001").address.line1 == "2 New Road"


def test_export_of_an_earlier_period_is_taken_where_it_shows_progress(shop):
    shop.file(with_later_order(shopify_export(), "2026-03-06 10:00:00 -0500"))

    shop.file(shopify_export(MOVED | {"Fulfillment Status": "fulfilled"}))

    assert (shop.order("1001").status, shop.order("1001").email) == ("shipped", "new@example.com")


def test_creation_that_arrives_after_an_update_of_the_same_second_changes_nothing(shop):
    shop.hook(shopify_order(shipping_address={"address1": "2 New Road"}))

    assert shop.hook(shopify_order(), topic="orders/create") == "outdated"
    assert shop.order("1001").address.line1 == "2 New Road"


def test_update_from_before_the_parcel_left_brings_its_address_and_not_its_status(shop):
    shop.hook(shopify_order())
    shop.hook(fulfilment(), topic="fulfillments/create")

    moved = {"address1": "2 New Road"}
    shop.hook(shopify_order(updated_at="2026-03-02T18:00:00-05:00", shipping_address=moved))

    order = shop.order("1001")
    assert (order.status, order.address.line1, len(order.shipments)) == ("shipped", "2 New Road", 1)


def test_delivery_date_stays_when_the_parcels_record_is_touched(shop):
    for time in (LATER, STILL_LATER):
        parcel = fulfilment(shipment_status="delivered", updated_at=time)
        shop.hook(shopify_order(fulfillments=[parcel], updated_at=time))
        shop.hook(parcel, topic="fulfillments/update")

    assert shop.order("1001").delivered_at.day == 5


@pytest.mark.parametrize(
    "other",
    [
        shopify_export({"Id": "999", "Email": "dee@example.com"}),
        shopify_export({"Id": "", "Email": "dee@example.com", "Created at": "2026-05-01"}),
    ],
    ids=["another id", "no id"],
)
def test_overwriting_never_hands_a_request_to_another_buyer(shop, other):
    shop.file(shopify_export())
    shop.confirm(shop.ask("cancel_order"), CY)

    report = shop.file(other, overwrite=True)

    assert (shop.order("1001").email, report.replaced_orders) == ("cy@example.com", ())
    assert "its buyer's requests must stay with it" in report.warnings[0]


def test_corrected_address_of_the_same_sale_is_no_other_order(shop):
    shop.file(shopify_export({"Id": ""}, [SHIRTS]))

    shop.file(shopify_export({"Id": "", "Email": "cy@example.org"}, [SHIRTS]))

    assert shop.order("1001").email == "cy@example.org"


def test_shopifys_test_order_takes_no_real_orders_number(shop):
    assert shop.hook(shopify_order(id=1, test=True), topic="orders/create") == "ignored"
    assert shop.hook(shopify_order(test=False), topic="orders/create") == "saved"


@pytest.mark.parametrize(
    ("balance", "refund", "is_held"),
    [("15.00", 85, False), ("0.03", 100, False), ("-0.03", 100, False), ("100.00", 0, True)],
)
def test_balance_of_an_order_that_is_called_paid_is_not_refunded(shop, balance, refund, is_held):
    shop.hook(shopify_order(total_outstanding=balance))

    preview = shop.ask("cancel_order")

    assert (preview.refund, preview.needs_approval) == (refund, is_held)
    assert "nothing to refund" not in preview.summary


def test_number_that_lost_its_leading_zeros_is_the_same_order_only_for_the_same_sale(shop):
    header = "Order,Email,Status,Total\n"
    shop.file(f"{header}123,cy@example.com,paid,5.00\n124,cy@example.com,paid,5.00")

    report = shop.file(f"{header}00123,cy@example.com,paid,5.00\n00124,dee@example.com,paid,5.00")

    assert (report.new_orders, shop.order("00123").id) == (1, "123")


def test_item_that_is_added_to_a_paid_order_is_not_paid_while_that_is_on_hold(shop):
    shop.hook(woocommerce_order(), "woocommerce")
    grown = woocommerce_order(total="125.00", fee_lines=[{"total": "25.00"}])

    shop.hook(grown | {"status": "on-hold", "date_modified_gmt": LATER}, "woocommerce")
    assert shop.order("730").paid == 100

    shop.hook(grown | {"date_modified_gmt": STILL_LATER}, "woocommerce")
    assert shop.order("730").paid == 125
    assert shop.use("cancel_order", CY, order_id="730").needs_approval


@pytest.mark.parametrize(
    ("status", "then"), [("processing", "cancelled"), ("completed", "delivered")]
)
def test_deleted_order_is_off_unless_it_has_left_and_until_it_is_restored(shop, status, then):
    shop.hook(woocommerce_order(status=status), "woocommerce")

    shop.hook({"id": 730}, "woocommerce", topic="order.deleted")
    assert (shop.order("730").status, shop.order("730").paid) == (then, 100)

    shop.hook(woocommerce_order(date_modified_gmt=LATER), "woocommerce", topic="order.restored")
    assert shop.order("730").status == "confirmed"


@pytest.mark.parametrize("balance", ["0.00", "-60.00"])
def test_item_that_shopify_takes_off_a_paid_order_with_no_refund_is_owed(shop, balance):
    shop.hook(shopify_order())
    restocked = shopify_refund(9, "0", 2) | {"transactions": []}

    cut = {"current_total_price": "40.00", "total_outstanding": balance}
    shop.hook(shopify_order(refunds=[restocked], updated_at=LATER, **cut))

    assert (shop.order("1001").paid, shop.order("1001").owed) == (100, 60)


def test_overwriting_with_an_older_export_keeps_a_refund_that_the_platform_reported(shop):
    shop.hook(shopify_order(refunds=[shopify_refund(9, "20.00", 1)]))

    shop.file(shopify_export(), overwrite=True)

    assert shop.order("1001").refunded == 20


def test_export_brings_a_payment_that_came_after_all_was_refunded(shop):
    part = {"Outstanding Balance": "70.00", "Refunded Amount": "30.00"}
    shop.file(shopify_export(part | {"Financial Status": "refunded"}))

    shop.file(shopify_export({"Financial Status": "partially_refunded", "Refunded Amount": "30"}))

    assert (shop.order("1001").paid, shop.order("1001").status) == (70, "confirmed")
