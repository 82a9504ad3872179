"""The shop's refunds beside ours, on an order of a shirt and a hat at 40 and a coat at 100."""

from decimal import Decimal

import pytest

from shopclerk.models.actions import PlanChanged, QuestionOpen
from shopclerk.models.errors import BadInput
from shopclerk.models.rules import Refused
from shopclerk.models.shop import Order
from shopclerk.services.orders.shop_queries import save_orders
from tests.support.live_shop import CY, PRICES, LiveShop
from tests.support.platforms import SETTINGS, shopify_export, signed
from tests.support.small_shop import STAFF, item, order, paid, refunded

PLATFORMS = pytest.mark.parametrize("platform", ["shopify", "woocommerce"])


@pytest.fixture
def live(open_shop):
    def live(platform="shopify", applied_by="shop", settings=None, **state):
        shop = open_shop(applied_by=applied_by, **SETTINGS, **settings or {})
        return LiveShop(shop, platform, **state)

    return live


def asked(live):
    """By its first item, what each to-do asks for, or "?" while it has a question."""
    return {
        each.items[0].variant_id: "?" if each.question else each.refund
        for each in live.shop.to_do()
    }


@pytest.mark.parametrize("alone", [False, True])
def test_refund_goes_to_the_return_whose_line_it_names(live, database_url, alone):
    live = live(settings={"database_url": database_url})
    shirt, hat = live.ask("request_refund", "shirt"), live.returned("hat")

    live.refund(40, "hat", alone=alone)
    live.shop.decide("receive", shirt)

    assert asked(live) == {"shirt": 40, "hat": 0}
    assert "has confirmed a refund of $40.00" in live.told(hat)
    assert "has confirmed" not in live.told(shirt)


def test_refund_of_another_line_is_not_taken_for_ours(live):
    live = live()
    shirt = live.returned("shirt")

    live.refund(40, "hat")

    assert asked(live) == {"shirt": 40}
    live.shop.decide("mark_done", shirt)
    assert live.order().refunded == 80


@pytest.mark.parametrize("amount", [95, 55, 104])
@pytest.mark.parametrize("is_marked_first", [False, True])
def test_line_is_settled_at_what_the_shop_paid_for_it(live, amount, is_marked_first):
    live = live()
    coat = live.returned("coat")
    if is_marked_first:
        live.shop.decide("mark_done", coat)

    live.refund(amount, "coat")
    done = live.shop.decide("mark_done", coat)

    assert (done.refund, done.refunded, live.order().refunded) == (amount,) * 3
    assert f"a refund of ${amount}.00" in live.told(coat)
    assert f"a refund of ${amount}.00" in live.order().requests[0].outcome
    letter = next(each for each in live.shop.outbox() if each.recipient == CY.email)
    assert f"a refund of ${amount}.00" in letter.body


def test_one_refund_may_settle_two_returns_and_a_return_may_take_two_refunds(live):
    live = live(prices=PRICES | {"belt": 25})
    live.returned("shirt", "belt"), live.returned("hat")

    live.refund(65, "belt", "hat")
    assert asked(live) == {"shirt": 40, "hat": 0}

    live.refund(40, "shirt")
    assert (asked(live), live.order().refunded) == ({"shirt": 0, "hat": 0}, 105)


@PLATFORMS
def test_our_id_in_the_refunds_note_says_whose_it_is(live, platform):
    live = live(platform)
    live.returned("shirt")
    hat = live.returned("hat")

    live.refund(38, note=f"Too small for Cy Young, {hat.movements[0].id}.")

    assert asked(live) == {"shirt": 40, "hat": 0}
    assert "Young" not in str(live.order().payments)


@PLATFORMS
@pytest.mark.parametrize(
    ("items", "amounts", "expected"),
    [
        (["coat"], [100], {"coat": 0}),
        (["shirt", "hat"], [40, 40], {"shirt": 0, "hat": 0}),
        (["shirt", "coat"], [100], {"shirt": 40, "coat": 0}),
        (["shirt"], [40], {"shirt": "?"}),
        (["shirt", "hat"], [40], {"shirt": "?", "hat": "?"}),
        (["shirt", "coat"], [140], {"shirt": "?", "coat": "?"}),
        (["coat"], ["99.99"], {"coat": "?"}),
        (["coat"], [180], {"coat": 0}),
    ],
)
def test_bare_amount_is_matched_only_where_one_reading_fits(
    live, platform, items, amounts, expected
):
    live = live(platform)
    for name in items:
        live.returned(name)

    for amount in amounts:
        live.refund(amount)

    assert asked(live) == expected


