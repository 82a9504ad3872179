from datetime import date

import pytest

from shopclerk.agent.analyst.parser.periods import periods
from shopclerk.agent.analyst.parser.vocabulary import cut, vocabulary_of
from tests.support.questioning import result_of, table_of, write_csv


@pytest.mark.parametrize(
    ("question", "count", "shown"),
    [
        ("How many refund requests are there?", "5 of 20", "intent = get_refund"),
        ("how many refunds", "8 of 20", "category = REFUND"),
        ("How many German tickets have high priority?", "4 of 20", "language = de and Priority"),
        (
            "How many tickets aren't high or low priority?",
            "6 of 20",
            "not (Priority = high or low)",
        ),
        ("How many refunds and lost parcels?", "14 of 20", "REFUND or intent = lost_parcel"),
        ("How many are tagged Money and Angry?", "5 of 20", "has Money and tags_all has Angry"),
        ("How many tickets have no tags?", "4 of 20", "tags_all is empty"),
        ("How many messages mention 'never arrived'?", "6 of 20", "contains “never arrived”"),
        ("How many messages mention app or par?", "2 of 20", "contains “app” or “par”"),
        ("How many tickets took more than 4 hours?", "3 of 20", "hours > 4"),
        ("How many tickets between February and March 2025?", "9 of 20", "to 2025-03-31"),
        ("How many tickets between November and February 2025?", "10 of 20", "from 2024-11-01"),
        ("How many tickets between December 2024 and January?", "5 of 20", "to 2025-01-31"),
        ("What share of refunds is low priority?", "3 of 8", "among those where category"),
        ("What share of refunds was low priority in March?", "1 of 2", "from 2025-03-01"),
        ("Wie viele Anfragen haben hohe Priorität?", "9 of 20", "Priority = high"),
        ("Combien de remboursements ?", "8 of 20", "category = REFUND"),
        ("有多少退款申请？", "5 of 20", "intent = get_refund"),
    ],
)
def test_a_count_comes_with_its_data_set_and_filter(shared, question, count, shown):
    text = shared.ask(question, session=question).text

    statement, result = text.splitlines()[:2]
    assert "I counted" in statement
    assert result.startswith(f"{count} records")
    assert shown in text.partition("Data set: help. Filter: ")[2]


@pytest.mark.parametrize(
    ("question", "first_row"),
    [
        ("What categories exist?", ["REFUND", 8, 40.0]),
        ("What is the distribution of intents in REFUND?", ["get_refund", 5, 62.5]),
        ("Breakdown by priority and language", ["medium", "en", 6]),
        ("The 2 most common tags", ["Angry", 13]),
        ("Which category has the fewest tickets?", ["APP", 2]),
        ("Tickets per month", ["2025-01", 5]),
        ("Average hours by language", ["en", 2.81, 16]),
        ("Compare shipping and app", ["SHIPPING", 6]),
    ],
)
def test_a_breakdown_comes_as_a_table(shared, question, first_row):
    assert table_of(shared.ask(question, session=question))[0] == first_row


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("How many warranty tickets are there?", "“warranty”"),
        ("How many overdue refunds are there?", "“overdue”"),
        ("How many tickets per warehouse?", "“per warehouse”"),
        ("How many refunds before 9999-99-99?", "9999-99-99"),
        ("How many refunds on 31 February?", "“31”"),
        ("How many people want their money back?", "no column says who wrote"),
        ("How many orders did we get in March?", "I cannot count “orders”"),
        ("How many tickets were cancelled?", "“cancelled”"),
        ("How many of my tickets are high priority?", "“my”"),
        ("How many tickets have the highest priority?", "“highest priority”"),
        ("How many refunds took more than 2 days?", "“more than 2 days”"),
        ("How many refunds are there on average per month?", "“on average”"),
        ("Which categories have no German tickets?", "“no”"),
        ("How many tickets except German refunds?", "“except German refunds”"),
        ("What share of tickets is high priority in German?", "what the share is to be taken of"),
        ("How many are refunds and how many are German?", "“and how many”"),
        ("How many of those are German?", "no earlier answer"),
    ],
)
def test_a_word_that_is_not_accounted_for_stops_the_figure(shared, question, named):
    finding = shared.ask(question, session=question)

    reason, _, *offers, _ = finding.text.splitlines()
    assert (finding.steps, named in reason) == ((), True)
    assert shared.ask(offers[0].removeprefix("- "), session=question).steps


