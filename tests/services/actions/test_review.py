from decimal import Decimal

import pytest
from pydantic import ValidationError

from shopclerk.models.actions import PlanChanged, WrongStage
from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput, Forbidden, NotFound
from shopclerk.models.requests import RequestRefund
from shopclerk.models.rules import Refused
from shopclerk.models.shop_rules import Override
from tests.support.small_shop import ANN, NEW_HOME, STAFF, item, order, paid, refunded, swap

DESKS = [item("desk-oak", 2)]


@pytest.mark.parametrize(("price", "status"), [("200.00", "done"), ("200.01", "awaiting_approval")])
def test_cancellation_above_the_limit_waits_for_staff(open_shop, price, status):
    shop = open_shop(order("pending", [item("desk-oak", price=price)]))

    assert shop.do("cancel_order").status == status


def test_limit_counts_all_of_an_orders_refunds(open_shop):
    shop = open_shop(
        order("delivered", DESKS),
        order("delivered", DESKS, id="A2", payments=[paid(300), refunded(60)]),
    )
    one_desk = {"variant_ids": ["desk-oak"]}

    assert shop.do("request_refund", **one_desk).status == "awaiting_goods"
    assert shop.do("request_refund", **one_desk).status == "awaiting_approval"
    assert shop.do("request_refund", order_id="A2", **one_desk).status == "awaiting_approval"


def test_limit_is_per_currency_and_an_unlisted_one_goes_to_staff(open_shop):
    orders = [
        order("pending", id=currency, currency=currency) for currency in ("USD", "EUR", "GBP")
    ]
    shop = open_shop(*orders, rules='approval_above = { USD = "150", EUR = "50" }')

    statuses = [shop.do("cancel_order", order_id=each["id"]).status for each in orders]

    assert statuses == ["done", "awaiting_approval", "awaiting_approval"]


def test_request_waits_for_staff_without_expiring(open_shop, clock):
    shop = open_shop(order("delivered", DESKS))
    waiting = shop.do("request_refund")
    assert (shop.order().status, shop.net()) == ("delivered", {"card": "300.00"})

    clock.advance(days=90)

    approved = shop.decide("approve", waiting)
    assert approved.status == "awaiting_goods"
    assert shop.decide("approve", waiting) == approved


def test_rejection_is_told_with_its_reason_and_frees_the_order(open_shop):
    shop = open_shop(order("pending", DESKS))
    waiting = shop.do("cancel_order")
    with pytest.raises(Refused, match="in_progress"):
        shop.use("cancel_order")

    shop.decide("reject", waiting, "It is made to order")

    assert "It is made to order" in shop.outbox()[0].body
    assert shop.use("cancel_order").status == "proposed"
    with pytest.raises(WrongStage):
        shop.decide("approve", waiting)


def test_approval_checks_the_rules_again(open_shop):
    shop = open_shop(order("pending", DESKS))
    waiting = shop.do("cancel_order")
    shop.push(order("shipped", DESKS))

    with pytest.raises(Refused, match="cancel_when"):
        shop.decide("approve", waiting)

    recalled = Override(rules=["cancel_when"], reason="The carrier is bringing it back")
    assert shop.decide("approve", waiting, override=recalled).status == "done"
    assert shop.order().status == "cancelled"


def test_staff_see_a_changed_amount_before_they_approve_it(open_shop):
    shop = open_shop(order("pending", DESKS))
    waiting = shop.do("cancel_order")
    shop.push(order("pending", DESKS, payments=[paid(300), refunded(20)]))

    with pytest.raises(PlanChanged):
        shop.decide("approve", waiting)

    assert shop.decide("approve", waiting).refund == 280
    assert shop.net() == {}


def test_unconfirmed_proposal_cannot_be_pushed_through_by_a_decision(open_shop):
    shop = open_shop(order("delivered", DESKS), applied_by="shop")
    proposal = shop.use("request_refund")

    for verb in ("approve", "receive", "mark_done"):
        with pytest.raises(WrongStage):
            shop.decide(verb, proposal)


def test_only_staff_decide(open_shop):
    shop = open_shop(order("pending", DESKS))

    with pytest.raises(Forbidden):
        shop.services.action_review.approve(ANN, shop.do("cancel_order").action_id)


@pytest.mark.parametrize(
    ("proposer", "confirmer", "status"),
    [(STAFF, STAFF, "done"), (STAFF, ANN, "awaiting_approval"), (ANN, STAFF, "awaiting_approval")],
)
def test_approval_is_implied_only_when_staff_both_ask_and_confirm(
    open_shop, proposer, confirmer, status
):
    shop = open_shop(order("pending", DESKS))

    assert shop.confirm(shop.use("cancel_order", proposer), confirmer).status == status


