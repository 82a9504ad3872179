"""No sequence of actions, decisions and imports creates or loses money.

The machine keeps its own books, from nothing but the outcomes that callers are shown.
"""

import itertools
from collections import Counter
from contextlib import suppress
from decimal import Decimal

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

from shopclerk.models.actions import PlanChanged, WrongStage
from shopclerk.models.errors import BadInput
from shopclerk.models.rules import Refused
from tests.support.small_shop import ANN, PRICES, STAFF, item, order, paid, swap

VARIANTS = [variant for prices in PRICES.values() for variant in prices]
METHODS = st.sampled_from([None, None, "card", "paypal", "gift"])
HOW_FAR = st.sampled_from(["finished", "confirmed", "proposed"])
PICK = st.integers(0, 11)
GIFT_BALANCE = Decimal("15.00")
# A sequence starts with each action in turn, so that chance leaves none out.
OPENINGS = {
    "cancel_order": ("pending", lambda books, how_far: books.cancel(how_far)),
    "change_order_items": ("pending", lambda books, how_far: books.swap_one(0, 1, None, how_far)),
    "change_order_payment": (
        "pending",
        lambda books, how_far: books.pay_otherwise("paypal", how_far),
    ),
    "request_refund": ("delivered", lambda books, how_far: books.send_back([0], None, how_far)),
    "exchange_items": ("delivered", lambda books, how_far: books.swap_one(0, 1, None, how_far)),
}


def cents(low, high):
    return st.integers(low, high).map(lambda count: Decimal(count).scaleb(-2))