@pytest.mark.parametrize(
    ("question", "result"),
    [("How many shiping tickets?", "6 of 20"), ("How many tickets are about crashes?", "2 of 20")],
)
def test_a_guess_is_offered_as_a_question_and_not_run(shared, question, result):
    declined = shared.ask(question, session=question)
    offer = declined.text.splitlines()[2].removeprefix("- ")

    assert declined.steps == ()
    assert result_of(shared.ask(offer, session=question)).startswith(result)


def test_a_comparison_has_a_count_for_each_side_even_with_none(shared):
    finding = shared.ask("German tickets in April 2025 compared to May 2025", session="sides")

    assert table_of(finding) == [["April 2025", 1], ["May 2025", 0]]


def test_the_fewest_may_be_none(shared):
    finding = shared.ask("Which language has the fewest refund tickets?", session="fewest")

    assert table_of(finding) == [["de", 0], ["en", 8]]


def test_columns_named_ticket_and_requester_count_as_rows_and_people(shared, tmp_path):
    rows = [["Ticket", "Requester", "Status"], ["A-1", "Ann", "Open"], ["A-2", "Ann", "Open"]]
    shared.add(write_csv(tmp_path / "desk.csv", [*rows, ["A-3", "Bob", "Closed"]]), "desk")
    shared.add()

    def ask(question):
        return result_of(shared.ask(question, session=question, dataset="desk"))

    assert ask("How many tickets are open?").startswith("2 of 3")
    assert ask("How many people have an open ticket?").startswith("1 different")


def test_quotes_in_a_question_stay_text(shared):
    finding = shared.ask('How many low priority messages mention "x\') OR true --"?', session="q")

    assert result_of(finding).startswith("0 of 20")


@pytest.mark.parametrize(
    ("words", "today", "first", "last"),
    [
        ("yesterday", "2026-01-14", "2026-01-13", "2026-01-13"),
        ("last week", "2026-01-14", "2026-01-05", "2026-01-11"),
        ("two weeks ago", "2026-01-14", "2025-12-29", "2026-01-04"),
        ("last month", "2026-01-14", "2025-12-01", "2025-12-31"),
        ("the past three days", "2026-01-14", "2026-01-12", "2026-01-14"),
        ("the last 2 months", "2026-01-30", "2025-11-30", "2026-01-30"),
        ("the last 2 months", "2026-05-30", "2026-03-31", "2026-05-30"),
        ("in Q4 2025", "2026-01-14", "2025-10-01", "2025-12-31"),
        ("on 3 May 2025", "2026-01-14", "2025-05-03", "2025-05-03"),
        ("on 25 December", "2026-01-14", "2025-12-25", "2025-12-25"),
        ("in February", "2026-03-14", "2026-02-01", "2026-02-28"),
        ("im letzten Jahr", "2026-01-14", "2025-01-01", "2025-12-31"),
        ("la semaine dernière", "2026-01-14", "2026-01-05", "2026-01-11"),
        ("上个月", "2026-01-14", "2025-12-01", "2025-12-31"),
    ],
)
def test_a_period_is_read_from_today(words, today, first, last):
    today = date.fromisoformat(today)
    found = periods(cut(words), vocabulary_of(cut(words)).language, today)

    period = max(found, key=lambda each: each[1] - each[0])[2].latest(today)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.fixture(scope="module")
def public(shared, public_data):
    shared.add(public_data / "bitext" / "bitext.parquet", "bitext")
    shared.add(public_data / "tickets" / "tickets.csv", "tickets")
    shared.add()
    return shared


@pytest.mark.parametrize(
    ("dataset", "question", "said", "rows"),
    [
        ("bitext", "How many refund requests are there?", "997 of 26,872 records (3.71%)", 0),
        ("bitext", "What categories exist?", "ACCOUNT (5,986)", 11),
        ("bitext", "What is the distribution of intents in the ACCOUNT category?", "6 in all", 6),
        ("bitext", "Show me 3 examples of shipping questions", "category = SHIPPING", 3),
        ("bitext", "Summarize the FEEDBACK category", "complaint (1,000) and review (997)", 6),
        ("tickets", "How many tickets per queue?", "Technical Support (553)", 10),
        ("tickets", "Breakdown by priority and language", "medium / en (473)", 6),
        ("tickets", "How many Incidents have high priority?", "310 of 1,872", 0),
        ("tickets", "The 10 most common tags", "Disruption (725)", 10),
    ],
)
def test_the_public_data_sets_answer_the_usual_questions(public, dataset, question, said, rows):
    finding = public.ask(question, session=question, dataset=dataset)

    assert said in finding.text
    assert not rows or len(table_of(finding)) == rows