def test_override_sets_aside_the_named_rule_and_is_recorded(open_shop):
    shop = open_shop(order("delivered", days_ago=45), rules='return_fee = { USD = "5" }')
    goodwill = Override(rules=["return_window_days"], reason="She was in hospital")
    propose, request = shop.services.proposals.propose, RequestRefund(order_id="A1")
    with pytest.raises(Forbidden):
        propose(ANN, request, override=goodwill)

    proposal = propose(STAFF, request, override=goodwill)
    with pytest.raises(NotFound):
        shop.confirm(proposal, ANN)
    confirmed = shop.confirm(proposal, STAFF)

    assert confirmed.refund == 95
    entry = next(entry for entry in shop.record() if entry.event == "overridden")
    assert (entry.actor, entry.rules, entry.note) == ("staff:sam", goodwill.rules, goodwill.reason)


def test_rules_that_keep_the_books_cannot_be_overridden():
    with pytest.raises(ValidationError, match="cannot be overridden"):
        Override(rules=["item_not_held"], reason="Please")


def test_cancellation_reads_requested_until_the_shop_has_done_it(open_shop):
    shop = open_shop(order("pending"), applied_by="shop")

    requested = shop.do("cancel_order")
    assert "requested" in requested.outcome
    assert "cancelled" not in requested.outcome + shop.outbox()[0].body
    assert (shop.order().status, shop.net()) == ("pending", {"card": "100.00"})

    assert "is cancelled" in shop.decide("mark_done", requested).outcome
    shop.decide("mark_done", requested)
    assert (shop.order().status, shop.net(), len(shop.outbox())) == ("cancelled", {}, 2)


def test_cancellation_cannot_be_marked_done_once_the_parcel_has_left(open_shop):
    shop = open_shop(order("pending"), applied_by="shop")
    requested = shop.do("cancel_order")
    shop.push(order("shipped"))

    with pytest.raises(Refused):
        shop.decide("mark_done", requested)

    assert "could not" in shop.decide("mark_failed", requested, "It had left").outcome
    assert (shop.order().status, shop.net()) == ("shipped", {"card": "100.00"})


def test_received_return_becomes_a_to_do_for_the_refund(open_shop):
    shop = open_shop(order("delivered"), applied_by="shop")

    received = shop.decide("receive", shop.do("request_refund"))
    assert shop.services.action_review.to_do(STAFF, 10, 0) == [received]
    assert shop.net() == {"card": "100.00"}

    shop.decide("mark_done", received)
    assert (shop.order().status, shop.net()) == ("refunded", {})


def test_waiting_swap_holds_up_other_money_but_not_the_address(open_shop):
    shop = open_shop(order("pending"), applied_by="shop")
    shop.do("change_order_items", swaps=[swap("shirt-s", "shirt-silk")])

    with pytest.raises(Refused, match="in_progress"):
        shop.use("cancel_order")
    assert shop.do("change_order_address", address=NEW_HOME).status == "requested"


@pytest.mark.parametrize(("items", "verb"), [(DESKS, "approve"), (None, "mark_done")])
def test_waiting_cancellation_cannot_pass_once_staff_have_shipped(open_shop, items, verb):
    shop = open_shop(order("pending", items), applied_by="shop")
    waiting = shop.do("cancel_order")
    shop.do("update_order_status", STAFF, status="shipped")

    with pytest.raises(Refused, match="cancel_when"):
        shop.decide(verb, waiting)


def test_cancellation_that_the_shop_has_made_itself_is_approved_without_a_second_refund(open_shop):
    shop = open_shop(order("pending", DESKS))
    waiting = shop.do("cancel_order")
    shop.push(order("cancelled", DESKS, payments=[paid(300), refunded(300)]))

    assert shop.decide("approve", waiting).status == "done"
    assert len(shop.order().payments) == 2


def test_address_cannot_be_marked_done_after_the_parcel_left_for_the_old_one(open_shop):
    shop = open_shop(order("pending"), applied_by="shop")
    requested = shop.do("change_order_address", address=NEW_HOME)
    shop.push(order("shipped"))
    with pytest.raises(Refused, match="change_when"):
        shop.decide("mark_done", requested)

    shop.push(order("shipped", address=NEW_HOME))
    assert shop.decide("mark_done", requested).status == "done"


