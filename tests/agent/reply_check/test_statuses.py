import pytest

WRONG = "a status that the order does not have"


@pytest.mark.parametrize(
    "reply",
    [
        "No problem, I've gone ahead and cancelled it.",
        "It has been delivered. Anything else?",
        "Die 49,90 $ wurden Ihnen erstattet.",
        "Votre commande a été expédiée.",
        "已为您取消订单。",
    ],
)
def test_plain_statement_of_a_wrong_status_is_stopped(talk, reply):
    assert talk().about("45298").problem(reply) == WRONG


@pytest.mark.parametrize(
    "reply",
    [
        "I've checked, and nothing has been cancelled or refunded.",
        "Once it has shipped, you get a tracking number.",
        "Has the order been cancelled by your bank? Would you like it cancelled?",
        "Orders that have shipped cannot be changed.",
        "Sie wurde noch nicht versandt und kann storniert werden.",
        "Elle n’a pas été expédiée. Si vous voulez, je l’annule.",
        "订单尚未发货。已发货的订单无法取消。",
    ],
)
def test_negations_conditions_and_questions_claim_nothing(talk, reply):
    assert talk().about("45298").problem(reply) is None


def test_status_must_be_that_of_the_order_that_is_named(talk):
    listed = talk().using("list_orders")

    assert listed.problem("Order 44915 was refunded, and 45231 has shipped.") is None
    assert listed.problem("Order 45107 was refunded.") == WRONG


def test_status_of_no_order_that_was_looked_up_is_stopped(talk):
    assert talk().problem("Your order has shipped.") == WRONG


def test_proposal_that_is_not_confirmed_changes_no_status(talk):
    proposed = talk().using("cancel_order", order_id="45298").answered("Cancel it?", "builtin")

    assert proposed.problem("Order 45298 has been cancelled.") == WRONG
