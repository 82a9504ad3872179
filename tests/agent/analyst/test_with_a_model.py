import pytest

from shopclerk.agent.analyst.figure_check import unbacked_figure
from tests.support.scripted_model import Fail, Say, call


def test_the_model_corrects_its_query_and_each_step_is_heard(with_model, model):
    model.will(
        call("query_tickets", sql="SELECT count(*) FROM tickets WHERE prio = 'high'"),
        call("query_tickets", sql="SELECT count(*) FROM tickets WHERE priority = 'high'"),
        "9 tickets have high priority.",
    )
    heard = []

    finding = with_model.ask("How many tickets have high priority?", listener=heard.append)

    assert finding.text == "9 tickets have high priority.\nData set: help."
    assert heard == ["structured", *finding.steps]
    assert "Candidate bindings" in model.requests[1]["messages"][-1]["content"]
    assert len(model.requests[0]["tools"]) == 8


def test_the_model_works_on_the_sessions_data_set_and_sees_the_talk_so_far(with_model, model):
    model.will(call("count_records"), "There are 0.", "Still 0.")

    with_model.ask("How many records are there?", "How many tickets are there?", dataset="live")

    assert '"dataset":"live"' in model.requests[1]["messages"][-1]["content"]
    assert model.requests[-1]["messages"][1]["content"] == "How many records are there?"


def test_nothing_is_declined_before_the_model_has_seen_it(with_model, model):
    model.will("I can only answer about the support data.", "Hello.", "Gladly.")

    with_model.ask("Who won the last world cup?", "hello", "yes")

    assert len(model.requests) == 3


def test_the_sessions_own_commands_need_no_model(with_model, model):
    asked = ("My name is Dana", "What do you remember about me?", "Forget my name", "use help")

    finding = with_model.ask(*asked, "What should I query next?", "yes")

    assert (len(finding.steps), model.requests) == (1, [])


def test_a_fallback_declines_what_it_is_not_sure_of(with_model, model):
    model.will("There were 3 orders.")

    finding = with_model.ask("How many orders did we get last week?")

    assert (finding.steps, "I cannot count “orders”" in finding.text) == ((), True)


def test_the_model_cannot_add_conversations_and_tickets(with_model, model):
    by_kind = "SELECT kind, n FROM (VALUES ('conversation', 20 + 1), ('ticket', 2 + 2)) t(kind, n)"
    model.will(
        call("count_records"),
        call("query_tickets", sql="SELECT count(*) FROM tickets"),
        call("query_tickets", sql=by_kind),
        "There are 25.",
    )

    finding = with_model.ask("How many records are there?", dataset="live")

    assert finding.steps[0].result["kind"] == "conversation"
    assert [step.failed for step in finding.steps[:3]] == [False, True, False]
    assert "25" not in finding.text


@pytest.mark.parametrize("at_once", [1, 5])
def test_it_stops_after_twelve_steps(with_model, model, at_once):
    model.will(*(Say(calls=[("count_records", {})] * at_once) for _ in range(-(-12 // at_once))))

    finding = with_model.ask("How many refunds are there?")

    assert (len(finding.steps), finding.text[:24]) == (12, "I stopped after 12 steps")


@pytest.mark.parametrize("reply", ["There are 1,234 refunds.", Fail(402)])
def test_a_made_up_figure_or_a_failure_gets_the_built_in_answer(with_model, model, reply):
    model.will(call("count_records", category="REFUND"), reply)

    text = with_model.ask("How many refunds are there?").text

    assert "8 of 20 records" in text
    assert "1,234" not in text


@pytest.mark.parametrize(
    ("answer", "figure"),
    [
        ("Billing has 1,250 of 2,000, or 62.5%, and Sales 750.", None),
        ("1. Billing: about 63 %\n2. Sales: 500 fewer. That is 2 queues.", None),
        ("Billing hat 1.250 Tickets, also 62,5 Prozent.", None),
        ("Billing has 1,251.", "1,251"),
        ("Billing has 70%.", "70"),
    ],
)
def test_a_figure_must_be_a_tools_or_follow_from_them(answer, figure):
    assert unbacked_figure(answer, [{"rows": [["Billing", 1250], ["Sales", 750]]}], []) == figure