def test_failed_payout_can_be_made_later_and_the_goods_are_not_asked_for_again(open_shop):
    shop = open_shop(order("delivered"), applied_by="shop")
    received = shop.decide("receive", shop.do("request_refund"))

    shop.decide("mark_failed", received, "The card has expired")
    with pytest.raises(Refused, match="nothing_to_return"):
        shop.use("request_refund")

    assert shop.decide("mark_done", received).status == "done"
    assert shop.net() == {}


def test_order_with_no_payment_on_record_goes_to_staff_when_money_may_be_owed(open_shop):
    shop = open_shop(order("pending", DESKS, payments=[]), order("delivered", id="A2", payments=[]))

    assert shop.do("cancel_order").status == "awaiting_approval"
    assert shop.do("request_refund", order_id="A2").status == "awaiting_approval"


def test_approving_a_return_of_everything_adds_nothing_that_was_not_confirmed(open_shop):
    shop = open_shop(order("delivered", [item("lamp-white"), item("desk-oak")]))
    lamp = shop.do("request_refund", variant_ids=["lamp-white"])
    rest = shop.do("request_refund")
    shop.decide("reject", lamp, "It was used")

    approved = shop.decide("approve", rest)

    assert ([line.variant_id for line in approved.items], approved.refund) == (["desk-oak"], 150)


@pytest.mark.parametrize(
    ("currency", "price", "is_held"),
    [("KWD", "199.500", True), ("JPY", "300", False), ("CNY", "900", False), ("XAF", "1", True)],
)
def test_default_limit_is_worth_about_the_same_in_each_currency(
    open_shop, currency, price, is_held
):
    shop = open_shop(order("pending", [item("desk-oak", price=price)], currency=currency))

    assert shop.use("cancel_order").needs_approval is is_held


@pytest.mark.parametrize("applied_by", ["shop", "shopclerk"])
def test_no_method_gets_back_more_than_it_paid_whichever_parcel_comes_last(open_shop, applied_by):
    payments = [paid(60), paid(45, "paypal")]
    shop = open_shop(order("delivered", shipping="5", payments=payments), applied_by=applied_by)
    shirts = shop.do("request_refund", variant_ids=["shirt-s"] * 2)
    lamp = shop.do("request_refund", variant_ids=["lamp-white"])

    for each in (lamp, shirts):
        shop.decide("mark_done", shop.decide("receive", each))

    assert shop.net() == {}


def test_deduction_comes_off_what_the_accepted_units_are_worth_and_is_shown(open_shop):
    shop = open_shop(order("delivered", [item("shirt-silk", 2)], shipping="6"))
    started = shop.do("request_refund")
    with pytest.raises(BadInput, match=r"more than the refund of 30\.00"):
        shop.decide("receive", started, ["shirt-silk"], Decimal(33), "Worn")

    done = shop.decide("receive", started, ["shirt-silk"], Decimal(4), "Worn")

    assert (done.refund, done.deduction) == (26, 4)
    for text in (done.summary, shop.outbox()[0].body):
        assert "Shirt: $30.00\n- Less a deduction by our staff: $4.00\n- Refund of $26.00" in text
        assert "limited" not in text


def test_each_e_mail_says_what_has_just_happened_in_its_readers_language(open_shop, mailbox):
    staff = '[staff]\nemail = "team@shop.example"'
    shop = open_shop(order("delivered", DESKS), rules=staff, applied_by="shop", **mailbox.settings)

    def latest(address):
        return next(each.body for each in shop.outbox() if each.recipient == address)

    started = shop.confirm(shop.use("request_refund", language="de"))
    assert "above the approval limit" in latest("team@shop.example")
    shop.decide("approve", started, "Bitte gut verpacken")
    assert latest("ann@example.com").startswith("Unser Team hat das freigegeben.")
    shop.decide("receive", started)

    assert "have been received.\n\n- 2 × Desk\n- Refund $300.00" in latest("team@shop.example")
    assert "approv" not in latest("team@shop.example")
    assert "verpacken" not in latest("ann@example.com")
    assert "freigegeben" not in latest("ann@example.com")


def test_address_that_only_the_token_gave_hears_of_every_step(open_shop, mailbox):
    shop = open_shop(order("delivered", customer_id="cy"), **mailbox.settings)
    started = shop.do("request_refund", Caller.customer("cy", "cy@example.com"))

    assert "A copy of this is being sent" in shop.decide("receive", started).outcome
    assert [each.recipient for each in shop.outbox()] == ["cy@example.com"] * 2
