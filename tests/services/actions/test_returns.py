from decimal import Decimal

import pytest

from shopclerk.models.errors import BadInput
from shopclerk.models.rules import Refused
from tests.support.small_shop import item, order, paid, refunded, swap


def refusal(shop, tool="request_refund", **arguments):
    with pytest.raises(Refused) as refused:
        shop.use(tool, **arguments)
    return refused.value.rule


def send_back(shop, *variant_ids, **arguments):
    return shop.decide("receive", shop.do("request_refund", variant_ids=variant_ids, **arguments))


def test_refund_waits_for_the_goods(open_shop):
    shop = open_shop(order("delivered"), rules='return_instructions = "Use dock 4."')

    started = shop.do("request_refund", variant_ids=["lamp-white"])
    assert started.reference in started.outcome
    assert "Use dock 4." in started.outcome
    assert (shop.order().status, shop.net()) == ("return_requested", {"card": "100.00"})

    shop.decide("receive", started)
    assert (shop.order().status, shop.net()) == ("delivered", {"card": "40.00"})


def test_shop_may_refund_on_confirmation_and_then_cannot_take_it_back(open_shop):
    shop = open_shop(order("delivered"), rules='refund_when = "confirmed"')

    started = shop.do("request_refund", variant_ids=["lamp-white"])
    assert shop.net() == {"card": "40.00"}
    with pytest.raises(BadInput):
        shop.decide("reject", started, "Broken")
    with pytest.raises(BadInput):
        shop.decide("receive", started, deduction=Decimal(5), note="Scratched")

    assert shop.decide("receive", started).status == "done"
    assert shop.net() == {"card": "40.00"}


def test_other_units_stay_returnable_and_none_comes_back_twice(open_shop):
    shop = open_shop(order("delivered"))
    shop.do("request_refund", variant_ids=["shirt-s"])

    assert refusal(shop, variant_ids=["shirt-s", "shirt-s"]) == "item_not_held"
    assert shop.do("request_refund").refund == 80
    assert refusal(shop) == "nothing_to_return"


def test_discount_and_tax_are_shared_out_to_the_cent(open_shop):
    shop = open_shop(order("delivered", [item("shirt-s", 3)], discount="10.00", tax="4.03"))

    refunds = [str(send_back(shop, "shirt-s").refund) for _ in range(3)]

    assert refunds == ["18.01"] * 3
    assert (shop.order().status, shop.net()) == ("refunded", {})


def test_tax_that_the_prices_include_is_not_refunded_twice(open_shop):
    shop = open_shop(order("delivered", tax="15.97", payments=[paid("100.00")]))

    assert shop.use("request_refund", variant_ids=["lamp-white"]).refund == 60


def test_currency_with_no_cents_is_refunded_in_whole_units(open_shop):
    shop = open_shop(order("delivered", [item("shirt-s", 3, "50")], currency="JPY", discount="50"))

    assert [send_back(shop, "shirt-s").refund for _ in range(3)] == [33, 34, 33]


@pytest.mark.parametrize(
    ("policy", "refunds"), [("never", [60, 40]), ("whole_order", [60, 45]), ("always", [65, 40])]
)
def test_outbound_shipping_follows_the_rule(open_shop, policy, refunds):
    shop = open_shop(order("delivered", shipping="5.00"), rules=f'refund_shipping = "{policy}"')

    assert [send_back(shop, "lamp-white").refund, send_back(shop).refund] == refunds


def test_shipping_is_kept_when_part_of_a_whole_return_is_rejected(open_shop):
    shop = open_shop(order("delivered", shipping="5.00"))
    lamp = shop.do("request_refund", variant_ids=["lamp-white"])
    rest = shop.do("request_refund")

    shop.decide("reject", lamp, "Never arrived")

    assert (rest.refund, shop.decide("receive", rest).refund) == (45, 40)


def test_return_fee_is_shown_and_taken_off(open_shop):
    shop = open_shop(order("delivered"), rules='return_fee = { usd = "4.50" }')

    proposal = shop.use("request_refund", variant_ids=["lamp-white"])

    assert "return fee: $4.50" in proposal.summary
    assert "Refund of $55.50 to your credit card" in proposal.summary


