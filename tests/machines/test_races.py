"""SQLite has one writer at a time. On PostgreSQL, only our own locks keep two apart."""

import itertools
from functools import partial

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import ShopclerkError
from tests.support.interleaving import interleave
from tests.support.small_shop import NEW_HOME, STAFF, item, order, paid, refunded, swap

pytestmark = pytest.mark.postgres

DESKS = [item("desk-oak", 2)]
DEARER = {"swaps": [swap("shirt-s", "shirt-silk")], "payment_method_id": "gift"}


class Buyer:
    """A new customer with a gift card, so that one database serves every try."""

    def __init__(self, shop, number):
        self.shop, self.id, self.order_id = shop, f"buyer{number}", f"R{number}-1"
        self.other_order_id = f"R{number}-2"
        self.caller = Caller.customer(self.id, f"{self.id}@example.com")
        self.has_balance("15.00")

    def has_balance(self, balance):
        card = {"id": "gift", "kind": "gift_card", "balance": balance}
        self.shop.push(customers=[{"id": self.id, "payment_methods": [card]}])

    def has(self, status, items=None, **fields):
        own = {"id": self.order_id, "customer_id": self.id, "email": self.caller.email}
        self.shop.push(order(status, items, **own | fields))

    def proposes(self, tool, **arguments):
        return self.shop.use(tool, self.caller, **{"order_id": self.order_id} | arguments)

    def confirms(self, proposal):
        return self.shop.confirm(proposal, self.caller)

    def is_erased(self):
        self.shop.services.privacy.erase(self.caller)

    def state(self):
        services, report = self.shop.services, self.shop.order(self.order_id)
        record = services.action_review.record(STAFF, None, self.order_id, 50, 0)
        stages = [services.proposals.get(STAFF, each.action_id).status for each in record]
        alerts = [each for each in services.alerts.open(STAFF) if self.order_id in each.text]
        return (
            report.status,
            report.address and report.address.line1,
            self.shop.net(self.order_id),
            services.customers.get(self.caller).balances,
            stages,
            len(alerts),
        )


def one_proposal_twice(buyer):
    buyer.has("pending")
    return [partial(buyer.confirms, buyer.proposes("cancel_order"))] * 2


def confirmation_and_another_proposal(buyer):
    buyer.has("pending")
    return (
        partial(buyer.confirms, buyer.proposes("cancel_order")),
        partial(buyer.proposes, "change_order_items", **DEARER),
    )


def one_gift_card_for_two_orders(buyer):
    proposals = []
    for order_id in (buyer.order_id, buyer.other_order_id):
        buyer.has("pending", id=order_id)
        proposals.append(buyer.proposes("change_order_items", order_id=order_id, **DEARER))
    return [partial(buyer.confirms, each) for each in proposals]


def gift_card_spent_here_and_in_the_shop(buyer):
    buyer.has("pending")
    proposal = buyer.proposes("change_order_items", **DEARER)
    return partial(buyer.confirms, proposal), partial(buyer.has_balance, "2.00")


def approval_and_rejection(buyer):
    buyer.has("pending", DESKS)
    waiting, decide = buyer.confirms(buyer.proposes("cancel_order")), buyer.shop.decide
    return partial(decide, "approve", waiting), partial(decide, "reject", waiting, "No")


def approval_and_the_shops_own_cancellation(buyer):
    buyer.has("pending", DESKS)
    waiting = buyer.confirms(buyer.proposes("cancel_order"))
    return (
        partial(buyer.shop.decide, "approve", waiting),
        partial(buyer.has, "cancelled", DESKS, payments=[paid(300), refunded(300)]),
    )


def cancellation_and_shipment(buyer):
    buyer.has("pending")
    return partial(buyer.confirms, buyer.proposes("cancel_order")), partial(buyer.has, "shipped")


def cancellation_and_the_shops_own_refund(buyer):
    buyer.has("pending")
    return (
        partial(buyer.confirms, buyer.proposes("cancel_order")),
        partial(buyer.has, "pending", payments=[paid(100), refunded(100)]),
    )


def erasure_and_shipment(buyer):
    buyer.has("pending")
    return buyer.is_erased, partial(buyer.has, "shipped", address=NEW_HOME)


def erasure_and_approval_on_an_order_placed_as_a_guest(buyer):
    buyer.has("pending", DESKS, customer_id=None)
    waiting = buyer.confirms(buyer.proposes("cancel_order"))
    return buyer.is_erased, partial(buyer.shop.decide, "approve", waiting)


def outcome_of(work):
    try:
        return getattr(work(), "status", None)
    except ShopclerkError as error:
        return error.code


@pytest.mark.parametrize(
    "race",
    [
        one_proposal_twice,
        confirmation_and_another_proposal,
        one_gift_card_for_two_orders,
        gift_card_spent_here_and_in_the_shop,
        approval_and_rejection,
        approval_and_the_shops_own_cancellation,
        cancellation_and_shipment,
        cancellation_and_the_shops_own_refund,
        erasure_and_shipment,
        erasure_and_approval_on_an_order_placed_as_a_guest,
    ],
)
def test_wherever_two_changes_meet_they_end_as_if_one_came_first(open_shop, race):
    shop, numbers = open_shop(), itertools.count()

    def ending(run):
        buyer = Buyer(shop, next(numbers))
        outcomes = run(*(partial(outcome_of, work) for work in race(buyer)))
        return outcomes and (outcomes, buyer.state())

    in_turn = [ending(lambda a, b: (a(), b())), ending(lambda a, b: (b(), a())[::-1])]

    for step in itertools.count():
        mixed = ending(partial(interleave, shop.application.database, before_step=step))
        if mixed is None:
            break
        assert mixed in in_turn, f"before step {step}"
    assert step > 5