def test_question_shows_both_readings_and_holds_back_the_money_and_the_news(live):
    live = live("woocommerce")
    coat = live.returned("coat")
    live.refund(95)

    [to_do] = live.shop.to_do()
    assert [(r.answer, r.refund) for r in to_do.question.readings] == [
        ("same", 0),
        ("separate", 85),
        ("part", 5),
    ]
    assert (to_do.refund, to_do.movements, live.shop.action(coat, CY).question) == (0, (), None)
    assert "refund" not in live.told(coat)
    with pytest.raises(QuestionOpen):
        live.shop.decide("mark_done", coat)

    live.shop.answer(coat, "same")
    assert live.shop.decide("mark_done", coat).refund == 95
    with pytest.raises(PlanChanged):
        live.shop.decide("answer", coat, to_do.question.id, "separate")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("same", {"shirt": 0, "hat": 40}), ("separate", {"shirt": 40, "hat": "?"})],
)
def test_refund_that_is_one_returns_is_no_longer_a_question_on_another(live, answer, expected):
    live = live("woocommerce")
    shirt, _ = live.returned("shirt"), live.returned("hat")
    live.refund(40)

    live.shop.answer(shirt, answer)
    live.report()

    assert asked(live) == expected


@pytest.mark.parametrize(
    ("answer", "figure", "refunded"), [("same", 55, 55), ("separate", 100, 155)]
)
def test_other_amount_after_done_is_a_question_and_the_answer_is_told(
    live, answer, figure, refunded
):
    live = live("woocommerce")
    coat = live.shop.decide("mark_done", live.returned("coat"))
    live.refund(55)

    assert ("$100" in live.told(coat), live.order().refunded) == (False, 55)
    [waiting] = live.shop.services.action_review.at_stages(STAFF, None, 9, 0)
    live.shop.answer(waiting, answer)

    assert f"has confirmed a refund of ${figure}.00" in live.told(coat)
    assert live.order().refunded == refunded
    assert live.shop.services.action_review.at_stages(STAFF, None, 9, 0) == []


def test_shopclerk_applies_no_refund_that_is_in_question(live):
    live = live("woocommerce", applied_by="shopclerk")
    shirt = live.ask("request_refund", "shirt")
    live.refund(40)

    assert live.shop.decide("receive", shirt).status == "requested"
    assert (live.shop.answer(shirt, "separate").status, live.order().refunded) == ("done", 80)


def test_backend_that_pays_what_shopclerk_applies_is_not_asked_for_a_paid_refund(live, backend):
    live = live(applied_by="shopclerk", settings=backend.settings)
    hat = live.ask("request_refund", "hat")
    live.refund(40, "hat")

    live.shop.decide("receive", hat)

    event = next(each for each in live.shop.outbox() if each.channel == "webhook")
    assert '"action.done"' in event.body
    assert '"movements":[]' in event.body.replace(" ", "")


def test_file_that_is_later_itemised_corrects_a_match_by_amount(live, tmp_path):
    live = live()
    shirt = live.shop.decide("mark_done", live.returned("shirt"))
    lines = [(name.title(), name, 1, price, "0", "true") for name, price in PRICES.items()]
    export = {"Subtotal": "180", "Total": "180", "Refunded Amount": "40"}
    (tmp_path / "orders.csv").write_text(shopify_export(export, lines))
    live.shop.load(tmp_path / "orders.csv")
    assert (asked(live), live.order().refunded) == ({}, 40)

    live.refund(40, "hat")

    assert asked(live) == {"shirt": 40}
    assert "is owed to you" in live.told(shirt)


@PLATFORMS
def test_cancellation_that_the_shop_paid_short_reads_as_what_was_paid(live, platform):
    live = live(platform, is_delivered=False)
    cancellation = live.shop.decide("mark_done", live.ask("cancel_order"))

    live.refund(177)
    assert "a refund of $177.00" in live.told(cancellation)
    assert (asked(live), live.shop.alerts()) == ({}, ["action.short"])

    live.refund(3)
    assert "a refund of $180.00" in live.told(cancellation)


@PLATFORMS
@pytest.mark.parametrize("is_marked_first", [False, True])
def test_cancellation_refunds_what_has_been_paid_by_now(live, platform, is_marked_first):
    live = live(platform, is_delivered=False, is_paid=False)
    cancellation = live.ask("cancel_order")
    if is_marked_first:
        live.shop.decide("mark_done", cancellation)

    live.report(is_paid=True)
    assert asked(live) == {"shirt": 180}
    live.shop.decide("mark_done", cancellation)
    live.refund(180)

    live.report(prices=PRICES | {"belt": 25})
    assert (asked(live), live.order().owed) == ({"shirt": 25}, 25)
    live.refund(25)
    assert (asked(live), live.order().paid) == ({}, 0)
    assert "has confirmed a refund of $205.00" in live.told(cancellation)


