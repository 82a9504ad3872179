"""What happens to Shopclerk's decisions when the shop sends its own records again."""

import pytest

from tests.support.small_shop import (
    ANN,
    CUSTOMERS,
    HOME,
    NEW_HOME,
    STAFF,
    item,
    order,
    paid,
    refunded,
    swap,
)


@pytest.fixture
def lamp_returned(open_shop):
    shop = open_shop(order("delivered"))
    shop.done = shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))
    return shop


def test_import_undoes_no_decision(open_shop):
    shop = open_shop(order("pending", payments=[paid(100, "gift")]))
    shop.do("change_default_address", address=NEW_HOME)
    shop.do("cancel_order")

    shop.push(order("confirmed", payments=[paid(100, "gift")]), customers=CUSTOMERS)

    assert (shop.order().status, shop.net(), shop.gift_balance()) == ("cancelled", {}, "115.00")
    assert shop.services.customers.get(ANN).address.city == "Bend"


@pytest.mark.parametrize(
    ("theirs", "left"), [([60], "40.00"), ([5, 60], "35.00"), ([30, 30], "40.00")]
)
def test_shops_own_record_of_a_refund_counts_once(lamp_returned, theirs, left):
    lamp_returned.push(order("delivered", payments=[paid(100), *map(refunded, theirs)]))

    assert lamp_returned.net() == {"card": left}


def test_refund_is_recognised_by_its_id_whatever_its_amount(lamp_returned):
    echoed = refunded(58, id=lamp_returned.done.movements[0].id)

    lamp_returned.push(order("delivered", payments=[paid(100), echoed]))

    assert lamp_returned.net() == {"card": "42.00"}


def test_two_refunds_that_the_shop_reports_as_one_sum_count_once(lamp_returned):
    shop = lamp_returned
    shop.decide("receive", shop.do("request_refund", variant_ids=["shirt-s"]))

    shop.push(order("delivered", payments=[paid(100), refunded(80)]))

    assert shop.net() == {"card": "20.00"}


def test_earlier_refund_of_the_same_amount_is_not_taken_for_ours(open_shop):
    shop = open_shop(order("delivered", payments=[paid(100), refunded(20)]))
    approved = shop.decide("approve", shop.do("request_refund", variant_ids=["shirt-s"]))

    shop.decide("receive", approved)

    assert shop.net() == {"card": "60.00"}


def test_refund_made_in_the_shop_meanwhile_shrinks_the_one_that_waits(open_shop):
    shop = open_shop(order("delivered"))
    started = shop.do("request_refund")
    shop.push(order("delivered", payments=[paid(100), refunded(30)]))

    assert shop.answer(shop.decide("receive", started), "separate").refund == 70
    assert shop.net() == {}


def test_swap_that_the_shop_has_caught_up_with_is_not_made_again(open_shop):
    shop = open_shop(order("pending", [item("shirt-s", 2)]))
    shop.do("change_order_items", swaps=[swap("shirt-s", "shirt-silk")], payment_method_id="gift")
    spent = {"id": "gift", "kind": "gift_card", "balance": "5.00"}
    ann = CUSTOMERS[0] | {"payment_methods": [*CUSTOMERS[0]["payment_methods"][:2], spent]}

    caught_up = [item("shirt-s"), item("shirt-silk")]
    shop.push(order("pending", caught_up, payments=[paid(40), paid(10, "gift")]), customers=[ann])

    assert [each.variant_id for each in shop.order().items] == ["shirt-s", "shirt-silk"]
    assert (shop.net(), shop.gift_balance()) == ({"card": "40.00", "gift": "10.00"}, "5.00")


def test_later_address_from_the_shop_wins(open_shop):
    shop = open_shop(order("pending"))
    shop.do("change_order_address", address=NEW_HOME)

    shop.push(order("pending", address=HOME | {"city": "Eugene"}))

    assert shop.order().address.city == "Eugene"


def test_parcel_that_ships_after_all_is_not_called_cancelled(open_shop):
    shop = open_shop(order("pending"))
    shop.do("cancel_order")

    shop.push(order("shipped"))

    report = shop.order()
    assert (report.status, shop.net()) == ("shipped", {})
    assert "is cancelled" not in report.requests[0].outcome


