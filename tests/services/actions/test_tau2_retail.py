"""The write actions of τ²-bench's retail tasks. This tests the rules, and is no τ²-bench score."""

import json
import shutil
from collections import Counter
from contextlib import closing
from decimal import Decimal

import pytest

from shopclerk.cli import main
from shopclerk.models.caller import Caller
from shopclerk.models.errors import NotFound
from shopclerk.models.rules import Refused
from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.support.small_shop import SmallShop

RULES = {"wrong status": "delivered_first", "gift card too small": "gift_card_balance"}


@pytest.fixture
def fresh_shops(public_data, databases, tmp_path, monkeypatch, models):
    folder, imported = public_data / "tau2-retail", tmp_path / "imported"
    imported.mkdir()
    shutil.copyfile(folder / "shop.toml", imported / "shop.toml")
    monkeypatch.setenv("SHOPCLERK_HOME", str(imported))
    with pytest.raises(SystemExit, match="0"):
        main(["import", str(folder / "shop.json")])

    def each_case():
        for line in (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines():
            home = databases.copy_home(imported, tmp_path / "case")
            application = build_application(Settings(home=home), models=models)
            with closing(application.database):
                yield json.loads(line), SmallShop(application)
            shutil.rmtree(home)

    return each_case()


def state(shop, case):
    customer = shop.services.customers.get(Caller.customer(case["customer_id"]))
    orders = {}
    for order_id in case["expect"]["orders"]:
        order = shop.order(order_id)
        units = (item for item in order.items for _ in range(item.quantity))
        orders[order_id] = {
            "status": order.status,
            "address": order.address.model_dump(),
            "items": sorted([unit.variant_id, str(unit.price)] for unit in units),
            "net_paid": shop.net(order_id),
        }
    cards = (method for method in customer.payment_methods if method.is_gift_card)
    balances = {card.id: f"{Decimal(card.balance):.2f}" for card in cards}
    return {
        "orders": orders,
        "customer": {"address": customer.address.model_dump(), "gift_cards": balances},
    }


def test_every_case_ends_as_expected_and_no_step_has_an_extra_effect(fresh_shops):
    counts = Counter()
    for case, shop in fresh_shops:
        owner = Caller.customer(case["customer_id"])
        is_noah = owner.customer_id == "noah_brown_6181"
        stranger = Caller.customer("james_li_5688" if is_noah else "noah_brown_6181")
        for step in case["steps"]:
            before, tool, arguments = state(shop, case), step["tool"], step["arguments"]
            if "order_id" in arguments:
                with pytest.raises(NotFound):
                    shop.use(tool, stranger, **arguments)
            else:
                shop.do(tool, stranger, **arguments)
            if step["refused"]:
                with pytest.raises(Refused) as refusal:
                    shop.use(tool, owner, **arguments)
                assert refusal.value.rule == RULES[step["refused"]]
                counts["refused"] += 1
                continue

            proposal = shop.use(tool, owner, **arguments)
            with pytest.raises(NotFound):
                shop.confirm(proposal, stranger)
            assert state(shop, case) == before, case["task"]

            outcome = shop.confirm(proposal, owner)
            assert outcome.status in ("done", "awaiting_goods"), case["task"]
            after, record, outbox = state(shop, case), shop.record(), shop.outbox()
            assert shop.confirm(proposal, owner) == outcome
            assert (state(shop, case), shop.record(), shop.outbox()) == (after, record, outbox)
            counts["accepted"] += 1
        assert state(shop, case) == case["expect"], case["task"]
        counts["cases"] += 1

    assert counts == {"cases": 104, "accepted": 174, "refused": 2}