class Books(RuleBasedStateMachine):
    def __init__(self, open_shop, seen, opening):
        super().__init__()
        self.open_shop, self.seen, self.opening = open_shop, seen, opening
        self.proposals, self.moved, self.chosen = [], {}, {"gift"}

    @initialize(
        items=st.lists(
            st.builds(item, st.sampled_from(VARIANTS), st.integers(1, 3)), min_size=1, max_size=3
        ),
        extras=st.fixed_dictionaries(
            {"discount": cents(0, 999), "tax": cents(0, 999), "shipping": cents(0, 500)}
        ),
        by_paypal=st.sampled_from(["0", "0.001", "0.4", "0.9"]).map(Decimal),
        how_far=HOW_FAR,
        applied_by=st.sampled_from(["shop", "shopclerk"]),
        refund_when=st.sampled_from(["received", "confirmed"]),
        fee=st.sampled_from([0, 0, 2]),
    )
    def place_order(self, items, extras, by_paypal, how_far, applied_by, refund_when, fee):
        status, first_move = OPENINGS[self.opening]
        self.record = order(status, items, **{name: str(each) for name, each in extras.items()})
        self.paid = Decimal(self.record["payments"][0]["amount"])
        if share := round(self.paid * by_paypal, 2):
            self.record["payments"] = [paid(self.paid - share), paid(share, "paypal")]
        rules = f'refund_when = "{refund_when}"\nreturn_fee = {{ USD = {fee} }}'
        self.shop = self.open_shop(self.record, rules=rules, applied_by=applied_by)
        self.kept_back = bool(fee)
        first_move(self, how_far)

    def ask(self, tool, how_far, **arguments):
        with suppress(Refused):
            self.proposals.append(self.shop.use(tool, **arguments))
            if how_far != "proposed":
                self.note(self.shop.confirm(self.proposals[-1]))
            if how_far == "finished":
                self.decide(0, "pass")

    def note(self, outcome):
        self.seen[outcome.kind, outcome.status] += 1
        if outcome.replacement:
            self.proposals.append(outcome.replacement)
        if "is recorded" in outcome.outcome or "has confirmed" in outcome.outcome:
            assert self.moved.setdefault(outcome.action_id, outcome.movements) == outcome.movements

    def held(self, pick):
        items = self.shop.order().items
        return items[pick % len(items)].variant_id

    @precondition(lambda self: self.record["status"] == "pending")
    @rule(how_far=HOW_FAR)
    def cancel(self, how_far):
        self.ask("cancel_order", how_far)

    @precondition(lambda self: self.record["status"] == "delivered")
    @rule(picks=st.lists(PICK, max_size=2), method=METHODS, how_far=HOW_FAR)
    def send_back(self, picks, method, how_far):
        self.ask(
            "request_refund",
            how_far,
            variant_ids=list(map(self.held, picks)),
            payment_method_id=method,
        )

    @rule(old=PICK, new=PICK, method=METHODS, how_far=HOW_FAR)
    def swap_one(self, old, new, method, how_far):
        siblings = [v for v in PRICES[self.held(old).partition("-")[0]] if v != self.held(old)]
        siblings = siblings or ["desk-gone"]
        tool = "change_order_items" if self.record["status"] == "pending" else "exchange_items"
        swaps = [swap(self.held(old), siblings[new % len(siblings)])]
        self.chosen.add(method)
        self.ask(tool, how_far, swaps=swaps, payment_method_id=method)

    @precondition(lambda self: self.record["status"] == "pending")
    @rule(method=st.sampled_from(["paypal", "card", "gift"]), how_far=HOW_FAR)
    def pay_otherwise(self, method, how_far):
        self.ask("change_order_payment", how_far, payment_method_id=method)

    @precondition(lambda self: self.proposals)
    @rule(pick=PICK)
    def confirm_any(self, pick):
        self.note(self.shop.confirm(self.proposals[pick % len(self.proposals)]))

    @precondition(lambda self: self.proposals)
    @rule(
        pick=PICK, verb=st.sampled_from(["pass", "pass", "pass", "reject", "mark_failed", "reduce"])
    )
    def decide(self, pick, verb):
        proposal = self.proposals[-1 - pick % len(self.proposals)]
        attempts = {
            "pass": [("approve",), ("receive",), ("mark_done",)],
            "reduce": [("receive", None, Decimal("0.37"), "Worn")],
        }.get(verb, [(verb, "No")])
        self.kept_back |= verb != "pass"
        for name, *arguments in attempts:
            with suppress(WrongStage, BadInput, Refused, PlanChanged):
                self.note(self.shop.decide(name, proposal, *arguments))

    @rule(catches_up=st.booleans(), delivers=st.booleans())
    def shop_sends_its_record(self, catches_up, delivers):
        if delivers and self.shop.order().status == "pending":
            delivered = order("delivered")
            self.record |= {"status": "delivered", "delivered_at": delivered["delivered_at"]}
        if catches_up:
            self.record["payments"] = [each.model_dump() for each in self.shop.order().payments]
        self.shop.push(self.record)

    @invariant()
    def books_agree(self):
        movements = list(itertools.chain(*self.moved.values()))
        report = self.shop.order()
        assert report.paid == self.paid + sum(each.net for each in movements) >= 0
        on_gift_card = sum(each.net for each in movements if each.method_id == "gift")
        assert Decimal(self.shop.gift_balance()) == GIFT_BALANCE - on_gift_card >= 0
        recorded = [movement for entry in self.shop.record() for movement in entry.movements]
        assert Counter(recorded) == Counter(movements)
        assert all(each.amount == each.amount.quantize(Decimal("0.01")) for each in movements)

    @invariant()
    def no_method_gets_back_more_than_it_paid(self):
        """Unless the customer chose it: a gift card, or any method for a swap's difference."""
        net = self.shop.net()
        assert all(Decimal(net[method]) >= 0 for method in net.keys() - self.chosen)

    @invariant()
    def what_is_paid_is_what_is_kept(self):
        report = self.shop.order()
        if self.shop.services.action_review.at_stages(
            STAFF, ["awaiting_approval", "awaiting_goods", "requested"], 1, 0
        ):
            return
        kept = sum(line.paid for line in self.shop.services.orders.held_lines(ANN, "A1"))
        if report.status == "cancelled":
            assert report.paid == 0
        elif self.kept_back:
            assert report.paid >= kept
        else:
            assert report.paid == (0 if report.status == "refunded" else kept + report.shipping)


@pytest.mark.parametrize("opening", OPENINGS)
def test_no_sequence_of_actions_creates_or_loses_money(open_shop, databases, tmp_path, opening):
    seen, files = Counter(), itertools.count()

    def in_own_database(*orders, **options):
        databases.create_tables(file := tmp_path / f"{next(files)}.db")
        return open_shop(*orders, database_url=databases.url(file), **options)

    run_state_machine_as_test(
        seed(20)(lambda: Books(in_own_database, seen, opening)),
        settings=settings(
            max_examples=12,
            stateful_step_count=12,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )

    assert seen[opening, "done"]
