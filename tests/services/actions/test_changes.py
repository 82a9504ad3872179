import pytest

from shopclerk.models.rules import Refused
from tests.support.small_shop import ANN, NEW_HOME, STAFF, item, order, paid, swap


def refusal(shop, tool, **arguments):
    with pytest.raises(Refused) as refused:
        shop.use(tool, **arguments)
    return refused.value.rule


def test_cancelling_refunds_everything_with_the_shipping(open_shop):
    shop = open_shop(order("confirmed", shipping="5.00", discount="3.00"))

    assert shop.do("cancel_order").refund == 102
    assert (shop.order().status, shop.net()) == ("cancelled", {})


def test_unpaid_order_is_cancelled_with_no_refund(open_shop):
    shop = open_shop(order("pending", payments=[]))

    assert "nothing to refund" in shop.do("cancel_order").summary
    assert shop.order().payments == ()


@pytest.mark.parametrize("status", ["shipped", "out_for_delivery", "delivered"])
def test_order_that_has_left_cannot_be_cancelled_or_changed(open_shop, status):
    shop = open_shop(order(status))

    assert refusal(shop, "cancel_order") == "cancel_when"
    assert refusal(shop, "change_order_address", address=NEW_HOME) == "change_when"


def test_disabled_action_is_refused(open_shop):
    shop = open_shop(order("pending"), rules='disabled_actions = ["cancel_order"]')

    assert refusal(shop, "cancel_order") == "disabled_actions"


def test_changed_payment_then_cancellation_gives_back_exactly_what_was_paid(open_shop):
    shop = open_shop(order("pending", [item("desk-oak")]))

    shop.do("change_order_payment", payment_method_id="paypal")
    assert shop.net() == {"paypal": "150.00"}

    cancelled = shop.do("cancel_order")
    assert [(each.method_id, each.amount) for each in cancelled.movements] == [("paypal", 150)]
    assert (cancelled.status, shop.net(), shop.order().refunded) == ("done", {}, 150)


@pytest.mark.parametrize(
    ("method", "rule"),
    [("card", "no_change"), ("gift", "gift_card_balance"), ("bobs-gift", "own_payment_method")],
)
def test_payment_change_needs_another_own_method_that_covers_it(open_shop, method, rule):
    assert (
        refusal(open_shop(order("pending")), "change_order_payment", payment_method_id=method)
        == rule
    )


@pytest.mark.parametrize(
    ("swaps", "rule"),
    [
        ([swap("shirt-s", "lamp-black")], "same_product"),
        ([swap("shirt-s", "shirt-gone")], "out_of_stock"),
        ([swap("shirt-s", "shirt-s")], "no_change"),
        ([swap("shirt-m", "shirt-s")], "item_not_held"),
        ([swap("lamp-white", "lamp-black")] * 2, "item_not_held"),
    ],
)
def test_swap_must_be_of_a_held_unit_for_a_stocked_sibling(open_shop, swaps, rule):
    assert refusal(open_shop(order("pending")), "change_order_items", swaps=swaps) == rule


def test_dearer_variant_costs_the_difference_with_tax(open_shop):
    shop = open_shop(order("pending", tax="10.00"))

    shop.do("change_order_items", swaps=[swap("shirt-s", "shirt-silk")], payment_method_id="gift")

    assert (shop.net(), shop.gift_balance()) == ({"card": "110.00", "gift": "11.00"}, "4.00")


def test_cheaper_variant_does_not_turn_a_discount_into_cash(open_shop):
    shop = open_shop(order("pending", [item("shirt-silk")], discount="24.00"))

    assert shop.do("change_order_items", swaps=[swap("shirt-silk", "shirt-plain")]).refund == 4


def test_item_change_can_lock_the_order_and_says_so(open_shop):
    shop = open_shop(order("pending"), rules="lock_after_item_change = true")

    changed = shop.do("change_order_items", swaps=[swap("shirt-s", "shirt-m")])

    assert "no longer be changed or cancelled" in changed.summary
    assert refusal(shop, "cancel_order") == "lock_after_item_change"


def test_swap_with_no_catalogue_data_becomes_one_ticket(open_shop):
    shop = open_shop(order("pending", [{"name": "Hat", "price": "9.00", "quantity": 1}]))
    before = shop.order()
    wish = [swap(before.items[0].variant_id, "the red one")]

    outcomes = [shop.do("change_order_items", swaps=wish) for _ in range(2)]

    [ticket] = shop.services.tickets.of(ANN)
    assert {(each.status, each.reference) for each in outcomes} == {("ticketed", ticket.id)}
    assert ticket.timeline[0].text == "Hat → the red one"
    assert shop.order() == before


def test_catalogue_prices_and_gift_cards_do_not_cross_currencies(open_shop):
    shop = open_shop(order("delivered", currency="EUR"), shop='currency = "USD"')

    assert shop.use("exchange_items", swaps=[swap("shirt-s", "shirt-silk")]).status == "ticketed"
    assert refusal(shop, "request_refund", payment_method_id="gift") == "refund_destination"


def test_default_address_leaves_orders_alone_and_the_other_way_round(open_shop):
    shop = open_shop(order("pending"))

    shop.do("change_default_address", address=NEW_HOME)
    assert shop.order().address.city == "Salem"

    shop.do("change_order_address", address=NEW_HOME | {"city": "Eugene"})
    assert shop.services.customers.get(ANN).address.city == "Bend"
    assert shop.order().address.city == "Eugene"


def test_split_payment_goes_back_the_way_it_came(open_shop):
    shop = open_shop(order("pending", payments=[paid(10, "gift"), paid(90)]))

    shop.do("cancel_order")

    assert (shop.net(), shop.gift_balance()) == ({}, "25.00")


def test_staff_record_a_shipment_and_it_can_be_tracked(open_shop):
    shop = open_shop(order("pending"))

    shop.do("update_order_status", STAFF, status="shipped", tracking_number="T-1", carrier="DHL")

    assert shop.use("query_logistics", tracking_number="t-1").carrier == "DHL"
    assert refusal(shop, "cancel_order") == "cancel_when"


@pytest.mark.parametrize("status", ["cancelled", "refunded", "return_requested"])
def test_status_update_is_no_way_around_the_money(open_shop, status):
    shop = open_shop(order("pending"))

    assert refusal(shop, "update_order_status", caller=STAFF, status=status) == "status_moves_money"


@pytest.mark.parametrize("bought_at", ["12.00", "35.00"])
def test_another_size_costs_nothing_whatever_has_become_of_the_price(open_shop, bought_at):
    shop = open_shop(order("pending", [item("shirt-s", price=bought_at)]))

    assert shop.do("change_order_items", swaps=[swap("shirt-s", "shirt-m")]).movements == ()
    assert str(shop.order().items[0].price) == bought_at


def test_with_no_currency_set_the_catalogue_is_in_the_usual_one(open_shop):
    shop = open_shop(
        order("pending"), order("pending", id="A2"), order("pending", id="A3", currency="JPY")
    )
    dearer = {"swaps": [swap("shirt-s", "shirt-silk")]}

    assert shop.use("change_order_items", **dearer).charge == 10
    assert shop.use("change_order_items", order_id="A3", **dearer).status == "ticketed"


def test_parcel_that_is_moving_is_not_cancelled_although_the_status_lags(open_shop):
    picked_up = {"checkpoints": [{"time": "2026-05-01T10:00:00Z", "description": "Picked up"}]}

    assert (
        refusal(open_shop(order("confirmed", shipments=[picked_up])), "cancel_order")
        == "cancel_when"
    )