@pytest.mark.parametrize("entry", ["lamp", "lamp-white", "LAMP"])
def test_excluded_item_is_refused_and_left_out_of_everything(open_shop, entry):
    shop = open_shop(order("delivered"), rules=f'non_returnable = ["{entry}"]')

    assert refusal(shop, variant_ids=["lamp-white"]) == "non_returnable"
    assert (
        refusal(shop, "exchange_items", swaps=[swap("lamp-white", "lamp-black")])
        == "non_returnable"
    )
    assert shop.use("request_refund").refund == 40


def test_window_includes_its_last_day(open_shop):
    shop = open_shop(order("delivered", days_ago=30), order("delivered", id="A2", days_ago=31))

    assert shop.use("request_refund").status == "proposed"
    assert refusal(shop, order_id="A2") == "return_window_days"


@pytest.mark.parametrize(("window", "status"), [(30, "awaiting_approval"), (0, "awaiting_goods")])
def test_unknown_delivery_date_goes_to_staff_when_there_is_a_window(open_shop, window, status):
    shop = open_shop(order("delivered", days_ago=None), rules=f"return_window_days = {window}")

    assert shop.do("request_refund").status == status


def test_refund_is_limited_to_what_is_left_of_the_payment(open_shop):
    shop = open_shop(order("delivered", payments=[paid(100), refunded(70)]))

    proposal = shop.use("request_refund", variant_ids=["lamp-white"])

    assert proposal.refund == 30
    assert "limited to what is left" in proposal.summary


def test_refund_goes_to_the_original_method_or_an_own_gift_card(open_shop):
    shop = open_shop(order("delivered"))

    assert refusal(shop, payment_method_id="paypal") == "refund_destination"
    assert refusal(shop, payment_method_id="bobs-gift") == "own_payment_method"
    send_back(shop, "lamp-white", payment_method_id="gift")
    assert shop.gift_balance() == "75.00"


def test_no_card_gets_back_more_than_it_paid(open_shop):
    shop = open_shop(order("delivered", payments=[paid(30, "card"), paid(70, "paypal")]))

    send_back(shop, "lamp-white", payment_method_id="card")

    assert shop.net() == {"paypal": "40.00"}


def test_staff_accept_some_units_and_reduce_the_refund(open_shop):
    shop = open_shop(order("delivered"))
    started = shop.do("request_refund")

    done = shop.decide(
        "receive", started, ["lamp-white", "shirt-s"], Decimal(5), "One shirt was worn"
    )

    assert "$75.00" in done.outcome
    assert "One shirt was worn" in done.outcome
    assert shop.net() == {"card": "25.00"}


@pytest.mark.parametrize(
    "receipt",
    [
        {"accepted": ["desk-oak"], "note": "x"},
        {"accepted": [], "note": "x"},
        {"deduction": Decimal(61), "note": "x"},
        {"deduction": Decimal("0.001"), "note": "x"},
        {"deduction": Decimal(1)},
    ],
)
def test_impossible_receipt_changes_nothing(open_shop, receipt):
    shop = open_shop(order("delivered"))
    started = shop.do("request_refund", variant_ids=["lamp-white"])

    with pytest.raises(BadInput):
        shop.decide("receive", started, **receipt)

    assert shop.decide("receive", started).refund == 60


def test_exchange_swaps_and_charges_when_the_goods_arrive(open_shop):
    shop = open_shop(order("delivered"))

    started = shop.do("exchange_items", swaps=[swap("shirt-s", "shirt-silk")])
    assert (shop.order().status, shop.net()) == ("exchange_requested", {"card": "100.00"})

    shop.decide("receive", started)
    assert [item.variant_id for item in shop.order().items] == [
        "shirt-s",
        "shirt-silk",
        "lamp-white",
    ]
    assert shop.use("request_refund", variant_ids=["shirt-silk"]).refund == 30


def test_one_gift_card_balance_cannot_back_two_exchanges(open_shop):
    shop = open_shop(order("delivered"), order("delivered", id="A2"))
    dearer = {"swaps": [swap("shirt-s", "shirt-silk")], "payment_method_id": "gift"}

    shop.do("exchange_items", **dearer)

    assert refusal(shop, "exchange_items", order_id="A2", **dearer) == "gift_card_balance"