def test_return_from_a_part_paid_order_grows_with_the_payment(open_shop):
    shop = open_shop(order("delivered", payments=[paid(50)]), applied_by="shop")
    lamp = shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))
    assert lamp.refund == 30

    shop.push(order("delivered", payments=[paid(50), paid(50)]))

    assert [(each.refund, each.items[0].paid) for each in shop.to_do()] == [(60, 60)]


def test_pending_refund_is_neither_asked_for_again_nor_called_refunded(live):
    live = live()
    everything = live.returned()

    refund = live.refund(180, *PRICES, status="pending")
    live.shop.decide("mark_done", everything)
    assert (live.order().status, live.order().refunded) == ("delivered", 0)
    assert "has yet to complete" in live.told(everything)

    live.change(refund, "success")
    assert (live.order().status, live.order().refunded) == ("refunded", 180)


@PLATFORMS
@pytest.mark.parametrize("items", [["coat"], list(PRICES)])
def test_refund_that_fails_or_is_deleted_is_owed_again(live, platform, items):
    live = live(platform)
    first, amount = live.returned(*items), sum(PRICES[name] for name in items)
    refund = live.refund(amount, *items, status="pending")
    live.shop.decide("mark_done", first)

    live.change(refund, "failure")

    [again] = live.shop.to_do()
    assert (again.refund, live.order().refunded, live.order().owed) == (amount, 0, amount)
    assert again.movements[0].id != first.movements[0].id
    assert (live.shop.alerts(), "is owed to you" in live.told(first)) == (
        ["action.owed_again"],
        True,
    )
    assert live.order().status != "refunded"
    assert "did not go through" in live.told(first)

    live.refund(amount)
    assert (asked(live), live.order().refunded) == ({}, amount)


def test_refund_that_has_failed_by_the_time_it_is_reported_is_owed_again_once(live):
    live = live()
    coat = live.shop.decide("mark_done", live.returned("coat"))

    live.refund(100, "coat", status="failure")
    assert asked(live) == {"coat": 100}

    live.shop.decide("mark_done", coat)
    live.report()
    assert (asked(live), live.order().refunded) == ({}, 100)


@pytest.mark.parametrize("was_done", [False, True])
def test_payout_that_was_marked_as_failed_is_done_once_the_shop_shows_it(live, was_done):
    live = live()
    coat = live.returned("coat")
    if was_done:
        live.shop.decide("mark_done", coat)
        live.refund(100, "coat", status="failure")
    live.shop.decide("mark_failed", coat, "The card has expired.")
    assert live.order().owed == 100

    live.refund(100)

    assert (live.shop.action(coat).status, live.order().owed) == ("done", 0)


def test_late_word_of_a_refund_does_not_undo_its_failure(live):
    live = live()
    live.returned("coat")
    live.sends = False
    live.change(live.refund(100, "coat", status="pending", alone=True), "failure")

    for message in reversed(live.unsent):
        live.deliver(message)

    assert (asked(live), live.shop.alerts()) == ({"coat": 100}, ["order.refund_failed"])


def test_staff_may_close_a_to_do_with_what_they_really_paid(live):
    live = live()
    coat = live.returned("coat")
    for note, amount in (("", 90), ("Stained", 101)):
        with pytest.raises(BadInput):
            live.shop.decide("mark_done", coat, note, Decimal(amount))

    done = live.shop.decide("mark_done", coat, "Stained", Decimal(90))

    assert (done.refund, live.order().refunded) == (90, 90)
    assert "has not refunded: $10.00" in done.summary


def test_item_that_a_lone_refund_message_names_cannot_be_returned(live):
    live = live()
    live.refund(40, "hat", alone=True)

    with pytest.raises(Refused, match="item_not_held"):
        live.ask("request_refund", "hat")
    assert live.ask("request_refund", "shirt").status == "awaiting_goods"


@PLATFORMS
def test_return_after_a_refund_that_names_no_item_goes_to_staff(live, platform):
    live = live(platform)
    live.refund(40)

    assert live.ask("request_refund", "hat").status == "awaiting_approval"


