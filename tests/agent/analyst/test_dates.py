import pytest

from tests.support.questioning import result_of, table_of, write_csv

HEADER = ["Ticket ID", "Subject", "Status", "Type", "Due by", "Created", "Resolved at", "Closed at"]
# How many tickets have that status and those months of 2025.
KINDS = [
    (1, "Closed", 1, 2, 3),
    (2, "Resolved", 1, 2, 0),
    (4, "Resolved", 2, 3, 0),
    (8, "Open", 2, 0, 0),
]
DATED = [
    ["My lamp came with a crack", status, "Fault", "2025-06-01"]
    + [f"2025-0{month}-10" if month else "" for month in months]
    for count, status, *months in KINDS
    for _ in range(count)
]
ROWS = [HEADER, *([number, *row] for number, row in enumerate(DATED, 1))]


@pytest.fixture(scope="module")
def ask(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dates")
    shared.add(write_csv(folder / "all.csv", ROWS), "all")
    shared.add(write_csv(folder / "created.csv", [row[:6] for row in ROWS]), "created")
    return lambda *questions, dataset="all": shared.ask(
        *questions, session=f"{dataset} {questions}"[:100], dataset=dataset
    )


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many tickets in February 2025?", 12),
        ("How many tickets were resolved in February 2025?", 3),
        ("How many did we solve in February 2025?", 3),
        ("How many tickets were resolved or closed in February 2025?", 3),
        ("How many tickets were closed in March 2025?", 1),
        ("In March 2025, how many tickets were resolved?", 4),
        ("How many tickets were due in June 2025?", 15),
        ("How many resolved tickets were created in January 2025?", 2),
        ("How many tickets from February 2025 are resolved?", 4),
        ("How many tickets created in January were resolved in February?", 3),
        ("How many tickets are resolved?", 6),
        ("Wie viele Tickets wurden im Februar 2025 gelöst?", 3),
    ],
)
def test_period_goes_by_the_date_of_what_is_said_to_have_happened(ask, question, count):
    assert f"\n{count} of 15" in f"\n{ask(question).text}"


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("Tickets resolved per month", [["2025-02", 3], ["2025-03", 4]]),
        ("When were most tickets resolved?", [["2025-03-10", 4], ["2025-02-10", 3]]),
        ("When was ticket 2 resolved?", [["2025-02-10", 1]]),
    ],
)
def test_breakdown_goes_by_it_too(ask, question, rows):
    assert table_of(ask(question)) == rows


def test_last_one_resolved_is_the_last_by_that_date(ask):
    assert table_of(ask("When was the last ticket resolved?"))[0][-1].startswith("2025-03-10")


@pytest.mark.parametrize(
    ("then", "count"), [("What about February?", 3), ("What about closed?", 1)]
)
def test_follow_up_keeps_the_date_or_the_period(ask, then, count):
    assert result_of(ask("How many were resolved in March?", then)).startswith(f"{count} of 15")


def test_date_that_the_data_set_lacks_gets_no_figure_but_a_question_that_works(ask):
    finding = ask("How many tickets were resolved in February 2025?", dataset="created")

    assert finding.text.startswith("No column of dates says when a record was “resolved”")
    assert finding.steps == ()
    offer = finding.text.splitlines()[2].removeprefix("- ")
    assert result_of(ask(offer, dataset="created")).startswith("4 of 15")


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many tickets on 10 February?", 12),
        ("How many tickets on January 11th?", 0),
        ("How many tickets between 5 and 15 January?", 3),
        ("2月10日有多少工单？", 12),
    ],
)
def test_day_with_no_year_is_that_day_in_the_latest_year_with_records(ask, question, count):
    finding = ask(question)

    assert result_of(finding).startswith(f"{count} of 15")
    assert "2025" in finding.text.splitlines()[0]


def test_period_that_the_export_does_not_cover_is_said_to_be_so(ask):
    assert "run only from 10 January 2025 to 10 February 2025" in ask("How many in 2019?").text


def test_closed_ticket_is_not_unresolved(ask):
    assert result_of(ask("How many tickets are unresolved?")).startswith("8 of 15")