@pytest.mark.parametrize(
    ("shop_order", "rule", "advice"),
    [
        (order("pending"), "delivered_first", "cancel it instead"),
        (order("shipped"), "delivered_first", "once it has arrived"),
        (order("delivered", days_ago=40), "return_window_days", "30 days"),
        (order("cancelled"), "order_closed", "already cancelled"),
        (order("return_requested"), "in_progress", "wait"),
        (order("delivered", payments=[paid(100), refunded(100)]), "nothing_paid", "a person"),
    ],
)
def test_eligibility_and_the_action_refuse_alike(open_shop, shop_order, rule, advice):
    shop = open_shop(shop_order)

    eligibility = shop.use("check_refund_eligibility")

    assert (eligibility.eligible, eligibility.rule, refusal(shop)) == (False, rule, rule)
    assert advice in eligibility.explanation


def test_eligibility_and_the_action_name_the_same_amount(open_shop):
    shop = open_shop(order("delivered", discount="7.77", tax="3.33", shipping="4.00"))

    eligibility = shop.use("check_refund_eligibility")
    assert shop.record() == []

    assert eligibility.refund == shop.use("request_refund").refund == Decimal("99.56")


@pytest.mark.parametrize("first_back", [0, 1])
def test_shipping_goes_with_the_parcel_that_completes_the_order(open_shop, first_back):
    shop = open_shop(order("delivered", shipping="5.00"))
    parcels = [shop.do("request_refund", variant_ids=["lamp-white"]), shop.do("request_refund")]

    assert shop.decide("receive", parcels.pop(first_back)).refund == [60, 40][first_back]
    shop.decide("receive", parcels.pop())
    assert shop.net() == {}


def test_discount_that_only_the_payment_shows_is_shared_out_too(open_shop):
    shop = open_shop(order("delivered", payments=[paid(70)]))

    assert shop.use("request_refund", variant_ids=["lamp-white"]).refund == 42


def test_two_for_one_makes_each_unit_worth_half_and_a_gift_can_go_back_for_nothing(open_shop):
    items = [item("shirt-s", price="0.00"), item("shirt-s"), item("lamp-white", price="0.00")]
    shop = open_shop(order("delivered", items))

    assert shop.use("request_refund", variant_ids=["shirt-s"]).refund == 10
    assert "No refund" in shop.use("request_refund", variant_ids=["lamp-white"]).summary


@pytest.mark.parametrize("refund_when", ["received", "confirmed"])
def test_order_has_not_come_back_whole_while_a_replacement_is_due(open_shop, refund_when):
    rules = f'refund_when = "{refund_when}"'
    shop = open_shop(order("delivered", shipping="5.00"), rules=rules, applied_by="shop")
    exchange = shop.do("exchange_items", swaps=[swap("lamp-white", "lamp-black")])
    shop.decide("receive", exchange)

    shirts = shop.do("request_refund")
    assert shirts.refund == 40

    if refund_when == "confirmed":
        shop.decide("mark_done", shirts)
    assert shop.decide("receive", shirts).refund == 40


def test_units_of_one_variant_that_cost_differently_each_refund_their_own_price(open_shop):
    shop = open_shop(order("delivered", [item("shirt-s", price="12.00"), item("shirt-m")]))
    shop.decide("receive", shop.do("exchange_items", swaps=[swap("shirt-s", "shirt-m")]))

    assert [line.paid for line in shop.use("request_refund").items] == [20, 12]


@pytest.mark.parametrize(
    "shirts",
    [
        [item("shirt-s", 2) | {"refunded_units": 1}],
        [item("shirt-s") | {"refunded_units": 1}, item("shirt-s")],
    ],
)
def test_replacement_does_not_show_as_the_unit_that_the_shop_refunded(open_shop, shirts):
    shop = open_shop(order("delivered", shirts, payments=[paid(40), refunded(20)]))

    shop.decide("receive", shop.do("exchange_items", swaps=[swap("shirt-s", "shirt-m")]))

    shown = [(each.variant_id, each.quantity, each.refunded_units) for each in shop.order().items]
    assert shown == [("shirt-s", 1, 1), ("shirt-m", 1, 0)]