def test_refund_made_while_approval_is_awaited_is_not_paid_again(open_shop):
    desks = [item("desk-oak", 2), item("shirt-s")]
    shop = open_shop(
        order("delivered", desks), rules='approval_above = { USD = "50" }', applied_by="shop"
    )
    desk = shop.do("request_refund", variant_ids=["desk-oak"])
    shop.push(order("delivered", desks, payments=[paid(320), refunded(150)]))

    assert shop.decide("receive", shop.decide("approve", desk)).refund == 0


def test_line_taken_off_a_paid_order_leaves_the_payment_and_is_owed(live):
    live = live("woocommerce", is_delivered=False)

    live.report(prices={"shirt": 40, "hat": 40})
    assert (live.order().paid, live.order().owed, live.shop.alerts()) == (
        180,
        100,
        ["order.overpaid"],
    )

    live.refund(100)
    assert (live.order().paid, live.order().owed, live.order().status) == (80, 0, "confirmed")


def test_shop_file_names_a_refunds_units_by_marking_them_refunded(open_shop):
    goods = [item("shirt-s"), item("shirt-m")]
    shop = open_shop(order("delivered", goods), applied_by="shop")
    shop.decide("receive", shop.do("request_refund", variant_ids=["shirt-s"]))
    goods[1]["refunded_units"] = 1

    for _ in range(2):
        shop.push(order("delivered", goods, payments=[paid(40), refunded(20)]))

    assert [(each.refund, each.question) for each in shop.to_do()] == [(20, None)]


@pytest.mark.parametrize("later", [[refunded(60, status="Failed")], []], ids=["failed", "deleted"])
def test_shop_file_can_take_a_refund_back(open_shop, later):
    shop = open_shop(order("delivered"), applied_by="shop")
    lamp = shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))
    shop.push(order("delivered", payments=[paid(100), refunded(60)]))
    shop.decide("mark_done", lamp)

    shop.push(order("delivered", payments=[paid(100), *later]))

    assert ([each.refund for each in shop.to_do()], shop.order().paid) == ([60], 100)


def test_cancellation_that_was_stored_with_the_money_kept_becomes_a_to_do(open_shop):
    shop = open_shop(order("pending", payments=[]), applied_by="shop")
    shop.decide("mark_done", shop.do("cancel_order"))
    with shop.application.database.write() as connection:
        save_orders(connection, [Order(**order("pending"))])

    for _ in range(2):
        shop.services.action_review.catch_up()

    assert ([each.refund for each in shop.to_do()], shop.alerts()) == ([100], ["action.owed_again"])


def test_refund_that_is_split_between_two_methods_may_name_its_item_twice(open_shop):
    payments = [paid(70), paid(30, "paypal")]
    shop = open_shop(order("delivered", payments=payments), applied_by="shop")
    lamp = shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))

    for each in lamp.movements:
        named = [{"variant_id": "lamp-white"}]
        payments.append(refunded(each.amount, each.method_id, refunded_items=named))
        shop.push(order("delivered", payments=payments))

    assert [(each.refund, each.refunded) for each in shop.to_do()] == [(0, 60)]


def test_smaller_refund_may_be_a_first_part(live):
    live = live("woocommerce")
    coat = live.returned("coat")
    live.refund(23)

    assert live.shop.answer(coat, "part").refund == 77
    live.refund(77)
    assert "has confirmed a refund of $100.00" in live.told(coat)
    assert "has yet to" not in live.told(coat)


def test_restock_with_no_money_leaves_the_refund_owed_once(live):
    live = live()
    live.returned("coat")
    restock = {"id": 1, "refund_line_items": [{"line_item_id": "coat", "quantity": 1}]}
    cut = {"refunds": [restock], "current_total_price": "80", "total_outstanding": "0"}

    live.deliver(signed("shopify", live.as_shopify_order() | cut))

    assert (asked(live), live.order().owed, live.shop.alerts()) == ({"coat": 100}, 100, [])


def test_lines_add_up_when_the_shop_pays_in_spite_of_a_deduction(live):
    live = live()
    coat = live.shop.decide(
        "receive", live.ask("request_refund", "coat"), None, Decimal(12), "Worn"
    )
    assert "have deducted $12.00" in live.told(coat)

    live.refund(100, "coat")

    assert "staff: $12.00\n- Added by the shop: $12.00" in live.shop.action(coat).summary
    assert "deducted" not in live.told(coat)


def test_return_that_the_shop_refunds_before_its_approval_can_be_approved(live):
    live = live(settings={"rules": 'approval_above = { USD = "50" }'})
    coat = live.ask("request_refund", "coat")
    live.refund(100, "coat")

    live.shop.decide("receive", live.shop.decide("approve", coat))

    assert (asked(live), live.order().refunded) == ({"coat": 0}, 100)
