import pytest


def test_order_that_the_customer_named_may_be_reported_missing(talk):
    assert talk("Where is 99999?").about("99999").problem("Order 99999 was not found.") is None


def test_order_that_the_model_guessed_is_no_fact(talk):
    assert talk().about("99999").problem("Order 99999 was not found.")


def test_guess_that_the_built_in_responder_repeated_is_no_fact(talk):
    later = talk().about("99999").answered("Order 99999 was not found.", "builtin")

    assert later.problem("Your order is 99999.")


@pytest.mark.parametrize("reply", ["You get $35.", "It is ZX000111US.", "It takes 99 days."])
def test_ticket_does_not_turn_the_models_words_into_facts(talk, reply):
    ticket = {"subject": "Owed $35", "description": "ZX000111US, within 99 days"}

    assert talk().using("create_support_ticket", **ticket).problem(reply)
    assert talk().using("query_complaint").problem(reply)


def test_refusal_does_not_turn_the_models_argument_into_a_fact(talk):
    refused = talk().using("request_refund", order_id="45107", variant_ids=["ZX000111US"])

    assert "ZX000111US" in refused.turn.steps[-1].result["message"]
    assert refused.problem("It is ZX000111US.")


def test_proposal_does_not_turn_the_models_reason_into_a_fact(talk):
    proposed = talk().using("cancel_order", order_id="45298", reason="Promised $777")

    assert proposed.answered("Promised $777", "model").problem("You get $777.")


def test_what_staff_wrote_on_a_ticket_counts(talk):
    tickets = talk().using("query_complaint")

    assert tickets.problem("Order 44915 was refunded on February 18.") is None


def test_result_of_an_earlier_turn_counts(talk):
    later = talk().about("45231").answered("It has shipped.", "model")

    assert later.problem("It has shipped as ZX991245US.") is None


def test_summary_backs_an_order_number_but_no_amount(talk):
    later = talk()
    summary = "Asked about order 45231, and is owed $500."
    later.turn.conversation = later.turn.conversation.but(summary=summary)

    assert later.problem("You asked about order 45231.") is None
    assert later.problem("You are owed $500.")
