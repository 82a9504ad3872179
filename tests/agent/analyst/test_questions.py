from datetime import date

import pytest

from shopclerk.agent.analyst.parser.periods import periods
from shopclerk.agent.analyst.parser.vocabulary import cut, vocabulary_of
from tests.support.questioning import table_of


@pytest.mark.parametrize(
    ("question", "count", "shown"),
    [
        ("How many refund requests are there?", "5 of 20", "intent = get_refund"),
        ("how many refunds", "8 of 20", "category = REFUND"),
        ("How many people want their money back?", "5 of 20", "intent = get_refund"),
        ("How many shiping tickets?", "6 of 20", "category = SHIPPING"),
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
        ("How many tickets are about crashing?", "2 of 20", "message contains “crash”"),
        ("How many tickets took more than 4 hours?", "3 of 20", "hours > 4"),
        ("How many tickets between February and March 2025?", "9 of 20", "created < 2025-04-01"),
        ("How many tickets between November and February 2025?", "10 of 20", ">= 2024-11-01"),
        ("How many tickets between December 2024 and January?", "5 of 20", "< 2025-02-01"),
        ("What share of refunds is low priority?", "3 of 8", "among those where category"),
        ("What share of refunds was low priority in March?", "1 of 2", "created in month March"),
        ("Wie viele Anfragen haben hohe Priorität?", "9 of 20", "Priority = high"),
        ("Combien de remboursements ?", "8 of 20", "category = REFUND"),
        ("有多少退款申请？", "5 of 20", "intent = get_refund"),
    ],
)
def test_a_count_comes_with_its_data_set_and_filter(shared, question, count, shown):
    text = shared.ask(question, session=question).text

    assert f"\n{count} records" in f"\n{text}"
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
    ("question", "start"),
    [
        ("How many warranty tickets are there?", "“warranty” matched no column or value, so I"),
        ("How many overdue refunds are there?", "“overdue” matched no column or value, so this"),
        ("How many tickets per warehouse?", "There is no column “warehouse”"),
    ],
)
def test_a_word_that_matches_nothing_is_named_before_any_figure(shared, question, start):
    assert shared.ask(question, session=question).text.startswith(start)


def test_quotes_in_a_question_stay_text(shared):
    finding = shared.ask('How many low priority messages mention "x\') OR true --"?', session="q")

    assert finding.text.startswith("0 of 20")


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("yesterday", "2026-01-13", "2026-01-14"),
        ("last week", "2026-01-05", "2026-01-12"),
        ("last month", "2025-12-01", "2026-01-01"),
        ("the past three days", "2026-01-12", "2026-01-15"),
        ("in Q4 2025", "2025-10-01", "2026-01-01"),
        ("on 3 May 2025", "2025-05-03", "2025-05-04"),
        ("im letzten Jahr", "2025-01-01", "2026-01-01"),
    ],
)
def test_a_period_is_read_from_today(words, since, until):
    found = periods(cut(words), vocabulary_of(cut(words)), date(2026, 1, 14))

    *_, period = max(found, key=lambda each: each[1] - each[0])
    assert (str(period.since), str(period.until)) == (since, until)


@pytest.mark.parametrize(
    ("today", "since"), [("2026-01-30", "2025-11-30"), ("2026-05-30", "2026-03-31")]
)
def test_the_last_months_are_no_longer_at_the_end_of_a_month(today, since):
    words = cut("the last 2 months")

    [(*_, period)] = periods(words, vocabulary_of(words), date.fromisoformat(today))

    assert str(period.since) == since


@pytest.mark.parametrize("words", ["before 9999-12-31", "on order 123456789012 March 2025"])
def test_a_day_outside_the_calendar_is_named_as_left_out(shared, words):
    text = shared.ask(f"How many refunds {words}?", session=words).text

    assert "matched no column or value" in text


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