def test_status_that_staff_set_holds_until_the_shop_is_further(open_shop):
    shop = open_shop(order("pending"))
    shop.do("update_order_status", STAFF, status="shipped")

    shop.push(order("confirmed"))
    assert shop.order().status == "shipped"

    shop.push(order("delivered"))
    assert shop.order().status == "delivered"


def test_refund_that_the_shop_reduced_and_marked_done_counts_once(open_shop):
    shop = open_shop(order("delivered"), applied_by="shop")
    received = shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))
    shop.decide("mark_done", received)

    shop.push(order("delivered", payments=[paid(100), refunded(55)]))

    assert shop.net() == {"card": "45.00"}


@pytest.mark.parametrize(("theirs", "due"), [(100, 0), (60, 0), (70, 30), (10, 60)])
def test_to_do_asks_only_for_what_the_shop_has_not_paid(open_shop, theirs, due):
    shop = open_shop(order("delivered"), applied_by="shop")
    received = shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))

    shop.push(order("delivered", payments=[paid(100), refunded(theirs)]))
    if due:
        shop.answer(received, "separate")

    assert [(each.refund, each.question) for each in shop.to_do()] == [(due, None)]


def test_payment_that_the_shop_rewrote_counts_once(open_shop):
    shop = open_shop(order("pending", [item("shirt-s")]))
    shop.do("change_order_items", swaps=[swap("shirt-s", "shirt-plain")])
    shop.do("change_order_payment", payment_method_id="paypal")

    shop.push(order("pending", [item("shirt-plain")], payments=[paid(10, "paypal")]))

    assert shop.net() == {"paypal": "10.00"}


@pytest.mark.parametrize(
    "theirs",
    [[paid(300)], [paid(300, "paypal")], [paid(300), paid(300, "paypal"), refunded(300)]],
    ids=["not shown", "rewritten", "as rows"],
)
def test_change_of_payment_method_hides_no_refund_from_the_limit(open_shop, theirs):
    desks = [item("desk-oak", 2)]
    shop = open_shop(order("pending", desks))
    shop.do("change_order_payment", payment_method_id="paypal")
    shop.push(order("delivered", desks, payments=theirs))

    shop.decide("receive", shop.do("request_refund", variant_ids=["desk-oak"]))

    assert shop.order().refunded == 150
    assert shop.do("request_refund").status == "awaiting_approval"


def test_value_that_the_shop_changes_and_changes_back_is_the_shops(open_shop):
    shop = open_shop(order("pending", payments=[paid(100, "gift")]))
    shop.do("change_order_address", address=NEW_HOME)
    shop.do("cancel_order")

    for address, balance in ((NEW_HOME, "115.00"), (HOME, "15.00")):
        cards = [
            *CUSTOMERS[0]["payment_methods"][:2],
            {"id": "gift", "kind": "gift_card", "balance": balance},
        ]
        record = {"id": "A1", "currency": "USD", "status": "cancelled", "address": address}
        shop.push(record, customers=[{"id": "ann", "payment_methods": cards}])

    assert (shop.order().address.city, shop.gift_balance()) == ("Salem", "15.00")


def test_second_address_holds_once_done_although_the_first_was_pushed(open_shop):
    shop = open_shop(order("pending"), applied_by="shop")
    first = shop.do("change_order_address", address=NEW_HOME)
    second = shop.do("change_order_address", address=NEW_HOME | {"city": "Eugene"})
    shop.decide("mark_done", first)
    shop.push(order("pending", address=NEW_HOME))

    shop.decide("mark_done", second)

    assert shop.order().address.city == "Eugene"


def test_swap_outlives_an_unrelated_change_to_the_items(open_shop):
    shop = open_shop(order("pending", [item("lamp-white")]))
    shop.do("change_order_items", swaps=[swap("lamp-white", "lamp-black")])

    shop.push(order("pending", [item("lamp-white"), item("shirt-s", price="0.00")]))

    assert [each.variant_id for each in shop.order().items] == ["lamp-black", "shirt-s"]


def test_returned_unit_that_the_shop_takes_off_its_list_is_gone_once(open_shop):
    shop = open_shop(order("delivered", [item("shirt-s", 2)]))
    shop.decide("receive", shop.do("request_refund", variant_ids=["shirt-s"]))

    shop.push(order("delivered", [item("shirt-s")], payments=[paid(40), refunded(20)]))

    assert shop.use("request_refund").refund == 20
