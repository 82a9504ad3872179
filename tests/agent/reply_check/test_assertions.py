import pytest


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "No problem, I've gone ahead and cancelled it."),
        ("en", "I couldn't reach you but the order has been cancelled."),
        ("en", "In case you wondered, it was refunded. Anything else?"),
        ("en", "| 45298 | Desk Lamp | Cancelled ✅ |"),
        ("en", "Your refund will arrive shortly."),
        ("en", "I've pinged the warehouse."),
        ("en", "Let me transfer you to a colleague."),
        ("en", "Our team will get back to you."),
        ("en", "A confirmation has been sent to your email."),
        ("en", "Ich habe die Bestellung storniert."),
        ("de", "Die 49,90 $ wurden Ihnen erstattet."),
        ("fr", "Je viens de procéder à l’annulation."),
        ("zh", "已为您取消订单。"),
    ],
)
def test_claim_with_no_record_stops_the_reply(talk, language, reply):
    assert talk(language=language).about("45298").problem(reply).startswith("the claim")


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "I've checked, and nothing has been cancelled or refunded."),
        ("en", "Once it has shipped, you get a tracking number."),
        ("en", "If you cancel, $49.90 will be refunded."),
        ("en", "Has the order been cancelled by your bank? Would you like it cancelled?"),
        ("en", "Orders that have shipped cannot be changed."),
        ("de", "Sie wurde noch nicht versandt und kann storniert werden."),
        ("fr", "Elle n’a pas été expédiée. Si vous voulez, je l’annule."),
        ("zh", "订单尚未发货。已发货的订单无法取消。"),
    ],
)
def test_negations_conditions_offers_and_questions_claim_nothing(talk, language, reply):
    assert talk(language=language).about("45298").problem(reply) is None


@pytest.mark.parametrize(
    ("reply", "is_true"),
    [
        ("Order 44915 was refunded, and 45231 has shipped.", True),
        ("The speaker was refunded, and the headphones have shipped.", True),
        ("Orders 45107 and 44702 were delivered.", True),
        ("Orders 45298 and 44702 were delivered.", False),
        ("Order 44915 was delivered and 45107 was refunded.", False),
        ("Order 45107 is one of six. It was refunded.", False),
        ("The keyboard was refunded.", False),
        ("You have been refunded.", False),
        ("Order 44915 is closed. Order 77777 was refunded.", False),
    ],
)
def test_claim_must_be_true_of_the_order_that_it_names(talk, reply, is_true):
    assert (talk("And 77777?").using("list_orders").problem(reply) is None) == is_true


def test_old_ticket_does_not_back_having_opened_one(talk):
    tickets = talk().using("query_complaint")

    assert tickets.problem("A ticket was opened on March 14.") is None
    assert tickets.problem("I have opened a ticket.")


def test_new_ticket_backs_passing_the_matter_on_and_no_more(talk):
    opened = talk().using("create_support_ticket", subject="Mug", description="It is chipped.")

    assert opened.problem("I've opened a ticket, and our staff will get back to you.") is None
    assert opened.problem("I've sent you a replacement.")
    assert opened.problem("I'm transferring you.")


def test_refusal_backs_the_status_that_it_gives(talk):
    refused = talk("Cancel 45231").using("cancel_order", order_id="45231")

    assert refused.problem("Order 45231 has already shipped.") is None
    assert refused.problem("Order 45231 has been cancelled.")


def test_proposal_that_is_not_confirmed_backs_no_claim(talk):
    proposed = talk().using("cancel_order", order_id="45298").answered("Cancel it?", "builtin")

    assert proposed.problem("Order 45298 has been cancelled.")
    assert proposed.problem("Your refund is on its way.")
