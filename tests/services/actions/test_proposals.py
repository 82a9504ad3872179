from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import Engine, event, text
from sqlalchemy.exc import DBAPIError

from shopclerk.models.errors import NotFound
from tests.support.small_shop import ANN, BOB, NEW_HOME, STAFF, order, paid, refunded, swap


def events(shop):
    return [entry.event for entry in shop.record()]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "Refund of $100.00 to your credit card"),
        ("de", "Erstattung von 100,00\xa0$ (Kreditkarte)"),
        ("fr", "Remboursement de 100,00\xa0$US sur votre carte de crédit"),
        ("zh", "退款 US$100.00，退回信用卡"),
    ],
)
def test_preview_shows_items_amount_and_destination(open_shop, language, words):
    summary = open_shop(order("pending")).use("cancel_order", language=language).summary

    assert "2 × Shirt" in summary
    assert words in summary


def test_second_confirmation_refunds_nothing(open_shop, database_url):
    shop = open_shop(order("pending"), database_url=database_url)
    proposal = shop.use("cancel_order")

    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(shop.confirm, [proposal] * 8))

    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert events(shop) == ["proposed", "confirmed", "applied"]
    assert (len(shop.order().payments), len(shop.outbox())) == (2, 1)


def test_racing_proposals_on_one_order_give_one_effect(open_shop, database_url):
    shop = open_shop(order("pending"), database_url=database_url)

    with ThreadPoolExecutor(8) as pool:
        proposals = list(pool.map(lambda _: shop.use("cancel_order"), range(8)))
        outcomes = list(pool.map(shop.confirm, proposals))

    assert sorted(outcome.status for outcome in outcomes) == ["done"] + ["superseded"] * 7
    assert shop.net() == {}


def test_racing_orders_cannot_both_spend_one_gift_card(open_shop, database_url):
    ids = [f"A{number}" for number in range(6)]
    shop = open_shop(*(order("pending", id=id_) for id_ in ids), database_url=database_url)
    dearer = {"swaps": [swap("shirt-s", "shirt-silk")], "payment_method_id": "gift"}
    proposals = [shop.use("change_order_items", order_id=id_, **dearer) for id_ in ids]

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(shop.confirm, proposals))

    assert sorted(outcome.status for outcome in outcomes) == ["done"] + ["refused"] * 5
    assert shop.gift_balance() == "5.00"


def test_crash_at_any_write_leaves_nothing_and_the_retry_has_one_effect(
    open_shop, database_url, backend
):
    shop = open_shop(order("pending"), database_url=database_url, **backend.settings)
    proposal = shop.use("cancel_order")
    writes_left = crashes = 0

    def crash(_connection, _cursor, statement, *_):
        nonlocal writes_left
        writes_left -= statement.startswith(("INSERT", "UPDATE"))
        if writes_left < 0:
            raise KeyboardInterrupt

    while True:
        writes_left = crashes
        event.listen(Engine, "after_cursor_execute", crash)
        try:
            shop.confirm(proposal)
            break
        except KeyboardInterrupt:
            crashes += 1
        finally:
            event.remove(Engine, "after_cursor_execute", crash)
        assert (shop.order().status, events(shop), shop.outbox()) == ("pending", ["proposed"], [])

    assert crashes >= 6
    assert (shop.net(), events(shop)) == ({}, ["proposed", "confirmed", "applied"])
    assert sorted(delivery.channel for delivery in shop.outbox()) == ["email", "webhook"]


def test_proposal_expires(open_shop, clock):
    shop = open_shop(order("pending"))
    proposal = shop.use("cancel_order")

    clock.advance(minutes=31)

    assert shop.confirm(proposal).status == "expired"
    assert shop.order().status == "pending"


def test_first_answer_stands(open_shop):
    shop = open_shop(order("pending"))
    declined = shop.services.proposals.decline(ANN, shop.use("cancel_order").action_id)
    assert shop.confirm(declined) == declined

    done = shop.do("change_order_address", address=NEW_HOME)
    assert shop.services.proposals.decline(ANN, done.action_id) == done


def test_order_that_shipped_meanwhile_is_not_cancelled(open_shop):
    shop = open_shop(order("pending"))
    proposal = shop.use("cancel_order")

    shop.push(order("shipped"))

    refused = shop.confirm(proposal)
    assert refused.status == "refused"
    assert "its status is: shipped" in refused.outcome
    assert shop.record()[-1].rules == ("cancel_when",)


def test_changed_amount_is_asked_about_again(open_shop):
    shop = open_shop(order("pending"))
    proposal = shop.use("cancel_order")

    shop.push(order("pending", payments=[paid(100), refunded(10)]))

    stale = shop.confirm(proposal)
    assert (stale.status, stale.replacement.refund) == ("superseded", 90)
    assert shop.confirm(proposal) == stale
    assert shop.order().status == "pending"
    assert shop.confirm(stale.replacement).status == "done"


def test_another_customers_proposal_does_not_exist(open_shop):
    shop = open_shop(order("pending"))
    proposals = shop.services.proposals

    for proposal in (
        shop.use("cancel_order"),
        shop.use("change_default_address", address=NEW_HOME),
    ):
        for attempt in (proposals.get, proposals.confirm, proposals.decline):
            with pytest.raises(NotFound):
                attempt(BOB, proposal.action_id)


def test_customer_cannot_confirm_what_only_staff_may_ask_for(open_shop):
    shop = open_shop(order("pending"))

    with pytest.raises(NotFound):
        shop.confirm(shop.use("update_order_status", STAFF, status="delivered"), ANN)


def test_record_says_who_did_what_under_which_rule(open_shop):
    shop = open_shop(order("pending"), rules='approval_above = { USD = "50" }')

    shop.decide("approve", shop.do("cancel_order"))

    proposed, confirmed, approved, applied = shop.record()
    assert (proposed.actor, proposed.event) == ("customer:ann", "proposed")
    assert "cancel_when" in confirmed.rules
    assert (approved.actor, approved.rules) == ("staff:sam", ("approval_above",))
    assert [movement.amount for movement in applied.movements] == [100]


@pytest.mark.parametrize("statement", ["DELETE FROM record", "UPDATE record SET order_id = 'x'"])
def test_database_refuses_to_rewrite_the_record(open_shop, database_url, statement):
    shop = open_shop(order("pending"), database_url=database_url)
    shop.do("cancel_order")

    with (
        pytest.raises(DBAPIError, match="append-only"),
        shop.application.database.write() as connection,
    ):
        connection.execute(text(statement))
