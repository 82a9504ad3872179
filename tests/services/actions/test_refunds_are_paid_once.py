"""Whatever a platform reports, in whatever order, each refund is paid once and told truly.

The machine plays the shop. Its staff pay exactly what a to-do asks, and answer questions truly.
The shop also refunds goods by itself, at the same amounts, and its refunds can fail.
"""

import itertools
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from shopclerk.models.rules import Refused
from tests.support.live_shop import CY, PRICES, LiveShop
from tests.support.platforms import SETTINGS
from tests.support.small_shop import STAFF

GOODS = PRICES | {"scarf": PRICES["hat"]}
PICK = st.integers(0, 11)
MARKS = st.sampled_from(["nothing", "lines", "our id"])


class Shop(RuleBasedStateMachine):
    def __init__(self, open_shop, seen, platform, is_delivered):
        super().__init__()
        self.shop, self.seen = open_shop(), seen
        self.live = LiveShop(self.shop, platform, is_delivered, is_delivered, prices=GOODS.copy())
        self.live.sends = False
        self.requests, self.made_for, self.kept = [], {}, list(GOODS)

    @initialize(pick=PICK)
    def begin(self, pick):
        if self.live.is_delivered:
            self.customer_returns(pick, arrives=True)
        else:
            self.requests.append(self.live.ask("cancel_order"))

    def owed_for(self, request):
        if request.kind == "cancel_order":
            return sum(self.live.prices.values()) if self.live.is_paid else 0
        return GOODS[request.items[0].variant_id]

    def paid_for(self, request, statuses=("success", "pending")):
        return sum(
            each.amount
            for each in self.live.refunds
            if self.made_for.get(each.id) == request.action_id and each.status in statuses
        )

    def refund(self, amount, lines, mark, note="", status="success"):
        is_shopify = self.live.platform == "shopify"
        refund = self.live.refund(
            amount,
            *(lines if mark == "lines" else ()),
            note=note if mark == "our id" else "",
            status=status if is_shopify else "success",
            alone=is_shopify,
        )
        self.live.report()
        return refund

    @precondition(lambda self: self.live.is_delivered and self.kept)
    @rule(pick=PICK, arrives=st.booleans())
    def customer_returns(self, pick, arrives):
        with suppress(Refused):
            request = self.live.ask("request_refund", self.kept.pop(pick % len(self.kept)))
            if request.needs_approval:
                self.shop.decide("approve", request)
            self.requests.append(request)
            if arrives:
                self.shop.decide("receive", request)

    @precondition(lambda self: self.live.is_delivered and self.kept)
    @rule(pick=PICK, mark=MARKS)
    def shop_refunds_other_goods(self, pick, mark):
        name = self.kept.pop(pick % len(self.kept))
        self.refund(GOODS[name], [name], mark)
        self.seen["own refund"] += 1

    @precondition(lambda self: not self.live.is_delivered)
    @rule()
    def payment_arrives(self):
        added = {f"belt-{len(self.live.prices)}": 25} if self.live.is_paid else {}
        self.live.report(is_paid=True, prices=self.live.prices | added)
        self.seen["late payment"] += 1

    @rule(pick=PICK, mark=MARKS, is_pending=st.booleans(), says_so=st.booleans())
    def staff_pay(self, pick, mark, is_pending, says_so):
        """They know what they have paid, and so wait for it to show before they pay more."""
        to_dos = [each for each in self.shop.to_do() if not each.question]
        if not to_dos or (self.live.unsent and self.made_for):
            return
        to_do = to_dos[pick % len(to_dos)]
        if to_do.refund:
            lines = [line.variant_id for line in to_do.items if not self.paid_for(to_do)]
            status = "pending" if is_pending else "success"
            refund = self.refund(to_do.refund, lines, mark, to_do.action_id, status)
            self.made_for[refund.id] = to_do.action_id
        if says_so:
            self.shop.decide("mark_done", to_do)

    @rule(pick=PICK, status=st.sampled_from(["success", "failure", "failure"]))
    def provider_decides(self, pick, status):
        """WooCommerce cannot report a refund that is deleted before it was heard of."""
        is_shopify = self.live.platform == "shopify"
        undecided = [
            each
            for each in self.live.refunds
            if (each.status == "pending" if is_shopify else not self.live.unsent)
            and each.status != "failure"
        ]
        if undecided:
            self.live.change(undecided[pick % len(undecided)], status)
            self.seen[status] += 1

    @precondition(lambda self: self.live.unsent)
    @rule(pick=PICK, and_the_rest=st.booleans())
    def messages_arrive(self, pick, and_the_rest):
        unsent = self.live.unsent
        self.live.deliver(unsent.pop(pick % len(unsent)))
        while and_the_rest and unsent:
            self.live.deliver(unsent.pop(pick % len(unsent)))

    @rule()
    def staff_answer(self):
        self.answer_one()

    def answer_one(self):
        waiting = self.shop.services.action_review.at_stages(STAFF, None, 99, 0)
        if action := next((each for each in waiting if each.question), None):
            is_its = self.made_for.get(int(action.question.shop_refund.id)) == action.action_id
            self.shop.answer(action, "same" if is_its else "separate")
            self.seen["question"] += 1
        return action

    @invariant()
    def nothing_is_paid_twice(self):
        assert all(self.paid_for(each) <= self.owed_for(each) for each in self.requests)

    @invariant()
    def once_all_has_arrived_the_customer_reads_what_was_paid_out(self):
        if not self.live.unsent:
            for request in self.requests:
                assert self.shop.action(request, CY).refunded <= self.paid_for(request)

    def settle_up(self):
        for request in self.requests:
            if request.kind == "request_refund":
                self.shop.decide("receive", request)
        for _ in range(20):
            for refund in (each for each in self.live.refunds if each.status == "pending"):
                self.live.change(refund, "success")
            while self.live.unsent:
                self.messages_arrive(0, and_the_rest=True)
            if not (self.answer_one() or self.shop.to_do()):
                break
            self.staff_pay(0, "our id", is_pending=False, says_so=True)

    def teardown(self):
        self.settle_up()
        for request in self.requests:
            told = self.shop.action(request, CY)
            assert (told.status, told.refunded) == ("done", self.paid_for(request))
            assert self.paid_for(request) == self.owed_for(request)
        paid_out = sum(each.amount for each in self.live.refunds if each.status == "success")
        assert (self.live.order().refunded, self.live.order().owed) == (paid_out, 0)


@pytest.mark.parametrize("platform", ["shopify", "woocommerce"])
@pytest.mark.parametrize("is_delivered", [True, False], ids=["returns", "cancellation"])
def test_each_refund_is_paid_once_in_any_order_of_events(
    open_shop, databases, tmp_path, platform, is_delivered
):
    seen, files = Counter(), itertools.count()

    def in_own_database():
        databases.create_tables(file := tmp_path / f"{next(files)}.db")
        url, rules = databases.url(file), 'approval_above = { USD = "999" }'
        return open_shop(database_url=url, applied_by="shop", rules=rules, **SETTINGS)

    run_state_machine_as_test(
        seed(21)(lambda: Shop(in_own_database, seen, platform, is_delivered)),
        settings=settings(
            max_examples=10,
            stateful_step_count=25,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )

    assert seen["question" if is_delivered else "late payment"]
